"""The command groups, and the options that commands share."""

from pathlib import Path
from typing import Annotated

import typer

import logic
from trees.cli.output import say


def _group(description: str) -> typer.Typer:
    # Without markup, a formula such as [R]p in a help text stays as it is.
    return typer.Typer(
        help=description,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )


mdt = _group(
    "Modal logic and modal decision trees.\n\n"
    "Exit status: 0 yes or done, 1 no or refuted, 2 bad input, 3 undecided, 70 a fault of ours."
)
tree = _group("Validate, read, run, draw, build, compare and prune modal decision trees.")
reproduce = _group("Rerun the papers' experiments.")
mdt.add_typer(tree, name="tree")
mdt.add_typer(reproduce, name="reproduce")


def _say_version(asked: bool) -> None:
    if asked:
        say(f"mdt {logic.__version__}")
        raise typer.Exit


@mdt.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_say_version, is_eager=True, help="Print the version."),
    ] = False,
) -> None:
    """The options that come before a command."""


Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
TreeFile = Annotated[Path, typer.Argument(metavar="TREE", help="A modal-tree JSON file.")]
ModelFile = Annotated[Path, typer.Argument(metavar="MODEL", help="A JSON, .aut or GraphML file.")]
