"""The two inner loops of the split search. See ``logic.compiled`` for how they run."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from logic.flat import Indices
from trees.structures.features import Values

Integers = NDArray[np.int64]

_MAGNITUDE = 2**63 - 1
_INFINITY = 0x7FF0_0000_0000_0000


def sortable(bits: Any) -> Any:
    """The bits of a float as an integer of the same rank, and back.

    A maximum of integers compiles to vector instructions, and one of floats does not.
    """
    return bits ^ ((bits >> 63) & _MAGNITUDE)


def extremes(
    table: Integers,
    members: Indices,
    reached: Integers,
    relations: Indices,
    columns: Indices,
    out: Integers,
) -> None:
    """For each candidate and instance, the greatest and the least value among reached worlds.

    ``table`` and ``out`` hold the bits of floats. ``reached[relation, word, world]`` is packed.
    Where nothing is reached, the greatest is -∞ and the least ∞.
    """
    firsts = np.zeros(len(reached), np.intp)
    stops = np.zeros(len(reached), np.intp)
    for i in range(len(members)):
        word, bit = i >> 6, np.int64(1) << (i & 63)
        for relation in range(len(reached)):
            first, stop = 0, reached.shape[2]
            while first < stop and not reached[relation, word, first] & bit:
                first += 1
            while first < stop and not reached[relation, word, stop - 1] & bit:
                stop -= 1
            firsts[relation], stops[relation] = first, stop
        for candidate in range(len(columns)):
            relation = relations[candidate]
            values = table[columns[candidate], members[i], firsts[relation] : stops[relation]]
            words = reached[relation, word, firsts[relation] : stops[relation]]
            high, low = ~_INFINITY, _INFINITY
            for world in range(len(values)):
                rank = sortable(values[world])
                high = max(high, rank if words[world] & bit else ~_INFINITY)
                low = min(low, rank if words[world] & bit else _INFINITY)
            out[0, candidate, i], out[1, candidate, i] = sortable(high), sortable(low)


def best_cut(
    values: Values, order: Indices, labels: Indices, totals: Indices, x_log_x: Integers, least: int
) -> tuple[int, float, int, float, float]:
    """CART's sorted scan over each row of ``values``, with ``least`` instances on either side.

    Returns the entropy left (times the instances, in the unit of ``x_log_x``), minus the gap at the
    cut as a share of the row's range, the row, and the values below and above the cut. The row is
    -1 if no cut is allowed. Of equally good cuts, the one with the widest gap wins.
    """
    count = len(labels)
    best = (_MAGNITUDE, 0.0, -1, 0.0, 0.0)
    below = np.zeros_like(totals)
    whole = x_log_x[totals].sum()
    for row in range(len(values)):
        below[:] = 0
        purity = whole
        value, ranked = values[row], order[row]
        for moved in range(1, count - least + 1):
            label = labels[ranked[moved - 1]]
            here, there = below[label], totals[label] - below[label]
            purity += x_log_x[here + 1] - x_log_x[here] + x_log_x[there - 1] - x_log_x[there]
            below[label] = here + 1
            entropy = x_log_x[moved] + x_log_x[count - moved] - purity
            if entropy > best[0] or moved < least:
                continue
            lower, upper = value[ranked[moved - 1]], value[ranked[moved]]
            if lower == upper:
                continue
            gap = 0.0
            if lower > -np.inf:
                lowest = 0
                while value[ranked[lowest]] == -np.inf:
                    lowest += 1
                gap = (upper - lower) / (value[ranked[count - 1]] - value[ranked[lowest]])
            if entropy < best[0] or -gap < best[1]:
                best = (entropy, -gap, row, lower, upper)
    return best
