"""Formulas as other provers read them. Both syntaxes number their letters and relations."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

from logic.connectives import check_basic
from logic.formula import (
    Atom,
    Formula,
    Iff,
    Implies,
    Modality,
    operands,
    relations_in,
    subformulas,
    with_operands,
)
from logic.relations import Relation, RelationTerm
from logic.syntax.printer import ASCII, write

Name = TypeVar("Name", str, Relation)

_INTOHYLO = replace(ASCII, name=str, all_brackets=True)
_CEGARBOX = replace(
    _INTOHYLO,
    false_and_true=("$false", "$true"),
    symbols={**ASCII.symbols, Implies: " => ", Iff: " <=> "},
    name=lambda name: name.removeprefix("r"),
)


class Numbered(NamedTuple):
    """A formula over ``p1``, ``p2``, … and ``r1``, ``r2``, …, and what each old name became."""

    formula: Formula
    letters: dict[str, str]
    relations: dict[Relation, str]


def to_intohylo(f: Formula) -> str:
    """The text of an InToHyLo file, which is satisfiable or valid exactly when ``f`` is.

    Letters become ``p1``, ``p2``, … and relations ``r1``, ``r2``, …, unless they are so named.

    >>> from logic import parse
    >>> print(to_intohylo(parse("[]rain & <R>true -> p1")))
    begin
    ([r1]p2 & <r2>true) -> p1
    end
    """
    return f"begin\n{write(numbered(f).formula, _INTOHYLO)}\nend"


def to_cegarbox(f: Formula) -> str:
    """The same as one line, in the variant that CEGARBoxCPP reads.

    >>> from logic import parse
    >>> print(to_cegarbox(parse("[]rain & <R>true -> p1")))
    ([1]p2 & <2>$true) => p1
    """
    return write(numbered(f).formula, _CEGARBOX)


def numbered(f: Formula) -> Numbered:
    """Rename the letters and the relations one-to-one. The relation ``None`` is one of them.

    Neither syntax has counts or built relations, so those are refused.
    """
    order = subformulas(check_basic(f, "InToHyLo"))
    letters = _numbering([g.name for g in order if isinstance(g, Atom)], "p")
    relations = _numbering(relations_in(f), "r")
    new_name: dict[RelationTerm, str] = dict(relations.items())
    renamed: dict[Formula, Formula] = {}
    for g in order:
        if isinstance(g, Atom):
            renamed[g] = Atom(letters[g.name])
        elif isinstance(g, Modality):
            renamed[g] = type(g)(renamed[g.operand], new_name[g.relation])
        else:
            renamed[g] = with_operands(g, map(renamed.__getitem__, operands(g)))
    return Numbered(renamed[f], letters, relations)


def _numbering(names: Sequence[Name], prefix: str) -> dict[Name, str]:
    fitting = re.compile(f"{prefix}[1-9][0-9]{{0,5}}")
    kept = {name: name for name in names if name and fitting.fullmatch(name)}
    free = (new for n in range(1, len(names) + 1) if (new := f"{prefix}{n}") not in kept)
    return {name: kept.get(name or "") or next(free) for name in dict.fromkeys(names)}
