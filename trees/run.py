"""The run (Definition 7): from the root, on to the child whose path formula holds.

By Lemma 1 exactly one child's does, so only the left one is evaluated.
"""

from collections.abc import Callable

import numpy as np

from logic.checker import label
from logic.flat import FlatModel, Indices
from logic.formula import Formula
from trees.skeleton import Skeleton


def run(
    tree: Skeleton, formula_of: Callable[[int], Formula], holds: Callable[[Formula], bool]
) -> list[int]:
    """The nodes that one model visits."""
    visited = [0]
    while not tree.is_leaf(visited[-1]):
        left, right = tree.children(visited[-1])
        visited.append(left if holds(formula_of(left)) else right)
    return visited


def run_all(
    tree: Skeleton, formula_of: Callable[[int], Formula], union: FlatModel, initials: Indices
) -> Indices:
    """The leaf that each model of a disjoint union reaches. Each node is evaluated once."""
    leaves = np.empty(len(initials), np.intp)
    stack = [(0, np.arange(len(initials)))]
    while stack:
        node, group = stack.pop()
        if tree.is_leaf(node) or not len(group):
            leaves[group] = node
            continue
        left, right = tree.children(node)
        goes_left = label(union, formula_of(left))[initials[group]]
        stack += (right, group[~goes_left]), (left, group[goes_left])
    return leaves
