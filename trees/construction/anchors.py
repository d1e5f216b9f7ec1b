"""A tree whose back-edges point to anchors, any number of them to one.

Condition 2 gives each back-edge a target of its own. So in the finished tree an anchor becomes a
stack of ``true`` edges, one for each back-edge that points to it, and none if none does.
"""

from collections import defaultdict
from dataclasses import dataclass

from logic.formula import TOP, Formula
from logic.limits import check_limit
from trees.construction.draft import Draft
from trees.family import Family
from trees.nodes import Label
from trees.tree import ModalTree

MAX_EXACT_HEIGHT = 1_000


@dataclass(frozen=True, eq=False)
class Anchor:
    """A place just below a node, to which later nodes can point back."""

    node: int
    left: bool | None
    """The side of its ``true`` edges, or ``None`` if either will do."""


class AnchoredDraft:
    """The root is 0. A leaf that gets no ``label`` is one that no model reaches."""

    def __init__(self, max_nodes: int) -> None:
        self.back: dict[int, Anchor] = {}
        self.label: dict[int, Label] = {}
        self._draft = Draft()
        self._anchors: dict[int, list[Anchor]] = defaultdict(list)
        self._depth = [0]
        self._lefts: set[int] = set()
        self.max_nodes = max_nodes

    def split(self, node: int, decision: Formula, left: bool) -> tuple[int, int]:
        """As ``Draft.split``."""
        check_limit(len(self._draft) + 2, self.max_nodes, "or more nodes in an exact tree")
        check_limit(self._depth[node] + 1, MAX_EXACT_HEIGHT, "or more levels in an exact tree")
        self._depth += [self._depth[node] + 1] * 2
        pair = self._draft.split(node, decision, left)
        self._lefts.add(pair[not left])
        return pair

    def anchor(self, node: int, left: bool | None) -> Anchor:
        """A new anchor, below those that the node has."""
        self._anchors[node].append(anchor := Anchor(node, left))
        return anchor

    def is_left(self, node: int) -> bool:
        """Whether the node is a left child."""
        return node in self._lefts

    def finish(self, spare: Label, family: Family) -> ModalTree:
        """The tree, with the class ``spare`` on the leaves that no model reaches."""
        sources: dict[Anchor, list[int]] = defaultdict(list)
        for node in sorted(self.back.keys() & self._draft.children.keys()):
            sources[self.back[node]].append(node)
        tree = Draft()
        target: dict[int, int] = {}
        stack = [(0, 0)]
        while stack:
            node, at = stack.pop()
            if node in target:
                tree.back[at] = target[node]
            # The edge into the node can stand in for the first true edge.
            free = node != 0 and node not in target
            for anchor in self._anchors.get(node, ()):
                # Later back-edges enclose earlier ones, so they take the higher targets.
                for source in reversed(sources[anchor]):
                    if not (free and anchor.left in (None, self.is_left(node))):
                        at, unreachable = tree.split(at, TOP, anchor.left is not False)
                        tree.label[unreachable] = spare
                    target[source], free = at, False
            if children := self._draft.children.get(node):
                left = self._draft.decision[children[0]]
                stack += zip(children, tree.split(at, left, True), strict=True)
            else:
                tree.label[at] = self.label.get(node, spare)
        check_limit(len(tree), self.max_nodes, "nodes in an exact tree")
        return tree.finish(family)
