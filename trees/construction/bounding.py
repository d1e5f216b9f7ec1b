"""Branch and bound for a tree with few splits that gives some models their classes.

It grows paths from the root, with each context as a stack of items over sets of worlds, which are
the bits of an integer. Paths whose contexts agree on the worlds that still matter are one state.
Subtrees depend on each other only by condition 2, so two siblings share out the open targets.
"""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from itertools import product
from typing import NamedTuple, TypeAlias

import numpy as np

from logic.checker import label
from logic.formula import Formula
from logic.models.flat import FlatModel, Indices, Mask
from logic.models.reaching import predecessors
from logic.prover.deadline import Deadline
from logic.relations import UNIVERSAL, RelationTerm, converse
from trees.construction.draft import Draft
from trees.decisions import is_existential, must_point_above, negation

# States and images are remembered up to this many each, and fewer where they are large.
_KEPT = 300_000

WorldMask: TypeAlias = int
Image: TypeAlias = Callable[[WorldMask], WorldMask]

# What a back-edge to an item does. One to its contributor only meets condition 4.
_BARRED, _CLOSES, _IDLE = range(3)
# The predecessors by its diamond if it has one, whether it goes left, the worlds at which what
# follows it matters, and what a back-edge to it does.
Item: TypeAlias = tuple[Image | None, bool, WorldMask, int]
Stack: TypeAlias = tuple[Item, ...]


class _Option(NamedTuple):
    """A decision on one side of a split."""

    decision: Formula
    left: bool
    truth: WorldMask
    backward: Image | None
    forward: Image | None
    must_point: bool


class _Blueprint(NamedTuple):
    """A subtree, the item that its top points back to, and whether that closes the item."""

    splits: int
    decision: Formula | None = None
    children: tuple["_Blueprint", ...] = ()
    back: int | None = None
    closes: bool = False


_LEAF = _Blueprint(0)


class BranchAndBound:
    """Searches the trees with the paper's conditions and path formulas, over some decisions.

    Each decision of ``decisions`` is followed by its negation.
    """

    def __init__(
        self,
        union: FlatModel,
        initials: Indices,
        classes: Indices,
        decisions: Sequence[Formula],
        back_edges: bool,
        deadline: Deadline,
    ) -> None:
        self._union, self._deadline = union, deadline
        self._kept = _KEPT // (1 + union.size // 1_000)
        self._target = _CLOSES if back_edges else _BARRED
        self._image = cache(self._new_image)
        self._classes = [self._among(initials[classes == c]) for c in np.unique(classes)]
        self._pairs = [(self._edge(d, True), self._edge(negation(d), False)) for d in decisions]
        self._questions = {left.truth: left.decision for left, _ in reversed(self._pairs)}
        self._failed: dict[tuple[WorldMask, Stack], int] = {}
        self._least = lru_cache(self._kept)(
            lambda group: sum(group & c > 0 for c in self._classes) - 1
        )

    def draft(self, splits: int) -> Draft | None:
        """A tree of at most so many splits in which no two classes share a leaf, unlabelled."""
        everyone = sum(self._classes)
        if (plan := self._solve(everyone, (), splits) if self._least(everyone) else _LEAF) is None:
            return None
        draft = Draft()
        # With each node go the nodes that a back-edge to each item of its context points to.
        stack: list[tuple[int, _Blueprint, list[int]]] = [(0, plan, [])]
        while stack:
            node, plan, targets = stack.pop()
            children = () if plan.decision is None else draft.split(node, plan.decision, True)
            for child, below in zip(children, plan.children, strict=True):
                if below.back is not None:
                    draft.back[child] = targets[below.back]
                stack.append(
                    (child, below, [*targets[: below.back if below.closes else None], child])
                )
        return draft

    def _solve(self, group: WorldMask, stack: Stack, budget: int) -> _Blueprint | None:
        """A subtree for instances of several classes. It recurses no deeper than the budget."""
        if budget < self._least(group):
            return None
        if budget == 1:
            return self._last_split(group, stack)
        if self._failed.get((group, stack), 0) >= budget:
            return None
        self._deadline.check()
        # A tree's mirror image has the same formulas, so the root needs only one of each two.
        for left, right in self._pairs if stack else self._pairs[::2]:
            truths = _filled(stack, left.truth)
            lefts = group & truths[0]
            if lefts in (0, group):
                below = self._enter(left if lefts else right, group, stack, truths, budget - 1)
                found = below and ((below, _LEAF) if lefts else (_LEAF, below))
            else:
                found = self._both(left, right, lefts, group ^ lefts, stack, truths, budget - 1)
            if found:
                return _Blueprint(1 + found[0].splits + found[1].splits, left.decision, found)
        if len(self._failed) > self._kept:
            self._failed.clear()
        self._failed[group, stack] = budget
        return None

    def _last_split(self, group: WorldMask, stack: Stack) -> _Blueprint | None:
        one = next(group & c for c in self._classes if group & c)
        wanted = one, group ^ one
        # A context is monotone: a split can part only the instances that true and false part.
        least, most = group & _filled(stack, 0)[0], group & _filled(stack, -1)[0]
        if any(not least & ~lefts and not lefts & ~most for lefts in wanted):
            for truth, decision in self._questions.items():
                if group & _filled(stack, truth)[0] in wanted:
                    return _Blueprint(1, decision, (_LEAF, _LEAF))
        return None

    def _both(
        self,
        left: _Option,
        right: _Option,
        lefts: WorldMask,
        rights: WorldMask,
        stack: Stack,
        truths: list[WorldMask],
        budget: int,
    ) -> tuple[_Blueprint, _Blueprint] | None:
        """Subtrees for the two sides of a split that parts the instances."""

        def within(for_left: Stack, for_right: Stack) -> tuple[_Blueprint, _Blueprint] | None:
            least, rest = self._least(lefts), self._least(rights)
            for own in range(least, budget - rest + 1) if rest else [budget]:
                if first := self._enter(left, lefts, self._narrowed(for_left, lefts), truths, own):
                    context = self._narrowed(for_right, rights)
                    second = self._enter(right, rights, context, truths, budget - first.splits)
                    return second and (first, second)
            return None

        found = within(stack, stack)
        if not found or not (found[0].splits and found[1].splits):
            return found
        shared = [i for i, item in enumerate(stack) if item[3] != _BARRED]
        for sides in product((False, True), repeat=len(shared)):
            taken = dict(zip(shared, sides, strict=True))
            for_left, for_right = (
                tuple(x if taken.get(i) is side else _barred(x) for i, x in enumerate(stack))
                for side in (True, False)
            )
            if found := within(for_left, for_right):
                return found
        return None

    def _enter(
        self, edge: _Option, group: WorldMask, stack: Stack, truths: list[WorldMask], budget: int
    ) -> _Blueprint | None:
        """A subtree below an edge, with any back-edge from its top, or none."""
        if not self._least(group):
            return _LEAF
        here = stack[-1][2] if stack else group
        after = edge.forward(here) if edge.forward else here & edge.truth
        own = edge.backward, edge.left, after, self._target
        # An edge stays open for the sake of later questions, which need a world to be about.
        if after and not edge.must_point and (plan := self._solve(group, (*stack, own), budget)):
            return plan
        for i, (backward, left, worlds, target) in enumerate(stack):
            if target == _CLOSES:
                closed = truths[i + 1] if edge.left else ~truths[i + 1]
                context = (*stack[:i], (backward, left, worlds & closed, _IDLE))
            elif target == _IDLE and after and edge.must_point:
                context = (*stack[:i], *map(_barred, stack[i:]), own)
            else:
                continue
            if plan := self._solve(group, context, budget):
                return plan._replace(back=i, closes=target == _CLOSES)
        return None

    def _narrowed(self, stack: Stack, group: WorldMask) -> Stack:
        """The context without the worlds of other instances."""
        worlds = self._image(UNIVERSAL, 1)(group)
        return tuple((backward, left, own & worlds, to) for backward, left, own, to in stack)

    def _edge(self, d: Formula, left: bool) -> _Option:
        truth = _packed(label(self._union, d))
        if is_existential(d):
            images = self._image(d.relation, d.count), self._image(converse(d.relation), 1)
            return _Option(d, left, truth, *images, False)
        return _Option(d, left, truth, None, None, must_point_above(d))

    def _new_image(self, relation: RelationTerm, count: int) -> Image:
        @lru_cache(self._kept)
        def image(worlds: WorldMask) -> WorldMask:
            data = np.frombuffer(worlds.to_bytes(self._union.size // 8 + 1, "little"), np.uint8)
            mask = np.unpackbits(data, count=self._union.size, bitorder="little").view(bool)
            return _packed(predecessors(self._union, relation, mask, count))

        return image

    def _among(self, worlds: Indices) -> WorldMask:
        return sum(1 << world for world in worlds.tolist())


def _filled(stack: Stack, truth: WorldMask) -> list[WorldMask]:
    """Where the formula from each item on holds, if what fills the hole holds at ``truth``."""
    truths = [truth]
    for backward, left, worlds, _ in reversed(stack):
        truth = worlds & (truth if left else ~truth)
        if backward:
            truth = backward(truth)
        truths.append(truth := truth if left else ~truth)
    return truths[::-1]


def _barred(item: Item) -> Item:
    return *item[:3], _BARRED


def _packed(mask: Mask) -> WorldMask:
    return int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")
