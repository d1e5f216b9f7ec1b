"""Progress on standard error: bars on a terminal, and elsewhere one line for each claim."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TextColumn, TimeElapsedColumn

from logic.errors import printable
from trees.cli.output import warn


@contextmanager
def showing_progress(wanted: bool, total: int | None) -> Iterator[Callable[[str, int], None]]:
    """Call what this yields with a claim's name and the number of its examples so far."""
    console = Console(stderr=True)
    bars = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TextColumn("{task.completed:,} examples"),
        TimeElapsedColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
    )
    tasks: dict[str, TaskID] = {}

    def show(claim: str, done: int) -> None:
        if claim not in tasks:
            tasks[claim] = bars.add_task(printable(claim), total=total)
            if wanted and not console.is_terminal:
                warn(f"checking {claim}")
        bars.update(tasks[claim], completed=done)

    with bars if wanted and console.is_terminal else nullcontext():
        yield show
