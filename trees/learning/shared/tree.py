"""A learned tree: a question at each split, and the training instances that reached each node."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, Self, TypeVar

import numpy as np

from logic.models.flat import Indices
from trees.representativeness.importance import entropy
from trees.structures.features import Values

Q = TypeVar("Q")


@dataclass(frozen=True, eq=False)
class LearnedTree(Generic[Q]):
    """Nodes are numbered in preorder, so the child for "yes" comes right after its parent."""

    questions: Sequence[Q | None]
    """``None`` for a leaf."""
    counts: Indices
    """For each node and class, the training instances that reached it."""
    weights: Values | None = None
    """Their total weight, if they had weights."""

    @classmethod
    def of_leaves(
        cls, questions: Sequence[Q | None], counts: Indices, weights: Values | None = None
    ) -> Self:
        """The tree in which each split has the sum of its children, whatever its own row says."""
        tree = cls(questions, counts.copy(), None if weights is None else weights.copy())
        for node in reversed(tree.splits):
            for rows in (tree.counts, tree.masses):
                rows[node] = rows[node + 1] + rows[tree.right[node]]
        return tree

    @cached_property
    def splits(self) -> dict[int, Q]:
        """The question of each node that is not a leaf."""
        return {node: asked for node, asked in enumerate(self.questions) if asked is not None}

    @cached_property
    def right(self) -> dict[int, int]:
        """For each split, the child for "no"."""
        right, waiting = {}, []
        for node, asked in enumerate(self.questions):
            if asked is not None:
                waiting.append(node)
            elif waiting:
                right[waiting.pop()] = node + 1
        return right

    @property
    def leaves(self) -> list[int]:
        """From left to right."""
        return [node for node, asked in enumerate(self.questions) if asked is None]

    @property
    def masses(self) -> Values | Indices:
        """What decides a node's class: the weights, or else the counts."""
        return self.counts if self.weights is None else self.weights

    @property
    def shares(self) -> Values:
        """For each node, the probability of each class."""
        return np.asarray(self.masses / self.masses.sum(axis=1, keepdims=True))

    @cached_property
    def winners(self) -> Indices:
        """For each node, the number of its class. Of equally probable ones, the first."""
        return np.asarray(self.shares.argmax(axis=1))

    @property
    def impurities(self) -> Values:
        """For each node, its entropy in bits, times its share of the training set."""
        totals = self.masses.sum(axis=1)
        return np.asarray(entropy(self.masses) * (totals / totals[0]))

    def branches(self) -> Iterator[tuple[int, tuple[tuple[int, bool], ...]]]:
        """Each node in preorder, with the splits above it and their answers."""
        above: dict[int, tuple[tuple[int, bool], ...]] = {0: ()}
        for node in range(len(self.questions)):
            yield node, (answers := above.pop(node))
            if node in self.splits:
                above[node + 1] = (*answers, (node, True))
                above[self.right[node]] = (*answers, (node, False))

    def pruned(self, alpha: float) -> Self:
        """The smallest subtree with the least impurity plus ``alpha`` for each leaf.

        This is minimal cost-complexity pruning (Breiman et al., 1984), in linear time. As in
        scikit-learn, 0 prunes nothing.
        """
        if not alpha:
            return self
        costs, questions = self.impurities + alpha, list(self.questions)
        for node in reversed(self.splits):
            below = costs[node + 1] + costs[self.right[node]]
            if costs[node] <= below + 1e-12:
                questions[node] = None
            else:
                costs[node] = below
        kept, pending = [], [0]
        while pending:
            kept.append(node := pending.pop())
            if questions[node] is not None:
                pending += self.right[node], node + 1
        weights = None if self.weights is None else self.weights[kept]
        return type(self)([questions[node] for node in kept], self.counts[kept], weights)

    def pruning_path(self) -> tuple[list[float], list[float]]:
        """The alphas at which ``pruned`` changes, from 0, and its leaves' impurity at each."""
        tree, alphas, totals = self, [0.0], []
        while True:
            own = tree.impurities
            below, leaves = own.copy(), np.ones(len(own))
            for node in reversed(splits := list(tree.splits)):
                for sums in (below, leaves):
                    sums[node] = sums[node + 1] + sums[tree.right[node]]
            totals.append(float(below[0]))
            if not splits:
                return alphas, totals
            alphas.append(max(1e-15, float(((own - below)[splits] / (leaves[splits] - 1)).min())))
            tree = tree.pruned(alphas[-1])
