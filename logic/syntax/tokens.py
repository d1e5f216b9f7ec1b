"""What a dialect hands to the parser."""

import json
from typing import NamedTuple

from logic.errors import brief

INFIXES = frozenset(["&", "|", "->", "<->", "∧", "∨", "→", "↔"])
# An unclosed name is a token too, or else each quote in it would start another scan to its end.
OPEN_STRING = r'"(?:[^"\\\n]|\\.)*+'
STRING = OPEN_STRING + '"'


class Token(NamedTuple):
    """A token of our own syntax, and the stretch of the text that it stands for."""

    plain: str
    start: int
    end: int


class Unreadable(Exception):
    """A dialect cannot go on. The parser turns this into a ``ParseError``."""

    def __init__(self, offset: int, cause: str) -> None:
        self.offset, self.cause = offset, cause


def as_written(text: str) -> str:
    """A piece of the text for a message, in which a command keeps its single backslash."""
    return brief(text).replace("\\\\", "\\")


def quoted(name: str) -> str:
    """The token for a letter, which between brackets names a relation."""
    return json.dumps(name)
