"""A decision tree with a whole formula at each split, and the modal tree that does the same."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from logic.checker import label
from logic.formula import Formula
from logic.models.flat import FlatModel, Indices
from logic.rewriting import negate
from trees.construction.questions import tree_of_formulas
from trees.nodes import Label
from trees.tree import ModalTree


class Question(NamedTuple):
    """A formula, and the nodes for the instances that satisfy it and for the rest."""

    formula: Formula
    yes: int
    no: int


@dataclass(frozen=True)
class RuleTree:
    """The root is node 0, and children have higher numbers than their parents."""

    counts: Indices
    """For each node, the training instances of each class that reach it."""
    questions: dict[int, Question]

    def branches(self) -> Iterator[tuple[int, tuple[Formula, ...]]]:
        """Each node in preorder, with what is true of the instances that reach it."""
        stack: list[tuple[int, tuple[Formula, ...]]] = [(0, ())]
        while stack:
            yield (entry := stack.pop())
            node, facts = entry
            if node in self.questions:
                f, yes, no = self.questions[node]
                stack += (no, (*facts, negate(f))), (yes, (*facts, f))

    def leaves(self, union: FlatModel, initials: Indices) -> Indices:
        """The leaf that each model of a disjoint union reaches."""
        reached = np.zeros(len(initials), np.intp)
        for node, (f, yes, no) in sorted(self.questions.items()):
            here = reached == node
            reached[here] = np.where(label(union, f)[initials[here]], yes, no)
        return reached

    def pruned(self, splits: int) -> "RuleTree":
        """The tree of the first splits made, less those under which one class always wins."""
        questions = dict(list(self.questions.items())[:splits])
        winner = self.counts.argmax(axis=1)
        for node, (_, yes, no) in sorted(questions.items(), reverse=True):
            if yes not in questions and no not in questions and winner[yes] == winner[no]:
                del questions[node]
        return RuleTree(self.counts, questions)

    def modal_tree(self, classes: Sequence[Label], max_nodes: int) -> ModalTree:
        """A legal tree that gives every model the same class. Raises ``TooLargeError``."""
        labels = {node: classes[counts.argmax()] for node, counts in enumerate(self.counts)}
        return tree_of_formulas(self.questions, labels, max_nodes, spare=labels[0])
