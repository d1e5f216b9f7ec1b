"""``mdt tree from-formula``, ``prune`` and ``compare``."""

from pathlib import Path
from typing import Annotated

import typer

from logic import draw_model, parse, save_model, subformulas
from logic.errors import InputError, brief, counted, printable
from logic.formats.documents import format_json
from logic.formats.model_files import output_format
from logic.formats.overwriting import plan_outputs
from logic.formula import Graded
from trees import GRADED, MODAL, ModalTree, construction, load_tree, save_tree
from trees.cli.app import Json, TreeFile
from trees.cli.app import tree as commands
from trees.cli.frame_options import FrameOption, given_frame
from trees.cli.output import Status, finish, say, say_json

TreeOutput = Annotated[
    Path | None,
    typer.Option("--output", "-o", metavar="FILE", help="Save the tree instead of printing it."),
]


@commands.command("from-formula")
def from_formula(
    formula: Annotated[str, typer.Argument(metavar="FORMULA")],
    smallest: Annotated[
        bool, typer.Option("--smallest", help="Search for a tree with the fewest splits.")
    ] = False,
    timeout: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", help="End that search after this long, with its bounds."),
    ] = None,
    output: TreeOutput = None,
    json: Json = False,
) -> None:
    """Build a tree whose class "yes" is equivalent to a formula, as the prover confirms."""
    plan_outputs(output)
    f = parse(formula)
    family = GRADED if any(isinstance(g, Graded) for g in subformulas(f)) else MODAL
    if smallest:
        _deliver(construction.smallest_tree(f, family=family, timeout=timeout), output, json)
    elif timeout is None:
        _deliver(construction.exact_tree(f, family=family), output, json)
    else:
        raise InputError("--timeout bounds the search of --smallest, which was not given")


@commands.command()
def prune(
    file: TreeFile, frame: FrameOption = None, output: TreeOutput = None, json: Json = False
) -> None:
    """Remove the splits that make no difference to any model's class."""
    plan_outputs(output)
    tree = load_tree(file)
    pruned = construction.prune(tree, frame=given_frame(frame))
    _deliver(pruned, output, json, f" (it had {counted(len(tree.nodes), 'node')})")


@commands.command()
def compare(
    first: TreeFile,
    second: TreeFile,
    frame: FrameOption = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Save the model, if any.")
    ] = None,
    json: Json = False,
) -> None:
    """Say whether two trees give every model the same class, and if not, show a model."""
    if output is not None:
        output_format(output)
    plan_outputs(output)
    trees = load_tree(first), load_tree(second)
    model = construction.distinguishing_model(*trees, frame=given_frame(frame))
    if model is not None and output is not None:
        save_model(model, output)
    classes = None if model is None else [tree.classify(model) for tree in trees]
    if json:
        say_json({"equivalent": model is None, "classes": classes, "model": model})
    elif model is None or classes is None:
        say("equivalent")
    else:
        a, b = map(brief, classes)
        say(printable(f"not equivalent: {first} gives {a}, and {second} gives {b}, to this model:"))
        say(str(draw_model(model)))
    finish([Status.YES if model is None else Status.NO])


def _deliver(tree: ModalTree, output: Path | None, json: bool, remark: str = "") -> None:
    if output is not None:
        save_tree(tree, output)
    if json:
        say_json(tree.to_dict())
    elif output is None:
        say(format_json(tree.to_dict()).rstrip())
    else:
        size = f"{counted(len(tree.nodes), 'node')}, height {tree.height:,}"
        say(printable(f"{output}: {size}{remark}"))
