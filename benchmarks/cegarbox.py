"""Racing CEGARBoxCPP on formulas of K. Both sides start from text, so both parse."""

import subprocess
import tarfile
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from benchmarks.harness import agree, duration, isolated, ratio
from logic import TOP, Formula, Undecided, is_satisfiable, parse
from logic.formats.formula_files import parse_formulas
from logic.formats.other_provers import to_cegarbox

SECONDS = 5.0
HEADER = (
    *("formulas", "we solve", "the peer solves"),
    *("our time on those both solve", "the peer's", "ratio", "our peak", "the peer's peak"),
)


class Problem(NamedTuple):
    """Is the formula satisfiable? ``expected`` is ``None`` where nobody knows."""

    name: str
    formula: Formula
    expected: bool | None


class Answer(NamedTuple):
    """``satisfiable`` is ``None`` if the time ran out."""

    satisfiable: bool | None
    seconds: float
    megabytes: float = 0


UNSOLVED = Answer(None, SECONDS)


def archive(path: Path) -> Iterator[tuple[str, list[Formula]]]:
    """The formulas of each file in an archive, by the file's stem."""
    with tarfile.open(path) as files:
        texts = {m.name: file.read() for m in files if (file := files.extractfile(m))}
    for name in sorted(texts):
        yield Path(name).stem, parse_formulas(texts[name].decode())


def race(title: str, series: Sequence[Sequence[Problem]], peer: Path | None) -> list[object]:
    """A row for ``HEADER``. A series grows harder, and a side leaves it at its second miss."""
    problems = [problem for part in series for problem in part]
    ours, peak = isolated(_ours, [[str(problem.formula) for problem in part] for part in series])
    theirs = _theirs(peer, series) if peer else [UNSOLVED] * len(problems)
    both = []
    for problem, us, them in zip(problems, ours, theirs, strict=True):
        if us.satisfiable is not None and problem.expected is not None:
            agree(us.satisfiable, problem.expected, f"{problem.name}, against its known answer")
        if us.satisfiable is not None and them.satisfiable is not None:
            agree(us.satisfiable, them.satisfiable, problem.name)
        if _solved(us) and (_solved(them) or not peer):
            both.append((us.seconds, them.seconds))
    our_time, their_time = sum(us for us, _ in both), sum(them for _, them in both)
    row = [f"{title} ({len(problems)})", sum(map(_solved, ours))]
    if not peer:
        return [*row, "–", duration(our_time), "–", "–", f"{peak:.0f} MB", "–"]
    their_peak = max(answer.megabytes for answer in theirs)
    return [
        *(*row, sum(map(_solved, theirs)), duration(our_time), duration(their_time)),
        *(ratio(their_time, our_time), f"{peak:.0f} MB"),
        f"{their_peak:.0f} MB" if their_peak else "–",
    ]


def _solved(answer: Answer) -> bool:
    return answer.satisfiable is not None and answer.seconds <= SECONDS


def _given_up(answers: list[Answer]) -> bool:
    return sum(not _solved(answer) for answer in answers) >= 2


def _ours(series: list[list[str]]) -> list[Answer]:
    everything = []
    for texts in series:
        answers: list[Answer] = []
        for text in texts:
            answers.append(UNSOLVED if _given_up(answers) else _ask_ourselves(text))
        everything += answers
    return everything


def _theirs(peer: Path, series: Sequence[Sequence[Problem]]) -> list[Answer]:
    # Starting a process is the peer's cold start, as importing is ours. Neither is counted.
    start = min(_ask_peer(peer, TOP).seconds for _ in range(10))
    everything = []
    for problems in series:
        answers: list[Answer] = []
        for problem in problems:
            answers.append(UNSOLVED if _given_up(answers) else _ask_peer(peer, problem.formula))
        everything += answers
    return [answer._replace(seconds=max(answer.seconds - start, 0)) for answer in everything]


def _ask_ourselves(text: str) -> Answer:
    start = time.perf_counter()
    try:
        satisfiable = is_satisfiable(parse(text), timeout=SECONDS)
    except Undecided:
        return UNSOLVED
    return Answer(satisfiable, time.perf_counter() - start)


def _ask_peer(peer: Path, f: Formula) -> Answer:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "formula")).write_text(to_cegarbox(f))
        start, megabytes = time.perf_counter(), 0.0
        command = [str(peer.resolve()), "-f", str(path)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            while time.perf_counter() - start < SECONDS:
                with suppress(subprocess.TimeoutExpired):
                    output = process.communicate(timeout=0.05)[0]
                    seconds = time.perf_counter() - start
                    verdict = {"Satisfiable": True, "Unsatisfiable": False}.get(output.strip())
                    if verdict is None:
                        print(f"the peer gave no answer, and exit status {process.returncode}")
                    return Answer(verdict, seconds, megabytes)
                with suppress(OSError, IndexError):  # Linux only, and only while it runs
                    status = Path(f"/proc/{process.pid}/status").read_text()
                    megabytes = int(status.partition("VmHWM:")[2].split()[0]) / 1024
            process.kill()
    return Answer(None, SECONDS, megabytes)
