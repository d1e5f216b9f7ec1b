"""What a dialect hands to the parser."""

import json
import re
from typing import NamedTuple

from logic.connectives import CONNECTIVES, CONSTANTS, UNARY
from logic.errors import InputError, brief, check_name

INFIXES = frozenset(
    spelling
    for row in CONNECTIVES.values()
    if row.binding < UNARY
    for spelling in f"{row.symbol.ascii} {row.symbol.unicode}".split()
)
_ALL_SPELLED = [s for row in CONNECTIVES.values() for s in (row.symbol, row.opening, row.closing)]
_CONNECTIVE_SIGNS = "".join(
    dict.fromkeys(c for s in [*_ALL_SPELLED, *CONSTANTS.values()] for c in s.unicode if c > "~")
)
"""The characters beyond ASCII that spell a connective, and so end a word."""
WORD_CHARACTER = rf"[^\s!-/:-@\[-^`{{-~{_CONNECTIVE_SIGNS}]"
# An unclosed name is a token too, or else each quote in it would start another scan to its end.
OPEN_STRING = r'"(?:[^"\\\n]|\\.)*+'
STRING = OPEN_STRING + '"'

_HINTS = {
    "-": "implication is written -> and negation ~",
    "=": 'a letter such as "x = 1" goes in double quotes',
    "<": 'a diamond is written <> or <R>, and a letter such as "x < 1" goes in double quotes',
    "[": "a box is written [] or [R]",
}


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


def read_name(token: str) -> str:
    """The name that a token spells."""
    if token.isidentifier():
        return token
    if re.fullmatch(OPEN_STRING, token):
        raise InputError("this quoted name is never closed")
    if len(token) == 1 and not token.isalnum():
        raise InputError(_HINTS.get(token, f"unexpected character {brief(token)}"))
    if not token.startswith('"'):
        raise InputError(f"{brief(token)} is not an identifier: put such a name in double quotes")
    try:
        name = json.loads(token, strict=False)
    except ValueError:
        raise InputError(f"{brief(token)} has an escape that JSON does not have") from None
    return check_name(name, "a letter")


def quoted(name: str) -> str:
    """The token for a letter, which between brackets names a relation."""
    return json.dumps(name)
