"""Text to formulas, by operator precedence with explicit stacks, in linear time."""

import json
import re
from collections.abc import Mapping
from itertools import islice
from typing import Any, TypeAlias

from logic.errors import InputError, ParseError, WrongTypeError, brief, printable
from logic.formula import BOTTOM, TOP, And, Atom, Box, Diamond, Formula, Iff, Implies, Not, Or
from logic.printer import BINDING, GROUPS_LEFT

# What a token means: its role, and the formula or the constructor that goes with it.
Meaning: TypeAlias = tuple[int, Any]
OPERAND, PREFIX, OPEN, INFIX, CLOSE, END = range(6)  # those before INFIX start a formula

_TIGHTEST = max(BINDING.values()) + 1
_COMPLETES = {None: 1} | {kind: n + (kind not in GROUPS_LEFT) for kind, n in BINDING.items()}


def prefix(connective: type[Formula], relation: str | None = None) -> Meaning:
    """The meaning of a unary connective."""
    return PREFIX, (_TIGHTEST, connective, relation)


def spelled(spellings: str, role: int, value: object = None) -> dict[str, Meaning]:
    """One meaning for each of the spellings, which are separated by spaces."""
    return dict.fromkeys(spellings.split(), (role, value))


VOCABULARY: Mapping[str, Meaning] = {
    **spelled("true ⊤", OPERAND, TOP),
    **spelled("false ⊥", OPERAND, BOTTOM),
    **spelled("~ ¬", *prefix(Not)),
    **spelled("<> ◇ ◊", *prefix(Diamond)),
    **spelled("[] □", *prefix(Box)),
    **spelled("& ∧", INFIX, And),
    **spelled("| ∨", INFIX, Or),
    **spelled("-> →", INFIX, Implies),
    **spelled("<-> ↔", INFIX, Iff),
    **spelled("(", OPEN),
    **spelled(")", CLOSE),
    "": (END, None),
}

_WORD = r"""[^\s!-/:-@\[-^`{-~⊤⊥¬∧∨→↔◇◊□⟨⟩]+"""
_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_RELATION = rf"\s*+(?:(?:{_WORD}|{_STRING})\s*+)?"
_TOKEN = re.compile(
    rf"[()]|{_WORD}|<->|->|<{_RELATION}>|\[{_RELATION}\]|⟨{_RELATION}⟩|{_STRING}|\S"
)

_HINTS = {
    '"': "this quoted name is never closed",
    "!": "negation is written ~",
    "-": "implication is written -> and negation ~",
    "=": 'implication is written ->, and a letter such as "x = 1" goes in double quotes',
    "<": 'a diamond is written <> or <R>, and a letter such as "x < 1" goes in double quotes',
    "[": "a box is written [] or [R]",
}


def parse(text: str) -> Formula:
    """Read a formula. ``parse(str(f))`` is ``f``.

    Tightest first come ``~ <> [] <R> [R]``, then ``&`` and ``|``, which group to the left, then
    ``->`` and ``<->``, which group to the right. The usual Unicode symbols work too.

    >>> parse("□(p → q) → ◇p → ◇q")
    parse('[](p -> q) -> (<>p -> <>q)')
    >>> parse("p & (q | )")
    Traceback (most recent call last):
    logic.errors.ParseError: column 10: expected a formula, found ')'
        p & (q | )
                 ^
    """
    if not isinstance(text, str):
        raise WrongTypeError(f"parse() reads a string, not {brief(text)}")
    return parse_with(VOCABULARY, text)


def parse_with(vocabulary: Mapping[str, Meaning], text: str, *, line: int | None = None) -> Formula:
    """Read a formula in some vocabulary. ``line`` is where the text starts, if in a file."""
    tokens = [*_TOKEN.findall(text), ""]
    meanings = dict(vocabulary)
    # What waits for an operand: (binding, connective, left operand or relation).
    # An open bracket binds least, and has its position in place of a connective.
    waiting: list[tuple[int, Any, Any]] = [(0, None, None)]
    formula: Formula | None = None  # the operand just read, if the last token ended one

    def fail(position: int, cause: str) -> ParseError:
        match = next(islice(_TOKEN.finditer(text), position, None), None)
        return _error(text, match.start() if match else len(text.rstrip()), cause, line)

    for position, token in enumerate(tokens):
        if token == "(" and formula is None:  # the commonest token by far
            waiting.append((0, position, None))
            continue
        try:
            role, value = meanings[token]
        except KeyError:
            try:
                role, value = meanings[token] = _meaning(token)
            except InputError as error:
                raise fail(position, str(error)) from None
        if formula is None:
            if role == OPERAND:
                formula = value
            elif role == PREFIX:
                waiting.append(value)
            elif role == OPEN:
                waiting.append((0, position, None))
            else:
                found = brief(token) if token else "the end"
                raise fail(position, f"expected a formula, found {found}")
            continue
        if role < INFIX:
            raise fail(position, f"expected &, |, -> or <->, found {brief(token)}")
        # All that binds at least this tightly has its operand now.
        complete = _COMPLETES[value]
        while waiting[-1][0] >= complete:
            binding, connective, other = waiting.pop()
            if binding < _TIGHTEST:
                formula = connective(other, formula)
            else:
                formula = connective(formula) if other is None else connective(formula, other)
        if role == INFIX:
            waiting.append((BINDING[value], value, formula))
            formula = None
            continue
        opened_at = waiting.pop()[1]
        if role == CLOSE and not waiting:
            raise fail(position, "this bracket closes nothing")
        if role == END and waiting:
            raise fail(opened_at, "this bracket is never closed")
    assert formula is not None
    return formula


def _meaning(token: str) -> Meaning:
    """The meaning of a token that holds a name."""
    if len(token) > 1 and token[0] in "<⟨[":
        inside = token[1:-1].strip()
        return prefix(Box if token[0] == "[" else Diamond, _name(inside) if inside else None)
    return OPERAND, Atom(_name(token))


def _name(token: str) -> str:
    if token.isidentifier():
        return token
    if len(token) == 1 and not token.isalnum():
        raise InputError(_HINTS.get(token, f"unexpected character {brief(token)}"))
    if not token.startswith('"'):
        raise InputError(f"{brief(token)} is not an identifier: put such a name in double quotes")
    try:
        name: str = json.loads(token, strict=False)
    except ValueError:
        raise InputError(f"{brief(token)} has an escape that JSON does not have") from None
    return Atom(name).name


def _error(text: str, offset: int, cause: str, first_line: int | None) -> ParseError:
    start = text.rfind("\n", 0, offset) + 1
    line, column = text.count("\n", 0, offset) + (first_line or 1), offset - start + 1
    place = f"line {line}, " if first_line or "\n" in text.strip() else ""
    before = printable(text[max(start, offset - 40) : offset].replace("\t", " "))
    after = printable(text[offset : offset + 30].partition("\n")[0].rstrip())
    error = ParseError(
        f"{place}column {column}: {cause}\n    {before}{after}\n    {' ' * len(before)}^"
    )
    error.line, error.column = line, column
    return error
