"""Propositional completeness (Theorem 3): a propositional tree for a formula without modalities."""

from logic.errors import InputError
from logic.formula import BOTTOM, TOP, Atom, Formula, Modality, subformulas
from logic.limits import check_limit
from logic.prover import equivalent, is_satisfiable, is_valid
from logic.rewriting import substitute
from logic.simplification import simplify
from logic.syntax.printer import abbreviate
from trees.construction.draft import MAX_BUILT_NODES, NO, YES
from trees.family import PROPOSITIONAL, Family
from trees.nodes import Leaf, Split, size_of
from trees.tree import ModalTree


def propositional_tree(f: Formula, *, family: Family = PROPOSITIONAL) -> ModalTree:
    """A propositional tree whose class ``"yes"`` is equivalent to ``f``, and ``"no"`` to ``~f``.

    This is Shannon's expansion, on the letters in the order in which ``f`` first names them. No
    branch asks for a letter that no longer matters. The tree can be exponential in the letters.

    >>> from logic import parse
    >>> print(propositional_tree(parse("p -> q")).class_formula("no"))
    true & p & (p -> (true -> ~q))
    """
    parts = subformulas(f)
    if f.modal_depth:
        modal = next(g for g in parts if isinstance(g, Modality))
        raise InputError(
            f"a propositional tree cannot ask {abbreviate(modal)}: exact_tree() takes any formula"
        )
    rank = {g: i for i, g in enumerate(parts) if isinstance(g, Atom)}
    # What is left of f on several branches is expanded once, so a huge tree is refused early.
    built: dict[Formula, Split | Leaf] = {TOP: Leaf(YES), BOTTOM: Leaf(NO)}
    expansions: dict[Formula, tuple[Formula, Formula, Formula]] = {}
    stack = [root := _settled(f)]
    while stack:
        if (g := stack[-1]) in built:
            stack.pop()
        elif g not in expansions:
            expansions[g] = _expansion(g, rank)
            stack += expansions[g][1:]
        else:
            letter, if_true, if_false = expansions[g]
            size = 1 + size_of(built[if_true]) + size_of(built[if_false])
            check_limit(max(size, 2 * len(built)), MAX_BUILT_NODES, "nodes in a constructed tree")
            built[g] = Split(letter, built[if_true], built[if_false])
    return ModalTree(built[root], family=family)


def _expansion(f: Formula, rank: dict[Atom, int]) -> tuple[Formula, Formula, Formula]:
    """The first letter on which a contingent formula depends, and what each value leaves of it."""
    while True:
        letter = min((g for g in subformulas(f) if isinstance(g, Atom)), key=rank.__getitem__)
        if_true, if_false = (_settled(substitute(f, {letter: value})) for value in (TOP, BOTTOM))
        if not equivalent(if_true, if_false):
            return letter, if_true, if_false
        f = if_true


def _settled(f: Formula) -> Formula:
    """The formula simplified, and a constant if it is equivalent to one."""
    f = simplify(f)
    return TOP if is_valid(f) else f if is_satisfiable(f) else BOTTOM
