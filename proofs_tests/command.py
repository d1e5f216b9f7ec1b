"""``mdt verify``. Every call of ``mdt`` imports this module, so it imports nothing slow."""

from typing import Annotated

import typer

from trees.cli.app import Json
from trees.cli.output import Status, finish, say, say_json

_STATUS = {"confirmed": Status.YES, "refuted": Status.NO, "undecided": Status.UNDECIDED}


def verify(
    claims: Annotated[list[str] | None, typer.Argument()] = None,
    examples: int = 500,
    seed: int | None = None,
    reading: str | None = None,
    json: Json = False,
) -> None:
    """Try to refute the papers' claims, and ours."""
    from proofs_tests import verification

    result = verification.verify(*claims or (), reading=reading, examples=examples, seed=seed)
    say_json(result.to_dict()) if json else say(str(result))
    finish([_STATUS[result.status]])
