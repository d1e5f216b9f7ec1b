"""The letters and relations that strategies take as arguments, and decisions over them."""

from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import Any, TypeAlias

from logic import And, Atom, Box, Diamond, Formula, Iff, Implies, Or, atoms
from logic.errors import WrongTypeError, brief
from logic.formula import Relation, check_name

LetterNames: TypeAlias = str | Iterable[str | Atom]
RelationNames: TypeAlias = str | Iterable[Relation]

LETTERS = ("p", "q", "r")
RELATIONS = (None, "R")


def as_atoms(letters: LetterNames) -> tuple[Atom, ...]:
    """Letters from a list, or from a text such as ``"p q"``."""
    listed = atoms(letters) if isinstance(letters, str) else _listed(letters, "letters")
    return tuple(dict.fromkeys(p if isinstance(p, Atom) else Atom(p) for p in listed))


def as_relations(relations: RelationNames) -> tuple[Relation, ...]:
    """Relations from a list, in which ``None`` is the unnamed one, or from a text."""
    listed = words(relations, "relations")
    return tuple(dict.fromkeys(r if r is None else check_name(r, "a relation") for r in listed))


def other_decisions(letters: Sequence[Atom], relations: Sequence[Relation]) -> list[Formula]:
    """Decisions that the paper lacks and a wider family may allow, with every connective on top."""
    first = letters[:2]
    joined = [c(p, q) for p, q in combinations(first, 2) for c in (And, Or, Implies, Iff)]
    under = [*first, *(~p for p in first[:1]), *joined[::2]]
    return [*(m(f, r) for f in under for r in relations[:1] for m in (Diamond, Box)), *joined]


def words(value: RelationNames, what: str) -> list[Relation]:
    """The items of a list, or the words of a text."""
    return _listed(value.replace(",", " ").split() if isinstance(value, str) else value, what)


def _listed(values: Iterable[Any], what: str) -> list[Any]:
    if not isinstance(values, Iterable):
        raise WrongTypeError(f"{what} is a list of names, not {brief(values)}")
    # A set has no order of its own, and the examples must not depend on PYTHONHASHSEED.
    return sorted(values, key=str) if isinstance(values, set | frozenset) else list(values)
