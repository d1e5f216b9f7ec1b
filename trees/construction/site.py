"""Where a tree is under construction: splits, back-edges and resets, and who gets there."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from logic.formula import TOP, Formula
from logic.rewriting import negate
from trees.construction.anchors import Anchor, AnchoredDraft
from trees.construction.context import Context
from trees.construction.knowledge import Knowledge


class Tip(NamedTuple):
    """A node that has no children yet, and what is known of the models that reach it."""

    node: int
    known: Knowledge


@dataclass
class Exits:
    """The tips at which models come out of a piece of tree that asks ``K[g]``."""

    passed: list[Tip] = field(default_factory=list)
    """``g`` holds somewhere in ``W``."""
    failed: list[Tip] = field(default_factory=list)
    """``g`` holds nowhere in ``W``."""
    trivial: list[Tip] = field(default_factory=list)
    """``g`` holds throughout ``W``, and the context is as it was before the piece."""

    def __iadd__(self, other: Exits) -> Exits:
        self.passed += other.passed
        self.failed += other.failed
        self.trivial += other.trivial
        return self


class Site:
    """A draft, and the moves that all pieces are made of."""

    def __init__(self, max_nodes: int) -> None:
        self.draft = AnchoredDraft(max_nodes)
        self.goal: Formula | None = None
        """What all the questions are for. No branch is grown further once that is known."""
        self.settled: list[Tip] = []
        """The ends of those branches."""

    def split(
        self, decision: Formula, context: Context, at: Tip, asks: Formula | None = None
    ) -> Exits:
        """Ask ``K[decision]``. Only the children that a model can reach are exits.

        ``asks`` stands in for the decision, where the context leaves out a part of the path.
        """
        question = context(decision if asks is None else asks)
        taken = question if context.left else negate(question)
        nodes = self.draft.split(at.node, decision, context.left)
        exits = Exits()
        if (verdict := at.known.verdict(taken)) is not None:
            (exits.passed if verdict else exits.failed).append(Tip(nodes[not verdict], at.known))
            return exits
        for tips, node, fact in zip(
            (exits.passed, exits.failed), nodes, (taken, negate(taken)), strict=True
        ):
            known = at.known.given(fact)
            is_settled = self.goal is not None and known.verdict(self.goal) is not None
            (self.settled if is_settled else tips).append(Tip(node, known))
        return exits

    def close(self, anchor: Anchor, at: Tip) -> Tip:
        """Point back to an anchor."""
        self.draft.back[at.node] = anchor
        return at

    def reset(self, anchor: Anchor, failures: Iterable[Tip]) -> list[Tip]:
        """Return to an anchor's context. A failed path ends right, so it holds all over ``W``."""
        return [
            at if at.node == anchor.node else self.close(anchor, self.entered_on(False, at))
            for at in failures
        ]

    def entered_on(self, left: bool, at: Tip) -> Tip:
        """The tip if its edge is on that side, or else the end of a new ``true`` edge there."""
        if self.draft.is_left(at.node) == left:
            return at
        return at._replace(node=self.draft.split(at.node, TOP, left)[0])
