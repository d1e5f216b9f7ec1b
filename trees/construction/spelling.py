"""The lemma on spelling in docs/completeness.md, with a method for each case of its proof.

A model *spells* ``g`` if its path through a piece of tree has a formula that agrees with ``g`` on
the context's worlds ``W``. It *fails* if ``g`` holds nowhere in ``W``.

A positive formula has only edges on the context's side, each of which asks less than the whole.
So it can be spelled in any context, and a chain under a count. The rest need an existential one.
"""

from abc import abstractmethod

from logic.connectives import unsupported
from logic.formula import BOTTOM, TOP, And, Formula, Iff, Modality, Not, with_operands
from logic.recursion import Call
from logic.rewriting import negate
from trees.construction.anchors import Anchor
from trees.construction.context import Context
from trees.construction.counting import sum_of_counts
from trees.construction.planning import Planner
from trees.construction.sample import lay, true_at_sample
from trees.construction.site import Exits, Site, Tip
from trees.decisions import is_literal
from trees.paths import Path, path_formula


class Speller(Site):
    """Grows the pieces that spell formulas in basic connectives."""

    def __init__(self, max_nodes: int) -> None:
        super().__init__(max_nodes)
        self.planner = Planner()
        self.chains: dict[Formula, list[Path]] = {}

    @abstractmethod
    def cases(self, h: Formula, at: Tip) -> Call[list[Formula]]:
        """Disjoint formulas whose union is ``h``, and which are then among the ``chains``."""

    def spell(self, g: Formula, context: Context, at: Tip) -> Call[Exits]:
        """The piece for ``g``. Those that pass have spelled it, and are yet to point back."""
        if context.existential and not at.known.allows(context(g)):
            return Exits(failed=[at])
        if g is TOP or (context.existential and not at.known.allows(context(negate(g)))):
            return Exits(trivial=[at])
        if g is BOTTOM or is_literal(g):
            return self.split(g, context, at)
        if g in self.chains and not context.existential and not self.planner.profile(g).positive:
            return self._replay(self.chains[g], context, at)
        if letters := self.planner.sampled_letters(g, 5):
            return self.spell_by_sample(g, letters, context, at)
        match g:
            case Modality():
                piece = self._diamond(g, context, at)
            case And(h, k):
                piece = self._conjunction(h, k, context, at)
            case Iff() | Not(Iff()):
                piece = self.spell(self.planner.written_out(g), context, at)
            case Not():
                piece = self._implication(*self.planner.as_implication(g), context, at)
            case _:
                raise unsupported(g, "an exact tree")
        exits: Exits = yield piece
        return exits

    def guard(self, h: Formula, context: Context, at: Tip) -> Call[Exits]:
        """A ``true`` edge, ``h``, and a back-edge. Those that pass are in ``K[h & ·]``."""
        anchor = self.draft.anchor(at.node, context.left)
        exits: Exits = yield self.spell(h, context, at)
        if not is_literal(h):  # an open edge is a guard as it is
            exits.passed = [self.close(anchor, tip) for tip in exits.passed]
        return exits

    def _diamond(self, g: Modality, context: Context, at: Tip) -> Call[Exits]:
        """``<>h`` is a ``<>true`` edge, and then ``h`` in ``K[<>·]``."""
        h, inside = g.operand, context.entered(g)
        if not (inside.existential or self.planner.profile(h).positive or h in self.chains):
            total: Exits = yield self.spell(
                sum_of_counts(g, (yield self.cases(h, at))), context, at
            )
            return total
        edge = self.split(with_operands(g, [TOP]), context, at)
        exits = Exits(failed=edge.failed)
        for tip in edge.passed:
            exits += self._ended((yield self.spell(h, inside, tip)), context)
        return exits

    def _conjunction(self, h: Formula, k: Formula, context: Context, at: Tip) -> Call[Exits]:
        """``h & k`` is ``h`` as a guard, and at each of its exits a copy of ``k``."""
        first = yield self.guard(h, context, at)
        exits = Exits(failed=first.failed)
        for tip in first.passed:
            exits += self._ended((yield self.spell(k, context.guarded(h), tip)), context)
        for tip in first.trivial:
            exits += yield self.spell(k, context, tip)
        return exits

    def _implication(self, h: Formula, k: Formula, context: Context, at: Tip) -> Call[Exits]:
        """``h -> k`` is a right ``true`` edge, ``h``, a back-edge, and ``k`` in ``K[h -> ·]``.

        ``k`` is positive, and for ``~h`` it is ``false``.
        """
        if k is not BOTTOM and not at.known.allows(context(k)):
            k = BOTTOM
        anchor = self.draft.anchor(at.node, False)
        premise = yield self.spell(h, context, at)
        exits = Exits(trivial=self.reset(anchor, premise.failed))
        for tip in premise.passed:
            exits += yield self.spell(k, context.assuming(h), self.close(anchor, tip))
        for tip in premise.trivial:
            exits += Exits(failed=[tip]) if k is BOTTOM else (yield self.spell(k, context, tip))
        return exits

    def _ended(self, rest: Exits, context: Context) -> Exits:
        """Where the rest of a formula is trivial, the path so far has spelled it."""
        ends = [self.entered_on(context.left, tip) for tip in rest.trivial]
        return Exits(rest.passed + ends, rest.failed)

    def _replay(self, chain: list[Path], context: Context, at: Tip) -> Exits:
        """Spell a chain, whose paths are joined as the members of a conjunction are."""
        exits = Exits(passed=[at])
        for path in chain:
            if exits.passed:
                anchor = self.draft.anchor(exits.passed[0].node, True)
                exits += self._follow(path, context, exits.passed.pop())
                exits.passed = [self.close(anchor, tip) for tip in exits.passed]
                context = context.guarded(path_formula(path))
        return exits

    def _follow(self, path: Path, context: Context, at: Tip) -> Exits:
        """Lay a path so that it ends left. In a chain, no model leaves it at a right edge."""
        exits, anchors = Exits(), dict[int, Anchor]()
        for i in range(path.length):
            if i in anchors:
                self.close(anchors[i], at)
            if left := path.goes_left(i) == path.goes_left(path.length - 1):
                edge = self.split(path.decision(i), context, at, path_formula(path.part(0, i + 1)))
                exits.failed += edge.failed
                if not edge.passed:
                    return exits
                [at] = edge.passed
            else:
                at = at._replace(node=self.draft.split(at.node, path.decision(i), False)[0])
            for source in path.pointing_to(i + 1):
                anchors[source] = self.draft.anchor(at.node, left)
        exits.passed.append(at)
        return exits

    def spell_by_sample(
        self, g: Formula, letters: list[Formula], context: Context, at: Tip
    ) -> Exits:
        """Spell a propositional formula with no way to fail, from the letters of one world."""
        exits = Exits()
        for sample, tip in self._samples(letters, context, at):
            value, form = true_at_sample(g, sample)
            anchor = self.draft.anchor(tip.node, False)
            end = tip._replace(node=lay(self.draft, tip.node, form))
            if value:
                exits.passed.append(end)
            else:
                exits += self.split(BOTTOM, context, self.close(anchor, end), asks=g)
        return exits

    def _samples(
        self, letters: list[Formula], context: Context, at: Tip
    ) -> list[tuple[dict[Formula, bool], Tip]]:
        """Tips in the same context, each with the values that the letters have at a world of W."""
        sample: dict[Formula, bool] = {}
        inner = context
        for p in letters:
            if not (known := [q for q in (p, ~p) if at.known.verdict(inner(q))]):
                break
            sample[p], inner = known[0] is p, inner.guarded(known[0])
        else:
            return [(sample, at)]
        anchor = self.draft.anchor(at.node, None)
        branches: list[tuple[dict[Formula, bool], Context, Tip]] = [({}, context, at)]
        for p in letters:
            shorter, branches = branches, []
            for sample, inner, tip in shorter:
                edge = self.split(p, inner, tip)
                branches += [({**sample, p: True}, inner.guarded(p), end) for end in edge.passed]
                branches += [({**sample, p: False}, inner, end) for end in edge.failed]
        return [(sample, self.reset(anchor, [tip])[0]) for sample, _, tip in branches]
