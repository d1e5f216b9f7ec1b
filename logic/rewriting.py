"""Formulas to other formulas. Each function takes about linear time in the shared graph."""

from collections.abc import Mapping
from typing import Any

from logic.errors import WrongTypeError, brief
from logic.formula import (
    BOTTOM,
    TOP,
    And,
    Atom,
    Box,
    Constant,
    Diamond,
    Formula,
    Iff,
    Implies,
    Not,
    Or,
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
    yes: dict[Formula, Formula] = {}
    no: dict[Formula, Formula] = {}
    for g in subformulas(f):
        match g:
            case And(a, b):
                yes[g], no[g] = yes[a] & yes[b], no[a] | no[b]
            case Or(a, b):
                yes[g], no[g] = yes[a] | yes[b], no[a] & no[b]
            case Implies(a, b):
                yes[g], no[g] = no[a] | yes[b], yes[a] & no[b]
            case Iff(a, b):
                yes[g] = (yes[a] & yes[b]) | (no[a] & no[b])
                no[g] = (yes[a] & no[b]) | (no[a] & yes[b])
            case Not(a):
                yes[g], no[g] = no[a], yes[a]
            case Diamond(a, relation):
                yes[g], no[g] = Diamond(yes[a], relation), Box(no[a], relation)
            case Box(a, relation):
                yes[g], no[g] = Box(yes[a], relation), Diamond(no[a], relation)
            case _:
                yes[g], no[g] = g, negate(g)
    return yes[f]


def negate(f: Formula) -> Formula:
    """A formula equivalent to ``~f`` that has no double negation or negated constant on top."""
    if isinstance(f, Constant):
        return BOTTOM if f.value else TOP
    return f.operand if isinstance(f, Not) else Not(f)
