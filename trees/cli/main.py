"""The entry point: it gathers the commands, runs one, and turns errors into exit statuses."""

import importlib
import io
import pkgutil
import sys
import traceback
import warnings
from collections.abc import Sequence
from functools import cache
from importlib.metadata import entry_points
from typing import NoReturn

import typer

from logic import LogicError, Undecided
from trees.cli import commands
from trees.cli.app import mdt
from trees.cli.output import Status, warn


def main() -> NoReturn:
    """Run ``mdt`` with the arguments of this process."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Redirected output is a file, and our files are UTF-8. Not every terminal can print ε.
            encoding = None if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    warnings.showwarning = lambda message, *_, **__: warn(f"warning: {message}")
    sys.exit(run(sys.argv[1:]))


def run(arguments: Sequence[str]) -> int:
    """Run ``mdt`` and return its exit status."""
    try:
        _application()(args=list(arguments), prog_name="mdt")
    except SystemExit as ending:
        return int(ending.code or 0)
    except Undecided as error:
        warn(f"undecided: {error}")
        return Status.UNDECIDED
    except LogicError as error:
        warn(f"error: {error}")
        return Status.BAD_INPUT
    except MemoryError:
        warn("undecided: the memory ran out")
        return Status.UNDECIDED
    except KeyboardInterrupt:
        return Status.INTERRUPTED
    except Exception:
        warn(
            f"{traceback.format_exc()}This is a fault in mdt, not in your input. Please report it."
        )
        return Status.FAULT
    return Status.YES


@cache
def _application() -> typer.Typer:
    for module in pkgutil.iter_modules(commands.__path__):
        importlib.import_module(f"{commands.__name__}.{module.name}")
    # Packages that import this one add their commands here, as proofs_tests adds verify.
    for plugin in entry_points(group="mdt.commands"):
        mdt.command(plugin.name)(plugin.load())
    return mdt
