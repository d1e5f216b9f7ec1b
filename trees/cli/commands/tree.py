"""``mdt tree validate``, ``formulas`` and ``run``, and ``mdt simplify``."""

from collections.abc import Sequence
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

import logic
from logic import Formula
from logic.errors import counted, printable
from logic.syntax import printer
from trees import InvalidTreeError, load_tree
from trees.cli.app import Json, TreeFile, mdt
from trees.cli.app import tree as commands
from trees.cli.frame_options import FrameOption, given_frame
from trees.cli.given import FormulaFile, FormulaText, given_formulas
from trees.cli.output import Status, finish, say, say_json, say_table
from trees.construction.comparison import frame_of
from trees.explanation import explain_run
from trees.nodes import Label
from trees.violations import SHAPE


class NotationName(StrEnum):
    """How formulas are printed."""

    ASCII = "ascii"
    UNICODE = "unicode"
    LATEX = "latex"


NotationOption = Annotated[NotationName, typer.Option(help="How to spell formulas.")]
Semantic = Annotated[
    bool,
    typer.Option("--semantic", help="Simplify with the prover too, as --frame also does."),
]


@mdt.command("simplify")
def simplify_formulas(
    formula: FormulaText = None,
    file: FormulaFile = None,
    semantic: Semantic = False,
    frame: FrameOption = None,
    notation: NotationOption = NotationName.ASCII,
    json: Json = False,
) -> None:
    """Print an equivalent formula that is no larger."""
    chosen, texts = given_frame(frame), []
    for f in given_formulas(formula, file, has_frame=bool(frame)):
        simple = logic.simplify(f, semantic=semantic or bool(frame), frame=chosen)
        texts.append(printer.write(simple, getattr(printer, notation.name)))
    if json:
        say_json({"formulas": texts})
    else:
        say("\n".join(texts))


@commands.command()
def validate(file: TreeFile, json: Json = False) -> None:
    """Check the five conditions, and list every violation."""
    try:
        tree = load_tree(file)
    except InvalidTreeError as error:
        if any(fault.condition == SHAPE for fault in error.violations):
            raise
        if json:
            say_json({"legal": False, "violations": list(map(asdict, error.violations))})
        else:
            say("\n  ".join(["illegal", *map(str, error.violations)]))
        finish([Status.NO])
    if json:
        say_json({"legal": True, "violations": [], "nodes": len(tree.nodes), "height": tree.height})
    else:
        say(f"legal: {counted(len(tree.nodes), 'node')}, height {tree.height:,}")


@commands.command()
def formulas(
    file: TreeFile,
    simplify: Annotated[
        bool, typer.Option("--simplify", help="Print shorter, equivalent formulas.")
    ] = False,
    semantic: Semantic = False,
    frame: FrameOption = None,
    notation: NotationOption = NotationName.ASCII,
    json: Json = False,
) -> None:
    """Print the path, leaf and class formulas."""
    tree = load_tree(file)
    chosen = frame_of([tree], given_frame(frame))

    def text(f: Formula) -> str:
        if semantic or frame:
            f = logic.simplify(f, semantic=True, frame=chosen)
        return printer.write(logic.simplify(f) if simplify else f, getattr(printer, notation.name))

    # Class formulas are the largest, so a tree that is too large is refused before any other work.
    classes = [(label, text(tree.class_formula(label))) for label in tree.classes]
    sections: dict[str, Sequence[tuple[Label, str]]] = {
        "path": [(node, text(tree.path_formula(node))) for node in tree.nodes],
        "leaf": [(leaf, text(tree.leaf_formula(leaf))) for leaf in tree.leaves],
        "class": classes,
    }
    if json:
        say_json(
            {
                "path_formulas": dict(sections["path"]),
                "leaf_formulas": dict(sections["leaf"]),
                "class_formulas": [{"class": label, "formula": f} for label, f in classes],
            }
        )
        return
    for kind, rows in sections.items():
        say(f"{kind} formulas")
        say_table(("", *row) for row in rows)


@commands.command()
def run(
    file: TreeFile,
    model_files: Annotated[list[Path], typer.Argument(metavar="MODEL...")],
    explain: Annotated[
        bool, typer.Option("--explain", help="Show the formula decided at each step.")
    ] = False,
    json: Json = False,
) -> None:
    """Classify models, and show the nodes that each visits."""
    tree = load_tree(file)
    results = []
    for path, model in [(path, logic.load_model(path)) for path in model_files]:
        visited = tree.run(model)
        label = tree.label(visited[-1])
        result: dict[str, Any] = {
            "model": str(path),
            "class": label,
            "leaf": visited[-1],
            "run": visited,
        }
        results.append(result)
        if not json:
            say(printable(f"{path}: {label}  ({' > '.join(visited)})"))
        if explain and json:
            result["explanation"] = explain_run(tree, model).to_dict()
        elif explain:
            say(str(explain_run(tree, model)))
    if json:
        say_json({"results": results})
