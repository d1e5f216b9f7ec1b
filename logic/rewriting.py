"""Formulas to other formulas. Each function takes about linear time in the shared graph."""

from collections.abc import Mapping
from typing import Any

from logic.connectives import connective, dual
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
    # The normal forms of formulas, and of their negations.
    normal: tuple[dict[Formula, Formula], ...] = {}, {}
    stack = [(check_formula(f), False, *_unfolded(f, False))]
    while stack:
        g, is_negated, top, under_not = stack[-1]
        # A connective that has no dual keeps the negation outside.
        flips = under_not and connective(top).dual is not None
        known = normal[flips]
        for part in operands(top):
            if part not in known:
                stack.append((part, flips, *_unfolded(part, flips)))
                break
        else:
            parts = [known[part] for part in operands(top)]
            built = dual(top, parts) if flips else with_operands(top, parts) if parts else top
            normal[is_negated][g] = Not(built) if under_not and not flips else built
            stack.pop()
    return normal[False][f]


def _unfolded(f: Formula, is_negated: bool) -> tuple[Formula, bool]:
    """The same, with an outermost connective that may stay in the negation normal form."""
    while (row := connective(f)).dual is None:
        if isinstance(f, Not):
            f, is_negated = f.operand, not is_negated
        elif rule := row.negation if is_negated else row.definition:
            f, is_negated = rule(f), False
        else:
            break
    return f, is_negated


def negate(f: Formula) -> Formula:
    """A formula equivalent to ``~f`` that has no double negation or negated constant on top."""
    if isinstance(f, Constant):
        return BOTTOM if f.value else TOP
    return f.operand if isinstance(f, Not) else Not(f)
