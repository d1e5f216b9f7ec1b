"""Formulas and trees at ten times the size, memory over many formulas, and start-up time."""

import subprocess
import sys
import tracemalloc
from collections.abc import Callable
from functools import partial

from benchmarks.harness import Options, duration, isolated, peak_megabytes, table, timed
from logic import KripkeModel, holds, nnf, parse, simplify
from trees import Leaf, ModalTree, Split

Job = Callable[[int], Callable[[], object]]


def run(options: Options) -> None:
    """Print the three tables."""
    size = 2_000 if options.quick else 100_000
    header = ["job", f"{size:,} nodes", f"{10 * size:,} nodes", "time grows", "memory grows"]
    table(header, (_growth(name, size) for name in _JOBS))

    count = 20_000 if options.quick else 1_000_000
    peaks, _ = isolated(_throwaway_peaks, count)
    table(["throwaway formulas", "peak memory"], ((f"{n:,}", f"{mb:.1f} MB") for n, mb in peaks))

    starts = ["pass", "import numpy", "import logic", "import trees"]
    table(["new process", "time"], ((f"`{code}`", _start_time(code)) for code in starts))


def _text(nodes: int) -> str:
    levels = nodes // 4
    return "".join(f"<>(~p{level % 50} & " for level in range(levels)) + "q" + ")" * levels


def _tall_tree(nodes: int) -> Split | Leaf:
    """A comb in which the back-edges all nest in one another."""
    height = nodes // 2
    node: Split | Leaf = Leaf("yes")
    for level in reversed(range(height)):
        back = f"v{height - level}" if level > height // 2 else None
        node = Split("p", node, Leaf("no"), name=f"v{level}", back=back)
    return node


_LOOP = KripkeModel({0: ["p"]}, [(0, 0)], 0)
_JOBS: dict[str, Job] = {
    "parse": lambda n: partial(parse, _text(n)),
    "print": lambda n: partial(str, parse(_text(n))),
    "check a formula": lambda n: partial(holds, _LOOP, parse(_text(n))),
    "`nnf`": lambda n: partial(nnf, parse(_text(n))),
    "`simplify`": lambda n: partial(simplify, parse(_text(n))),
    "validate a tree": lambda n: partial(ModalTree, _tall_tree(n)),
    "read a tree": lambda n: partial(ModalTree.from_dict, ModalTree(_tall_tree(n)).to_dict()),
    "run a tree": lambda n: partial(ModalTree(_tall_tree(n)).classify, _LOOP),
}


def _growth(name: str, size: int) -> list[str]:
    (small, small_mb), (large, large_mb) = (_cost(name, n) for n in (size, 10 * size))
    growth = f"{large / small:.1f}×", f"{large_mb / small_mb:.1f}×"
    return [
        name,
        f"{duration(small)}, {small_mb:.1f} MB",
        f"{duration(large)}, {large_mb:.1f} MB",
        *growth,
    ]


def _cost(name: str, size: int) -> tuple[float, float]:
    """Seconds and megabytes, each from a run of its own, since tracing memory takes time."""
    seconds = timed(_JOBS[name](size)).seconds
    call = _JOBS[name](size)
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak / 2**20


def _throwaway_peaks(count: int) -> list[tuple[int, float]]:
    peaks = []
    for done in range(1, count + 1):
        parse(f"[r{done}](p{done} -> <>q)")
        if done in (count // 100, count // 10, count):
            peaks.append((done, peak_megabytes()))
    return peaks


def _start_time(code: str) -> str:
    start = partial(subprocess.run, [sys.executable, "-c", code], check=True)
    return duration(timed(start, repeat=5).seconds)
