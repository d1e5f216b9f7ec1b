"""The formulas that a command is given: one as an argument, or several in a file."""

import os
from pathlib import Path
from typing import Annotated

import typer

from logic import Formula, load_formulas, parse
from logic.errors import InputError, ParseError, brief

FormulaText = Annotated[str | None, typer.Argument(metavar="[FORMULA]", show_default=False)]
FormulaFile = Annotated[
    Path | None,
    typer.Option(
        "--file", metavar="FILE", help="Formulas, one to a line, or an LWB or InToHyLo file."
    ),
]


def given_formulas(text: str | None, file: Path | None) -> list[Formula]:
    """At least one formula, from whichever of the two was given."""
    if text is not None and file is None:
        try:
            return [parse(text)]
        except ParseError:
            if os.path.isfile(text):
                raise InputError(f"{brief(text)} is no formula: to read it, write --file") from None
            raise
    if text is not None or file is None:
        raise InputError("give either a formula or --file")
    if formulas := load_formulas(file):
        return formulas
    raise InputError(f"{file}: holds no formula")
