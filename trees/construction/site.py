"""Where a tree is under construction: splits, back-edges and resets, and who gets there."""

from __future__ import annotations

from collections.abc import Generator, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias, TypeVar

from logic.formula import TOP, Formula
from logic.rewriting import negate
from trees.construction.context import Context
from trees.construction.knowledge import Knowledge
from trees.construction.marks import Mark, MarkedDraft

T = TypeVar("T")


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


Growth: TypeAlias = Generator["Growth[Any]", Any, T]
"""A call that yields its inner calls and is sent their results, in place of recursion."""


def complete(growth: Growth[T]) -> T:
    """Run a call to its end."""
    stack: list[Growth[Any]] = [growth]
    result: Any = None
    while stack:
        try:
            stack.append(stack[-1].send(result))
            result = None
        except StopIteration as finished:
            stack.pop()
            result = finished.value
    return result  # type: ignore[no-any-return]


class Site:
    """A draft, and the moves that all pieces are made of."""

    def __init__(self, max_nodes: int) -> None:
        self.draft = MarkedDraft(max_nodes)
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

    def close(self, mark: Mark, at: Tip) -> Tip:
        """Point back to a mark."""
        self.draft.back[at.node] = mark
        return at

    def reset(self, mark: Mark, failures: Iterable[Tip]) -> list[Tip]:
        """Return to a mark's context. A failed path ends right, so it is true throughout ``W``."""
        return [
            at if at.node == mark.node else self.close(mark, self.entered_on(False, at))
            for at in failures
        ]

    def entered_on(self, left: bool, at: Tip) -> Tip:
        """The tip if its edge is on that side, or else the end of a new ``true`` edge there."""
        if self.draft.is_left(at.node) == left:
            return at
        return at._replace(node=self.draft.split(at.node, TOP, left)[0])
