"""``mdt tree from-formula``."""

from pathlib import Path
from typing import Annotated

import typer

from logic import parse
from logic.errors import counted, printable
from logic.formats.documents import format_json
from trees import save_tree
from trees.cli.app import Json
from trees.cli.app import tree as commands
from trees.cli.output import say, say_json
from trees.construction import exact_tree


@commands.command("from-formula")
def from_formula(
    formula: Annotated[str, typer.Argument(metavar="FORMULA")],
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="Save the tree instead of printing it."
        ),
    ] = None,
    json: Json = False,
) -> None:
    """Build a tree whose class "yes" is equivalent to a formula, as the prover confirms."""
    tree = exact_tree(parse(formula))
    if output is not None:
        save_tree(tree, output)
    if json:
        say_json(tree.to_dict())
    elif output is None:
        say(format_json(tree.to_dict()).rstrip())
    else:
        say(printable(f"{output}: {counted(len(tree.nodes), 'node')}, height {tree.height:,}"))
