"""Propositional logic over modal formulas, in which ``<>a`` abbreviates ``~[]~a``."""

from collections.abc import Iterable

from logic.formula import (
    BOTTOM,
    TOP,
    Atom,
    Constant,
    Diamond,
    Formula,
    GradedDiamond,
    Modality,
    Not,
    box,
    operands,
    subformulas_outside,
    with_operands,
)
from logic.prover.finder.circuit import Circuit, truth_literals


def negation(f: Formula) -> Formula:
    """``~f``, or ``f`` without its ``~``, or the other constant."""
    if isinstance(f, Constant):
        return BOTTOM if f.value else TOP
    return f.operand if isinstance(f, Not) else Not(f)


def unsigned(f: Formula) -> tuple[Formula, bool]:
    """What is under all the leading ``~``, and whether they cancel."""
    positive = True
    while isinstance(f, Not):
        f, positive = f.operand, not positive
    return f, positive


class Propositional:
    """Letters and modal formulas are its variables."""

    def __init__(self, circuit: Circuit) -> None:
        self._circuit = circuit
        self._normal: dict[Formula, Formula] = {}
        self._truth: dict[Formula, list[int]] = {}
        self._variables: dict[Formula, int] = {}

    def normal(self, f: Formula) -> Formula:
        """The formula without diamonds and double negations."""
        for g in subformulas_outside(f, self._normal):
            parts = [self._normal[operand] for operand in operands(g)]
            if isinstance(g, Diamond | GradedDiamond):
                self._normal[g] = Not(box(negation(parts[0]), g.relation, g.count))
            elif isinstance(g, Not):
                self._normal[g] = negation(parts[0])
            else:
                self._normal[g] = with_operands(g, parts) if parts else g
        return self._normal[f]

    def variables(self, f: Formula) -> int:
        """Those outside any modality, as the bits of a number."""
        self._literal(f)
        return self._variables[self._normal[f]]

    def follows(self, f: Formula, premises: Iterable[Formula] = ()) -> bool:
        """Whether it is easy to see that the formula follows."""
        assumptions = [-self._literal(f), *map(self._literal, premises)]
        return self._circuit.solver.attempt(assumptions) is False

    def _literal(self, f: Formula) -> int:
        for g in subformulas_outside(normal := self.normal(f), self._truth):
            if isinstance(g, Atom | Modality):
                self._truth[g] = [self._circuit.variable()]
                self._variables[g] = 1 << len(self._variables)
            else:
                self._truth[g] = truth_literals(self._circuit, g, 1, self._truth, lambda *_: [])
                self._variables[g] = 0
                for operand in operands(g):
                    self._variables[g] |= self._variables[operand]
        return self._truth[normal][0]
