"""Files of formulas: ours, the LWB benchmark's and InToHyLo, told apart by their content."""

import re

from logic.errors import InputError, brief
from logic.formats.text import PathLike, reading
from logic.formula import And, Box, Diamond, Formula, Or
from logic.syntax.parser import INFIX, VOCABULARY, parse_any, parse_with, prefix, spelled
from logic.syntax.tokens import INFIXES

_LWB = {
    **VOCABULARY,
    **spelled("box", *prefix(Box)),
    **spelled("dia", *prefix(Diamond)),
    **spelled("v", INFIX, Or),
}
_INTOHYLO = {**_LWB, **spelled("^", INFIX, And)}

_CODE = re.compile(r'(?:[^"#\\]++|\\.?|"(?:[^"\\]|\\.)*+"?)*+')
_NUMBER = re.compile(r"\s*\d+\s*:")
_ENDS = re.compile(r"\W?end")


def load_formulas(path: PathLike) -> list[Formula]:
    """The formulas of a file: one to a line with ``#`` comments, or LWB, or InToHyLo."""
    with reading(path) as text:
        return parse_formulas(text)


def parse_formulas(text: str) -> list[Formula]:
    """The formulas of a file's text."""
    lines = [_without_comment(line) for line in text.split("\n")]
    filled = [(number, line) for number, line in enumerate(lines, 1) if line.strip()]
    if filled and filled[0][1].split()[:2] == ["benchmark", "formulas"]:
        return _lwb(filled[1:])
    words = "\n".join(lines).split(maxsplit=1)
    if len(words) == 2 and words[0] == "begin" and _starts_a_formula(words[1]):
        if len(filled) > 1 and _NUMBER.match(filled[1][1]):
            return _lwb(filled)
        if _ENDS.fullmatch(words[1].rstrip()[-4:]):
            return [_intohylo("\n".join(lines))]
        raise InputError("it starts with 'begin' but has no 'end': is it cut short?")
    return [parse_any(line, line=number) for number, line in filled]


def _without_comment(line: str) -> str:
    return line[: _CODE.match(line).end()] if "#" in line else line  # type: ignore[union-attr]


def _starts_a_formula(text: str) -> bool:
    """False if the word before was the left operand of a connective, and so a letter."""
    return not text.startswith(tuple(INFIXES))


def _lwb(lines: list[tuple[int, str]]) -> list[Formula]:
    if not lines or lines[0][1].strip() != "begin" or lines[-1][1].strip() != "end":
        raise InputError("an LWB file has its formulas between 'begin' and 'end': is it cut short?")
    formulas = []
    for number, line in lines[1:-1]:
        if (label := _NUMBER.match(line)) is None:
            raise InputError(f"line {number}: expected a number such as '1:', not {brief(line)}")
        # Blanks stand in for the label, so that errors give the file's columns.
        formulas.append(parse_with(_LWB, " " * label.end() + line[label.end() :], line=number))
    return formulas


def _intohylo(text: str) -> Formula:
    body = text.replace("begin", "     ", 1).rstrip().removesuffix("end")
    return parse_with(_INTOHYLO, body, line=1)
