"""A decision tree with a whole formula at each split, and the modal tree that does the same."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from logic.checker import label, truth_values
from logic.formula import Formula, conjunction
from logic.models.flat import FlatModel, Indices, Mask
from logic.rewriting import negate
from trees.construction.questions import tree_of_formulas
from trees.family import Family
from trees.learning.shared.tree import LearnedTree
from trees.nodes import Label
from trees.structures.features import Values
from trees.structures.graphs import as_models
from trees.tree import ModalTree


class Question(NamedTuple):
    """A formula, and the nodes for the instances that satisfy it and for the rest."""

    formula: Formula
    yes: int
    no: int


@dataclass(frozen=True)
class KripkePremise:
    """The answers on the way to a leaf."""

    facts: tuple[Formula, ...]

    @property
    def formula(self) -> Formula:
        """Their conjunction."""
        return conjunction(self.facts)

    def covers(self, X: Any) -> Mask:
        """For each model or graph, whether the formula holds in it."""
        return truth_values(as_models(X), self.formula)


class RuleTree(LearnedTree[Formula]):
    """A learned tree whose questions are formulas."""

    @classmethod
    def linked(
        cls, questions: Mapping[int, Question], counts: Indices, weights: Values | None = None
    ) -> Self:
        """The tree under node 0 of some nodes that are numbered in any order."""
        order, waiting = [], [0]
        while waiting:
            order.append(node := waiting.pop())
            if node in questions:
                waiting += questions[node].no, questions[node].yes
        asked = [questions[node].formula if node in questions else None for node in order]
        return cls(asked, counts[order], None if weights is None else weights[order])

    def reached(self, union: FlatModel, initials: Indices) -> Indices:
        """The leaf that each model of a disjoint union reaches."""
        reached = np.zeros(len(initials), np.intp)
        for node, f in self.splits.items():
            here = reached == node
            reached[here] = np.where(label(union, f)[initials[here]], node + 1, self.right[node])
        return reached

    def premises(self) -> dict[int, KripkePremise]:
        """For each node, what is true of the instances that reach it."""
        return {
            node: KripkePremise(
                tuple(self.splits[at] if yes else negate(self.splits[at]) for at, yes in above)
            )
            for node, above in self.branches()
        }

    def modal_tree(self, classes: Sequence[Label], family: Family, max_nodes: int) -> ModalTree:
        """A legal tree that gives every model the same class. Raises ``TooLargeError``."""
        questions = {node: (f, node + 1, self.right[node]) for node, f in self.splits.items()}
        labels = {node: classes[winner] for node, winner in enumerate(self.winners)}
        return tree_of_formulas(questions, labels, max_nodes, spare=labels[0], family=family)

    def __setstate__(self, state: dict[str, Any]) -> None:
        if isinstance(state["questions"], dict):  # version 0.1.0
            state = vars(self.linked(state["questions"], state["counts"]))
        vars(self).update(state)
