"""Formulas as SoleLogics.jl prints them.

Beyond our own Unicode symbols, it has conditions such as ``min[V1] ≥ 0.5`` and integers as letters,
symbols as relations (``⟨=⟩``, ``[A,L̅]``), and a function notation (``∧(p, q)``).
"""

import re
from collections.abc import Iterator

from logic.syntax.tokens import INFIXES, STRING, Token, Unreadable, quoted

_NUMBER = r"[-+]?+(?:(?:\d++\.?+\d*+|\.\d++)(?:[eEf][-+]?+\d++)?+|Inf)(?![\w.])"
_WORD = r"""[^\s!-/:-@\[-^`{-~⊤⊥¬∧∨→↔◇◊□⟨⟩≤≥≠⪳⪴∈]++"""
_NAME = rf"(?!\d){_WORD}"
# Brackets around a connective hold a formula, as in an announcement, and no relation's name.
_IN_RELATION = r"""(?!->)[^⟨⟩\[\]"¬∧∨→↔◇◊□&|~\n]"""
_TOKEN = re.compile(
    rf"""
    (?P<feature> {_NAME} (?:\[[^\[\]\n]*+\])?+ | \[[^\[\]\n]++\] ) \s*+
        (?: (?P<order> [<>]=?+ | [≤≥] | [⪳⪴][₀-₉]*+ ) \s*+ (?P<bound> {_NUMBER} )
          | (?P<equality> [=!]= | ≠ ) \s*+ (?P<value> {_NUMBER} | {_WORD} )
          | (?P<member> ∈ ) \s*+ (?P<range> [\[(] {_NUMBER} ,\s*+ {_NUMBER} [\])] ) )
    | (?P<modality> ⟨ (?:{_IN_RELATION}|[\[\]])*+ ⟩ | \[ (?:{_IN_RELATION})*+ \] )
    | (?P<integer> -?+\d++(?![\w.]) )
    | <-> | -> | [<⟨\[] \s*+ (?:{_WORD}|{STRING})?+ \s*+ [>⟩\]] | {STRING}? | {_WORD} | \S
    """,
    re.VERBOSE,
)
_SIGN = re.compile(r"[¬∧∨→◊□⟨≤≥⪳⪴∈]|\]\s*+[<>]=?+\s*+[-\d.]|\[[=<>◉]\]")


def is_sole(text: str) -> bool:
    """Whether text has something that SoleLogics.jl prints. ``x < 1`` alone is too little."""
    return _SIGN.search(text) is not None


def sole_tokens(text: str) -> list[Token]:
    """The formula in the tokens of our own syntax."""
    matches = list(_TOKEN.finditer(text))
    # Next to other letters, 0 and 1 are more likely meant as constants than as letters.
    numbered = not any(match["feature"] or match[0].isidentifier() for match in matches)
    tokens = [Token(_plain(match, numbered), *match.span()) for match in matches]
    return list(_in_infix_notation(tokens))


def _plain(match: re.Match[str], numbered: bool) -> str:
    if match["feature"]:
        return quoted(" ".join(filter(None, match.groups())))
    if match["modality"] and (relation := match[0][1:-1].strip()):
        return match[0][0] + quoted(relation) + match[0][-1]
    return quoted(match[0]) if match["integer"] and numbered else match[0]


def _in_infix_notation(tokens: list[Token]) -> Iterator[Token]:
    """``∧(f, g)`` becomes ``((f) ∧ (g))``."""
    # For each open bracket: "" if it is no call, and otherwise the connective until the comma.
    calls: list[str | None] = []
    call = ""
    for i, token in enumerate(tokens):
        plain = [token.plain]
        starts = i == 0 or tokens[i - 1].plain in ("(", ",")
        if token.plain in INFIXES and starts and [t.plain for t in tokens[i + 1 : i + 2]] == ["("]:
            call, plain = token.plain, ["("]
        elif token.plain == "(":
            calls.append(call)
            call = ""
        elif token.plain == "," and calls and calls[-1]:
            plain, calls[-1] = [")", calls[-1], "("], None
        elif token.plain == ")" and calls:
            if waiting := calls[-1]:
                raise Unreadable(token.start, f"{waiting} needs two operands")
            plain *= 2 if calls.pop() is None else 1
        yield from (token._replace(plain=piece) for piece in plain)
