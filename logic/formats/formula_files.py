"""Files of formulas: ours, the LWB benchmark's and InToHyLo, told apart by their content."""

import re
from typing import NamedTuple

from logic.errors import InputError, brief
from logic.formats.intohylo import parse_intohylo
from logic.formats.text import PathLike, reading
from logic.formula import Box, Diamond, Formula, Or
from logic.frames.classes import LOGICS
from logic.syntax.parser import INFIX, VOCABULARY, parse_any, parse_with, prefix, spelled
from logic.syntax.tokens import INFIXES

_LWB = {
    **VOCABULARY,
    **spelled("box", *prefix(Box)),
    **spelled("dia", *prefix(Diamond)),
    **spelled("v", INFIX, Or),
}
_LOGICS = {name.lower(): name for name in LOGICS}

_CODE = re.compile(r'(?:[^"#\\]++|\\.?|"(?:[^"\\]|\\.)*+"?)*+')
_NUMBER = re.compile(r"\s*\d+\s*:")
_BEGIN = re.compile(r"\s*+begin\b\s*+(?=\S)", re.IGNORECASE)


class FormulaSet(NamedTuple):
    """The formulas of a file, and the logic that it says they are meant for."""

    formulas: list[Formula]
    logic: str | None = None


def load_formulas(path: PathLike) -> list[Formula]:
    """The formulas of a file: one to a line with ``#`` comments, or LWB, or InToHyLo."""
    with reading(path) as text:
        return parse_formulas(text)


def parse_formulas(text: str) -> list[Formula]:
    """The formulas of a file's text."""
    return parse_formula_set(text).formulas


def parse_formula_set(text: str) -> FormulaSet:
    r"""The same with their logic, which only the header of an LWB file names.

    >>> parse_formula_set("benchmark formulas s4_t4p_n.txt\nbegin\n1: box p0\nend")
    FormulaSet(formulas=[parse('[]p0')], logic='S4')
    """
    lines = [_without_comment(line) for line in text.split("\n")]
    filled = [(number, line) for number, line in enumerate(lines, 1) if line.strip()]
    if filled and (header := filled[0][1].lower()).split()[:2] == ["benchmark", "formulas"]:
        words = re.findall(r"[a-z][a-z0-9]*(?:\.[0-9])?", header)
        return FormulaSet(_lwb(filled[1:]), next(filter(None, map(_LOGICS.get, words)), None))
    code = "\n".join(lines)
    # Before a connective, the word is a letter.
    if (begin := _BEGIN.match(code)) and not code.startswith(tuple(INFIXES), begin.end()):
        is_lwb = _NUMBER.match(code, begin.end())
        return FormulaSet(_lwb(filled) if is_lwb else parse_intohylo(code, _LWB))
    return FormulaSet([parse_any(line, line=number) for number, line in filled])


def _without_comment(line: str) -> str:
    return line[: _CODE.match(line).end()] if "#" in line else line  # type: ignore[union-attr]


def _lwb(lines: list[tuple[int, str]]) -> list[Formula]:
    if not lines or [lines[i][1].strip().lower() for i in (0, -1)] != ["begin", "end"]:
        raise InputError("an LWB file has its formulas between 'begin' and 'end': is it cut short?")
    formulas = []
    for number, line in lines[1:-1]:
        if (label := _NUMBER.match(line)) is None:
            raise InputError(f"line {number}: expected a number such as '1:', not {brief(line)}")
        # Blanks stand in for the label, so that errors give the file's columns.
        formulas.append(parse_with(_LWB, " " * label.end() + line[label.end() :], line=number))
    return formulas
