"""A learned tree as a modal decision tree in the paper's sense.

A run of left turns becomes an all-left path of ``<R>true`` edges and letters. Where an instance
leaves that path, a back-edge to a ``true`` edge above it closes all that was open, the steps that
had succeeded are replayed, and the right child's own path begins::

    true ─ <R>true ─ p ─ left child
     ▲       │       └ ~p ─────── right child, with a back-edge to its own true edge
     └────── └ [R]false ───────── right child again

A step has two such exits, so the tree can double with each right turn. It does not with the
identity, ``G`` or a part, under which every world has a successor.
"""

from collections.abc import Sequence

from logic.formula import TOP, Diamond, Formula
from logic.limits import check_limit
from trees.decisions import negation
from trees.learning.steps.tree import Step, StepTree, extended
from trees.nodes import Label
from trees.skeleton import Skeleton
from trees.structures.relations import is_absolute, is_identity
from trees.tree import ModalTree, from_skeleton

MAX_FORMAL_NODES = 2_000_000

_LeftEdge = tuple[Formula, int | None]
"""A left edge's decision, and the learned node to which its sibling leads, if any model does."""


def formal_tree(tree: StepTree, labels: Sequence[Label]) -> ModalTree:
    """The tree that classifies each instance's model alike. ``labels`` has each node's class."""
    paths = {node: _path(tree, node) for node in (0, *tree.right.values())}
    sizes: dict[int | None, int] = {None: 1}
    for node in sorted(paths, reverse=True):
        edges, _ = paths[node]
        sizes[node] = 1 + sum(1 + sizes[to] + 2 * (to in tree.splits) for _, to in edges)
    check_limit(sizes[0], MAX_FORMAL_NODES, "nodes in the formal tree (lower max_depth)")

    rows: list[tuple[int, Formula, int | None, Label | None]] = []
    pending: list[tuple[int, Formula, int | None, int | None]] = [(-1, TOP, None, 0)]
    while pending:
        parent, decision, back, start = pending.pop()
        edges, leaf = ([], 0) if start is None else paths[start]
        resets: list[_LeftEdge] = [(TOP, None) for _, to in edges if to in tree.splits]
        target = len(rows)
        for left, to in resets + edges:
            rows.append((parent, decision, back, None))
            parent, decision, back = len(rows) - 1, left, None
            target += to in tree.splits
            pending.append((parent, negation(left), target if to in tree.splits else None, to))
        rows.append((parent, decision, None, labels[leaf]))
    parents, decisions, backs, classes = map(list, zip(*rows, strict=True))
    backs = [node if back is None else back for node, back in enumerate(backs)]
    names = [f"n{node}" for node in range(len(rows))]
    return from_skeleton(Skeleton(names, parents, decisions, backs, classes))


def _path(tree: StepTree, node: int) -> tuple[list[_LeftEdge], int]:
    """The edges from a node to its leftmost leaf, after the replay, and that leaf."""
    edges: list[_LeftEdge] = []
    if node in tree.splits:
        for earlier in extended(tree.chains[node], tree.splits[node])[:-1]:
            edges += _edges(earlier, None)
    while node in tree.splits:
        edges += _edges(tree.splits[node], tree.right[node])
        node += 1
    return edges, node


def _edges(step: Step, right: int | None) -> list[_LeftEdge]:
    letter = step.letter.to_atom(), right
    if is_identity(step.relation):
        return [letter]
    return [(Diamond(TOP, step.relation), None if is_absolute(step.relation) else right), letter]
