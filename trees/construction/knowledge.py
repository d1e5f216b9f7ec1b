"""What is known of the models that reach a node. The construction asks only what is still open.

Knowledge decides a tree's size and never its meaning, as long as what it rules out is impossible.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from functools import cache
from typing import Self

import numpy as np

from logic.checker import label
from logic.formula import Constant, Formula, Graded, conjunction, subformulas
from logic.models.flat import FlatModel, Indices
from logic.prover import is_satisfiable
from logic.rewriting import negate
from trees.construction.random_worlds import RandomWorlds
from trees.construction.relaxation import Relaxation

# The prover is given at most this many subformulas for one tree, which takes some seconds.
_WORK = 300_000
# A question is put to the prover until it has found it possible so many times in a row.
_PATIENCE = 24
# Counting is slow, and exponential in the modalities, so it is asked to count only a few.
_HIGHEST_COUNT, _MOST_COUNTED, _COST_OF_COUNTING = 4, 12, 1.5


class Knowledge(ABC):
    """A class of models."""

    @abstractmethod
    def allows(self, f: Formula) -> bool:
        """False only if the formula holds in none of the models."""

    @abstractmethod
    def given(self, f: Formula) -> Self:
        """Those of the models in which the formula holds."""

    @abstractmethod
    def of_any_world(self) -> Self:
        """What was known at the root, of all worlds instead of the initial one."""

    def verdict(self, f: Formula) -> bool | None:
        """The formula's truth value, if it is known to be the same in all the models."""
        if isinstance(f, Constant):
            return f.value
        return (None if self.allows(negate(f)) else True) if self.allows(f) else False


class AllModels(Knowledge):
    """Every model of some facts. The prover answers."""

    def __init__(self, prover: _Prover | None = None) -> None:
        self._prover = prover or _Prover()
        self._facts: dict[Formula, None] = {}
        self._strongest: tuple[Formula, ...] = ()
        self._answers: dict[Formula, bool] = {}

    def allows(self, f: Formula) -> bool:
        if f not in self._answers:
            self._answers[f] = self._prover.allows(f, self._facts, self._strongest)
        return self._answers[f]

    def given(self, f: Formula) -> Self:
        more, earlier = type(self)(self._prover), self._strongest
        # Along a path each fact tends to imply the last, which would only slow the prover down.
        if earlier and self._prover.implies(f, earlier[-1]):
            earlier = earlier[:-1]
        more._facts, more._strongest = {**self._facts, f: None}, (*earlier, f)
        more._answers = {f: True, negate(f): False}
        return more

    def of_any_world(self) -> Self:
        return type(self)(self._prover)


class _Prover:
    """The prover, within a budget that does not depend on the clock.

    A large tree is copies of a few paths, so the same facts rule out the same questions on many
    branches. These *cores* are kept, and still serve when the prover is no longer asked.
    """

    def __init__(self) -> None:
        self._counting, self._plain = Relaxation(_HIGHEST_COUNT), Relaxation(1)
        self._cores: dict[Formula, list[list[Formula]]] = defaultdict(list)
        self._in_vain: Counter[Formula] = Counter()
        self._implications: dict[tuple[Formula, Formula], bool] = {}
        self._measure = cache(_measure)
        self._worlds = RandomWorlds()
        self._work = 0.0

    def allows(self, f: Formula, facts: Container[Formula], strongest: Sequence[Formula]) -> bool:
        if any(all(fact in facts for fact in core) for core in self._cores.get(f, ())):
            return False
        if self._in_vain[f] >= _PATIENCE or self._is_consistent([*strongest, f]):
            self._in_vain[f] += 1
            return True
        self._in_vain[f] = 0
        is_large = self._work > _WORK // 20
        self._cores[f].append(self._core(f, strongest) if is_large else list(strongest))
        return False

    def implies(self, f: Formula, g: Formula) -> bool:
        if (f, g) not in self._implications:
            self._implications[f, g] = not self._is_consistent([f, negate(g)])
        return self._implications[f, g]

    def _core(self, f: Formula, facts: Sequence[Formula]) -> list[Formula]:
        """Few of the facts that rule out ``f``, each found by bisection."""
        core: list[Formula] = []
        rest = list(reversed(facts))
        while rest and self._is_consistent([*core, f]):
            last = bisect_left(
                range(1, len(rest)),
                True,
                key=lambda n: not self._is_consistent([*core, *rest[:n], f]),
            )
            core.append(rest[last])
            del rest[last:]
        return core

    def _is_consistent(self, formulas: Sequence[Formula]) -> bool:
        if self._work + len(self._worlds.truth) > _WORK:
            return True
        self._work += len(formulas)
        if self._worlds.satisfy(formulas):
            return True
        sizes, graded = zip(*map(self._measure, formulas), strict=True)
        counts = 0 < len(frozenset().union(*graded)) <= _MOST_COUNTED
        self._work += (20 + sum(sizes)) * (_COST_OF_COUNTING if counts else 1)
        return is_satisfiable(conjunction(map(self._counting if counts else self._plain, formulas)))


def _measure(f: Formula) -> tuple[int, frozenset[Formula]]:
    """A formula's size, where each level of a deep one weighs more, and its graded parts."""
    parts = subformulas(f)
    size = len(parts) + 10 * max(f.modal_depth - 16, 0)
    return size, frozenset(g for g in parts if isinstance(g, Graded))


class Ignorance(Knowledge):
    """Takes every formula for possible. That serves a formula that one path decides."""

    def allows(self, f: Formula) -> bool:
        return True

    def given(self, f: Formula) -> Self:
        return self

    def of_any_world(self) -> Self:
        return self


class SomeWorlds(Knowledge):
    """Some worlds of one model, such as the instances of a dataset side by side."""

    def __init__(self, model: FlatModel, worlds: Indices) -> None:
        self._model, self.worlds = model, worlds

    def allows(self, f: Formula) -> bool:
        return bool(label(self._model, f)[self.worlds].any())

    def given(self, f: Formula) -> Self:
        return type(self)(self._model, self.worlds[label(self._model, f)[self.worlds]])

    def of_any_world(self) -> Self:
        return type(self)(self._model, np.arange(self._model.size))
