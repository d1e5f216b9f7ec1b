"""What is known of the models that reach a node. The construction asks only what is still open."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Self

from logic.flat import Mask
from logic.formula import TOP, Formula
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

    def __init__(self, facts: Formula = TOP) -> None:
        self._facts = facts
        self._answers: dict[Formula, bool] = {}

    def allows(self, f: Formula) -> bool:
        if f not in self._answers:
            self._answers[f] = is_satisfiable(self._facts & f)
        return self._answers[f]

    def given(self, f: Formula) -> Self:
        return type(self)(self._facts & f)


class Instances(Knowledge):
    """Some instances of a dataset. ``truth`` tells in which of them all a formula holds."""

    def __init__(self, truth: Callable[[Formula], Mask], members: Mask) -> None:
        self._truth, self._members = truth, members

    def allows(self, f: Formula) -> bool:
        return bool((self._truth(f) & self._members).any())

    def given(self, f: Formula) -> Self:
        return type(self)(self._truth, self._members & self._truth(f))
