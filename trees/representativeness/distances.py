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
from trees.representativeness.inputs import LARGEST, Floats, Indices

Gaps: TypeAlias = NDArray[np.complex128]
Exact: TypeAlias = Fraction | float  # the float is infinity

NORMS = {"max": math.inf, "euclidean": 2.0, "manhattan": 1.0}
MAX_PAIRS = 20_000_000
_CELLS_AT_ONCE = 2**20
_SQUARES_UNDERFLOW = 1e-140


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
            result[part] = np.maximum(result[part], norms(a - b, p))
    return result


def norms(differences: Floats, p: float, axis: int = 1) -> Floats:
    """The length of each row, or of each column, even where its squares underflow.

    >>> norms(np.array([[3e-200, -4e-200]]), 2).tolist()
    [5e-200]
    """
    result: Floats = np.linalg.norm(differences, ord=p, axis=axis)
    if p == 2 and (tiny := result < _SQUARES_UNDERFLOW).any():
        result[tiny] = np.hypot.reduce(differences.compress(tiny, 1 - axis), axis, initial=0)
    return result


class Neighbours:
    """A k-d tree of points, to be asked about others that are no larger than ``queries``.

    The Euclidean norm squares differences. To keep small ones from vanishing, all numbers are
    first multiplied by the largest power of two that is safe, which changes no digit.
    """

    def __init__(self, points: Floats, queries: Floats, p: float) -> None:
        from scipy.spatial import cKDTree

        self._points, self._p, self._power = points, p, 0
        if p == 2:
            largest = max(max(each.max(), -each.min()) for each in (points, queries) if len(each))
            self._power = max(0, math.frexp(LARGEST["float64"])[1] - math.frexp(largest)[1])
        self._tree = cKDTree(self._magnified(points))

    def nearest(
        self, queries: Floats, *, radius: float = math.inf, **options: Any
    ) -> tuple[Floats, Indices]:
        """The distances and the rows that scipy's ``query`` gives, with its options."""
        distances, found = self._tree.query(
            self._magnified(queries),
            p=self._p,
            distance_upper_bound=self._magnified(radius),
            **options,
        )
        if self._p == 2:
            tiny = np.nonzero(distances < _SQUARES_UNDERFLOW)
            distances = np.ldexp(distances, -self._power)
            distances[tiny] = norms(queries[tiny[0]] - self._points[found[tiny]], 2)
        return distances, found

    def within(self, query: Floats, radius: float) -> Any:
        """The list of the rows that are at most ``radius`` from one point."""
        reach = self._magnified(radius)
        return self._tree.query_ball_point(self._magnified(query), reach, p=self._p)

    def _magnified(self, values: Any) -> Any:
        if not self._power:
            return values
        with np.errstate(over="ignore"):  # a radius may be huge
            return np.ldexp(values, self._power)


def pairs_within(X: Floats, S: Floats, radius: float, p: float) -> tuple[Indices, Indices, Gaps]:
    """The rows of ``X`` and of ``S`` whose rounded distance is at most ``radius``, and theirs."""
    first = Neighbours(X, S, p)
    ours, theirs = first._tree, Neighbours(S, X, p)._tree
    reach = first._magnified(radius) * (1 + 1e-9)
    check_limit(int(ours.count_neighbors(theirs, reach, p)), MAX_PAIRS, "pairs of points within ε")
    pairs = ours.sparse_distance_matrix(theirs, reach, p, output_type="ndarray")
    return pairs["i"], pairs["j"], lengths(X, pairs["i"], S, pairs["j"], p)


def distinct(points: Floats) -> tuple[Indices, Indices]:
    """The first row of each different point, and which of those each row is."""
    rows = np.ascontiguousarray(points + 0.0)  # adding makes -0.0 the same bytes as 0.0
    keys = rows.view(np.dtype((np.void, rows.itemsize * rows.shape[1]))).ravel()
    _, first, which = np.unique(keys, return_index=True, return_inverse=True)
    return first, which
