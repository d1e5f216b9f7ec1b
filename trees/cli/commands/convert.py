"""``mdt convert``."""

from collections.abc import Callable, Mapping
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from logic import Formula, latex
from logic.errors import InputError
from logic.formats.first_order import to_smtlib, to_tptp
from logic.formats.other_provers import numbered, to_cegarbox, to_intohylo
from logic.formats.text import write_text
from logic.syntax.printer import quote
from trees.cli.app import Json, mdt
from trees.cli.frame_options import AssumeOption, FrameOption, given_assumptions, given_frame
from trees.cli.given import FormulaFile, FormulaText, given_formulas
from trees.cli.output import say, say_json, warn


class Syntax(StrEnum):
    """What a formula can be written in."""

    ASCII = "ascii"
    UNICODE = "unicode"
    LATEX = "latex"
    INTOHYLO = "intohylo"
    CEGARBOX = "cegarbox"
    SMTLIB = "smtlib"
    TPTP = "tptp"


_WRITERS: Mapping[Syntax, Callable[[Formula], str]] = {
    Syntax.ASCII: str,
    Syntax.UNICODE: "{:unicode}".format,
    Syntax.LATEX: latex,
    Syntax.INTOHYLO: to_intohylo,
    Syntax.CEGARBOX: to_cegarbox,
}
_FIRST_ORDER = {Syntax.SMTLIB: to_smtlib, Syntax.TPTP: to_tptp}
_NUMBERED = (Syntax.INTOHYLO, Syntax.CEGARBOX)


@mdt.command()
def convert(
    formula: FormulaText = None,
    file: FormulaFile = None,
    to: Annotated[Syntax, typer.Option(help="The syntax to write.")] = Syntax.ASCII,
    negate: Annotated[
        bool, typer.Option("--negate", help="Write the negation: unsatisfiable means valid.")
    ] = False,
    frame: FrameOption = None,
    assume: AssumeOption = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write to this file.")
    ] = None,
    json: Json = False,
) -> None:
    """Write formulas for a paper or for another prover."""
    if to in _FIRST_ORDER:
        write: Callable[[Formula], str] = partial(
            _FIRST_ORDER[to], frame=given_frame(frame), assuming=given_assumptions(assume)
        )
    elif frame or assume:
        raise InputError(f"{to} has no place for --frame or --assume; smtlib and tptp have")
    else:
        write = _WRITERS[to]
    given = given_formulas(formula, file, has_frame=bool(frame) or to not in _FIRST_ORDER)
    formulas = [~f if negate else f for f in given]
    if len(formulas) > 1 and to in (*_NUMBERED, *_FIRST_ORDER):
        raise InputError(f"a file in {to} holds one formula, but {file} holds {len(formulas)}")
    renaming = _renaming(formulas[0]) if to in _NUMBERED else {}
    texts = list(map(write, formulas))
    if output is not None:
        write_text(output, "".join(f"{text}\n" for text in texts))
    if json:
        say_json({"syntax": to, "formulas": texts, **renaming})
        return
    say("\n".join(texts) if output is None else f"wrote {output}")
    changes = [
        f"{new} is {'the unnamed relation' if old is None else quote(old)}"
        for names in renaming.values()
        for new, old in names.items()
        if new != old
    ]
    if changes:
        warn(", ".join(changes[:20]) + ", ... (--json lists all)" * (len(changes) > 20))


def _renaming(f: Formula) -> dict[str, Any]:
    """What each new name stands for."""
    _, letters, relations = numbered(f)
    return {
        "letters": {new: old for old, new in letters.items()},
        "relations": {new: old for old, new in relations.items()},
    }
