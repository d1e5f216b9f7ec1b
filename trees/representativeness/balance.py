"""γ-balance, in the poster's form and in the weaker one that its proof needs."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from logic.errors import brief
from trees.representativeness.distances import Exact, Gaps, exact, kd_tree, lengths, pairs_within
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


def nearest_assignment(sets: Sets, covered: Coverage, p: float) -> Assignment:
    """Each point's nearest representative, with the ties at ε broken exactly."""
    partners = covered.representatives.copy()
    if p == math.inf and covered.epsilon > 0:
        for _, rows, candidates in sets.by_class():
            tied = rows[covered.distances[rows] == covered.epsilon]
            if len(tied):
                i, j, found = pairs_within(sets.X[tied], sets.S[candidates], covered.epsilon, p)
                order = np.lexsort((j, found.imag, found.real, i))
                partners[tied] = candidates[j[order[np.unique(i[order], return_index=True)[1]]]]
    return Assignment.of(sets, partners, p)


def by_assignment(
    sets: Sets, nearest: Assignment, p: float, margin: Exact
) -> Assignment | Imbalance:
    """The assignment with the least ε among those that use each representative γ times.

    The least ε is found in floats. Where it ties with ``margin``, the tie is decided exactly.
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
    if shortest.epsilon < margin or float(shortest.epsilon) != float(margin):
        return shortest
    partners = partners.copy()
    for _, rows, candidates in sets.by_class():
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
    radius = float(nearest.epsilon)
    for _, rows, candidates in sets.by_class():
        distances = kd_tree(sets.S[candidates]).query(sets.X[rows], k=2, p=p)[0]
        for position in np.flatnonzero(distances[:, 1] <= radius * (1 + 1e-9)):
            row = rows[position]
            exactly = lengths(sets.X, np.full(len(candidates), row), sets.S, candidates, p)
            first, second = np.argsort(exactly, kind="stable")[:2]
            if exact(exactly[second]) <= nearest.epsilon:
                return Imbalance(
                    f"at ε = {radius:.6g}, {sets.row(FULL, row)} has more than one representative: "
                    f"{sets.row(SUBSET, candidates[first])} at {exactly[first].real:.6g}, and "
                    f"{sets.row(SUBSET, candidates[second])} at {exactly[second].real:.6g}"
                )
    gamma = len(sets.X) // len(sets.S)
    uses = np.bincount(nearest.partners, minlength=len(sets.S))
    if (uses != gamma).any():
        return Imbalance(
            f"at ε = {radius:.6g}, {sets.row(SUBSET, uses.argmax())} represents {uses.max()} "
            f"points, not γ = {gamma}"
        )
    return nearest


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
