"""``mdt check``."""

from typing import Annotated, Any

import typer

import logic
from logic.errors import printable
from logic.explanation import explain as explain_truth
from logic.formats.kripke_json import stored_world
from trees.cli.app import Json, ModelFile, mdt
from trees.cli.given import warn_of_constants, warn_of_missing_relations
from trees.cli.output import Status, finish, say, say_json


@mdt.command()
def check(
    model_file: ModelFile,
    formula: Annotated[str, typer.Argument(metavar="FORMULA")],
    world: Annotated[
        str | None, typer.Option(metavar="NAME", help="Check here, not at the initial world.")
    ] = None,
    extension: Annotated[
        bool, typer.Option("--extension", help="Also list every world where it holds.")
    ] = False,
    explain: Annotated[
        bool, typer.Option("--explain", help="Show why, with the witnessing worlds.")
    ] = False,
    json: Json = False,
) -> None:
    """Decide whether a formula holds in a model."""
    f, model = logic.parse(formula), logic.load_model(model_file)
    where = model.initial if world is None else stored_world(model, world)
    warn_of_constants(f)
    warn_of_missing_relations(model, f)
    holds = logic.holds(model, f, world=where)
    result: dict[str, Any] = {"holds": holds, "world": str(where)}
    lines = [f"{'holds' if holds else 'does not hold'} at {printable(str(where))}"]
    if extension:
        true = logic.extension(model, f)
        result["extension"] = names = [str(name) for name in model.worlds if name in true]
        count = f"true at {len(names):,} of {len(model.worlds):,} worlds"
        lines.append(f"{count}: {printable(', '.join(names))}" if names else count)
    if explain:
        explanation = explain_truth(model, f, world=where)
        result["explanation"] = explanation.to_dict()
        lines.append(str(explanation))
    if json:
        say_json(result)
    else:
        say("\n".join(lines))
    finish([Status.YES if holds else Status.NO])
