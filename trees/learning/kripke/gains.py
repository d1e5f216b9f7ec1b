"""The information that each of many splits of some instances gains."""

from itertools import pairwise
from typing import Any

import numpy as np

from logic.models.flat import Indices
from trees.learning.kripke.batches import Tallies
from trees.structures.features import Values


class Gains:
    """Scores splits of instances that are sorted by class. A split is a column of 0 and 1.

    With ``mix(a, n) = a log a + (n - a) log (n - a)``, a split gains the sum of ``mix`` over the
    classes, less ``mix`` of the totals, plus a constant.
    """

    def __init__(self, codes: Indices, weights: Values | None, min_samples_leaf: int) -> None:
        self._starts = np.flatnonzero(np.diff(codes, prepend=-1, append=-1))
        self._weights, self._all = weights, np.arange(len(codes))
        sizes = np.diff(self._starts)
        self._totals = sizes if weights is None else np.add.reduceat(weights, self._starts[:-1])
        constant = _x_log_x(self._totals.sum()) - _x_log_x(self._totals).sum()
        # What depends only on a count is looked up.
        count = np.arange(len(codes) + 1)
        allowed = np.minimum(count, count[::-1]) >= min_samples_leaf
        self._by_count = np.where(allowed, constant, -np.inf)
        if weights is None:
            self._by_count -= _mix(count, len(codes))
            self._by_class = [_mix(count[: size + 1], size) for size in sizes]

    def of_splits(self, truth: Tallies, rows: Indices | None = None) -> Values:
        """Each split's gain in bits, or minus infinity if a side is too small.

        ``truth`` may have only some ``rows``, and is then false in the others.
        """
        rows = self._all if rows is None else rows
        ends = pairwise(rows.searchsorted(self._starts).tolist())
        gains, (count, mass) = np.zeros(truth.shape[1]), (0, 0.0)
        for number, (start, stop) in enumerate(ends):
            # The narrowest sum is many times the fastest.
            true = truth[start:stop].sum(axis=0, dtype=np.min_scalar_type(stop - start))
            count = count + (true := true.astype(np.intp))
            if self._weights is None:
                gains += self._by_class[number].take(true)
            else:
                weight = np.einsum("i,ij", self._weights[rows[start:stop]], truth[start:stop])
                gains += _mix(weight, self._totals[number])
                mass = mass + weight
        if self._weights is not None:
            gains -= _mix(mass, self._totals.sum())
        return np.asarray(gains + self._by_count.take(count))

    def of_thresholds(self, tallies: Tallies) -> tuple[Values, Indices]:
        """For each column, the best gain of a split ``tally >= n`` with ``n > 1``, and that ``n``.

        Of a run of equally good ``n``, it is the one in the middle. Rows and columns leave as ``n``
        passes them, so one large graph does not make the small ones cost more.
        """
        in_row, in_column = tallies.max(axis=1), tallies.max(axis=0)
        rows, columns = self._all, np.arange(len(in_column))
        gains, (first, last) = np.full(len(columns), -np.inf), np.full((2, len(columns)), 2)
        for n in range(2, int(in_row.max()) + 1):
            if np.count_nonzero(kept := in_row[rows] >= n) < 0.7 * len(rows):
                tallies, rows = tallies[kept], rows[kept]
            if np.count_nonzero(kept := in_column[columns] >= n) < 0.7 * len(columns):
                tallies, columns = tallies.compress(kept, axis=1), columns[kept]
            gained = self.of_splits((tallies >= n).view(np.uint8), rows)
            better = columns[at := np.flatnonzero(gained > gains[columns] + 1e-9)]
            gains[better], first[better], last[better] = gained[at], n, n
            same = columns[gained == gains[columns]]
            last[same[last[same] == n - 1]] = n
        return gains, (first + last) // 2


def _mix(part: Any, whole: float) -> Values:
    return _x_log_x(part) + _x_log_x(whole - part)


def _x_log_x(x: Any) -> Values:
    return np.asarray(x * np.log2(np.where(x > 0, x, 1)))
