"""``mdt bisim`` and ``mdt minimize``."""

import re
from json import dumps
from pathlib import Path
from typing import Annotated

import typer

from logic import Formula, KripkeModel
from logic.bisimulation import minimize as quotient
from logic.bisimulation.distinguishing import distinguishing_within
from logic.errors import printable
from logic.formats.documents import format_json
from logic.formats.model_files import load_model, output_format, save_model
from logic.formats.overwriting import plan_outputs
from logic.limits import MAX_PRINTED_NODES
from trees.cli.app import Json, ModelFile, mdt
from trees.cli.output import Status, finish, say, say_json, warn

_READABLE_NODES = 2_000

CountingFlag = Annotated[
    bool, typer.Option("--counting", help="Formulas may count successors, as in <>{2}p.")
]
ConverseFlag = Annotated[
    bool, typer.Option("--converse", help="Formulas may follow edges backwards, as in <^-1>p.")
]


@mdt.command()
def bisim(
    first: ModelFile,
    second: ModelFile,
    depth: Annotated[
        int | None, typer.Option(metavar="N", help="Compare only up to this modal depth.")
    ] = None,
    counting: CountingFlag = False,
    converse: ConverseFlag = False,
    json: Json = False,
) -> None:
    """Say whether two models are bisimilar, and if not, which formula tells them apart.

    The formula is true in the first model, false in the second, and of the least modal depth.
    """
    a, b = load_model(first), load_model(second)
    f = distinguishing_within(a, b, depth, counting=counting, converse=converse)
    if json:
        text = str(f) if f is not None and f.size <= MAX_PRINTED_NODES else None
        least = None if f is None else f.modal_depth
        say_json({"bisimilar": f is None, "depth": depth, "formula": text, "modal_depth": least})
    elif f is None:
        language = " and ".join(["counting"] * counting + ["converse"] * converse)
        verdict = f"bisimilar with {language}" if language else "bisimilar"
        say(verdict if depth is None else f"{verdict} up to depth {depth}")
    else:
        say(f"not bisimilar: they first differ at depth {f.modal_depth:,}")
        say(f"true in {printable(str(first))}, false in {printable(str(second))}: {_shown(f)}")
    finish([Status.YES if f is None else Status.NO])


@mdt.command()
def minimize(
    model: ModelFile,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Save it as .json, .aut or .graphml."),
    ] = None,
    counting: CountingFlag = False,
    converse: ConverseFlag = False,
    json: Json = False,
) -> None:
    """Print or save the least model that is bisimilar to a given one."""
    if output is not None:
        output_format(output)  # a wrong suffix is refused before the work, not after it
    plan_outputs(output)
    given = load_model(model)
    least = quotient(given, counting=counting, converse=converse)
    if output is not None:
        save_model(least, output)
    if json:
        result = {"model": least.to_dict()} if output is None else {"output": str(output)}
        say_json({**_counts(least), "original": _counts(given), **result})
    elif output is None:
        say(_for_a_terminal(format_json(least.to_dict()).rstrip()))
        warn(_summary(given, least))
    else:
        say(f"{_summary(given, least)}; saved as {printable(str(output))}")


def _shown(f: Formula) -> str:
    size = f.size
    if size <= _READABLE_NODES:
        return str(f)
    if size <= MAX_PRINTED_NODES:
        return f"a formula of {size:,} nodes, which --json prints"
    return f"a formula of over {MAX_PRINTED_NODES:,} nodes, which distinguishing_formula() returns"


def _for_a_terminal(document: str) -> str:
    """JSON with its own escapes for what a terminal would obey or might not be able to print."""
    return re.sub(r"[^\n -~]", lambda match: dumps(match[0])[1:-1], document)


def _counts(model: KripkeModel) -> dict[str, int]:
    return {"worlds": len(model.worlds), "edges": len(model.edges)}


def _summary(given: KripkeModel, least: KripkeModel) -> str:
    before, after = _counts(given), _counts(least)
    return ", ".join(f"{what} {before[what]:,} -> {after[what]:,}" for what in before)
