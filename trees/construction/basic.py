"""Formulas in the connectives that paths speak: ``~``, ``&`` and ``<>``, with ``<->`` kept."""

from logic.formula import (
    And,
    Box,
    Diamond,
    Formula,
    Iff,
    Implies,
    Not,
    Or,
    operands,
    subformulas,
    with_operands,
)
from logic.rewriting import negate


def in_basic_connectives(f: Formula) -> Formula:
    """The formula without ``|``, ``->``, ``[]`` or double negations.

    >>> from logic import parse
    >>> print(in_basic_connectives(parse("[](p -> q)")))
    ~<>(p & ~q)
    """
    basic: dict[Formula, Formula] = {}
    for g in subformulas(f):
        match with_operands(g, map(basic.__getitem__, operands(g))):
            case Or(a, b):
                basic[g] = negate(negate(a) & negate(b))
            case Implies(a, b):
                basic[g] = negate(a & negate(b))
            case Box(a, relation):
                basic[g] = negate(Diamond(negate(a), relation))
            case Not(a):
                basic[g] = negate(a)
            case same:
                basic[g] = same
    return basic[f]


def as_conjunction(f: Formula) -> And | None:
    """A conjunction as it is, and ``<->`` or its negation as one of two clauses."""
    match f:
        case And():
            return f
        case Iff(a, b):
            return ~(a & negate(b)) & ~(negate(a) & b)
        case Not(Iff(a, b)):
            return ~(a & b) & ~(negate(a) & negate(b))
    return None
