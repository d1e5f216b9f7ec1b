r"""Joins the tokens of a modality in LaTeX, such as ``\langle a \cup b \rangle_{\geq 2}``."""

import json
import re
from collections.abc import Callable, Iterable, Iterator

from logic.connectives import CONNECTIVES
from logic.errors import InputError
from logic.syntax.latex_names import name_in
from logic.syntax.relation_syntax import OPERATIONS, is_bare_name
from logic.syntax.tokens import INFIXES, Token, Unreadable, as_written, quoted

_MODAL_ROWS = [row for row in CONNECTIVES.values() if row.opening.unicode]
_CLOSED_BY = {row.opening.unicode: row.closing.unicode for row in _MODAL_ROWS}
_BRACKET_OF = {row.symbol.unicode[0]: row.opening.unicode for row in _MODAL_ROWS}
_SUPERSCRIPTS = {
    spelling[2:-1]: operation.symbol.unicode.split()[0]
    for operation in OPERATIONS.values()
    for spelling in operation.symbol.latex.split()
    if spelling.startswith("^")
}
_RELATION_TOKENS = {"(", ")", ",", "=", "true", "false"} | {
    spelling
    for operation in OPERATIONS.values()
    for spelling in f"{operation.symbol.ascii} {operation.symbol.unicode}".split()
}
_AFTER_FORMULA = INFIXES | {"", ")", "]", "}"}
_COUNT_SCRIPT = re.compile(r"\s*+([≥≤]|[<>]=?+|=)\s*+([0-9]++)\s*+")
_WHOLE = "a modality has one count, which is a whole number in digits"
_HIDDEN_SUFFIX = re.compile(r"(?<!\\)\^|(?<!\{)\*")  # our own names have these in other forms

Scanner = Callable[[int, int], Iterable[Token]]


def with_modalities(text: str, scan: Scanner) -> Iterator[Token]:
    """The tokens, with one for each modality. ``scan`` gives those of a stretch of the text."""
    tokens = [*scan(0, len(text)), *[Token("", len(text), len(text))] * 3]
    i = 0
    while (first := tokens[i]).plain:
        if first.plain in _BRACKET_OF:
            opening, relation, i = _BRACKET_OF[first.plain], "", i + 1
        elif (last := _closing_bracket(tokens, i)) is not None:
            opening, relation, i = first.plain, _relation(text, tokens[i + 1 : last]), last + 1
        elif first.plain[0] in "^_":
            raise _unknown(text, first)
        else:
            yield first
            i += 1
            continue
        suffixes = count = ""
        while (script := tokens[i]).plain.startswith(("^", "_")):
            if not count and (match := _COUNT_SCRIPT.fullmatch(_as_name(script.plain[1:]))):
                count = match[1] + match[2]
            elif script.plain[0] == "^":
                suffixes += _suffix(text, script)
            elif not relation and first.plain in _BRACKET_OF:
                relation = _subscript(text, script, scan)
            else:
                raise _unknown(text, script)
            i += 1
        braces = "".join(token.plain[:20] for token in tokens[i : i + 3])
        if not count and re.fullmatch(r"\{[0-9]+\}", braces):
            count, i = f"{{{tokens[i + 1].plain}}}", i + 3
        elif re.match(r"\{[-0-9]", braces):
            raise Unreadable(tokens[i].start, _WHOLE)
        relation = f"({relation}){suffixes}" if suffixes else relation
        plain = opening + relation + _CLOSED_BY[opening] + count
        yield Token(plain, first.start, tokens[i - 1].end)


def _closing_bracket(tokens: list[Token], first: int) -> int | None:
    """Where the relation that starts here ends, unless it is a formula in square brackets."""
    if (closing := _CLOSED_BY.get(tokens[first].plain)) is None:
        return None
    last = first + 1
    while (plain := tokens[last].plain) in _RELATION_TOKENS or _is_name(plain) or plain[:1] == "^":
        last += 1
    is_formula = closing == "]" and last > first + 1 and tokens[last + 1].plain in _AFTER_FORMULA
    return last if plain == closing and not is_formula else None


def _is_name(plain: str) -> bool:
    return plain.startswith('"') or plain.isdigit() or plain in ("true", "false")


def _relation(text: str, tokens: Iterable[Token]) -> str:
    """A relation in our own syntax. Names with commas between them are one, as in ``A,L``."""
    pieces: list[str | list[str]] = []
    for token in tokens:
        plain = token.plain
        if plain.startswith("^"):
            pieces.append(_suffix(text, token))
        elif plain in (",", "=") or _is_name(plain):
            if _HIDDEN_SUFFIX.search(text, token.start, token.end):
                raise Unreadable(token.start, r"a suffix goes after the name, as in \mathit{up}^*")
            name = json.loads(plain) if plain.startswith('"') else plain
            if pieces and isinstance(before := pieces[-1], list) and "," in (before[-1], plain):
                before.append(name)
            else:
                pieces.append([name])
        elif plain in _RELATION_TOKENS:
            pieces.append(plain)
        else:
            raise _unknown(text, token)
    return " ".join(quoted("".join(p)) if isinstance(p, list) else p for p in pieces)


def _subscript(text: str, script: Token, scan: Scanner) -> str:
    if is_bare_name(name := _as_name(script.plain[1:])) or not script.plain[1:].strip():
        return quoted(name)
    if re.match(r"[≥≤<>=].", name):
        raise Unreadable(script.start, _WHOLE)
    braces = text[script.start + 1] == "{"
    return _relation(text, scan(script.start + 1 + braces, script.end - braces))


def _suffix(text: str, script: Token) -> str:
    if (suffix := _SUPERSCRIPTS.get("".join(script.plain[1:].split()))) is None:
        raise _unknown(text, script)
    return suffix


def _as_name(group: str) -> str:
    try:
        return name_in(group)
    except InputError:
        return ""


def _unknown(text: str, token: Token) -> Unreadable:
    written = as_written(text[token.start : token.end])
    if token.plain[0] in "^_":
        written = f"{as_written(token.plain[1:])} after '{token.plain[0]}'"
    known = r"R^{-1}, R^*, R;S, R \cup S and a count such as \Diamond_{\geq 2}"
    return Unreadable(token.start, f"unknown notation {written}: modalities are read with {known}")
