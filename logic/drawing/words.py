"""The text in a picture: safe to print, of bounded length, and with an estimate of its width."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from logic.errors import printable
from logic.formula import Formula
from logic.syntax import printer
from logic.syntax.latex_names import latex_name, latex_relation, latex_words
from logic.syntax.printer import shortened

_LARGEST_FORMULA = 40
_NUMBERED = re.compile("([A-Za-z])([0-9]+)")


class Words(NamedTuple):
    """One line, as plain text and for LaTeX's math mode."""

    plain: str
    latex: str


def prose(text: str) -> Words:
    """Upright text."""
    text = printable(text)
    return Words(text, latex_words(text, r"\mathrm"))


def name_words(name: str) -> Words:
    """The name of a node or a world. LaTeX sets the number in ``w0`` as a subscript."""
    text = printable(shortened(name))
    if match := _NUMBERED.fullmatch(text):
        return Words(text, f"{match[1]}_{{{match[2]}}}")
    return Words(text, latex_name(text)) if text.isidentifier() else prose(text)


def letter_words(name: str) -> Words:
    """A letter or a relation, as a formula spells it."""
    return Words(_UNICODE.name(name), _LATEX.name(name))


def formula_words(f: Formula) -> Words:
    """A formula, or the start of a large one."""
    if f.size > _LARGEST_FORMULA:
        return prose(shortened(printer.abbreviate(f)))
    return Words(printer.write(f, _UNICODE), printer.write(f, _LATEX))


def joined(parts: Iterable[Words], separator: str = "") -> Words:
    """Several pieces on one line."""
    listed, between = list(parts), prose(separator).latex if separator else ""
    return Words(separator.join(p.plain for p in listed), between.join(p.latex for p in listed))


def listing(names: Sequence[str], most: int) -> Words:
    """Letters or relations with commas between them, and a count of those beyond ``most``."""
    rest = [prose(f"+{len(names) - most:,} more")] if len(names) > most else []
    return joined([*map(letter_words, names[:most]), *rest], ", ")


def width(text: str, size: float) -> float:
    """About how wide a line is at a font size. The reader's font is unknown, so this is ample."""
    return size * sum(map(_ems, text))


def _ems(c: str) -> float:
    if c in " !'(),-./:;I[\\]fijlrt|\"":
        return 0.38
    if c in "mwMW%@…" or unicodedata.east_asian_width(c) in "WF":
        return 1.0
    if unicodedata.combining(c):
        return 0.0
    return 0.62 if c.islower() or c.isdigit() else 0.8


_UNICODE = replace(printer.UNICODE, name=lambda name: printer.quote(shortened(name)))
# A picture is never read back, so a letter may have a relation's bar.
_LATEX = replace(
    printer.LATEX, name=lambda name: latex_relation(shortened(name)), relation_name=None
)
