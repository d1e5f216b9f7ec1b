"""Lemma 2's witness: a tree with one path for a formula and a sibling path for its negation."""

from logic.formula import (
    TOP,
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
from logic.limits import check_limit
from trees.construction.draft import MAX_BUILT_NODES, NO, YES, Draft
from trees.decisions import negation
from trees.family import MODAL, Family
from trees.tree import ModalTree

OTHER = "other"


def witness_tree(f: Formula, *, family: Family = MODAL) -> ModalTree:
    """A tree whose leaves ``"yes"`` and ``"no"`` have path formulas equivalent to ``f`` and ``~f``.

    Each of the two is the only leaf of the class with its name, and the rest are ``"other"``. Time
    and size are linear in ``f`` written out with ``~``, ``&`` and ``<>``. Another ``family`` gets
    the same tree with its own formulas, or ``InvalidTreeError`` if the tree is illegal there.

    >>> from logic import parse
    >>> tree = witness_tree(parse("<>p & q"))
    >>> print(tree.path_formula("yes"), tree.path_formula("no"), sep="\\n")
    true & (<>(true & p) & q)
    true -> (<>(true & p) -> ~q)
    """
    draft, node, exit_ = Draft(), 0, 0
    # A part has a side for its own edges and one for its last edge. A negation mirrors the former,
    # and where the two differ the last edge is the sibling's. A number is a back-edge's target.
    waiting: list[tuple[Formula, bool, bool] | int] = [(_in_basic_connectives(f), True, True)]
    while waiting:
        part = waiting.pop()
        if isinstance(part, int):
            draft.back[node] = part
            continue
        g, left, last_left = part
        match g:
            case Not(operand):
                waiting.append((operand, not left, last_left))
                continue
            case Diamond(operand, relation):
                node, exit_ = draft.split(node, Diamond(TOP, relation), left)
                waiting.append((operand, left, last_left))
            case And(first, second):
                node, exit_ = draft.split(node, TOP, left)
                waiting += (second, left, last_left), node, (first, left, left)
            case _:
                node, exit_ = draft.split(node, g if left == last_left else negation(g), last_left)
        draft.label[exit_] = OTHER
    ends = {node: YES, exit_: NO}
    draft.label.update(ends)
    return draft.finish(family, names=ends)


def _in_basic_connectives(f: Formula) -> Formula:
    """The formula written with ``~``, ``&`` and ``<>``, unless its tree would be too large."""
    basic: dict[Formula, Formula] = {}
    edges: dict[Formula, int] = {}
    for g in subformulas(f):
        below = sum(edges[operand] for operand in operands(g))
        edges[g] = 2 * below + 3 if isinstance(g, Iff) else below + (not isinstance(g, Not))
        check_limit(2 * edges[g] + 1, MAX_BUILT_NODES, "nodes in a constructed tree")
        match with_operands(g, map(basic.__getitem__, operands(g))):
            case Or(a, b):
                basic[g] = _not(_not(a) & _not(b))
            case Implies(a, b):
                basic[g] = _not(a & _not(b))
            case Iff(a, b):
                basic[g] = _not(a & _not(b)) & _not(b & _not(a))
            case Box(a, relation):
                basic[g] = _not(Diamond(_not(a), relation))
            case Not(a):
                basic[g] = _not(a)
            case same:
                basic[g] = same
    return basic[f]


def _not(f: Formula) -> Formula:
    return f.operand if isinstance(f, Not) else Not(f)
