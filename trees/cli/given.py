"""The formulas that a command is given: one as an argument, or several in a file."""

import os
from pathlib import Path
from typing import Annotated

import typer

from logic import Formula, KripkeModel, parse
from logic.errors import InputError, ParseError, brief, suggestion
from logic.formats.formula_files import parse_formula_set
from logic.formats.text import reading, remark
from logic.formula import relations_in
from logic.frames.classes import relation_phrase
from trees.cli.output import warn

FormulaText = Annotated[
    str | None,
    typer.Argument(metavar="FORMULA", help="Such as '[](p -> q) & <a>p'.", show_default=False),
]
FormulaFile = Annotated[
    Path | None,
    typer.Option(
        "--file", metavar="FILE", help="Formulas, one to a line, or an LWB or InToHyLo file."
    ),
]


def given_formulas(
    text: str | None, file: Path | None, *, has_frame: bool = False
) -> list[Formula]:
    """At least one formula, from whichever of the two was given.

    Unless the user has chosen a frame, a file that is meant for another logic than K is remarked.
    """
    if text is not None and file is None:
        try:
            return [parse(text)]
        except ParseError:
            if os.path.isfile(text):
                raise InputError(f"{brief(text)} is no formula: to read it, write --file") from None
            raise
    if text is not None or file is None:
        raise InputError("give either a formula or --file")
    with reading(file) as content:
        formulas, logic = parse_formula_set(content)
        if not formulas:
            raise InputError("holds no formula")
        if logic not in (None, "K") and not has_frame:
            remark(f"its header names {logic}, but it is taken in K: add --frame {logic}")
    return formulas


def warn_of_constants(f: Formula) -> None:
    """Python's ``True`` is a letter to us."""
    for name in sorted(f.letters & {"True", "False", "TRUE", "FALSE"}):
        warn(f"warning: {name} is read as a letter: the constant is written {name.lower()}")


def warn_of_missing_relations(model: KripkeModel, f: Formula) -> None:
    """A box over a misspelt relation is true everywhere, and so answers another question."""
    missing = [relation for relation in relations_in(f) if relation not in model.relations]
    if missing and model.relations:
        hint = suggestion(missing[0], filter(None, model.relations))
        if missing[0] is None:
            hint = "; any relation is written as a dot, [.]p"
        warn(f"warning: the model has no edge of {relation_phrase(missing[0])}{hint}")
