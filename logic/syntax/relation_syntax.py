"""What stands between a modality's brackets: how it is spelled, and how it is read."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from logic.connectives import Spellings
from logic.errors import InputError, brief
from logic.relations import (
    AnyRelation,
    BuiltRelation,
    Composition,
    Converse,
    RelationTerm,
    RelationUnion,
    Star,
    UniversalRelation,
)
from logic.syntax.tokens import STRING, WORD_CHARACTER, Unreadable, read_name


class Operation(NamedTuple):
    """How a kind of built relation is written."""

    python: str
    symbol: Spellings
    binding: int


SUFFIX = 3
OPERATIONS: Mapping[type[BuiltRelation], Operation] = {
    AnyRelation: Operation("ANY", Spellings(".", ".", r"\cdot"), SUFFIX + 1),
    UniversalRelation: Operation("UNIVERSAL", Spellings("@all", "∀", r"\forall"), SUFFIX + 1),
    Converse: Operation("converse", Spellings("^-1", "⁻¹ ⁻ ˘", r"^{-1} ^{-} ^{\smile}"), SUFFIX),
    Star: Operation("star", Spellings("* ^*", "* ∗", r"^{*} ^{\ast} ^{\star}"), SUFFIX),
    Composition: Operation("compose", Spellings(";", "; ⨾", ";"), 2),
    RelationUnion: Operation("union", Spellings("|", "∪", r"\cup"), 1),
}

_OPERATION_OF = {
    spelling: kind
    for kind, (_, symbol, _) in OPERATIONS.items()
    for spelling in f"{symbol.ascii} {symbol.unicode}".split()
}
SUFFIX_PATTERN = "|".join(
    re.escape(s) for s, kind in _OPERATION_OF.items() if OPERATIONS[kind].binding == SUFFIX
)
_OPERATION_SIGNS = "".join(s[0] for s in _OPERATION_OF if not s.isascii()) + "⁺"
_RELATION_TOKEN = re.compile(
    rf"{SUFFIX_PATTERN}|@\w*+|(?:(?![{_OPERATION_SIGNS}]){WORD_CHARACTER})++|{STRING}?|\S"
)
_RELATION_HINTS = {
    "+": "one or more steps are written R;R*, and a union R|S",
    "⁺": "one or more steps are written R;R*",
    "^": "the converse is written R^-1, and the star R*",
    "-": 'the converse is written R^-1, and a name such as "a-b" goes in double quotes',
}
_NAME_PART = rf"(?:(?![{_OPERATION_SIGNS}²³¹⁰-⁾])[\w\N{{COMBINING OVERLINE}}])++"
_BARE_NAME = re.compile(
    rf"(?:{_NAME_PART}|[=<>◉])(?:,(?:{_NAME_PART}|[=<>]))*+"
    rf"|{_NAME_PART}(?:{_NAME_PART}|[ ,/:'()\[\]]|-(?!1?\Z))*+"
    rf"|(?![{_OPERATION_SIGNS}∃≠])[^\0-~]"
    r"|@(?!all\b)[^*^;|∪⁻⁺]++"
)


def is_bare_name(text: str) -> bool:
    """Whether pasted text is one name, with nothing in it that might be an operation.

    >>> [is_bare_name(text) for text in ["A,L", "@3/8", "send(1, 2)", "R+", "R∩S", "[0,5]"]]
    [True, True, True, False, False, False]
    """
    return _BARE_NAME.fullmatch(text) is not None


def unknown_relation(text: str) -> InputError:
    """The error for what is between a modality's brackets, and neither a name nor an operation."""
    return InputError(
        f"unknown notation {brief(text)}: relations are built with ^-1, *, ; and |, "
        "and a name that is no identifier goes in double quotes"
    )


def read_relation(text: str) -> RelationTerm:
    """The relation that a text spells. Where an operand is left out, it is the unnamed relation.

    >>> read_relation("(a | b^-1)*;")
    compose(star(union('a', converse('b'))), None)
    """
    if text.isidentifier():
        return text
    # What waits for an operand: (binding, operation, left operand). A bracket has its position.
    waiting: list[tuple[int, type[BuiltRelation] | int, RelationTerm]] = []
    relation: RelationTerm = None
    started = False

    def complete(binding: int) -> RelationTerm:
        right = relation
        while waiting and waiting[-1][0] >= binding:
            _, kind, left = waiting.pop()
            assert not isinstance(kind, int)
            right = kind(left, right)
        return right

    for match in _RELATION_TOKEN.finditer(text):
        token, kind = match[0], _OPERATION_OF.get(match[0])
        try:
            if kind and (binding := OPERATIONS[kind].binding) == SUFFIX:
                relation, started = kind(relation), True
            elif kind and binding < SUFFIX:
                waiting.append((binding, kind, complete(binding)))
                relation, started = None, False
            elif token == ")":
                relation, started = complete(1), True
                if not waiting:
                    raise InputError("this bracket closes nothing")
                waiting.pop()
            elif token in _RELATION_HINTS:
                raise InputError(_RELATION_HINTS[token])
            elif not (kind or token.isidentifier() or token.isdecimal() or token[0] in '"('):
                raise unknown_relation(token)
            elif started:
                raise InputError(f"expected ;, |, * or ^-1 in a relation, found {brief(token)}")
            elif token == "(":
                waiting.append((0, match.start(), None))
            else:
                relation, started = kind() if kind else read_name(token), True
        except InputError as error:
            raise Unreadable(match.start(), str(error)) from None
    relation = complete(1)
    if waiting:
        raise Unreadable(int(waiting[-1][1]), "this bracket is never closed")  # type: ignore[arg-type]
    return relation
