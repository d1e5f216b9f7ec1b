"""Our own syntax, read and written."""

import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from logic import (
    BOTTOM,
    TOP,
    Atom,
    Box,
    Diamond,
    Iff,
    LogicError,
    ParseError,
    atoms,
    parse,
)
from logic.tests.strategies import formulas

p, q, r = atoms("p q r")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<>p -> q -> r", Diamond(p) >> (q >> r)),
        ("p & q & r", (p & q) & r),
        ("p | q | r", (p | q) | r),
        ("p <-> q <-> r", Iff(p, Iff(q, r))),
        ("~p & q | r -> p <-> q", Iff(((~p & q) | r) >> p, q)),
        ("p <-> q -> r | p & ~q", Iff(p, q >> (r | (p & ~q)))),
        (
            "¬□⊥ ∧ ◇⊤ ∨ ◊p → ⟨R⟩q ↔ r",
            Iff((~Box(BOTTOM) & Diamond(TOP) | Diamond(p)) >> Diamond(q, "R"), r),
        ),
        ("[ R ]< >\u00a0p\n", Box(Diamond(p), "R")),
        ("p<->q", Iff(p, q)),
        ('<"send(1, 2)">"max[V11] <= 0.0038"', Diamond(Atom("max[V11] <= 0.0038"), "send(1, 2)")),
        ('"true" & "\\u00e9" & größe', Atom("true") & Atom("é") & Atom("größe")),
        ("box & dia & v", Atom("box") & Atom("dia") & Atom("v")),
    ],
)
def test_text_is_read_as_documented(text, expected):
    assert parse(text) is expected


def test_printing_uses_few_brackets():
    for text in ("p & q & r", "p & (q & r)", "p & q | r", "~(p | q)", "[R]<>~p", "p -> (q -> r)"):
        assert str(parse(text)) == text
    assert f"{parse('~[]p & <R>true | false <-> p'):unicode}" == "¬□p ∧ ⟨R⟩⊤ ∨ ⊥ ↔ p"


@given(formulas(max_size=30))
def test_printed_formulas_are_read_back(f):
    assert parse(str(f)) is parse(f"{f:unicode}") is eval(repr(f)) is f


@given(st.text() | st.sampled_from(["true", "false", "", "⊤", "-", "a]", "\x1b[0m", "℘", "a·"]))
def test_any_name_is_read_back_and_printed_harmlessly(name):
    f = Box(Diamond(Atom(name), name), name)
    assert parse(str(f)) is parse(f"{f:unicode}") is f
    assert str(f).isprintable()


@pytest.mark.parametrize(
    ("text", "column", "cause"),
    [
        ("", 1, "expected a formula, found the end"),
        ("p & ", 4, "expected a formula, found the end"),
        ("p q", 3, "found 'q'"),
        ("p & (q | (r)", 5, "never closed"),
        ("p & q)", 6, "closes nothing"),
        ("()", 2, "expected a formula"),
        ('p & "q', 5, "never closed"),
        ('p & "\\q"', 5, "escape"),
        ("p & 1q", 5, "not an identifier"),
        ("p @ q", 3, "'@'"),
        ("□p ∧ ∧", 6, "expected a formula"),
        ("p && q", 4, "'&&' is written &"),
        ("p <=> q", 3, "'<=>' is written <->"),
        ("p >> q", 3, "'>>' is written ->"),
        ("p \\/ q", 3, r"is written \|"),
        ("p and q", 3, "'and' is written &"),
        ("q | not p", 9, "'not' is written ~"),
        ("!p", 1, "'!' is written ~"),
        ("◻p → p", 1, r"'◻' is written \[\]"),
        ("p band q", 3, "found 'band'"),
    ],
)
def test_errors_point_at_the_column(text, column, cause):
    with pytest.raises(ParseError, match=f"^column {column}: .*{cause}") as caught:
        parse(text)
    assert pickle.loads(pickle.dumps(caught.value)).column == column
    assert str(caught.value).endswith("\n    " + " " * (column - 1) + "^")


def test_an_error_in_a_long_text_is_short_and_names_the_line():
    with pytest.raises(ParseError, match=r"^line 2, column 4001") as caught:
        parse("p &\n" + "p & " * 1000 + "& p" * 1000)
    assert len(str(caught.value)) < 250


@given(st.lists(st.sampled_from([*'()[]<>~&|-"\\ p1□⟨⟩\n\0', "->", "true", "\ud800"])).map("".join))
def test_any_text_gives_a_formula_or_a_clear_error(text):
    try:
        f = parse(text)
    except LogicError:
        return
    assert parse(str(f)) is f
