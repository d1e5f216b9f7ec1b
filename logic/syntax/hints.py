"""Notation that we do not read, so that an error or a warning can give ours."""

import re

from logic.errors import brief
from logic.syntax.tokens import STRING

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
_INDEXED = re.compile(r"(?:[□◇◊]|\[\]|<>|\bK)_(?:\w+|\{\w+\})\s*+\Z")
_FORMULA = re.compile(r"[\w(~¬□◇◊]")

_RAISED = "ʰ-ʸᴬ-ᵡᶜ-ᶿⁱⁿ"
_SCRIPT = re.compile(f"[{_RAISED}ᵢ-ᵪₐ-ₜⱼ]")
_OPERATION = re.compile(f"[{_RAISED}·\N{COMBINING BREVE}]")


def spelling_hint(text: str, offset: int) -> str:
    """What to write, if such a spelling is at an error's place, and otherwise nothing."""
    for match in _THEIRS.finditer(text, max(offset - _REACH, 0), offset + _REACH):
        if match.start() <= offset < match.end():
            theirs = next(s for s in _OURS if match[0].startswith(s))
            return f"'{theirs}' is written {_OURS[theirs]}"
    if _INDEXED.search(text, max(offset - _REACH, 0), offset) and _FORMULA.match(text, offset):
        return "a modality with an index is written [a] or <a>"
    return ""


def looks_like_notation(name: str) -> bool:
    """Whether an identifier might be meant as more than a name. The printers quote those."""
    return not name.isascii() and bool(_SCRIPT.match(name) or _OPERATION.search(name))


def doubt(token: str) -> str:
    """What to say of a letter or a modality that is read, but perhaps not as it was meant."""
    if token.isidentifier():
        if token.isascii() or not _SCRIPT.match(token):
            return ""
        return f"the start of {brief(token)} is read as part of a letter: a relation is written [R]"
    for name in re.findall(rf"{STRING}|([\w·\N{{COMBINING BREVE}}]+)", token):
        if name in ("true", "false"):
            return f"{name} is read as a relation's name: any relation is written as a dot, [.*]p"
        if _OPERATION.search(name):
            return f"{brief(name)} is read as one name: relations are built with ^-1, *, ; and |"
    return ""
