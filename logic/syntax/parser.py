"""Text to formulas, by operator precedence with explicit stacks, in linear time."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from itertools import islice
from typing import Any, TypeAlias

from logic.errors import InputError, ParseError, WrongTypeError, brief, printable
from logic.formula import BOTTOM, TOP, And, Atom, Box, Diamond, Formula, Iff, Implies, Not, Or
from logic.syntax.hints import spelling_hint
from logic.syntax.printer import BINDING, GROUPS_LEFT
from logic.syntax.tokens import OPEN_STRING, STRING, Token, Unreadable, as_written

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
_RELATION = rf"\s*+(?:(?:{_WORD}|{STRING})\s*+)?"
_TOKEN = re.compile(
    rf"[()]|{_WORD}|<->|->|<{_RELATION}>|\[{_RELATION}\]|⟨{_RELATION}⟩|{STRING}?|\S"
)

_HINTS = {
    "-": "implication is written -> and negation ~",
    "=": 'a letter such as "x = 1" goes in double quotes',
    "<": 'a diamond is written <> or <R>, and a letter such as "x < 1" goes in double quotes',
    "[": "a box is written [] or [R]",
}


def parse(text: str) -> Formula:
    r"""Read a formula. ``parse(str(f))`` is ``f``, and so is ``parse(latex(f))``.

    Tightest first come ``~ <> [] <R> [R]``, then ``&`` and ``|``, which group to the left, then
    ``->`` and ``<->``, which group to the right. The usual Unicode symbols work too, and so do
    pasted LaTeX and what SoleLogics.jl prints.

    >>> parse("□(p → q) → ◇p → ◇q")
    parse('[](p -> q) -> (<>p -> <>q)')
    >>> parse(r"$\Box p_1 \to \langle R \rangle \top$"), parse("⟨G⟩(min[V1] ≥ 0.5)")
    (parse('[]p_1 -> <R>true'), parse('<G>"min[V1] ≥ 0.5"'))
    >>> parse("p & (q | )")
    Traceback (most recent call last):
    logic.errors.ParseError: column 10: expected a formula, found ')'
        p & (q | )
                 ^
    """
    if not isinstance(text, str):
        raise WrongTypeError(f"parse() reads a string, not {brief(text)}")
    return parse_any(text)


def parse_any(text: str, *, line: int | None = None) -> Formula:
    """Read a formula in our syntax, or failing that in the dialect that it looks like."""
    try:
        return parse_with(VOCABULARY, text, line=line)
    except ParseError:
        # Their patterns take long to compile, so they are loaded on first use.
        from logic.syntax.latex import is_latex, latex_tokens
        from logic.syntax.sole import is_sole, sole_tokens

        dialect = latex_tokens if is_latex(text) else sole_tokens if is_sole(text) else None
        if dialect is None:
            raise
    try:
        tokens = dialect(text)
    except Unreadable as error:
        raise _error(text, error.offset, error.cause, line) from None
    plain = [token.plain for token in tokens]
    return _read(VOCABULARY, plain, text, tokens.__getitem__, line)


def parse_with(vocabulary: Mapping[str, Meaning], text: str, *, line: int | None = None) -> Formula:
    """Read a formula in some vocabulary. ``line`` is where the text starts, if in a file."""

    def locate(position: int) -> Token:
        match = next(islice(_TOKEN.finditer(text), position, None))
        return Token(match[0], *match.span())

    return _read(vocabulary, _TOKEN.findall(text), text, locate, line)


def _read(
    vocabulary: Mapping[str, Meaning],
    tokens: Sequence[str],
    text: str,
    locate: Callable[[int], Token],
    line: int | None,
) -> Formula:
    """The formula of some tokens. Only an error needs the text and their places in it."""
    meanings = dict(vocabulary)
    # What waits for an operand: (binding, connective, left operand or relation).
    # An open bracket binds least, and has its position in place of a connective.
    waiting: list[tuple[int, Any, Any]] = [(0, None, None)]
    formula: Formula | None = None  # the operand just read, if the last token ended one

    def fail(position: int, cause: str) -> ParseError:
        offset = locate(position).start if position < len(tokens) else len(text.rstrip())
        return _error(text, offset, cause, line)

    def found(position: int) -> str:
        if position == len(tokens):
            return "the end"
        return as_written(text[slice(*locate(position)[1:])])

    for position, token in enumerate([*tokens, ""]):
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
                raise fail(position, f"expected a formula, found {found(position)}")
            continue
        if role < INFIX:
            raise fail(position, f"expected &, |, -> or <->, found {found(position)}")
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
    if re.fullmatch(OPEN_STRING, token):
        raise InputError("this quoted name is never closed")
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
    cause = spelling_hint(text, offset) or cause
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
