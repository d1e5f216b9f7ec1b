"""The rule that no command overwrites its input.

Every file is read by ``text.read_bytes`` and written by ``text.writing``, and both report here. So
the rule holds for each command, under any name or link of the file. A program that calls the
library is not bound by it: it may load a file, change the value and save it there.
"""

import os
import stat
from collections.abc import Hashable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from logic.errors import InputError, located

_INPUT, _OUTPUT = "input", "output"
_BOTH = "is both an input and an output: choose another file to write"
_roles: dict[Hashable, str] | None = None


@contextmanager
def inputs_protected() -> Iterator[None]:
    """Inside, no file is both read and written."""
    global _roles
    outer, _roles = _roles, {}
    try:
        yield
    finally:
        _roles = outer


def note_input(file: Path) -> None:
    """Record that a file is read. Errors do not name it."""
    if _role(file, _INPUT) == _OUTPUT:
        raise InputError(_BOTH)


def check_not_input(file: Path) -> None:
    """Refuse to write a file that was read."""
    if _role(file, None) == _INPUT:
        with located(file):
            raise InputError(_BOTH)


def plan_outputs(*files: Path | None) -> None:
    """Refuse now, and not after an hour's work, what could not be written in the end."""
    for file in filter(None, files):
        check_not_input(file)
        folder = os.path.dirname(os.path.realpath(file))
        is_stream = os.path.exists(file) and not os.path.isfile(file)
        for fine, cause in (
            (not os.path.isdir(file), "it is a folder"),
            (is_stream or os.path.isdir(folder), "its folder does not exist"),
            (is_stream or os.access(folder, os.W_OK), "its folder is read-only"),
            (_role(file, _OUTPUT) is None, "two outputs go there"),
        ):
            if not fine:
                with located(file):
                    raise InputError(f"cannot be written: {cause}")


def _role(file: Path, new: str | None) -> str | None:
    """The role that a file has had so far. If it had none, it gets the new one."""
    if _roles is None:
        return None
    identity: Hashable = os.path.realpath(file)
    with suppress(OSError):
        facts = file.stat()
        if not stat.S_ISREG(facts.st_mode):  # writing to a terminal or a pipe destroys nothing
            return None
        identity = (facts.st_dev, facts.st_ino) if facts.st_ino else identity
    earlier = _roles.get(identity)
    if new and not earlier:
        _roles[identity] = new
    return earlier
