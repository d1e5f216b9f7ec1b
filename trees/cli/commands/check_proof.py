"""``mdt check-proof``."""

from pathlib import Path
from typing import Annotated

import typer

from logic.errors import InputError
from logic.formats.text import read_bytes, within
from logic.proofs import checker, showing
from trees.cli.app import Json, mdt
from trees.cli.output import Status, finish, say, say_json


@mdt.command("check-proof")
def check_proof(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A proof/1 JSON file.")],
    explain: Annotated[bool, typer.Option("--explain", help="Show the proof's lines.")] = False,
    json: Json = False,
) -> None:
    """Check a proof, and print what it proves. A wrong one gives the exit status 1."""
    with within(file):
        try:
            document = checker.check(read_bytes(file, checker.MAX_BYTES))
        except checker.NotAProof as error:
            raise InputError(f"not a proof: {error}") from None
        except checker.WrongProof as error:
            if json:
                say_json({"correct": False, "fault": str(error)})
            else:
                say(f"wrong proof: {error}")
            finish([Status.NO])
    statement = checker.statement(document)
    shown = {"explanation": showing.as_text(document)} if explain else {}
    if json:
        say_json({"correct": True, "statement": statement, **shown})
    else:
        say("\nproof:\n".join([statement, *shown.values()]))
