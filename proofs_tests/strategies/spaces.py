"""Everything that a strategy could draw, by size: the other side of each of our strategies."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain, groupby, product
from math import factorial, prod
from typing import Any, ClassVar, TypeVar

from hypothesis import strategies as st

from logic import TOP, Formula, KripkeModel, all_models, generated_submodel
from logic.errors import counted
from logic.frames import Properties, class_name
from logic.frames.enumeration import MAX_ENUMERATED_WORLDS, all_frames
from logic.limits import check_limit
from logic.model import flat_of
from proofs_tests.strategies.alphabet import Alphabet, all_formulas, count_formulas
from proofs_tests.strategies.decisions import some
from proofs_tests.strategies.framing import framed
from trees import Family, ModalTree, all_trees
from trees.conditions import (
    CONDITIONS,
    false_edges_point_back,
    no_back_edges,
    siblings_negate_each_other,
)
from trees.decisions import must_point_above, negation
from trees.nodes import Label
from trees.skeleton import Skeleton
from trees.tree import from_skeleton, skeleton_of

T = TypeVar("T")


@dataclass(frozen=True)
class Space(ABC):
    """The values of one strategy."""

    bound: ClassVar[str]
    """The argument of ``verify`` that limits their size."""
    sizes: range

    @abstractmethod
    def values(self, size: int) -> Iterator[Any]:
        """Each value of that size."""

    @abstractmethod
    def estimate(self, size: int) -> int:
        """About how many there are, in much less time than it takes to list them."""

    @abstractmethod
    def every(self) -> str:
        """All the values, in words."""

    def estimate_all(self, limit: int) -> int:
        """About how many there are of all sizes. Counting stops once that is over the limit."""
        total = 0
        for size in self.sizes:
            if (total := total + self.estimate(size)) > limit:
                break
        return total

    def up_to(self, most: int) -> Space:
        """The part up to a size."""
        return replace(self, sizes=range(self.sizes.start, min(self.sizes.stop, most + 1)))

    def _span(self, noun: str) -> str:
        least = f"{self.sizes.start} to" if self.sizes.start > (noun != "split") else "up to"
        most = counted(self.sizes.stop - 1, noun)
        return most if len(self.sizes) == 1 else f"{least} {most}"


@dataclass(frozen=True)
class FormulaSpace(Space):
    bound = "size"
    alphabet: Alphabet

    def values(self, size: int) -> Iterator[Formula]:
        return all_formulas(self.alphabet, size)

    def estimate(self, size: int) -> int:
        return count_formulas(self.alphabet, size)

    def every(self) -> str:
        return f"every formula of {self._span('node')} over {self.alphabet}"


@dataclass(frozen=True)
class ModelSpace(Space):
    bound = "worlds"
    alphabet: Alphabet
    classes: tuple[tuple[str | None, Properties], ...]
    """Each relation with its properties."""

    def values(self, size: int) -> Iterator[KripkeModel]:
        """First those in which the first relation reaches all worlds and no other joins two.

        Few conjectures see the other worlds, or need a second relation to fail.
        """
        frame = dict(self.classes)
        first, others = [*frame][:1], [*frame][1:]
        least = {r: framed([], size, frame[r]) for r in others}
        loops = {(f"w{a}", f"w{a}", r) for r, own in least.items() for a, _ in own or ()}
        has_loops = all(own in ([], [(a, a) for a in range(size)]) for own in least.values())

        def frames(relations: list[str | None]) -> Iterator[tuple[KripkeModel, Iterator[Any]]]:
            """For each frame, one model and then all of them."""
            constrained = {r: frame[r] for r in relations if frame[r]}
            every = all_models(size, self.alphabet.letters, relations=relations, frame=constrained)
            for _, alike in groupby(every, _edges):
                yield (model := next(alike)), chain([model], alike)  # noqa: B031

        def is_early(model: KripkeModel) -> bool:
            rest = {edge for edge in map(_triple, model.edges) if edge[2] in others}
            return rest == loops and _is_rooted(model)

        for model, alike in frames(first) if has_loops else ():
            if _is_rooted(model):
                edges = [*model.edges, *sorted(loops, key=str)]
                yield from (KripkeModel(m.worlds, edges, m.initial) if loops else m for m in alike)
        for model, alike in frames([*frame]):
            if not (has_loops and is_early(model)):
                yield from alike

    def estimate(self, size: int) -> int:
        check_limit(size, MAX_ENUMERATED_WORLDS, "worlds in an exhaustive run")
        # Most models have no symmetry, and so stand for every numbering of their other worlds.
        frames = prod(_numbered_frames(properties, size) for _, properties in self.classes)
        return -(-(frames << size * len(self.alphabet.letters)) // factorial(size - 1))

    def every(self) -> str:
        names = [class_name(own) for _, own in self.classes] or ["K"]
        frame = names[0] if len(set(names)) == 1 else ", ".join(names) + " in turn"
        return (
            f"every model of {self._span('world')} over {self.alphabet} in the class {frame}, "
            f"up to isomorphism"
        )


def _is_rooted(model: KripkeModel) -> bool:
    return len(generated_submodel(model).worlds) == len(model.worlds)


def _triple(edge: tuple[Any, ...]) -> tuple[Any, ...]:
    return (*edge, None)[:3]


def _edges(model: KripkeModel) -> tuple[object, ...]:
    flat = flat_of(model)
    return flat.sources.tobytes(), flat.targets.tobytes(), flat.relations


@cache
def _numbered_frames(properties: Properties, size: int) -> int:
    """Counted while that is quick. Beyond, their logarithm is taken to be quadratic, as in K."""
    if size > 3:
        a, b, c = (_numbered_frames(properties, size - back) for back in (3, 2, 1))
        if b and (guess := c**3 * a // b**3) > 3_000 * factorial(size - 1):
            return guess
    return sum(factorial(size - 1) // len(same) for _, same in all_frames(size, [properties]))


@dataclass(frozen=True)
class TreeSpace(Space):
    bound = "splits"
    family: Family
    decisions: tuple[Formula, ...]
    classes: tuple[Label, ...]

    def skeletons(self, size: int) -> Iterator[Skeleton]:
        """The trees of a size, with a class of its own for each leaf."""
        listed = replace(self.family, decisions=lambda f: False, extra_decisions=self.decisions)
        allowed = set(self.decisions)
        for tree in map(skeleton_of, all_trees(size, [], family=listed)):
            # Without condition 5, a family may lack the negation of one of its decisions.
            if siblings_negate_each_other in listed.conditions or allowed >= {*tree.decision[1:]}:
                yield tree

    def values(self, size: int) -> Iterator[ModalTree]:
        for tree in self.skeletons(size):
            options = [[None] if label is None else self.classes for label in tree.label]
            for labels in product(*options):
                yield from_skeleton(replace(tree, label=list(labels)), self.family)

    def estimate(self, size: int) -> int:
        """Exact, but for a family's conditions of its own."""
        conditions = self.family.conditions
        barred = {f for f in self.decisions if must_point_above(f)}
        barred = barred if false_edges_point_back in conditions else set()

        @cache
        def choices(left_loops: bool, right_loops: bool) -> int:
            left = [f for f in self.decisions if not (left_loops and f in barred)]
            if siblings_negate_each_other in conditions:
                return sum(not (right_loops and negation(f) in barred) for f in left)
            return len(left) * (len(self.decisions) - right_loops * len(barred))

        trees = sum(
            prod(
                choices(*(not bare.is_leaf(c) and bare.back[c] == c for c in bare.children(node)))
                for node in bare.splits
            )
            for bare in self._undecorated(size)
        )
        labellings: int = len(self.classes) ** (size + 1)
        return trees * labellings

    def _undecorated(self, size: int) -> Iterator[Skeleton]:
        """Each shape with each choice of back-edges."""
        kept = [c for c in self.family.conditions if c in (*CONDITIONS[:3], no_back_edges)]
        bare = replace(
            self.family, decisions=lambda f: f is TOP, conditions=tuple(kept), extra_decisions=()
        )
        return map(skeleton_of, all_trees(size, [], family=bare))

    def every(self) -> str:
        return (
            f"every legal tree of {self._span('split')} with the decisions {some(self.decisions)} "
            f"and the classes {', '.join(map(repr, self.classes))}"
        )


_instead: ContextVar[Callable[[Space], st.SearchStrategy[Any]]] = ContextVar("instead")


def with_space(sampled: st.SearchStrategy[T], space: Callable[[], Space]) -> st.SearchStrategy[T]:
    """A strategy whose space ``space_of`` knows, and which ``drawing_from_spaces`` can replace."""

    @st.composite
    def either(draw: st.DrawFn) -> T:
        instead = _instead.get(None)
        return draw(sampled if instead is None else instead(space()))

    vars(strategy := either())["_space"] = space
    return strategy


def space_of(strategy: st.SearchStrategy[Any]) -> Space | None:
    """The space of one of our strategies, in the reading under test."""
    space = vars(strategy).get("_space")
    return None if space is None else space()


@contextmanager
def drawing_from_spaces(instead: Callable[[Space], st.SearchStrategy[Any]]) -> Iterator[None]:
    """Make each of our strategies draw from the one that ``instead`` gives for its space."""
    token = _instead.set(instead)
    try:
        yield
    finally:
        _instead.reset(token)
