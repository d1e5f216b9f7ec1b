"""InToHyLo, by the grammar of the Parser-InToHyLo of Lagniez, Le Berre, de Lima and Montmirail.

Its words are read in any letter case, and its letters and relations are numbers: ``P01`` is ``p1``.
A file may hold several formulas, each between ``begin`` and ``end``.
"""

import re
from collections.abc import Mapping

from logic.errors import InputError, brief
from logic.formats.text import remark
from logic.formula import BOTTOM, TOP, And, Atom, Box, Diamond, Formula
from logic.syntax.parser import INFIX, OPERAND, Meaning, parse_with, prefix, spelled
from logic.syntax.tokens import STRING

_BOUNDARY = re.compile(rf"{STRING}|\b(begin|end)\b", re.IGNORECASE)
_NAME = re.compile(rf"\w+|<[^-<>]*+>|\[[^][]*+\]|{STRING}")
_NUMBERED = re.compile(r"(?P<kind>[pn]|[<\[]\s*+r)0*(?P<number>[0-9]+)\s*+[>\]]?", re.IGNORECASE)
_CONSTANTS = {"true": TOP, "false": BOTTOM}
_STRUCTURE = re.compile(rf"{STRING}|[()&|]|<?->")
# Its definition binds &, |, -> and <-> in that order, but its parser <->, &, -> and |, leftwards.
_DISPUTED = {"->": {"->", "|", "<->"}, "|": {"->", "<->"}, "&": {"<->"}, "<->": {"&", "|", "->"}}


def parse_intohylo(text: str, vocabulary: Mapping[str, Meaning]) -> list[Formula]:
    """The formulas of a text that has no comments. They may also use the words of a vocabulary."""
    meanings = {**vocabulary, **spelled("^", INFIX, And)}
    meanings |= _meanings(text, meanings)
    marks = [mark for mark in _BOUNDARY.finditer(text) if mark[1]]
    formulas, done, line = [], 0, 1
    for begin, end in zip(marks[::2], marks[1::2], strict=False):
        if text[done : begin.start()].strip() or (begin[1] + end[1]).lower() != "beginend":
            break
        line += text.count("\n", done, begin.start())
        # Blanks stand in for the start of the line, so that errors give the file's columns.
        indent = " " * (begin.end() - max(done, text.rfind("\n", done, begin.start()) + 1))
        body = text[begin.end() : end.start()]
        formulas.append(parse_with(meanings, indent + body, line=line))
        if "->" in body:
            _check_brackets(body, line)
        line, done = line + text.count("\n", begin.start(), end.end()), end.end()
    if rest := text[done:].lstrip():
        fault = "has no 'end': is it cut short?"
        if not rest.lower().startswith("begin"):
            fault = "is not between 'begin' and 'end'"
        raise InputError(f"line {_line(text, len(text) - len(rest))}: {brief(rest[:20])} {fault}")
    return formulas


def _meanings(text: str, known: Mapping[str, Meaning]) -> dict[str, Meaning]:
    """What the words and the modalities of a text mean."""

    def place(name: str) -> str:
        offset = next(match.start() for match in _NAME.finditer(text) if match[0] == name)
        return f"line {_line(text, offset)}: {brief(name)}"

    meanings: dict[str, Meaning] = {}
    foreign = []
    for name in dict.fromkeys(_NAME.findall(text)):
        if name.lower() in _CONSTANTS:
            meanings[name] = OPERAND, _CONSTANTS[name.lower()]
        elif match := _NUMBERED.fullmatch(name):
            kind, number = match["kind"][0].lower(), match["number"]
            if kind == "n":
                raise InputError(f"{place(name)} is a nominal, and hybrid logic is not read")
            modality = prefix(Box if kind == "[" else Diamond, f"r{number}")
            meanings[name] = (OPERAND, Atom(f"p{number}")) if kind == "p" else modality
        elif name.lower() not in ("begin", "end") and not (name.isalpha() and name in known):
            foreign.append(name)
    if foreign:
        remark(
            f"{place(foreign[0])} is not InToHyLo, whose letters are p1, p2, … and whose "
            "relations are r1, r2, …: it is read as in our own syntax"
        )
    return meanings


def _check_brackets(text: str, first_line: int) -> None:
    levels: list[set[str]] = [set()]
    for token in _STRUCTURE.finditer(text):
        if token[0] == "(":
            levels.append(set())
        elif token[0] == ")":
            levels.pop()
        elif token[0] in _DISPUTED:
            if levels[-1] & _DISPUTED[token[0]]:
                line = first_line + text.count("\n", 0, token.start())
                remark(
                    f"line {line}: provers differ on how {token[0]} groups without brackets; "
                    "here & binds tightest, then |, -> and <->, and arrows group to the right"
                )
                return
            levels[-1].add(token[0])


def _line(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1
