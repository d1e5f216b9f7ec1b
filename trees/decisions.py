"""Decisions: ``true``, ``false``, ``p``, ``~p``, ``<>true`` and ``[]false`` (Definition 2)."""

from typing import TypeGuard

from logic.formula import BOTTOM, TOP, Atom, Box, Constant, Diamond, Formula, Not, check_formula
from logic.syntax.parser import parse


def as_decision(given: Formula | str) -> Formula:
    """A decision that is given as a formula or as text."""
    return parse(given) if isinstance(given, str) else check_formula(given)


def is_literal(f: Formula) -> bool:
    """Whether the formula is a letter or a letter's negation."""
    return isinstance(f.operand if isinstance(f, Not) else f, Atom)


def is_existential(f: Formula) -> TypeGuard[Diamond]:
    """Whether the formula is ``<>true``, for any relation."""
    return isinstance(f, Diamond) and f.operand is TOP


def is_universal(f: Formula) -> bool:
    """Whether the formula is ``[]false``, for any relation."""
    return isinstance(f, Box) and f.operand is BOTTOM


def is_decision(f: Formula) -> bool:
    """Whether the formula may stand on an edge of a modal decision tree."""
    return is_literal(f) or isinstance(f, Constant) or is_existential(f) or is_universal(f)


def must_point_above(decision: Formula) -> bool:
    """Whether condition 4 binds a non-leaf node that is entered by this decision."""
    return decision is BOTTOM or is_universal(decision)


def negation(decision: Formula) -> Formula:
    """The decision on the sibling edge.

    >>> print(*map(negation, [TOP, Not(Atom("p")), Diamond(TOP, "R")]))
    false p [R]false
    """
    match decision:
        case Constant(value):
            return BOTTOM if value else TOP
        case Not(operand):
            return operand
        case Diamond(Constant(True), relation):
            return Box(BOTTOM, relation)
        case Box(Constant(False), relation):
            return Diamond(TOP, relation)
    return Not(decision)
