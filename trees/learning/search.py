"""The best step at a node.

``<R> feature >= a`` holds when the greatest value among the successors is at least ``a``. So one
masked maximum leaves one number for each instance and candidate, and CART's sorted scan does the
rest (Breiman et al., 1984). For ``<=`` the least value is negated. A node costs
O(candidates × instances × (worlds + log instances)), and a part has only one world.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from logic.compiled import for_size
from logic.flat import Indices, Mask
from trees.learning import kernels
from trees.learning.instances import Table
from trees.learning.steps import Step
from trees.learning.successors import pack, successors
from trees.structures.features import Values
from trees.structures.relations import part_of
from trees.structures.threshold import Threshold

_UNIT = 2**32  # entropies are integers, so that equal ones are equal whatever the order of a sum
_CHUNK = 2**17  # values that are sorted together


class Cut(NamedTuple):
    """A candidate and its best threshold. The least is the best."""

    entropy: int
    narrowness: float
    relation: int
    column: int
    negated: bool
    lower: float
    upper: float


class Search:
    """What stays the same from node to node. A *candidate* is a relation and a column.

    ``comparisons`` says whether each column may be compared by ``>=`` (first row) and by ``<=``
    (second row). ``least`` is the fewest instances in a leaf.
    """

    def __init__(
        self,
        table: Table,
        labels: Indices,
        names: Sequence[str],
        relations: Sequence[str],
        comparisons: Mask,
        least: int,
    ) -> None:
        self.table, self.labels, self.names = table, labels, names
        self.relations, self.comparisons, self.least = relations, comparisons, least
        parts = list(map(part_of, relations))
        self.is_part = np.array([part is not None for part in parts])
        self.worlds = np.array([table.part(part) if part else table.initial for part in parts])
        sizes = np.arange(len(labels) + 1)
        self.x_log_x = np.rint(sizes * np.log(np.maximum(sizes, 1)) * _UNIT).astype(np.int64)

    def best(
        self,
        members: Indices,
        current: Mask,
        relations: Indices,
        columns: Indices,
        spread: Callable[..., Iterator[Any]] = map,
    ) -> tuple[Step, float] | None:
        """The best step among some candidates, and the mean entropy that it leaves, in nats."""
        fixed = self.is_part[relations]
        size = max(1, _CHUNK // len(members))
        jobs = []
        if not fixed.all():
            used, slots = np.unique(relations[~fixed], return_inverse=True)
            found = successors(pack(current), [self.relations[r] for r in used], self.table.grid)
            reached = np.ascontiguousarray(
                (found & pack(self.table.exists[members])).swapaxes(1, 2)
            )
            for chunk in _chunks(size, relations[~fixed], columns[~fixed], slots):
                jobs.append(partial(self._among_successors, members, reached, *chunk))
        for chunk in _chunks(size, relations[fixed], columns[fixed]):
            jobs.append(partial(self._among_parts, members, *chunk))
        cut = min(filter(None, spread(lambda job: job(), jobs)), default=None)
        if cut is None:
            return None
        feature, channel = self.table.columns[cut.column]
        value = between(cut.lower, cut.upper)
        comparison, value = ("<=", -value) if cut.negated else (">=", value)
        letter = Threshold(feature, self.names[channel], comparison, value)
        step = Step(self.relations[cut.relation], letter, channel)
        return step, cut.entropy / _UNIT / len(members)

    def _among_successors(
        self, members: Indices, reached: Any, relations: Indices, columns: Indices, slots: Indices
    ) -> Cut | None:
        values = np.empty((2, len(columns), len(members)))
        extremes = for_size(self.table.values.size, kernels.extremes, kernels.sortable)
        table = self.table.values.view(np.int64)
        extremes(table, members, reached, slots, columns, values.view(np.int64))
        np.negative(values[1], out=values[1])
        negated, rows = np.nonzero(self.comparisons[:, columns])
        return self._scan(members, values[negated, rows], relations[rows], columns[rows], negated)

    def _among_parts(self, members: Indices, relations: Indices, columns: Indices) -> Cut | None:
        _, count, size = self.table.values.shape
        cells = self.worlds[:, members] + members * size
        values = self.table.values.take(cells[relations] + (columns * count * size)[:, None])
        negated = ~self.comparisons[0, columns]  # on one world, both give the same two sides
        values[negated] *= -1
        return self._scan(members, values, relations, columns, negated)

    def _scan(
        self, members: Indices, values: Values, relations: Indices, columns: Indices, negated: Any
    ) -> Cut | None:
        labels = self.labels[members]
        entropy, narrowness, row, lower, upper = for_size(self.table.values.size, kernels.best_cut)(
            values, values.argsort(axis=1), labels, np.bincount(labels), self.x_log_x, self.least
        )
        if row < 0:
            return None
        candidate = int(relations[row]), int(columns[row]), bool(negated[row])
        return Cut(int(entropy), narrowness, *candidate, float(lower), float(upper))


def between(lower: float, upper: float) -> float:
    """A short decimal near the middle, above ``lower`` and not above ``upper``.

    >>> between(0.1234, 0.2791), between(-math.inf, 0.125)
    (0.2, 0.125)
    """
    middle, slack = lower / 2 + upper / 2, upper / 10 - lower / 10
    for digits in range(17):
        short = float(f"{middle:.{digits}e}")
        if lower < short <= upper and abs(short - middle) <= slack:
            return short
    return upper


def _chunks(size: int, *arrays: Indices) -> Iterator[list[Indices]]:
    for start in range(0, len(arrays[0]), size):
        yield [array[start : start + size] for array in arrays]
