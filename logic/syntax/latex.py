r"""Formulas pasted from LaTeX, such as ``$\Box p_1 \to \langle R \rangle \varphi$``."""

import re
from collections.abc import Iterator
from functools import partial

from logic.connectives import CONNECTIVES, CONSTANTS
from logic.errors import InputError, suggestion
from logic.syntax.latex_modalities import with_modalities
from logic.syntax.latex_names import GREEK, name_in
from logic.syntax.relation_syntax import OPERATIONS
from logic.syntax.tokens import Token, Unreadable, as_written, quoted

# Commands become our Unicode symbols, in which a disjunction and a union differ.
_COMMANDS = {
    command: spellings.unicode.split()[0]
    for spellings in [
        *CONSTANTS.values(),
        *(s for row in CONNECTIVES.values() for s in (row.symbol, row.opening, row.closing)),
        *(operation.symbol for operation in OPERATIONS.values()),
    ]
    for command in spellings.latex.split()
    if command.startswith("\\")
} | {"◊": "◇", "<": "⟨", ">": "⟩", r"\{": "{", r"\}": "}", r"\mid": "|", r"\ast": "*"}
_LETTERS = {command: letter for letter, command in GREEK.items()}
_FONTS = (
    "math(?:it|rm|tt|sf|bf|cal)|text(?:it|rm|tt|sf|bf|sc|normal)?|operatorname|mbox|overline|bar"
)
_CLOSING = {"(": ")", "[": "]", "{": "}"}

_SKIPPED = re.compile(
    r"""(?: \s | \$ | \{\} | \\[][(),;:!\s\\] | \\(?:left|right)\. | %[^\n]*+
          | \\(?:begin|end|label|tag)\{[^{}]*+\}
          | \\(?:left|right|[bB]igg?[lr]?|q?quad|displaystyle|ensuremath|nonumber
                |math(?:op|bin|rel|ord))(?![A-Za-z])
          | [.,](?=[\s$]*+(?:\Z|\\[])]|\\end)) )*+""",
    re.VERBOSE,
)
_FONT = re.compile(rf"\\({_FONTS})(?![A-Za-z])\s*+")
_WORD = re.compile(r"[^\W_]++(?:\\_[^\W_]*+)*+")
_SYMBOL = re.compile(r"\{(\\[A-Za-z]++)\}|(\\[A-Za-z]++|\\.|<->|->|.)", re.DOTALL)
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
_ARGUMENT = re.compile(r"\\[A-Za-z]++|[^\W_]")

# Outside a raw string, Python turns the start of \to or \neg into a control character.
_EATEN = re.compile(
    r"(?:\t(?:op?|ext)|\n(?:eg)|\r(?:ight(?:arrow)?|angle)|\x08(?:ot|eta|igl?r?)|\x0b(?:ee|arphi)"
    r"|\x07lpha)(?![A-Za-z])"
)
_SIGN = re.compile(r'(?:[^"\\${]++|"(?:[^"\\]|\\.)*+"|(?<![_^])\{[\s0-9]++\})*+[\\${]')
_BARE_SUPERSCRIPT = re.compile(r"-1|[-*+]")


def is_latex(text: str) -> bool:
    """Whether text has a backslash, a dollar or a brace outside quoted names and counts."""
    return bool(_SIGN.match(text) or _EATEN.search(text))


def latex_tokens(text: str) -> list[Token]:
    """The formula in the tokens of our own syntax."""
    if eaten := _EATEN.search(text):
        cause = 'Python took this backslash for an escape: write LaTeX in a raw string, r"..."'
        raise Unreadable(eaten.start(), cause)
    tokens = list(_with_round_brackets(with_modalities(text, partial(_scan, text))))
    for token in tokens:
        # Papers use it both for a negation and for another letter, so either reading would guess.
        if text.startswith((r"\overline", r"\bar"), token.start):
            raise Unreadable(token.start, r"only a relation can have a bar: negation is \neg")
    return tokens


def _scan(text: str, end: int, stop: int) -> Iterator[Token]:
    while (start := _after_blanks(text, end)) < stop:
        try:
            plain, end = _token_at(text, start)
        except InputError as error:
            raise Unreadable(start, str(error)) from None
        yield Token(plain, start, end)


def _after_blanks(text: str, offset: int) -> int:
    return _SKIPPED.match(text, offset).end()  # type: ignore[union-attr]


def _token_at(text: str, start: int) -> tuple[str, int]:
    """A token, in which a name is always quoted, and where it ends. A script keeps its sign."""
    if text[start] == "^" and (bare := _BARE_SUPERSCRIPT.match(text, start + 1)):
        return text[start : bare.end()], bare.end()
    if text[start] in "^_":
        script, end = _argument(text, start + 1)
        return text[start] + script, end
    if font := _FONT.match(text, start):
        spelled, end = _argument(text, font.end())
        name = name_in(spelled)
        if font[1] in ("overline", "bar"):  # an inverse relation, spelled as SoleLogics.jl does
            name = "".join(f"{c}\N{COMBINING OVERLINE}" for c in name)
    elif word := _WORD.match(text, start):
        spelled, name, end = word[0], name_in(word[0]), word.end()
    else:
        symbol = _SYMBOL.match(text, start)
        assert symbol is not None
        spelled, end = symbol[1] or symbol[2], symbol.end()
        if spelled not in _LETTERS:
            return _connective(spelled), end
        name = _LETTERS[spelled]
    if spelled.strip() in ("true", "false") and not text.startswith(("_", "'"), end):
        return name, end
    while text.startswith(("_", "'"), end):
        if text[end] == "'":
            name, end = name + "'", end + 1
        elif word := _WORD.match(text, end + 1):
            name, end = f"{name}_{name_in(word[0])}", word.end()
        else:
            subscript, end = _argument(text, end + 1)
            name += f"_{name_in(subscript)}"
    # A number can name a relation, and the parser refuses it as a letter.
    return (name if not font and name.isdigit() else quoted(name)), end


def _connective(spelled: str) -> str:
    if spelled == '"':
        raise InputError(r"in LaTeX, a name with other characters is written \text{…}")
    if spelled == "~":
        raise InputError(r"in LaTeX, ~ is a space: write \neg or a blank")
    if spelled.startswith("\\") and spelled not in _COMMANDS:
        # Only a slip of the fingers is corrected: \cap is close to \cup, but means something else.
        alike = [c for c in [*_COMMANDS, *_LETTERS] if sorted(c.lower()) == sorted(spelled.lower())]
        hint = suggestion(spelled, alike).replace("\\\\", "\\")
        raise InputError(f"unknown command {as_written(spelled)}{hint}")
    return _COMMANDS.get(spelled, spelled)


def _argument(text: str, start: int) -> tuple[str, int]:
    """What a command or an underscore applies to: a group, a command or one character."""
    if single := _ARGUMENT.match(text, start):
        if not (font := _FONT.match(text, start)):
            return single[0], single.end()
        start = font.end()
    if not text.startswith("{", start):
        raise InputError("expected a name in braces after this")
    depth = 0
    for brace in _BRACE.finditer(text, start):
        depth += {"{": 1, "}": -1}.get(brace[0], 0)
        if not depth:
            return text[start + 1 : brace.start()], brace.end()
    raise InputError("a brace after this is never closed")


def _with_round_brackets(tokens: Iterator[Token]) -> Iterator[Token]:
    """Square brackets and braces group too, if each is closed by its own kind."""
    expected = []
    for token in tokens:
        if token.plain in _CLOSING:
            expected.append(_CLOSING[token.plain])
            yield token._replace(plain="(")
        elif token.plain in _CLOSING.values():
            if expected and (closing := expected.pop()) != token.plain:
                raise Unreadable(token.start, f"expected '{closing}', found '{token.plain}'")
            yield token._replace(plain=")")
        elif token.plain in ("⟨", "⟩"):
            raise Unreadable(token.start, r"a diamond is written \Diamond or \langle R \rangle")
        else:
            yield token
