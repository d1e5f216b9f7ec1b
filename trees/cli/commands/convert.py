"""``mdt convert``."""

from collections.abc import Callable, Mapping
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from logic import Formula, latex
from logic.errors import InputError
from logic.formats.other_provers import numbered, to_cegarbox, to_intohylo
from logic.formats.text import write_text
from logic.syntax.printer import quote
from trees.cli.app import Json, mdt
from trees.cli.given import FormulaFile, FormulaText, given_formulas
from trees.cli.output import say, say_json, warn


class Syntax(StrEnum):
    """What a formula can be written in."""

    ASCII = "ascii"
    UNICODE = "unicode"
    LATEX = "latex"
    INTOHYLO = "intohylo"
    CEGARBOX = "cegarbox"


_WRITERS: Mapping[Syntax, Callable[[Formula], str]] = {
    Syntax.ASCII: str,
    Syntax.UNICODE: "{:unicode}".format,
    Syntax.LATEX: latex,
    Syntax.INTOHYLO: to_intohylo,
    Syntax.CEGARBOX: to_cegarbox,
}


@mdt.command()
def convert(
    formula: FormulaText = None,
    file: FormulaFile = None,
    to: Annotated[Syntax, typer.Option(help="The syntax to write.")] = Syntax.ASCII,
    negate: Annotated[
        bool, typer.Option("--negate", help="Write the negation: unsatisfiable means valid.")
    ] = False,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write to this file.")
    ] = None,
    json: Json = False,
) -> None:
    """Write formulas for a paper or for another prover."""
    formulas = [~f if negate else f for f in given_formulas(formula, file)]
    renaming: dict[str, Any] = {}
    if to in (Syntax.INTOHYLO, Syntax.CEGARBOX):
        if len(formulas) > 1:
            raise InputError(f"a file in {to} holds one formula, but {file} holds {len(formulas)}")
        renaming = _renaming(formulas[0])
    texts = list(map(_WRITERS[to], formulas))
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
