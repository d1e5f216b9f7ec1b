"""Growing a tree of formulas, the most useful split first, within a budget of modal tree nodes."""

import heapq
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np

from logic.errors import TooLargeError, counted
from logic.formula import Formula
from logic.models.flat import Indices
from trees.learning.kripke.rule_tree import Question, RuleTree
from trees.learning.kripke.search import Search
from trees.nodes import Label
from trees.tree import ModalTree

# Each leaf of one formula's modal tree gets a copy of the splits below it.
MAX_NODES_PER_FORMULA = 150


def grow(
    search: Search,
    initials: Indices,
    codes: Indices,
    max_depth: float,
    progress: Callable[[int], None],
) -> RuleTree:
    """Split for as long as some formula pays for its size."""
    counts: list[Indices] = []
    questions: dict[int, Question] = {}
    waiting: list[tuple[float, int, int, Formula, Indices]] = []

    def add_node(members: Indices, depth: int) -> int:
        counts.append(np.bincount(codes[members], minlength=codes.max() + 1))
        mixed = np.count_nonzero(counts[-1]) > 1
        for saving, f in search.best(members) if mixed and depth < max_depth else ():
            if _has_small_tree(f):
                heapq.heappush(waiting, (-saving, len(counts) - 1, depth, f, members))
                break
        else:
            progress(len(members))
        return len(counts) - 1

    add_node(np.arange(len(codes)), 0)
    while waiting:
        _, node, depth, f, members = heapq.heappop(waiting)
        truth = search.check(f)[initials[members]]
        questions[node] = Question(f, *(add_node(members[t], depth + 1) for t in (truth, ~truth)))
    return RuleTree(np.array(counts), questions)


def within_budget(
    grown: RuleTree, classes: Sequence[Label], max_nodes: int
) -> tuple[RuleTree, ModalTree]:
    """As many of the first splits as fit in a modal tree of that size, found by bisection."""
    rules = grown.pruned(0)
    tree = rules.modal_tree(classes, max_nodes)
    fitting, splits = 0, len(grown.questions)
    too_many = splits + 1
    while fitting < splits:
        try:
            tree = grown.pruned(splits).modal_tree(classes, max_nodes)
            rules, fitting = grown.pruned(splits), splits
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


def _has_small_tree(f: Formula) -> bool:
    with suppress(TooLargeError):
        RuleTree(np.ones((3, 1), np.intp), {0: Question(f, 1, 2)}).modal_tree(
            [0], MAX_NODES_PER_FORMULA
        )
        return True
    return False
