"""``mdt prove`` and ``mdt sat``."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

import logic
from logic import Formula, KripkeModel, Undecided
from logic.errors import InputError, TooLargeError
from logic.formats.model_files import output_format
from logic.syntax.printer import abbreviate
from trees.cli.app import Json, mdt
from trees.cli.given import FormulaFile, FormulaText, given_formulas
from trees.cli.output import Status, finish, say, say_json, warn

_LISTED_CHARACTERS = 56

Timeout = Annotated[
    float | None, typer.Option(metavar="SECONDS", help="Give up on a formula after this long.")
]
Output = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="FILE", help="Save the model, if any.")
]


@dataclass(frozen=True)
class _Question:
    """Validity or satisfiability: how to decide it, and how to word the answer."""

    decide: Callable[..., bool]
    yes: str
    no: str
    find: Callable[..., KripkeModel | None]
    model: str
    has_model: Status

    def status(self, f: Formula, timeout: float | None) -> Status:
        try:
            return Status.YES if self.decide(f, timeout=timeout) else Status.NO
        except Undecided:
            return Status.UNDECIDED

    def word(self, status: Status) -> str:
        return {Status.YES: self.yes, Status.NO: self.no}.get(status, "undecided")

    def result(self, f: Formula, status: Status) -> dict[str, Any]:
        answer = None if status is Status.UNDECIDED else status is Status.YES
        return {"formula": abbreviate(f), "status": self.word(status), self.yes: answer}


_VALIDITY = _Question(
    logic.is_valid, "valid", "not valid", logic.countermodel, "countermodel", Status.NO
)
_SATISFIABILITY = _Question(
    logic.is_satisfiable, "satisfiable", "unsatisfiable", logic.find_model, "model", Status.YES
)


@mdt.command()
def prove(
    formula: FormulaText = None,
    file: FormulaFile = None,
    timeout: Timeout = None,
    output: Output = None,
    json: Json = False,
) -> None:
    """Decide whether a formula is valid in K, or show a countermodel."""
    _ask(_VALIDITY, formula, file, timeout, output, json)


@mdt.command()
def sat(
    formula: FormulaText = None,
    file: FormulaFile = None,
    timeout: Timeout = None,
    output: Output = None,
    json: Json = False,
) -> None:
    """Decide whether a formula is satisfiable in K, and show a model."""
    _ask(_SATISFIABILITY, formula, file, timeout, output, json)


def _ask(
    question: _Question,
    text: str | None,
    file: Path | None,
    timeout: float | None,
    output: Path | None,
    json: bool,
) -> None:
    if output is not None:
        output_format(output)  # a wrong suffix is refused before the work, not after it
    formulas = given_formulas(text, file)
    if file is not None and output is None:
        finish(_answer_each(question, formulas, timeout, json))
    if len(formulas) > 1:
        raise InputError(f"--output saves one model, but {file} holds {len(formulas)} formulas")
    finish([_answer_one(question, formulas[0], timeout, output, json)])


def _answer_one(
    question: _Question, f: Formula, timeout: float | None, output: Path | None, json: bool
) -> Status:
    start = time.monotonic()
    status = question.status(f, timeout)
    if not json:
        say(question.word(status))
    model = None
    if status is question.has_model:
        # The answer stands even if its model is too large, or takes too long to build.
        left = None if timeout is None else max(timeout - (time.monotonic() - start), 0.01)
        try:
            model = question.find(f, timeout=left)
        except (TooLargeError, Undecided) as error:
            warn(f"no {question.model} is shown: {error}")
    if model is not None and output is not None:
        logic.save_model(model, output)
    if json:
        say_json({**question.result(f, status), question.model: model and model.to_dict()})
    elif model is not None:
        say(f"{question.model}:\n{logic.draw_model(model)}")
    return status


def _answer_each(
    question: _Question, formulas: list[Formula], timeout: float | None, json: bool
) -> list[Status]:
    statuses = []
    width = len(str(len(formulas)))
    for number, f in enumerate(formulas, 1):
        statuses.append(status := question.status(f, timeout))
        if not json:
            text = abbreviate(f)
            start = text if len(text) <= _LISTED_CHARACTERS else f"{text[:_LISTED_CHARACTERS]} ..."
            say(f"{number:>{width}}  {question.word(status):13}  {start}")
    if json:
        say_json({"results": list(map(question.result, formulas, statuses))})
    return statuses
