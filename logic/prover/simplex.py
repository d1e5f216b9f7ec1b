"""Whether linear bounds can be met by amounts that are not negative, in exact arithmetic.

This is the first phase of the revised simplex method, with Bland's rule. It keeps whole numbers
over one denominator (Edmonds, 1967), and takes more columns at any time.
"""

from collections.abc import Sequence
from fractions import Fraction
from operator import mul

from logic.prover.deadline import Deadline

_SHORTFALL = -1


class Simplex:
    """Row ``i`` says that its sum is at least ``limits[i]`` if ``is_lower[i]``, or else at most."""

    def __init__(self, limits: Sequence[int], is_lower: Sequence[bool]) -> None:
        self._size = size = len(limits)
        unit = [[int(i == j) for j in range(size)] for i in range(size)]
        # The first columns take up the slack of each row.
        self._columns = [[-x if lower else x for x in unit[i]] for i, lower in enumerate(is_lower)]
        self._basis = [_SHORTFALL if lower else i for i, lower in enumerate(is_lower)]
        self._rows = [[*row, limit] for row, limit in zip(unit, limits, strict=True)]
        """The inverse of the basis, and the amount of each of its columns."""
        self._denominator = 1

    def add(self, column: list[int]) -> None:
        """Allow an amount of one more thing, which adds this to the sums."""
        self._columns.append(column)

    def weights(self, deadline: Deadline) -> list[int] | None:
        """``None`` if the bounds can be met, and otherwise the proof by Farkas's lemma.

        That is a weight for each row, by which the limits are positive and no column is.
        """
        while True:
            deadline.check()
            short = [row for row, j in zip(self._rows, self._basis, strict=True) if j == _SHORTFALL]
            *weights, missing = map(sum, zip(*short, [0] * (self._size + 1), strict=True))
            if not missing:
                return None
            useful = (j for j, c in enumerate(self._columns) if sum(map(mul, weights, c)) > 0)
            if (entering := next(useful, None)) is None:
                return weights
            self._pivot(entering)

    def amounts(self) -> dict[int, Fraction]:
        """Those that are not 0, by the order in which their columns were added."""
        return {
            j - self._size: Fraction(row[-1], self._denominator)
            for row, j in zip(self._rows, self._basis, strict=True)
            if j >= self._size and row[-1]
        }

    def _pivot(self, entering: int) -> None:
        rows = self._rows
        rates = [sum(map(mul, row, self._columns[entering])) for row in rows]
        leaving = min(
            (i for i, rate in enumerate(rates) if rate > 0),
            key=lambda i: (Fraction(rows[i][-1], rates[i]), self._basis[i]),
        )
        for i, rate in enumerate(rates):
            if i != leaving:
                pairs = zip(rows[i], rows[leaving], strict=True)
                rows[i] = [(a * rates[leaving] - b * rate) // self._denominator for a, b in pairs]
        self._denominator, self._basis[leaving] = rates[leaving], entering
