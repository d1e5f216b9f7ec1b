"""ε: how far the points of a set are from their nearest representatives."""

import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from trees.representativeness.distances import NORMS, Neighbours, distinct, norms
from trees.representativeness.inputs import Floats, Indices, Sets, as_sets, choose

# A query with slack e finds a point at most 1 + e times as far as the nearest.
_SLACKS = (1e6, 3.0, 1.0, 0.0)
_PROBES = 32
_THINNING = 8  # a first pass with one candidate in so many discards nearly as many points
_ON_ONE_CORE = 20_000
_CELLS_AT_ONCE = 2**16  # so that they stay in the processor's cache


@dataclass(frozen=True, eq=False)
class Coverage:
    """How well a subset represents each class and each point of the full set."""

    epsilon: float
    """The least ε at which the subset is representative."""
    per_class: Mapping[Hashable, float]
    """The same for each class of the full set."""
    worst: int
    """The first row of the full set that is ε from its nearest representative."""
    distances: Floats = field(repr=False)
    """For each row of the full set, the distance to its nearest representative."""
    representatives: Indices = field(repr=False)
    """For each row of the full set, that row of the subset, or -1 if its class is missing."""


def epsilon(X: Any, y: Any, S: Any, t: Any, *, norm: str = "max") -> float:
    """The least ε such that each point of ``X`` is within ε of a point of ``S`` of its class.

    It is infinite if ``S`` lacks a class. ``norm`` is ``"max"``, ``"euclidean"`` or
    ``"manhattan"``. The value is that of ``coverage``, found without most of the search.

    >>> epsilon([[0, 0], [1, 2], [5, 5]], ["a", "a", "b"], [[0, 0], [5, 5]], ["a", "b"])
    2.0
    """
    p, sets = choose(norm, NORMS, "the norm"), as_sets(X, y, S, t)
    largest = 0.0
    for _, rows, candidates in sets.by_class():
        if len(rows) and not len(candidates):
            return math.inf
        if len(rows):
            largest = _farthest(sets.X, rows, sets.S[candidates], p, largest)
    return largest


def coverage(X: Any, y: Any, S: Any, t: Any, *, norm: str = "max") -> Coverage:
    """ε with its details: per class, per point, and the worst-represented point.

    >>> coverage([[0], [1], [5]], ["a", "a", "b"], [[0], [5]], ["a", "b"])
    Coverage(epsilon=1.0, per_class={'a': 1.0, 'b': 0.0}, worst=1)
    """
    return cover(as_sets(X, y, S, t), choose(norm, NORMS, "the norm"))


def cover(sets: Sets, p: float) -> Coverage:
    """The coverage of checked sets, by one k-d tree query for each point."""
    distances = np.full(len(sets.X), math.inf)
    representatives = np.full(len(sets.X), -1, dtype=np.intp)
    per_class = {}
    for label, rows, candidates in sets.by_class():
        if len(candidates) == 1:  # as for each of very many classes, where a tree does not pay
            distances[rows] = norms(sets.X[rows] - sets.S[candidates], p)
            representatives[rows] = candidates
        elif len(rows) and len(candidates):
            # A k-d tree cannot split equal points, and would scan them all for each query.
            candidates = candidates[distinct(sets.S[candidates])[0]]
            points, workers = sets.X[rows], -1 if len(rows) > _ON_ONE_CORE else 1
            tree = Neighbours(sets.S[candidates], points, p)
            distances[rows], found = tree.nearest(points, workers=workers)
            representatives[rows] = candidates[found]
        if len(rows):
            per_class[label] = float(distances[rows].max())
    worst = int(distances.argmax())
    return Coverage(float(distances[worst]), per_class, worst, distances, representatives)


def _farthest(X: Floats, rows: Indices, candidates: Floats, p: float, largest: float) -> float:
    """The largest distance from a row to its nearest candidate, or ``largest`` if that is more.

    A point with any candidate within the largest distance so far cannot raise it. So rough
    queries discard most points, and exact ones on the likeliest points raise the bar for the rest.
    """
    if len(candidates) == 1:
        return max(largest, float(norms(X[rows] - candidates, p).max()))
    candidates = candidates[distinct(candidates)[0]]
    tree = Neighbours(candidates, X[rows] if p == 2 else X, p)
    for slack in (None, *_SLACKS):
        if slack is None:
            bounds = _first_bounds(X, rows, candidates, p)
        else:
            bounds = tree.nearest(X[rows], eps=slack)[0]
        probes = np.argpartition(-bounds, min(_PROBES, len(bounds) - 1))[:_PROBES]
        largest = max(largest, float(tree.nearest(X[rows[probes]])[0].max()))
        rows = rows[bounds > largest]
        if not len(rows):
            break
    return largest


def _first_bounds(X: Floats, rows: Indices, candidates: Floats, p: float) -> Floats:
    """The distance from each row to the one candidate in its cell of a k-d tree of some of them.

    All points descend together, which is several times faster than scipy's roughest query.
    """
    depth, width = max(0, (len(candidates) // _THINNING).bit_length() - 1), candidates.shape[1]
    cells = candidates[np.arange(2**depth) * len(candidates) >> depth]
    columns, medians = np.zeros(2**depth, dtype=np.intp), np.zeros(2**depth)
    for level in range(depth):
        # As in a heap, the children of node i are 2i and 2i + 1.
        count = 2**level
        blocks, each = cells.reshape(count, -1, width), np.arange(count)
        sample = blocks[:, :: max(1, blocks.shape[1] // 32)]
        widest = columns[count : 2 * count] = np.ptp(sample, axis=1).argmax(axis=1)
        values = blocks[each, :, widest]
        order, half = values.argsort(axis=1), values.shape[1] // 2
        medians[count : 2 * count] = values[each[:, None], order[:, half - 1 : half + 1]].mean(1)
        cells = blocks[each[:, None], order].reshape(-1, width)

    bounds, step = np.empty(len(rows)), max(1, _CELLS_AT_ONCE // width)
    for start in range(0, len(rows), step):
        part = X.take(rows[start : start + step], axis=0)
        node, offsets = np.ones(len(part), dtype=np.intp), np.arange(len(part)) * width
        for _ in range(depth):
            node += node + (part.take(offsets + columns.take(node)) > medians.take(node))
        differences = np.ascontiguousarray((cells.take(node - 2**depth, axis=0) - part).T)
        bounds[start : start + step] = norms(differences, p, axis=0)
    # scipy may add up another norm's terms in another order.
    return bounds if p == math.inf else bounds * (1 + 1e-12)
