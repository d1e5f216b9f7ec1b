"""How a tree asks any formula of a model. docs/completeness.md proves this construction right.

The edges above a node form a *context* ``K``: a formula with a hole, such as ``<>(p & ·)``. A split
on the decision ``d`` asks ``K[d]``. While ``K`` has only ``<>`` and ``&``, it picks out a set of
worlds, and a model that leaves a path to the right has none among them that satisfies the path.

A ``Step`` grows the tree at a place, and queues the steps for the places that it makes.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, TypeAlias

from logic.formula import BOTTOM, TOP, And, Constant, Diamond, Formula, Iff, Not, operands
from logic.rewriting import negate
from trees.construction.basic import as_conjunction
from trees.construction.knowledge import Knowledge
from trees.construction.planning import Planner
from trees.construction.sample import lay, true_at_sample
from trees.construction.sketch import Mark, Sketch
from trees.decisions import is_literal
from trees.nodes import Label
from trees.tree import ModalTree


class Place(NamedTuple):
    """A node that has no children yet."""

    node: int
    known: Knowledge
    goal: Goal | None = None


Step: TypeAlias = Callable[[Place], None]


class Goal(NamedTuple):
    """The formula for whose sake a context is open, where it was opened, and what comes after."""

    formula: Formula
    mark: Mark
    resume: Step


class Context(NamedTuple):
    """A formula with a hole, as the layers around the hole from the inside out."""

    layers: tuple[Callable[[Formula], Formula], ...] = ()
    left: bool = True
    """The side on which its edges go. Each negation around the hole mirrors them."""
    existential: bool = True

    def __call__(self, f: Formula) -> Formula:
        for layer in self.layers:
            f = layer(f)
        return f

    def guarded(self, guard: Formula) -> Context:
        return self._replace(layers=(guard.__and__, *self.layers))

    def entered(self, diamond: Diamond) -> Context:
        return self._replace(layers=(lambda f: Diamond(f, diamond.relation), *self.layers))

    def negated(self) -> Context:
        return Context((negate, *self.layers), not self.left, False)


class Builder:
    """Builds one tree, from a step made by ``decide`` and ``leaf``."""

    def __init__(self, max_nodes: int) -> None:
        self._sketch = Sketch(max_nodes)
        self._planner = Planner()
        self._queue: list[tuple[Step, Place]] = []

    def build(self, first: Step, known: Knowledge, spare: Label) -> ModalTree:
        """A tree that is right for the models in ``known``. Other leaves get ``spare``."""
        self._go(first, Place(0, known))
        while self._queue:
            step, at = self._queue.pop()
            step(at)
        return self._sketch.finish(spare)

    def leaf(self, label: Label) -> Step:
        """End in a class."""
        return lambda at: self._sketch.label.__setitem__(at.node, label)

    def decide(self, formula: Formula, yes: Step, no: Step) -> Step:
        """Go on with ``yes`` for the models that satisfy the formula, and ``no`` for the rest."""
        f = self._planner.prepared(formula)

        def step(at: Place) -> None:
            if (verdict := at.known.verdict(f)) is not None:
                return self._go(yes if verdict else no, at)
            if at.goal is not None and at.goal.mark.node != at.node:
                # The path so far is true of the model, so closing it leaves an empty context.
                self._sketch.back[at.node] = at.goal.mark
            part = f
            while isinstance(part, Not | And | Iff):
                part = next(g for g in operands(part) if at.known.verdict(g) is None)
            goal = Goal(f, self._sketch.mark(at.node, None), step) if part.modal_depth else None
            return self._go(self._test(part, Context(), step, step), at._replace(goal=goal))

        return step

    def one_path(self, formula: Formula, yes: Label, no: Label) -> Step | None:
        """Decide a formula along one path, which needs no knowledge, if it has such a path."""
        if not self._planner.profile(f := self._planner.prepared(formula)).linear:
            return None
        return self._test(f, Context(), self.leaf(yes), self.leaf(no))

    def _test(self, f: Formula, context: Context, yes: Step, no: Step) -> Step:
        """Find out whether ``context(f)`` holds, by whatever paths."""

        def step(at: Place) -> None:
            if context.existential and (verdict := at.known.verdict(context(f))) is not None:
                return self._go(yes if verdict else no, at)
            match f:
                case Constant(value):
                    then = yes if value else no
                case _ if is_literal(f):
                    then = self._edge(f, context, yes, no)
                case _ if letters := self._planner.sampled_letters(f, 16):
                    then = self._sample(f, letters, context, yes, no)
                case Diamond(body, relation):
                    inside = self._test(body, context.entered(f), yes, no)
                    then = self._edge(Diamond(TOP, relation), context, inside, no)
                case And(guard, rest):
                    after = self._test(rest, context.guarded(guard), yes, no)
                    then = self._guard(guard, context, after, after, no)
                case Not(operand) if self._planner.profile(operand).linear:
                    then = self._test(operand, context.negated(), no, yes)
                case _ if (both := as_conjunction(negate(f))) is not None:
                    mark = self._sketch.mark(at.node, None)
                    second = self._test(negate(both.right), context, yes, no)
                    then = self._test(negate(both.left), context, yes, self._reset(mark, second))
                case _:
                    then = self._spell(f, context, yes, yes, no)
            return self._go(then, at)

        return step

    def _spell(self, f: Formula, context: Context, done: Step, always: Step, never: Step) -> Step:
        """Lay a path that means ``f`` on the context's worlds, to be closed by a back-edge.

        It gives up for ``never`` if ``f`` holds at none of them. If ``f`` holds at all of them, it
        may go on with ``always`` instead, in the same context as before.
        """

        def step(at: Place) -> None:
            if context.existential and not at.known.allows(context(f)):
                return self._go(never, at)
            if f is TOP or (context.existential and not at.known.allows(context(negate(f)))):
                return self._go(always, at)
            so_far = self._end(context, done)
            if is_literal(f):
                then = self._edge(f, context, done, never)
            elif letters := self._planner.sampled_letters(f, 4):
                then = self._sample(f, letters, context, done, never)
            elif isinstance(f, Diamond):
                inside = self._spell(f.operand, context.entered(f), done, so_far, never)
                then = self._edge(Diamond(TOP, f.relation), context, inside, never)
            elif (both := as_conjunction(f)) is not None:
                after = self._spell(both.right, context.guarded(both.left), done, so_far, never)
                instead = self._spell(both.right, context, done, always, never)
                then = self._guard(both.left, context, after, instead, never)
            else:
                # A path closed under a right edge reads "path -> ·", and false negates it.
                mark = self._sketch.mark(at.node, False)
                denied = self._close(mark, self._edge(BOTTOM, context, done, never, asks=f))
                then = self._spell(negate(f), context, denied, never, self._reset(mark, always))
            return self._go(then, at)

        return step

    def _sample(
        self, f: Formula, letters: list[Formula], context: Context, done: Step, never: Step
    ) -> Step:
        """Spell a propositional formula by first asking for the letters of one of the worlds."""

        def ask(mark: Mark, values: tuple[bool, ...], inner: Context) -> Step:
            if len(values) == len(letters):
                return self._reset(mark, partial(spell, dict(zip(letters, values, strict=True))))
            p = letters[len(values)]
            return self._edge(
                p,
                inner,
                lambda at: ask(mark, (*values, True), inner.guarded(p))(at),
                lambda at: ask(mark, (*values, False), inner)(at),
            )

        def spell(sample: dict[Formula, bool], at: Place) -> None:
            value, g = true_at_sample(f, sample)
            mark = self._sketch.mark(at.node, False)
            denied = self._close(mark, self._edge(BOTTOM, context, done, never, asks=f))
            self._go(done if value else denied, at._replace(node=lay(self._sketch, at.node, g)))

        def step(at: Place) -> None:
            sample: dict[Formula, bool] = {}
            inner = context
            for p in letters:
                known = [q for q in (p, ~p) if at.known.verdict(inner(q))]
                if not known:
                    return self._go(ask(self._sketch.mark(at.node, None), (), context), at)
                sample[p], inner = known[0] is p, inner.guarded(known[0])
            return spell(sample, at)

        return step

    def _guard(self, f: Formula, context: Context, after: Step, always: Step, never: Step) -> Step:
        """Narrow the context to ``context(f & ·)``."""

        def step(at: Place) -> None:
            mark = self._sketch.mark(at.node, context.left)
            closed = after if is_literal(f) else self._close(mark, after)
            self._go(self._spell(f, context, closed, always, never), at)

        return step

    def _edge(
        self, decision: Formula, context: Context, on: Step, off: Step, asks: Formula | None = None
    ) -> Step:
        """Split on a decision, and go on wherever a model can."""

        def step(at: Place) -> None:
            question = context(decision if asks is None else asks)
            taken = question if context.left else negate(question)
            nodes = self._sketch.split(at.node, decision, context.left)
            if (verdict := at.known.verdict(taken)) is not None:
                return self._go(on if verdict else off, at._replace(node=nodes[not verdict]))
            for then, node, fact in zip((on, off), nodes, (taken, negate(taken)), strict=True):
                known = at.known.given(fact)
                if at.goal is not None and known.verdict(at.goal.formula) is not None:
                    then = at.goal.resume
                self._go(then, Place(node, known, at.goal))
            return None

        return step

    def _close(self, mark: Mark, then: Step) -> Step:
        """Point back to a mark."""

        def step(at: Place) -> None:
            self._sketch.back[at.node] = mark
            self._go(then, at)

        return step

    def _end(self, context: Context, done: Step) -> Step:
        """End a path whose remainder is true anyway, on the context's side."""

        def step(at: Place) -> None:
            self._go(done, self._entered_on(context.left, at))

        return step

    def _reset(self, mark: Mark, then: Step) -> Step:
        """Return to a mark's context. A failed path's last edge goes right: it is true all over."""

        def step(at: Place) -> None:
            if at.node == mark.node:
                return self._go(then, at)
            return self._go(self._close(mark, then), self._entered_on(False, at))

        return step

    def _entered_on(self, left: bool, at: Place) -> Place:
        """The place if its edge is on that side, or else the end of a new ``true`` edge there."""
        if self._sketch.is_left(at.node) == left:
            return at
        return at._replace(node=self._sketch.split(at.node, TOP, left)[0])

    def _go(self, step: Step, at: Place) -> None:
        self._queue.append((step, at))
