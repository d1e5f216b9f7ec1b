"""Paths on their own, for searches in which the rest of a tree does not matter."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from logic import Atom, Formula
from trees import Family, Leaf, Split, conditions, paths
from trees.decisions import negation
from trees.skeleton import Skeleton, skeleton_of_parts

_CHECKED_ON_A_PATH = (
    conditions.back_edges_have_distinct_targets,
    conditions.back_edges_nest,
    conditions.no_back_edges,
)


class Spine(NamedTuple):
    """A path ``v0 … vh``. Edge ``i`` leaves ``vi``, which points back to ``backs[i]``."""

    decisions: tuple[Formula, ...]
    lefts: tuple[bool, ...]
    backs: tuple[int, ...]

    def path(self) -> paths.Path:
        """The path, as a family's rules see it."""
        sources: dict[int, list[int]] = {}
        for node, target in enumerate(self.backs):
            if target < node:
                sources.setdefault(target, []).append(node)
        return paths.Path(self.decisions, self.lefts, sources, 0, len(self.decisions))

    def formula(self, family: Family) -> Formula:
        """The path formula."""
        return paths.path_formula(self.path(), family.contributor, family.path_formula)

    def skeleton(self) -> Skeleton:
        """The smallest tree with this path, which ends in the leaf ``yes`` beside ``no``."""
        node: Split | Leaf = Leaf("yes", name="yes")
        beside: Split | Leaf = Leaf("no", name="no")
        for i in reversed(range(len(self.decisions))):
            decision, left, right = self.decisions[i], node, beside
            if not self.lefts[i]:
                decision, left, right = negation(decision), right, left
            node = Split(decision, left, right, name=f"v{i}", back=f"v{self.backs[i]}")
            beside = Leaf("other")
        if 0 in self.backs[1:]:  # the root cannot take a back-edge
            node = Split("true", node, Leaf("other"))
        return skeleton_of_parts(node)[0]


def back_patterns(height: int, family: Family, *, from_root: bool) -> Iterator[tuple[int, ...]]:
    """Each choice of back-edges on a path that conditions 2 and 3 allow, if the family has them.

    A path that starts below the root may have back-edges to its first node.
    """
    checks = [condition for condition in family.conditions if condition in _CHECKED_ON_A_PATH]
    waiting: list[tuple[int, ...]] = [(0,)]
    while waiting:
        backs = waiting.pop()
        tree = Spine((Atom("p"),) * len(backs), (True,) * len(backs), backs).skeleton()
        if any(True for check in checks for _ in check(tree)):
            continue
        if len(backs) == height:
            yield backs
        else:
            waiting += ((*backs, target) for target in range(from_root, len(backs) + 1))
