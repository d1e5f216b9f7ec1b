"""Growing a tree of formulas, the most useful split first, within a budget of modal tree nodes."""

import heapq
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from logic.connectives import dual
from logic.errors import TooLargeError, counted
from logic.formula import (
    And,
    Box,
    Formula,
    GradedBox,
    Or,
    diamond,
    operands,
    subformulas,
    with_operands,
)
from logic.models.flat import Indices
from logic.rewriting import negate
from trees.family import GRADED, Family
from trees.learning.kripke.rule_tree import Question, RuleTree
from trees.learning.kripke.search import BeamSearch
from trees.nodes import Label
from trees.structures.features import Values
from trees.tree import ModalTree

# Each leaf of one formula's modal tree gets a copy of the splits below it.
MAX_NODES_PER_FORMULA = 150


class Grown(NamedTuple):
    """The splits in the order in which they were made. Children come after their parents."""

    questions: dict[int, Question]
    counts: Indices
    weights: Values | None

    def first(self, splits: int) -> RuleTree:
        """The tree of the first splits, less those under which one class always wins."""
        questions = dict(list(self.questions.items())[:splits])
        winner = RuleTree([], self.counts, self.weights).winners
        for node, (_, yes, no) in sorted(questions.items(), reverse=True):
            if yes not in questions and no not in questions and winner[yes] == winner[no]:
                del questions[node]
        return RuleTree.linked(questions, self.counts, self.weights)


def grow(
    search: BeamSearch, classes: int, max_depth: float, progress: Callable[[int], None]
) -> Grown:
    """Split for as long as some formula pays for its size."""
    _, initials, codes, weights = search.training
    nodes: list[Indices] = []
    questions: dict[int, Question] = {}
    waiting: list[tuple[float, int, int, Formula]] = []

    def add_node(members: Indices, depth: int) -> int:
        nodes.append(members)
        mixed = np.ptp(codes[members]) > 0
        for saving, f in search.best(members) if mixed and depth < max_depth else ():
            if _has_small_tree(f := _readable(f)):
                heapq.heappush(waiting, (-saving, len(nodes) - 1, depth, f))
                break
        else:
            progress(len(members))
        return len(nodes) - 1

    add_node(np.arange(len(codes)), 0)
    while waiting:
        _, node, depth, f = heapq.heappop(waiting)
        truth = search.check(f)[initials[members := nodes[node]]]
        questions[node] = Question(f, *(add_node(members[t], depth + 1) for t in (truth, ~truth)))
    counts = np.array([np.bincount(codes[m], minlength=classes) for m in nodes])
    if weights is None:
        return Grown(questions, counts, None)
    masses = [np.bincount(codes[m], weights[m], classes) for m in nodes]
    return Grown(questions, counts, np.array(masses))


def within_budget(
    grown: Grown, ccp_alpha: float, classes: Sequence[Label], family: Family, max_nodes: int
) -> tuple[RuleTree, ModalTree]:
    """As many of the first splits as fit in a modal tree of that size, found by bisection."""
    rules = grown.first(0)
    tree = rules.modal_tree(classes, family, max_nodes)
    fitting, splits = 0, len(grown.questions)
    too_many = splits + 1
    while fitting < splits:
        try:
            tried = grown.first(splits).pruned(ccp_alpha)
            tree = tried.modal_tree(classes, family, max_nodes)
            rules, fitting = tried, splits
        except TooLargeError:
            too_many = splits
        splits = (fitting + too_many) // 2
    if fitting < len(grown.questions):
        warnings.warn(
            f"only {fitting} of {counted(len(grown.questions), 'split')} fit in a modal tree of "
            f"{counted(max_nodes, 'node')}: raise max_nodes to keep more",
            stacklevel=3,
        )
    return rules, tree


def _readable(f: Formula) -> Formula:
    """The same split, with ``~<>{3}p`` for ``[]{3}~p``: fewer than three successors have ``p``."""
    said: dict[Formula, Formula] = {}
    denied: dict[Formula, Formula] = {}
    for g in subformulas(f):
        if isinstance(g, GradedBox):
            said[g] = ~diamond(denied[g.operand], g.relation, g.count)
        else:
            said[g] = with_operands(g, [said[part] for part in operands(g)])
        if isinstance(g, And | Or | Box):
            denied[g] = dual(g, [denied[part] for part in operands(g)])
        else:
            denied[g] = negate(said[g])
    return denied[f] if isinstance(f, GradedBox) else said[f]


def _has_small_tree(f: Formula) -> bool:
    with suppress(TooLargeError):
        stump = RuleTree([f, None, None], np.ones((3, 1), np.intp))
        stump.modal_tree([0], GRADED, MAX_NODES_PER_FORMULA)
        return True
    return False
