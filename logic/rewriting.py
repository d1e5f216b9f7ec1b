"""Formulas to other formulas. Each function takes about linear time in the shared graph."""

from collections.abc import Mapping
from typing import Any

from logic.connectives import connective, negation_inside
from logic.errors import WrongTypeError, brief
from logic.formula import (
    BOTTOM,
    TOP,
    Atom,
    Constant,
    Formula,
    Not,
    check_formula,
    operands,
    subformulas,
    with_operands,
)


def substitute(f: Formula, mapping: Mapping[Any, Formula]) -> Formula:
    """Replace letters, all at once. A key is a letter's name, an atom, or any other subformula.

    >>> from logic import parse
    >>> print(substitute(parse("[]p -> q"), {"p": parse("q & r"), "q": parse("p")}))
    [](q & r) -> p
    """
    if not isinstance(mapping, Mapping):
        raise WrongTypeError(f"expected a mapping from letters to formulas, not {brief(mapping)}")
    image = {
        Atom(key) if isinstance(key, str) else check_formula(key): check_formula(value)
        for key, value in mapping.items()
    }
    for g in subformulas(f):
        if g not in image:
            image[g] = with_operands(g, [image[operand] for operand in operands(g)])
    return image[f]


def nnf(f: Formula) -> Formula:
    """The negation normal form: no ``->`` or ``<->``, and ``~`` on letters only.

    >>> from logic import parse
    >>> print(nnf(parse("~([]p -> <>q)")))
    []p & []~q
    """
    normal: dict[Formula, Formula] = {}
    stack = [(check_formula(f), _unfolded(f))]
    while stack:
        g, top = stack[-1]
        parts = operands(top)
        if waiting := [part for part in parts if part not in normal]:
            stack.append((waiting[0], _unfolded(waiting[0])))
        else:
            normal[g] = with_operands(top, [normal[part] for part in parts]) if parts else top
            stack.pop()
    return normal[f]


def _unfolded(f: Formula) -> Formula:
    """An equivalent formula whose outermost connective may stay in the negation normal form."""
    while True:
        row = connective(f)
        if isinstance(f, Not):
            if (inside := negation_inside(f.operand)) is f:
                return f
            f = inside
        elif row.definition and not row.dual:
            f = row.definition(f)
        else:
            return f


def negate(f: Formula) -> Formula:
    """A formula equivalent to ``~f`` that has no double negation or negated constant on top."""
    if isinstance(f, Constant):
        return BOTTOM if f.value else TOP
    return f.operand if isinstance(f, Not) else Not(f)
