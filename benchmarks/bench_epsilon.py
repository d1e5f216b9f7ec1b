"""ε against a query of every point in scipy's k-d tree, and the memory for a million rows."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from scipy.spatial import cKDTree

from benchmarks.harness import Options, agree, duration, isolated, ratio, table, timed
from trees.representativeness import ThresholdTree, certify, epsilon, select
from trees.representativeness.inputs import Floats, Indices

WIDTH = 23
Sets = tuple[Floats, Indices, Floats, Indices]


def _of_rank(rank: int, random: np.random.Generator, rows: int) -> Floats:
    noise = 0.05 * random.normal(size=(rows, WIDTH))
    return noise + random.normal(size=(rows, rank)) @ random.normal(size=(rank, WIDTH))


def _clusters(random: np.random.Generator, rows: int) -> Floats:
    centres = random.uniform(-10, 10, (30, WIDTH))
    return random.normal(centres[random.integers(0, len(centres), rows)], size=(rows, WIDTH))


# The fewer dimensions the points really have, the faster the peer is.
SHAPES: dict[str, Callable[[np.random.Generator, int], Floats]] = {
    "uniform": lambda random, rows: random.random((rows, WIDTH)),
    "normal": lambda random, rows: random.normal(size=(rows, WIDTH)),
    "30 clusters": _clusters,
    "near 5 dimensions": partial(_of_rank, 5),
    "near 2 dimensions": partial(_of_rank, 2),
}


def run(options: Options) -> None:
    """Print the ratios, the memory, and the cost of the two searches."""
    rows = 10_000 if options.quick else 100_000
    print(f"{rows:,} × {WIDTH} points in two classes, a random 10% subset, one core each")
    table(["points", "ε", "we", "cKDTree", "ratio"], _ratios(rows))
    table([f"{10 * rows:,} × {WIDTH} points", "time", "peak memory"], _memory(10 * rows))
    table([f"{rows:,} points, a 10% subset", "time", "peak memory"], _searches(rows))


def _sets(shape: str, rows: int) -> Sets:
    random = np.random.default_rng(0)
    X, y = SHAPES[shape](random, rows), random.integers(0, 2, rows)
    return X, y, X[: rows // 10], y[: rows // 10]


def _peer(X: Floats, y: Indices, S: Floats, t: Indices) -> float:
    return max(float(cKDTree(S[t == c]).query(X[y == c], p=np.inf)[0].max()) for c in (0, 1))


def _ratios(rows: int) -> Iterator[list[str]]:
    for shape in SHAPES:
        sets = _sets(shape, rows)
        ours, theirs = timed(partial(epsilon, *sets)), timed(partial(_peer, *sets))
        agree(ours.result, theirs.result, f"ε of {shape}")
        times = (duration(ours.seconds), duration(theirs.seconds))
        yield [shape, f"{ours.result:.4f}", *times, ratio(theirs.seconds, ours.seconds)]


def _memory(rows: int) -> Iterator[list[str]]:
    for job, shape in ((_epsilon, "uniform"), (_certify, "near 5 dimensions")):
        seconds, megabytes = isolated(job, shape, rows)
        yield [f"{job.__name__.lstrip('_')}, {shape}", duration(seconds), f"{megabytes:,.0f} MB"]


def _searches(rows: int) -> Iterator[list[str]]:
    for name, job, argument in (
        ("least balanced ε, uniform on a line", _balance, 1),
        ("least balanced ε, uniform in the plane", _balance, 2),
        (f"select, {WIDTH} columns near 5 dimensions", _select, "near 5 dimensions"),
    ):
        seconds, megabytes = isolated(job, argument, rows)
        yield [name, duration(seconds), f"{megabytes:,.0f} MB"]


def _balance(width: int, rows: int) -> float:
    X, y = np.random.default_rng(0).random((rows, width)), np.zeros(rows, dtype=np.intp)
    return timed(partial(certify, ThresholdTree(0), X, y, X[: rows // 10], y[: rows // 10])).seconds


def _select(shape: str, rows: int) -> float:
    X, y, _, _ = _sets(shape, rows)
    return timed(partial(select, X, y, size=rows // 10)).seconds


def _epsilon(shape: str, rows: int) -> float:
    return timed(partial(epsilon, *_sets(shape, rows))).seconds


def _certify(shape: str, rows: int) -> float:
    from sklearn.tree import DecisionTreeClassifier

    X, y, S, t = _sets(shape, rows)
    tree = DecisionTreeClassifier(max_depth=10, random_state=0).fit(S, t)
    return timed(partial(certify, tree, X, y, S, t)).seconds
