"""``mdt reproduce table1``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from logic.errors import InputError
from trees.cli.app import Json, reproduce
from trees.cli.output import progress, say, say_json, say_table, warn

if TYPE_CHECKING:
    from trees.experiments.table1 import Experiment, Scores

_KEY = """\
Each cell is accuracy, sensitivity and specificity, in per cent.
flattened: CART on all values. aggregates: CART on each channel's min, max and mean.
modal: our learner under the paper's protocol.
The paper's seeds draw other instances than ours, and its means are over all ten."""


@reproduce.command()
def table1(
    data: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="PATH", help="A folder or a file of NATOPS or Indian Pines. May be repeated."
        ),
    ] = None,
    seeds: Annotated[int, typer.Option(min=1, max=10**6, help="Run the seeds 1 to this.")] = 10,
    ours: Annotated[
        bool, typer.Option("--ours", help="Add our tree and forest with their defaults (slow).")
    ] = False,
    json: Json = False,
) -> None:
    """The modal paper's Table 1: modal and propositional trees on NATOPS and Indian Pines."""
    from trees.experiments.table1 import OUR_LEARNERS, PAPER_LEARNERS, experiments
    from trees.experiments.table1_data import SOURCES

    if not (found := experiments(data or [])):
        problem = "neither data set is in --data" if data else "give the data with --data PATH"
        raise InputError(".\n".join([problem, *SOURCES.values()]))
    for name, source in SOURCES.items():
        if name not in [experiment.name for experiment in found]:
            warn(f"warning: skipping {name}, whose files are not in --data. {source}")
    learners = PAPER_LEARNERS + (OUR_LEARNERS if ours else ())
    results = []
    for experiment in found:
        measured: dict[str, list[Scores]] = {name: [] for name in learners}
        title = f"{experiment.name}, {experiment.split} split"
        with progress(title, seeds * len(learners)) as advance:
            for name, scores in experiment.run(learners, range(1, seeds + 1)):
                measured[name].append(scores)
                advance(1)
        if json:
            columns = {name: _column(experiment, name, measured[name]) for name in learners}
            results.append({"data": experiment.name, "split": experiment.split, **columns})
        else:
            say(title)
            _say_scores(experiment, measured, seeds)
    if json:
        say_json({"experiments": results})
    else:
        say(_KEY)


def _column(experiment: "Experiment", name: str, measured: list["Scores"]) -> dict[str, Any]:
    from trees.experiments.table1 import mean

    paper = [scores._asdict() for scores in experiment.published(name)]
    return {
        "seeds": [scores._asdict() for scores in measured],
        "mean": mean(measured)._asdict(),
        "paper": {"seeds": paper[:-1], "mean": paper[-1]} if paper else None,
    }


def _say_scores(experiment: "Experiment", measured: dict[str, list["Scores"]], seeds: int) -> None:
    from trees.experiments.table1 import mean

    def cells(scores: list["Scores"]) -> list[str]:
        *each, last = (" ".join(f"{figure:5.2f}" for figure in row) for row in scores)
        return [*(each + [""] * seeds)[:seeds], last]

    columns = [["seed", *map(str, range(1, seeds + 1)), "mean"]]
    for name, scores in measured.items():
        if paper := experiment.published(name):
            columns.append([f"paper, {'modal' if name == 'modal' else 'baseline'}", *cells(paper)])
        columns.append([name, *cells([*scores, mean(scores)])])
    say_table(zip(*columns, strict=True))
    say()
