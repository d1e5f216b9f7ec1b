"""How far the samples of an instance must move before a formula changes its truth value.

This is the robustness of Fainekos and Pappas (*Robustness of temporal logic specifications for
continuous-time signals*, 2009). It is positive where the formula is true and negative where it is
false, and its size is a lower bound on that distance, in the maximum norm.
"""

from collections.abc import Mapping
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from logic.connectives import connective, unsupported
from logic.formula import And, Constant, Formula, Modality, Or, subformulas_outside
from logic.models.flat import Indices, Mask
from logic.relations import RelationTerm
from trees.structures.features import Derivative, Values, derived, feature_values
from trees.structures.grid import Grid
from trees.structures.models import ChannelTest
from trees.structures.threshold import passes


class SuccessorSets(NamedTuple):
    """The distinct sets of successors by a relation. With ``G`` there is one, with ``L`` few."""

    sets: Mask
    of_world: Indices


@lru_cache(maxsize=32)
def successor_sets(segments: tuple[int, ...], relation: RelationTerm) -> SuccessorSets:
    """The sets, and which of them each world has."""
    pairs = Grid(segments, segments).matrix(relation)
    numbers: dict[bytes, int] = {}
    of_world = np.array([numbers.setdefault(row.tobytes(), len(numbers)) for row in pairs])
    return SuccessorSets(pairs[np.unique(of_world, return_index=True)[1]], of_world)


def is_diamond(f: Modality) -> bool:
    """Whether a modality is a diamond, with any count, and not a box."""
    return connective(f).decided_by == "witnesses"


@lru_cache(maxsize=32)
def on_samples(derivative: Derivative, length: int) -> tuple[list[int], int, Indices]:
    """A derivative as whole weights on a run of samples, their divisor, and where runs start."""
    weights, starts = derivative.stencil(length)
    total = sum(weights) or 1
    for _ in range(derivative.order if weights else 0):
        weights = [before - after for before, after in pairwise([0, *weights, 0])]
    return weights, total, starts


def robustness(
    f: Formula, tests: Mapping[Formula, ChannelTest], data: Values, grid: Grid
) -> dict[Formula, Values]:
    """For each part of a formula in negation normal form, its robustness at each world.

    ``tests`` has the meaning of each literal. It is infinite where no move changes the truth.
    """
    found = {literal: _of_test(test, data, grid) for literal, test in tests.items()}
    for g in subformulas_outside(f, tests):
        match g:
            case Constant(value):
                found[g] = np.full(grid.size, np.inf if value else -np.inf)
            case And(left, right):
                found[g] = np.minimum(found[left], found[right])
            case Or(left, right):
                found[g] = np.maximum(found[left], found[right])
            case Modality(operand, relation):
                sign = 1 if is_diamond(g) else -1
                sets, of_world = successor_sets(grid.segments, relation)
                found[g] = sign * _nth_largest(sign * found[operand], g.count, sets)[of_world]
            case _:
                raise unsupported(g, "the search for an instance")
    return found


def _of_test(test: ChannelTest, data: Values, grid: Grid) -> Values:
    letter, channel = test
    [values] = feature_values(letter.feature, data[None, channel], grid)
    feature, derivative = derived(letter.feature)
    # The most that the feature moves when each sample moves by 1.
    speed: Values = np.ones(grid.size)
    if feature in ("range", "change"):
        speed = np.where(grid.counts > 1, 2.0, 0.0)
    elif derivative is not None:
        weights, total, _ = on_samples(derivative, grid.shape[0])
        speed *= sum(map(abs, weights)) / total
    distance: Values = np.full(grid.size, np.inf)
    if np.isfinite(letter.value):
        with np.errstate(over="ignore"):
            finite = np.nan_to_num(np.abs(values - letter.value) / np.where(speed, speed, 1))
        distance = np.where(speed, finite, distance)
    return np.where(passes(letter, values), distance, -distance)


def _nth_largest(values: Values, n: int, sets: Mask) -> Values:
    """Of the values in each set. The 0th is infinite, and one past the last is its negative."""
    if not n:
        return np.full(len(sets), np.inf)
    order = np.argsort(-values)
    enough = sets[:, order] if n == 1 else sets[:, order].cumsum(axis=1, dtype=np.int32) >= n
    return np.where(enough.any(axis=1), values[order][enough.argmax(axis=1)], -np.inf)
