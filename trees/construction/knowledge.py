"""What is known of the models that reach a node. The construction asks only what is still open."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Self

from logic.formula import TOP, Formula
from logic.models.flat import Mask
from logic.prover import is_satisfiable
from logic.rewriting import negate


class Knowledge(ABC):
    """A class of models that is not empty."""

    @abstractmethod
    def allows(self, f: Formula) -> bool:
        """Whether the formula holds in one of the models."""

    @abstractmethod
    def given(self, f: Formula) -> Self:
        """Those of the models in which the formula holds."""

    def verdict(self, f: Formula) -> bool | None:
        """The formula's truth value, if it is the same in all the models."""
        return (None if self.allows(negate(f)) else True) if self.allows(f) else False


class AllModels(Knowledge):
    """Every model of some facts. The prover answers."""

    def __init__(self, earlier: Formula = TOP, latest: Formula = TOP) -> None:
        self._earlier, self._latest, self._facts = earlier, latest, earlier & latest
        self._answers: dict[Formula, bool] = {}

    def allows(self, f: Formula) -> bool:
        if f not in self._answers:
            self._answers[f] = is_satisfiable(self._facts & f)
        return self._answers[f]

    def given(self, f: Formula) -> Self:
        # Along a path each fact tends to imply the last, which would only slow the prover down.
        implied = self._latest is TOP or not is_satisfiable(f & ~self._latest)
        return type(self)(self._earlier if implied else self._facts, f)


class Ignorance(Knowledge):
    """Takes every formula for possible. That serves a formula that one path decides."""

    def allows(self, f: Formula) -> bool:
        return True

    def given(self, f: Formula) -> Self:
        return self


class Instances(Knowledge):
    """Some instances of a dataset. ``truth`` tells in which of them all a formula holds."""

    def __init__(self, truth: Callable[[Formula], Mask], members: Mask) -> None:
        self._truth, self._members = truth, members

    def allows(self, f: Formula) -> bool:
        return bool((self._truth(f) & self._members).any())

    def given(self, f: Formula) -> Self:
        return type(self)(self._truth, self._members & self._truth(f))
