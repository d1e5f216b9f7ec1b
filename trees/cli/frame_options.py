"""The options ``--frame`` and ``--assume``."""

import re
from typing import Annotated

import typer

from logic import Formula, parse
from logic.errors import InputError, located
from logic.frames import Frame, read_frame
from logic.syntax.tokens import read_name

FrameOption = Annotated[
    list[str] | None,
    typer.Option(
        "--frame",
        metavar="FRAME",
        help="A logic such as S4, or properties such as serial+functional. "
        "For one relation: a=S5, or =S5 for the unnamed one. May be repeated.",
    ),
]
AssumeOption = Annotated[
    list[str] | None,
    typer.Option("--assume", metavar="FORMULA", help="True at every world. May be repeated."),
]


def given_frame(options: list[str] | None) -> Frame:
    """The argument ``frame`` that the options mean. A wrong one is refused here.

    >>> given_frame(["T", "euclidean"]), given_frame(["a=S5", "=serial,functional"])
    (['T', 'euclidean'], {'a': ['S5'], None: ['serial', 'functional']})
    """
    if not options:
        return None
    for_all: list[str] = []
    for_each: dict[str | None, list[str]] = {}
    for option in options:
        relation, equals, text = option.rpartition("=")
        words = for_each.setdefault(_relation(relation.strip()), []) if equals else for_all
        words += re.split(r"[\s,+]+", text.strip())
    with located("--frame"):
        if for_all and for_each:
            raise InputError(
                "give one frame for all relations, or name the relation each time; "
                f"the unnamed one is written as nothing, as in --frame ={for_all[0]}"
            )
        read_frame(frame := for_each or for_all, [])
    return frame


def given_assumptions(options: list[str] | None) -> list[Formula]:
    """The argument ``assuming`` that the options mean."""
    with located("--assume"):
        return [parse(text) for text in options or ()]


def _relation(text: str) -> str | None:
    """A name, which may be quoted as in a formula."""
    with located("--frame"):
        return read_name(text) if text.startswith('"') else text or None
