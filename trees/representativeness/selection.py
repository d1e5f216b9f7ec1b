"""Choosing a subset that represents a set well."""

import math
import sys
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any

import numpy as np

from logic.errors import InputError, brief, located
from trees.representativeness.balance import Assignment
from trees.representativeness.centres import Centres
from trees.representativeness.distances import NORMS
from trees.representativeness.fitted import as_tree
from trees.representativeness.inputs import FULL, Indices, as_points, choose, labelled
from trees.representativeness.passage import Passage

_BISECTIONS = 4
_BISECTED_UP_TO = 50_000  # rows; beyond, a greedy cover sees too few of the balls to gain much


@dataclass(frozen=True, eq=False)
class Selection:
    """A subset, as rows of the set that it was taken from."""

    indices: Indices = field(repr=False)
    """The rows, in rising order."""
    weights: Indices = field(repr=False)
    """For each of them, how many points it is the nearest representative of."""
    epsilon: float
    """The least ε at which the subset is representative."""

    def __repr__(self) -> str:
        return f"<Selection of {len(self.indices):,} rows with ε = {self.epsilon:.6g}>"


def select(
    X: Any,
    y: Any,
    *,
    size: int | None = None,
    epsilon: float | None = None,
    tree: Any = None,
    local: bool = False,
    norm: str = "max",
) -> Selection:
    """A subset for one of three budgets. The result is the same on every run.

    - ``size``: that many rows, with an ε at most twice the least possible.
    - ``epsilon``: few rows, with at most that ε.
    - ``tree``: few rows with ε below the tree's margin, so that the tree's accuracy on them,
      under the weights, is its accuracy on ``X``. With ``local=True`` the same equality rests
      on each point's own distance to the thresholds, which takes fewer rows.

    >>> chosen = select([[0], [1], [2], [10]], list("aaab"), size=2)
    >>> chosen.indices.tolist(), chosen.weights.tolist(), chosen.epsilon
    ([1, 3], [3, 1], 1.0)
    """
    p = choose(norm, NORMS, "the norm")
    if sum(budget is not None for budget in (size, epsilon, tree)) != 1:
        raise InputError("give exactly one of size=, epsilon= and tree=")
    if local and tree is None:
        raise InputError("local=True needs tree=")
    if tree is not None and p != math.inf:
        raise InputError("tree= needs the maximum norm, in which the margin asks least")
    subject = None if tree is None else as_tree(tree)
    with located(FULL):
        passage = None if subject is None else subject._passage(X)
        points = as_points(X) if passage is None else passage.points
    sets = labelled(points, y, points[:0], [])
    search = Centres(sets, p)
    if passage is not None:
        rows = _for_clearances(search, passage, p) if local else _for_margin(search, passage)
    elif size is not None:
        rows = _for_size(search, _checked_size(size, len(sets.classes), len(points)), len(points))
    elif isinstance(epsilon, Real) and not isinstance(epsilon, bool) and epsilon >= 0:
        rows = _for_epsilon(search, float(min(epsilon, sys.float_info.max)))
    else:
        raise InputError(f"epsilon must be a number, 0 or more, not {brief(epsilon)}")
    rows = np.sort(rows)
    covered = search.coverage(rows)
    if passage is not None:
        passage.check_promise(np.arange(len(points)), passage, rows[covered.representatives])
    weights = np.bincount(covered.representatives, minlength=len(rows))
    return Selection(rows, weights, covered.epsilon)


def _checked_size(size: object, classes: int, count: int) -> int:
    if (
        not isinstance(size, Integral)
        or isinstance(size, bool)
        or not classes <= int(size) <= count
    ):
        raise InputError(
            f"size must be a whole number from {classes} (one row for each class) to {count:,} "
            f"(all rows), not {brief(size)}"
        )
    return int(size)


def _for_size(search: Centres, size: int, count: int) -> Indices:
    def completed(rows: Indices) -> Indices:
        return search.farthest_first(
            search.recentred(search.farthest_first(rows, size, 0)), size, 0
        )

    best = completed(search.middles())
    least = search.coverage(best).epsilon
    low, high = least / 2, least  # no subset of this size is below half the traversal's ε
    for _ in range(_BISECTIONS if least and count <= _BISECTED_UP_TO else 0):
        radius = (low + 2 * high) / 3
        if len(rows := search.greedy_cover(radius)) > size:
            low = radius
            continue
        rows = completed(rows)
        best, high = rows, search.coverage(rows).epsilon
    # With many equal points, ε is 0 before the size is reached.
    return np.concatenate([best, np.setdiff1d(np.arange(count), best)[: size - len(best)]])


def _for_epsilon(search: Centres, epsilon: float) -> Indices:
    greedy = search.greedy_cover(epsilon)
    return min(greedy, search.farthest_first(search.middles(), len(greedy), epsilon), key=len)


def _for_margin(search: Centres, passage: Passage) -> Indices:
    if passage.margin == 0:
        raise InputError(
            f"no subset has ε < M, since row {passage.clearances.argmin()} lies exactly on "
            f"{passage.closest}; local=True certifies the weights without a common margin"
        )
    # What rounds to less than the rounded margin is less than the exact one.
    return _for_epsilon(search, math.nextafter(float(passage.margin), 0))


def _for_clearances(search: Centres, passage: Passage, p: float) -> Indices:
    """Add rows until no point can reach another leaf than its nearest representative."""
    rows, clearances = np.sort(search.middles()), passage.clearances
    while True:
        nearest = Assignment.of(search.sets(rows), search.coverage(rows).representatives, p)
        unsafe = np.flatnonzero(nearest.may_stray(clearances, clearances[rows]))
        if not len(unsafe):
            return rows
        # Of each representative's unsafe points, the one with most room covers most others.
        unsafe = unsafe[np.argsort(-clearances[unsafe].real, kind="stable")]
        added = unsafe[np.unique(nearest.partners[unsafe], return_index=True)[1]]
        rows = np.union1d(rows, added)
