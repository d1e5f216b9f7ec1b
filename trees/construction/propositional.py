"""Propositional completeness (Theorem 3): a propositional tree for a formula without modalities."""

from collections.abc import Callable, Hashable
from typing import TypeVar

from logic.errors import InputError, TooLargeError
from logic.formula import BOTTOM, TOP, Atom, Formula, Modality, subformulas
from logic.limits import check_limit
from logic.prover import equivalent, is_satisfiable, is_valid
from logic.rewriting import substitute
from logic.simplification import simplify
from logic.syntax.printer import abbreviate
from trees.construction.decision_diagram import DecisionDiagram
from trees.construction.draft import MAX_BUILT_NODES, NO, YES
from trees.family import PROPOSITIONAL, Family
from trees.nodes import Leaf, Split, size_of
from trees.tree import ModalTree

Rest = TypeVar("Rest", bound=Hashable)


def propositional_tree(f: Formula, *, family: Family = PROPOSITIONAL) -> ModalTree:
    """A propositional tree whose class ``"yes"`` is equivalent to ``f``, and ``"no"`` to ``~f``.

    This is Shannon's expansion, on the letters in the order in which ``f`` first names them. No
    branch asks for a letter that no longer matters. The tree can be exponential in the letters.

    >>> from logic import parse
    >>> print(propositional_tree(parse("p -> q")).class_formula("no"))
    true & p & (p -> (true -> ~q))
    """
    return ModalTree(expansion(f, MAX_BUILT_NODES), family=family)


def expansion(f: Formula, max_nodes: int) -> Split | Leaf:
    """The root of that tree."""
    parts = subformulas(f)
    if f.modal_depth:
        modal = next(g for g in parts if isinstance(g, Modality))
        raise InputError(
            f"a propositional tree cannot ask {abbreviate(modal)}: exact_tree() takes any formula"
        )
    rank = {p: i for i, p in enumerate(g for g in parts if isinstance(g, Atom))}
    try:
        diagram = DecisionDiagram(f, rank)
    except TooLargeError:
        # A part can have a huge diagram where the whole has a small one. The prover sees the whole.
        return _unfolded(_settled(f), (BOTTOM, TOP), lambda g: _by_prover(g, rank), max_nodes)
    return _unfolded(diagram.root, (0, 1), diagram.branches, max_nodes)


def _unfolded(
    root: Rest,
    ends: tuple[Rest, Rest],
    branches: Callable[[Rest], tuple[Formula, Rest, Rest]],
    max_nodes: int,
) -> Split | Leaf:
    """What is left on several branches is expanded once, so a huge tree is refused early."""
    built: dict[Rest, Split | Leaf] = {ends[0]: Leaf(NO), ends[1]: Leaf(YES)}
    expansions: dict[Rest, tuple[Formula, Rest, Rest]] = {}
    stack = [root]
    while stack:
        if (g := stack[-1]) in built:
            stack.pop()
        elif g not in expansions:
            expansions[g] = branches(g)
            stack += expansions[g][1:]
        else:
            letter, if_true, if_false = expansions[g]
            size = 1 + size_of(built[if_true]) + size_of(built[if_false])
            check_limit(max(size, 2 * len(built) - 3), max_nodes, "nodes in a constructed tree")
            built[g] = Split(letter, built[if_true], built[if_false])
    return built[root]


def _by_prover(f: Formula, rank: dict[Atom, int]) -> tuple[Formula, Formula, Formula]:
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
