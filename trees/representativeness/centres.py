"""Heuristics for the k-centre problem, with each point served by a centre of its own class.

Both the least ε for a size and the least size for an ε are NP-hard. The farthest-first traversal
is within a factor of two of the least ε, and the other steps only ever improve on it.
"""

import heapq
import math

import numpy as np

from trees.representativeness.distances import Neighbours, norms
from trees.representativeness.inputs import Floats, Indices, Sets
from trees.representativeness.nearest import Coverage, cover

_ROUNDS = 12
_MAX_CANDIDATES = 4_000
_PAIRS_IN_BALLS = 2_000_000
_COMBINED: dict[float, np.ufunc] = {1: np.add, 2: np.hypot, math.inf: np.maximum}


class Centres:
    """The searches on one labelled set, ``sets.X, sets.y``. Centres are rows of it."""

    def __init__(self, sets: Sets, p: float) -> None:
        self._sets, self._p = sets, p
        self._rows: list[Indices] = [rows for _, rows, _ in sets.by_class()]
        self._trees = [Neighbours(points := sets.X[rows], points, p) for rows in self._rows]

    def sets(self, centres: Indices) -> Sets:
        """The set, with the centres as its subset."""
        X, y = self._sets.X, self._sets.y
        return Sets(X, y, X[centres], y[centres], self._sets.classes)

    def coverage(self, centres: Indices) -> Coverage:
        """How well the centres represent the set."""
        return cover(self.sets(centres), self._p)

    def middles(self) -> Indices:
        """One centre for each class."""
        return self._middles(self._sets.y)

    def farthest_first(self, start: Indices, size: int, radius: float) -> Indices:
        """Add the worst-represented point until there are ``size`` or ε is at most ``radius``.

        This is Gonzalez's traversal (1985), at one range query and one scan for each new centre.
        """
        X, centres, distances = self._sets.X, start.tolist(), self.coverage(start).distances
        while len(centres) < size and distances[worst := int(distances.argmax())] > radius:
            near = self._ball(worst, distances[worst])
            new = norms(X[near] - X[worst], self._p)
            distances[near] = np.minimum(distances[near], new)
            centres.append(worst)
        return np.array(centres)

    def recentred(self, centres: Indices) -> Indices:
        """Move each centre to the middle of the points that it serves, while that lowers ε."""
        best, least, idle = centres, math.inf, 0
        for _ in range(_ROUNDS):
            covered = self.coverage(centres)
            idle += 1
            if covered.epsilon < least:
                best, least, idle = centres, covered.epsilon, 0
            if idle == 2:  # ε is a maximum, so it can rest for a round while the centres improve
                break
            centres = self._middles(covered.representatives)
        return best

    def greedy_cover(self, radius: float) -> Indices:
        """Take the ball that holds most uncovered points, again and again (Johnson 1974).

        Only a sample of the balls is tried, and the traversal covers what they leave.
        """
        count = len(self._sets.X)
        typical = np.mean([len(self._ball(row, radius)) for row in _spread(count, 32)])
        candidates = _spread(count, min(_MAX_CANDIDATES, int(_PAIRS_IN_BALLS / typical) + 1))
        balls = {row: self._ball(row, radius) for row in {*candidates, *self.middles().tolist()}}
        queue = sorted((-len(ball), row) for row, ball in balls.items())
        uncovered, centres = np.ones(count, dtype=bool), []
        while queue:
            # Gains only fall, so a ball whose gain is up to date at the top is the best.
            promised, row = heapq.heappop(queue)
            gain = int(np.count_nonzero(uncovered[balls[row]]))
            if gain == -promised:
                centres.append(row)
                uncovered[balls[row]] = False
            elif gain:
                heapq.heappush(queue, (-gain, row))
        return self.farthest_first(np.array(centres), count, radius)

    def _ball(self, row: int, radius: float) -> Indices:
        label = int(self._sets.y[row])
        inside = self._trees[label].within(self._sets.X[row], radius)
        return self._rows[label][np.array(inside, dtype=np.intp)]

    def _middles(self, clusters: Indices) -> Indices:
        """In each cluster, the point from which the farthest corner of its box is nearest."""
        order = np.argsort(clusters, kind="stable")
        _, starts, which = np.unique(clusters[order], return_index=True, return_inverse=True)
        points: Floats = self._sets.X[order]
        reach = np.zeros(len(points))
        for column in points.T:
            low, high = np.minimum.reduceat(column, starts), np.maximum.reduceat(column, starts)
            side = np.maximum(column - low[which], high[which] - column)
            reach = _COMBINED[self._p](reach, side)
        return order[np.lexsort((reach, which))[starts]]


def _spread(count: int, most: int) -> list[int]:
    """Up to ``most`` rows, evenly spaced."""
    taken = min(count, most)
    return [step * count // taken for step in range(taken)]
