"""γ-balance, in the poster's form and in the weaker one that its proof needs."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logic.errors import brief
from trees.representativeness.distances import Exact, Gaps, Neighbours, exact, lengths
from trees.representativeness.inputs import FULL, SUBSET, Indices, Sets
from trees.representativeness.matching import assignment_below, shortest_assignment
from trees.representativeness.nearest import Coverage


@dataclass(frozen=True, eq=False)
class Assignment:
    """A row of the subset for each row of the full set, and the distances between them."""

    partners: Indices
    distances: Gaps

    @staticmethod
    def of(sets: Sets, partners: Indices, p: float) -> "Assignment":
        """Measure an assignment."""
        return Assignment(partners, lengths(sets.X, np.arange(len(partners)), sets.S, partners, p))

    @property
    def epsilon(self) -> Exact:
        """The least ε at which each point's partner represents it."""
        return exact(self.distances.max())

    def may_stray(self, full: Gaps, subset: Gaps) -> NDArray[np.bool_]:
        """Given both sets' clearances, the points that may not reach their partner's leaf."""
        return (self.distances > 0) & (self.distances >= np.maximum(full, subset[self.partners]))


@dataclass(frozen=True)
class Imbalance:
    """Why the subset is balanced at no ε."""

    reason: str


def nearest_assignment(sets: Sets, covered: Coverage, p: float, margin: Exact) -> Assignment:
    """Each point's nearest representative. A tie of ε with ``margin`` is decided exactly."""
    nearest = Assignment.of(sets, covered.representatives, p)
    if not _tied(nearest.epsilon, margin):
        return nearest
    partners = nearest.partners.copy()
    for row in np.flatnonzero(nearest.distances.real == float(margin)):
        if exact(nearest.distances[row]) >= margin:
            candidates, distances = _by_distance(sets, row, p)
            if exact(distances[0]) >= margin:
                return nearest
            partners[row] = candidates[0]
    return Assignment.of(sets, partners, p)


def by_assignment(
    sets: Sets, nearest: Assignment, p: float, margin: Exact
) -> Assignment | Imbalance:
    """The assignment with the least ε among those that use each representative γ times.

    The least ε is found in floats. A tie with ``margin`` is decided exactly.
    """
    if fault := _out_of_proportion(sets):
        return fault
    gamma = len(sets.X) // len(sets.S)
    uses = np.bincount(nearest.partners, minlength=len(sets.S))
    partners = nearest.partners.copy()
    for _, rows, candidates in sets.by_class():
        if (uses[candidates] != gamma).any():
            partners[rows] = candidates[shortest_assignment(sets.X[rows], sets.S[candidates], p)]
    shortest = Assignment.of(sets, partners, p)
    if nearest.epsilon >= margin or not _tied(shortest.epsilon, margin):
        return shortest
    partners = partners.copy()
    for _, rows, candidates in sets.by_class():
        if exact(shortest.distances[rows].max()) >= margin:
            below = assignment_below(sets.X[rows], sets.S[candidates], margin, p)
            if below is None:
                return shortest
            partners[rows] = candidates[below]
    return Assignment.of(sets, partners, p)


def by_uniqueness(
    sets: Sets, nearest: Assignment, p: float, margin: Exact
) -> Assignment | Imbalance:
    """The poster's balance: one representative for each point, and γ points for each of those.

    A larger ε only adds representatives, so the least representative ε is the one to try.
    """
    if fault := _out_of_proportion(sets):
        return fault
    radius, seconds = float(nearest.epsilon), np.empty(len(sets.X))
    for _, rows, candidates in sets.by_class():
        points = sets.X[rows]
        seconds[rows] = Neighbours(sets.S[candidates], points, p).nearest(points, k=2)[0][:, 1]

    # Floats settle the other points. These are measured exactly, the worst represented first.
    doubtful = seconds <= radius * (1 + 1e-9)
    epsilon, partners = exact(nearest.distances[~doubtful].max(initial=0)), nearest.partners.copy()
    least_second: Exact = math.inf
    culprit = ""
    for row in np.flatnonzero(doubtful)[np.argsort(-nearest.distances[doubtful], kind="stable")]:
        candidates, distances = _by_distance(sets, row, p)
        partners[row], epsilon = candidates[0], max(epsilon, exact(distances[0]))
        if exact(distances[1]) < least_second:
            least_second = exact(distances[1])
            culprit = (
                f"{sets.row(FULL, row)} has more than one representative: "
                f"{sets.row(SUBSET, candidates[0])} at {distances[0].real:.6g}, and "
                f"{sets.row(SUBSET, candidates[1])} at {distances[1].real:.6g}"
            )
        if least_second <= epsilon:
            return Imbalance(f"at ε = {radius:.6g}, {culprit}")

    gamma, uses = len(sets.X) // len(sets.S), np.bincount(partners, minlength=len(sets.S))
    if (uses != gamma).any():
        return Imbalance(
            f"at ε = {radius:.6g}, {sets.row(SUBSET, uses.argmax())} represents {uses.max()} "
            f"points, not γ = {gamma}"
        )
    return Assignment.of(sets, partners, p)


BALANCES = {"assignment": by_assignment, "unique": by_uniqueness}


def _out_of_proportion(sets: Sets) -> Imbalance | None:
    """Balance needs each class to be the same whole number of times larger in the full set."""
    gamma, rest = divmod(len(sets.X), len(sets.S))
    if rest:
        return Imbalance(
            f"the full set's {len(sets.X):,} rows are not a multiple of the subset's "
            f"{len(sets.S):,} (the ratio is {len(sets.X) / len(sets.S):.6g})"
        )
    for label, rows, candidates in sets.by_class():
        if len(rows) != gamma * len(candidates):
            return Imbalance(
                f"class {brief(label)} has {len(rows):,} rows in the full set, but γ = {gamma} "
                f"times its {len(candidates):,} in the subset is {gamma * len(candidates):,}"
            )
    return None


def _tied(epsilon: Exact, margin: Exact) -> bool:
    """Whether another choice among equal floats might bring ε below the margin."""
    return epsilon >= margin > 0 and float(epsilon) == float(margin)


def _by_distance(sets: Sets, row: Any, p: float) -> tuple[Indices, Gaps]:
    """The subset's rows of a point's class, and their exact distances to it, the nearest first."""
    candidates = np.flatnonzero(sets.t == sets.y[row])
    distances = lengths(sets.X, np.full(len(candidates), row), sets.S, candidates, p)
    order = np.argsort(distances, kind="stable")
    return candidates[order], distances[order]
