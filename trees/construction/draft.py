"""A tree that grows from the root down, in any order."""

from collections.abc import Mapping

from logic.formula import TOP, Formula
from logic.limits import check_limit
from trees.decisions import negation
from trees.family import MODAL, Family
from trees.nodes import Label
from trees.skeleton import Skeleton
from trees.tree import ModalTree, from_skeleton

YES, NO = "yes", "no"

MAX_BUILT_NODES = 2_000_000


class Draft:
    """Nodes are numbered as they are made, and the root is 0. Each leaf needs a ``label``."""

    def __init__(self) -> None:
        self.decision: list[Formula] = [TOP]
        self.children: dict[int, tuple[int, int]] = {}
        self.back: dict[int, int] = {}
        self.label: dict[int, Label] = {}

    def __len__(self) -> int:
        return len(self.decision)

    def split(self, node: int, decision: Formula, left: bool) -> tuple[int, int]:
        """Give a node two children: one under ``decision``, on the side given, and its sibling."""
        child, sibling = len(self), len(self) + 1
        check_limit(len(self) + 2, MAX_BUILT_NODES, "nodes in a constructed tree")
        self.decision += decision, negation(decision)
        self.children[node] = (child, sibling) if left else (sibling, child)
        return child, sibling

    def finish(self, family: Family = MODAL, names: Mapping[int, str] | None = None) -> ModalTree:
        """The tree, if it is legal. A node not in ``names`` is named by its place in preorder."""
        place: dict[int, int] = {}
        parents: list[int] = []
        stack = [(0, -1)]
        while stack:
            node, parent = stack.pop()
            place[node] = len(parents)
            parents.append(parent)
            stack += [(child, place[node]) for child in reversed(self.children.get(node, ()))]
        names = names or {}
        skeleton = Skeleton(
            [names.get(node, f"n{i}") for node, i in place.items()],
            parents,
            [self.decision[node] for node in place],
            [place[self.back.get(node, node)] for node in place],
            [None if node in self.children else self.label[node] for node in place],
        )
        return from_skeleton(skeleton, family)
