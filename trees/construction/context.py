"""Paths as contexts, as in docs/completeness.md.

The edges above a node form a *context* ``K``: a formula with a hole, such as ``<>(p & ·)``. A split
on the decision ``d`` asks ``K[d]``.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from logic.formula import TOP, Formula, Modality, with_operands
from logic.rewriting import negate


class Context(NamedTuple):
    """A formula with a hole. Call it to fill the hole."""

    guard: Formula = TOP
    """What stands beside the hole, as in ``guard & ·``."""
    layers: tuple[Callable[[Formula], Formula], ...] = ()
    """What stands around that, from the inside out."""
    left: bool = True
    """The side on which its edges go. Each negation around the hole mirrors them."""
    existential: bool = True
    """Whether it picks out worlds ``W`` such that ``K[g]`` says "``g`` holds somewhere in W"."""

    def __call__(self, f: Formula) -> Formula:
        for layer in self._all_layers():
            f = layer(f)
        return f

    def guarded(self, guard: Formula) -> Context:
        """``K[guard & ·]``"""
        return self._replace(guard=guard if self.guard is TOP else self.guard & guard)

    def entered(self, diamond: Modality) -> Context:
        """``K[<>·]``, with the relation and the count of a diamond."""
        layers = (lambda f: with_operands(diamond, [f]), *self._all_layers())
        return Context(TOP, layers, self.left, self.existential and diamond.count == 1)

    def assuming(self, premise: Formula) -> Context:
        """``K[premise -> ·]``"""
        return Context(TOP, (premise.__rshift__, *self._all_layers()), self.left, False)

    def negated(self) -> Context:
        """``K[~·]``"""
        return Context(TOP, (negate, *self._all_layers()), not self.left, False)

    def _all_layers(self) -> tuple[Callable[[Formula], Formula], ...]:
        return self.layers if self.guard is TOP else (self.guard.__and__, *self.layers)
