"""Spellings of the connectives that we do not read, so that an error can give ours."""

import re

_OURS = {
    theirs: ours
    for ours, spellings in {
        "<->": "<=> ⇔ ≡ ⟷ ⟺ iff",
        "->": "=> >> ⇒ ⊃ ⟶ ⟹ implies",
        "&": "&& /\\ and",
        "|": "|| \\/ or",
        "~": "! ∼ not",
        "[]": "◻ ☐ ⬜",
        "<>": "⋄ ♢ ⬦",
    }.items()
    for theirs in spellings.split()
}
_PATTERNS = {s: rf"\b{s}\b" if s.isalpha() else re.escape(s) for s in _OURS} | {
    "not": r"\bnot\b\s*+[\w(~<\[]",  # it is read as a letter, so the error is at what follows
    "!": "!(?!=)",
}
_THEIRS = re.compile("|".join(_PATTERNS.values()))
_REACH = 12


def spelling_hint(text: str, offset: int) -> str:
    """What to write, if such a spelling is at an error's place, and otherwise nothing."""
    for match in _THEIRS.finditer(text, max(offset - _REACH, 0), offset + _REACH):
        if match.start() <= offset < match.end():
            theirs = next(s for s in _OURS if match[0].startswith(s))
            return f"'{theirs}' is written {_OURS[theirs]}"
    return ""
