r"""Formulas pasted from LaTeX, such as ``$\Box p_1 \to \langle R \rangle \varphi$``."""

import re
from collections.abc import Iterator

from logic.errors import InputError, suggestion
from logic.syntax.latex_names import GREEK, name_in
from logic.syntax.tokens import INFIXES, Token, Unreadable, as_written, quoted

_COMMANDS = {
    spelling: plain
    for plain, spellings in {
        "true": r"\top",
        "false": r"\bot \perp",
        "~": r"\neg \lnot \sim",
        "&": r"\land \wedge \&",
        "|": r"\lor \vee",
        "->": r"\to \rightarrow \Rightarrow \longrightarrow \Longrightarrow \implies \supset",
        "<->": r"\leftrightarrow \Leftrightarrow \longleftrightarrow \Longleftrightarrow \iff"
        r" \equiv",
        "<>": r"\Diamond \diamond \lozenge \diamondsuit ◇ ◊",
        "[]": r"\Box \square □",
        "⟨": r"\langle <",
        "⟩": r"\rangle >",
        "[": r"\lbrack",
        "]": r"\rbrack",
        "{": r"\{",
        "}": r"\}",
    }.items()
    for spelling in spellings.split()
}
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
_SIGN = re.compile(r'(?:[^"\\${]++|"(?:[^"\\]|\\.)*+")*+[\\${]')


def is_latex(text: str) -> bool:
    """Whether text has a backslash, a dollar or a brace outside quoted names."""
    return bool(_SIGN.match(text) or _EATEN.search(text))


def latex_tokens(text: str) -> list[Token]:
    """The formula in the tokens of our own syntax."""
    if eaten := _EATEN.search(text):
        cause = 'Python took this backslash for an escape: write LaTeX in a raw string, r"..."'
        raise Unreadable(eaten.start(), cause)
    tokens = list(_with_round_brackets(_with_modalities(list(_scan(text)))))
    for token in tokens:
        # Papers use it both for a negation and for another letter, so either reading would guess.
        if text.startswith((r"\overline", r"\bar"), token.start):
            raise Unreadable(token.start, r"only a relation can have a bar: negation is \neg")
    return tokens


def _scan(text: str) -> Iterator[Token]:
    end = 0
    while (start := _after_blanks(text, end)) < len(text):
        try:
            plain, end = _token_at(text, start)
        except InputError as error:
            raise Unreadable(start, str(error)) from None
        yield Token(plain, start, end)


def _after_blanks(text: str, offset: int) -> int:
    return _SKIPPED.match(text, offset).end()  # type: ignore[union-attr]


def _token_at(text: str, start: int) -> tuple[str, int]:
    """A token, in which a name is always quoted, and where it ends."""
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
            return _connective(spelled, text, end)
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


def _connective(spelled: str, text: str, end: int) -> tuple[str, int]:
    if spelled == "~":
        raise InputError(r"in LaTeX, ~ is a space: write \neg or a blank")
    if spelled.startswith("\\") and spelled not in _COMMANDS:
        hint = suggestion(spelled, [*_COMMANDS, *_LETTERS]).replace("\\\\", "\\")
        raise InputError(f"unknown command {as_written(spelled)}{hint}")
    plain = _COMMANDS.get(spelled, spelled)
    if plain in ("<>", "[]") and text.startswith("_", end):
        relation, end = _argument(text, end + 1)
        return plain[0] + quoted(name_in(relation)) + plain[1], end
    return plain, end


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


def _with_modalities(tokens: list[Token]) -> Iterator[Token]:
    """Join ``⟨ R ⟩`` and ``[ R ]``, unless the latter is a letter in brackets."""
    plains = [token.plain for token in tokens] + [""] * 3
    i = 0
    while i < len(tokens):
        closing = {"⟨": "⟩", "[": "]"}.get(plains[i])
        inside = plains[i + 1]
        named = inside.startswith('"') or inside.isdigit() or inside in ("true", "false")
        last = i + 1 + named
        ends_formula = plains[last + 1] in INFIXES or plains[last + 1] in ("", *_CLOSING.values())
        if plains[last] == closing and not (named and closing == "]" and ends_formula):
            relation = (inside if inside.startswith('"') else quoted(inside)) if named else ""
            yield Token(plains[i] + relation + closing, tokens[i].start, tokens[last].end)
            i = last + 1
        else:
            yield tokens[i]
            i += 1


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
