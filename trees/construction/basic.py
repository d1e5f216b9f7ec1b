"""Formulas in the connectives that paths speak: ``~``, ``&`` and ``<>``, with ``<->`` kept."""

from logic.connectives import connective, unsupported
from logic.formula import (
    TOP,
    And,
    Atom,
    Constant,
    Formula,
    Iff,
    Not,
    operands,
    subformulas,
    with_operands,
)
from logic.laws import reduced
from logic.rewriting import negate
from trees.decisions import DIAMONDS


def in_basic_connectives(f: Formula) -> Formula:
    """The formula with every other connective replaced by its definition, and no ``~~``.

    >>> from logic import parse
    >>> print(in_basic_connectives(parse("[](p -> []{2}q)")))
    ~<>(p & <>{2}~q)
    """
    basic: dict[Formula, Formula] = {}
    stack = subformulas(f)[::-1]
    while stack:
        g = stack[-1]
        kept = isinstance(g, (Constant, Atom, Not, And, Iff, *DIAMONDS))
        parts = operands(g) if kept else [_definition(g)]
        if waiting := [part for part in parts if part not in basic]:
            stack += waiting
        elif not kept:
            basic[stack.pop()] = basic[parts[0]]
        elif isinstance(g, Not):
            basic[stack.pop()] = negate(basic[g.operand])
        elif isinstance(g, DIAMONDS) and g.count == 0:
            basic[stack.pop()] = TOP
        else:
            basic[stack.pop()] = with_operands(g, map(basic.__getitem__, parts))
    return basic[f]


def _definition(f: Formula) -> Formula:
    if (definition := connective(f).definition) is None:
        raise unsupported(f, "a tree")
    return definition(f)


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


def with_part(f: Formula, part: Formula, new: Formula) -> dict[Formula, Formula]:
    """Each part of ``f`` outside all modalities, with one replaced and the constants folded."""
    image, stack = {part: new}, [f]
    while stack:
        if (g := stack[-1]) in image or not isinstance(g, Not | And | Iff):
            image.setdefault(stack.pop(), g)
        elif waiting := [a for a in operands(g) if a not in image]:
            stack += waiting
        else:
            image[g] = reduced(with_operands(g, map(image.__getitem__, operands(g))))
    return image
