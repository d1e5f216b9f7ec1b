"""Formulas as text: ASCII, Unicode and LaTeX. The parser reads each back exactly."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

from logic.formula import (
    And,
    Atom,
    Binary,
    Box,
    Constant,
    Diamond,
    Formula,
    Iff,
    Implies,
    Modality,
    Not,
    Or,
    check_formula,
)
from logic.limits import MAX_PRINTED_NODES, check_limit
from logic.syntax.latex_names import for_mathjax, latex_name, latex_relation

# How tightly each binary connective binds. The unary ones bind tighter than all of these.
BINDING: Mapping[type[Formula], int] = {And: 4, Or: 3, Implies: 2, Iff: 1}
GROUPS_LEFT = (And, Or)
_UNARY = 5

_SHOWN_NODES, _SHOWN_CHARACTERS = 200, 48
_UNMISTAKABLE = re.compile(r"\w[\w.'-]*")


@dataclass(frozen=True)
class Notation:
    """How each part of a formula is spelled."""

    false_and_true: tuple[str, str]
    symbols: Mapping[type[Formula], str]
    around_relation: Mapping[type[Formula], tuple[str, str]]
    name: Callable[[str], str]
    relation_name: Callable[[str], str] | None = None
    """For relations, if they are not spelled as letters are."""
    all_brackets: bool = False
    """Whether to bracket every change of binary connective, for a reader of unknown precedence."""


def quote(name: str) -> str:
    """A name as formulas spell it: bare if it is an identifier, and otherwise as a JSON string."""
    if name.isidentifier() and name.isprintable() and name not in ("true", "false"):
        return name
    quoted = json.dumps(name, ensure_ascii=False)
    return "".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in quoted)


def shortened(name: str) -> str:
    """The name, without its middle if it is long: the ends tell most names apart."""
    half = _SHOWN_CHARACTERS // 2
    return name if len(name) <= _SHOWN_CHARACTERS else f"{name[:half]}…{name[1 - half :]}"


def terminal_name(name: str) -> str:
    """A world or a node in a line of text, quoted if it could be taken for what surrounds it."""
    name = shortened(name)
    return name if _UNMISTAKABLE.fullmatch(name) and name.isprintable() else quote(name)


ASCII = Notation(
    ("false", "true"),
    {Not: "~", And: " & ", Or: " | ", Implies: " -> ", Iff: " <-> ", Diamond: "<>", Box: "[]"},
    {Diamond: ("<", ">"), Box: ("[", "]")},
    quote,
)
UNICODE = Notation(
    ("⊥", "⊤"),
    {Not: "¬", And: " ∧ ", Or: " ∨ ", Implies: " → ", Iff: " ↔ ", Diamond: "◇", Box: "□"},
    {Diamond: ("⟨", "⟩"), Box: ("[", "]")},
    quote,
)
LATEX = Notation(
    (r"\bot", r"\top"),
    {
        Not: r"\neg ",
        And: r" \land ",
        Or: r" \lor ",
        Implies: r" \to ",
        Iff: r" \leftrightarrow ",
        Diamond: r"\Diamond ",
        Box: r"\Box ",
    },
    {Diamond: (r"\langle ", r" \rangle "), Box: ("[", "] ")},
    latex_name,
    latex_relation,
)


def write(f: Formula, notation: Notation) -> str:
    """The whole formula, in time linear in its size as written out."""
    check_limit(check_formula(f).size, MAX_PRINTED_NODES, "nodes to write out")
    return "".join(_pieces(f, notation))


def latex(f: Formula) -> str:
    r"""The formula for LaTeX's math mode. It needs the packages ``amsmath`` and ``amssymb``.

    >>> print(latex(Box(Atom("p")) >> Atom("p")))
    \Box p \to p
    """
    return write(f, LATEX)


def abbreviate(f: Formula) -> str:
    """The formula in ASCII if it is short, and otherwise its start."""
    if f.size <= _SHOWN_NODES:
        return write(f, ASCII)
    return "".join(islice(_pieces(f, ASCII), _SHOWN_NODES // 2)) + " ..."


def represent(f: Formula) -> str:
    """What ``repr`` shows: an expression that builds the formula, unless that would be long."""
    return f"parse({str(f)!r})" if f.size <= _SHOWN_NODES else f"<Formula {abbreviate(f)}>"


def notebook_latex(f: Formula) -> str | None:
    """What a notebook shows, or ``None`` to have it show ``repr``."""
    return f"${for_mathjax(latex(f))}$" if f.size <= _SHOWN_NODES else None


def _pieces(f: Formula, notation: Notation) -> Iterator[str]:
    symbols = notation.symbols
    letters: dict[str, str] = {}
    relations: dict[str, str] = {}
    stack: list[Formula | str] = [f]

    def letter(name: str) -> str:
        return letters.get(name) or letters.setdefault(name, notation.name(name))

    def relation(name: str) -> str:
        spell = notation.relation_name or notation.name
        return relations.get(name) or relations.setdefault(name, spell(name))

    def push(operand: Formula, least_binding: int) -> None:
        if BINDING.get(type(operand), _UNARY) < least_binding:
            stack.extend((")", operand, "("))
        else:
            stack.append(operand)

    while stack:
        item = stack.pop()
        if isinstance(item, str):
            yield item
        elif isinstance(item, Atom):
            yield letter(item.name)
        elif isinstance(item, Binary):
            # Nested arrows keep their brackets on both sides, as papers print them.
            tighter = _UNARY if notation.all_brackets else BINDING[type(item)] + 1
            chained = type(item.left) is type(item) and isinstance(item, GROUPS_LEFT)
            push(item.right, tighter)
            stack.append(symbols[type(item)])
            push(item.left, 0 if chained else tighter)
        elif isinstance(item, Modality) and item.relation is not None:
            opening, closing = notation.around_relation[type(item)]
            yield opening + relation(item.relation) + closing
            push(item.operand, _UNARY)
        elif isinstance(item, Not | Modality):
            yield symbols[type(item)]
            push(item.operand, _UNARY)
        elif isinstance(item, Constant):
            yield notation.false_and_true[item.value]
