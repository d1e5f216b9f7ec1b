"""Bisimulation against BisPy and mCRL2's ``ltsconvert`` (``--peer ltsconvert=PATH``).

Each peer is compared with the function that does its job: BisPy lists the classes, and
``ltsconvert`` builds the quotient of the reachable part. Reading and writing count on neither side.
"""

import re
import subprocess
import tempfile
from collections.abc import Hashable, Iterator
from pathlib import Path

import networkx as nx

from benchmarks.harness import Measured, Options, agree, duration, installed, ratio, table, timed
from benchmarks.large_models import chain, random_graph
from logic import KripkeModel, bisimulation_classes, load_model, minimize, save_model
from logic.model import flat_of

_MOST_FOR_BISPY = 100_000
_PHASE = re.compile(r"(?:reachability check|reduction): *([0-9.]+)")


def run(options: Options) -> None:
    """Print one row for each input."""
    has_bispy, ltsconvert = installed("bispy"), options.peer("ltsconvert")
    minimize(chain(20_000))  # the cost of starting numba is in the benchmark model_scale
    inputs = _inputs(options, options.file("lts"))
    table(
        [
            "input",
            "worlds",
            "`bisimulation_classes`",
            "BisPy",
            "ratio",
            "`minimize`",
            "mCRL2",
            "ratio",
        ],
        (_row(name, model, has_bispy, ltsconvert) for name, model in inputs),
    )


def _inputs(options: Options, lts: Path | None) -> Iterator[tuple[str, KripkeModel]]:
    for path in sorted(lts.glob("*.aut")) if lts else []:
        if not options.quick or path.stat().st_size < 50_000:
            yield path.stem, load_model(path)
    for name, make in (("chain", chain), ("random", random_graph)):
        for n in (10**4,) if options.quick else (10**4, 10**5, 10**6):
            yield name, make(n)


def _row(name: str, model: KripkeModel, has_bispy: bool, ltsconvert: Path | None) -> list[str]:
    worlds = len(model.worlds)
    repeat = 2 if worlds > 10**5 else 5
    least = timed(lambda: minimize(model), repeat=repeat)
    classes = timed(lambda: bisimulation_classes(model), repeat=repeat)
    bispy = mcrl2 = ["", ""]
    if has_bispy and worlds <= _MOST_FOR_BISPY:
        theirs = _bispy(model)
        agree(set(map(frozenset, classes.result)) == theirs.result, True, f"{name}: same classes")
        bispy = [duration(theirs.seconds), ratio(theirs.seconds, classes.seconds)]
    if ltsconvert:
        size = _ltsconvert(ltsconvert, model, repeat=1 if worlds >= 10**5 else repeat)
        agree((len(least.result.worlds), len(least.result.edges)), size.result, name)
        mcrl2 = [duration(size.seconds), ratio(size.seconds, least.seconds)]
        if size.seconds == 0:  # its clock counts whole milliseconds
            mcrl2 = ["under 1 ms", ""]
    return [name, f"{worlds:,}", duration(classes.seconds), *bispy, duration(least.seconds), *mcrl2]


def _bispy(model: KripkeModel) -> Measured[set[frozenset[Hashable]]]:
    """BisPy has no relations, so where there are several, each edge becomes a coloured node."""
    from bispy import paige_tarjan

    flat = flat_of(model)
    graph = nx.empty_graph(flat.size, nx.DiGraph)
    colours = [range(flat.size)]
    for part in flat.relations.values():
        sources, targets = flat.sources[part].tolist(), flat.targets[part].tolist()
        if len(flat.relations) > 1:
            colours.append(middles := range(len(graph), len(graph) + len(sources)))
            sources, targets = [*sources, *middles], [*middles, *targets]
        graph.add_edges_from(zip(sources, targets, strict=True))
    found = timed(lambda: paige_tarjan(graph, colours, is_integer_graph=True))
    return Measured({frozenset(c) for c in found.result if c[0] < flat.size}, found.seconds)


def _ltsconvert(binary: Path, model: KripkeModel, repeat: int) -> Measured[tuple[int, int]]:
    """The quotient's worlds and edges, and the time by the program's own clock."""
    with tempfile.TemporaryDirectory() as folder:
        given, least, times = (Path(folder, name) for name in ("in.aut", "out.aut", "times"))
        save_model(model, given)
        runs = []
        for _ in range(repeat):
            subprocess.run([binary, "-ebisim", f"--timings={times}", given, least], check=True)
            runs.append(sum(map(float, _PHASE.findall(times.read_text()))))
            times.unlink()
        with least.open() as lines:
            _, edges, worlds = map(int, re.findall(r"\d+", lines.readline()))
    return Measured((worlds, edges), min(runs))
