"""Distances between points, and their exact values.

A float subtraction rounds, so two different distances can come out equal. Rounding is monotone,
though, so floats that differ are in the right order, and only a tie needs the exact value.
An exact distance is held as a complex number: the rounded distance, and what the rounding lost.
numpy orders complex numbers by the first part and then the second, which is their exact order.
"""

import math
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from logic.limits import check_limit
from trees.representativeness.inputs import Floats, Indices

Gaps: TypeAlias = NDArray[np.complex128]
Exact: TypeAlias = Fraction | float  # the float is infinity

NORMS = {"max": math.inf, "euclidean": 2.0, "manhattan": 1.0}
MAX_PAIRS = 20_000_000
_CELLS_AT_ONCE = 2**20


def gaps(a: ArrayLike, b: ArrayLike) -> Gaps:
    """``|a - b|`` without loss, by Knuth's TwoSum.

    >>> 1.0 - 1e-30 < 1.0, exact(gaps(1.0, 1e-30)) < 1
    (False, True)
    """
    high, low = np.maximum(a, b, dtype=np.float64), -np.minimum(a, b, dtype=np.float64)
    rounded = high + low
    with np.errstate(invalid="ignore"):  # a threshold may be infinite
        kept = rounded - high
        lost = (high - (rounded - kept)) + (low - kept)
    return np.asarray(rounded + 1j * np.where(np.isfinite(rounded), lost, 0.0))


def exact(gap: Any) -> Exact:
    """One of the numbers that ``gaps`` gives, as a fraction."""
    gap = complex(gap)
    return math.inf if math.isinf(gap.real) else Fraction(gap.real) + Fraction(gap.imag)


def lengths(X: Floats, rows: Indices, S: Floats, partners: Indices, p: float) -> Gaps:
    """The distance from each ``X[row]`` to its ``S[partner]``.

    It is exact in the maximum norm. In another norm it is rounded, but never to less than the
    exact maximum norm, which is all that the theorem's proof uses.
    """
    result = np.empty(len(rows), dtype=np.complex128)
    step = max(1, _CELLS_AT_ONCE // X.shape[1])
    for start in range(0, len(rows), step):
        part = slice(start, start + step)
        a, b = X[rows[part]], S[partners[part]]
        result[part] = gaps(a, b).max(axis=1)
        if p != math.inf:
            result[part] = np.maximum(result[part], np.linalg.norm(a - b, ord=p, axis=1))
    return result


def kd_tree(points: Floats) -> Any:
    """A k-d tree of the points."""
    from scipy.spatial import cKDTree

    return cKDTree(points)


def pairs_within(X: Floats, S: Floats, radius: float, p: float) -> tuple[Indices, Indices, Gaps]:
    """The rows of ``X`` and of ``S`` whose rounded distance is at most ``radius``, and theirs."""
    ours, theirs, reach = kd_tree(X), kd_tree(S), radius * (1 + 1e-9)
    check_limit(int(ours.count_neighbors(theirs, reach, p)), MAX_PAIRS, "pairs of points within ε")
    pairs = ours.sparse_distance_matrix(theirs, reach, p, output_type="ndarray")
    return pairs["i"], pairs["j"], lengths(X, pairs["i"], S, pairs["j"], p)


def distinct(points: Floats) -> tuple[Indices, Indices]:
    """The first row of each different point, and which of those each row is."""
    rows = np.ascontiguousarray(points + 0.0)  # adding makes -0.0 the same bytes as 0.0
    keys = rows.view(np.dtype((np.void, rows.itemsize * rows.shape[1]))).ravel()
    _, first, which = np.unique(keys, return_index=True, return_inverse=True)
    return first, which
