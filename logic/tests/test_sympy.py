import pickle
from functools import reduce
from itertools import product

import pytest
import sympy
from hypothesis import given, settings
from sympy.logic import boolalg

from logic import (
    TOP,
    And,
    Atom,
    Box,
    Iff,
    Implies,
    KripkeModel,
    LogicError,
    Or,
    equivalent,
    holds,
    parse,
)
from logic.errors import TooLargeError
from logic.formats.sympy_logic import MAX_SYMPY_LEVELS, from_sympy, to_sympy
from logic.tests.strategies import formulas


@settings(max_examples=60)
@given(formulas())
def test_the_round_trip_keeps_equivalence_whatever_sympy_does_between(f):
    expression = to_sympy(f)
    for changed in (expression, sympy.simplify(expression), sympy.to_cnf(expression)):
        assert equivalent(from_sympy(changed), f)


@pytest.mark.parametrize("name", [*"SIENOQ", "pi", "True", "[]p", "a b", "x <= 3", ""])
def test_any_name_stays_a_letter(name):
    expression = to_sympy(~Atom(name))
    assert expression == ~sympy.Symbol(name)
    assert from_sympy(expression) is ~Atom(name)


def test_a_letter_that_looks_modal_is_not_the_modal_formula():
    assert sympy.satisfiable(to_sympy(parse('"[]p" & ~[]p')))
    assert not sympy.satisfiable(to_sympy(parse("[]p & ~[]p")))


def test_modal_subformulas_survive_as_written_even_through_pickle():
    f = parse('<"a b">(q & p & ~~[R]"x > 1")')
    assert from_sympy(pickle.loads(pickle.dumps(to_sympy(f)))) is f


def test_sympy_simplifies_inside_and_outside_modalities_but_not_across():
    def simplified(text):
        return str(from_sympy(sympy.simplify(to_sympy(parse(text)))))

    assert simplified("<>p & q | <>p & ~q") == "<>p"
    assert simplified("[]<R>(p & (p | q))") == "[]<R>p"
    assert simplified("<>(p | p & q) -> <>p") == "true"
    assert simplified("p & ~[]p") == "p & ~[]p"


@pytest.mark.parametrize(
    "connective", ["And", "Or", "Xor", "Nand", "Nor", "Xnor", "Equivalent", "ITE", "Exclusive"]
)
def test_each_connective_of_sympy_keeps_its_truth_table(connective):
    symbols = sympy.symbols("a b c")
    expression = getattr(boolalg, connective)(*symbols)
    for values in product([False, True], repeat=3):
        row = dict(zip(symbols, values, strict=True))
        model = KripkeModel({0: [s.name for s in symbols if row[s]]}, [], 0)
        assert holds(model, from_sympy(expression)) == bool(expression.subs(row))


def test_a_long_chain_is_not_deep():
    f = reduce(And, (Atom(f"p{i}") for i in range(1_500)))
    assert from_sympy(to_sympy(f)).letters == f.letters
    deep = reduce(lambda g, _: Box(g), range(5_000), TOP)
    assert from_sympy(sympy.simplify(to_sympy(deep))) is deep


def nested(levels, *kinds):
    return reduce(lambda f, i: kinds[i % len(kinds)](Atom(f"p{i}"), f), range(levels), Atom("q"))


@pytest.mark.parametrize("kinds", [(And, Or), (Implies,), (Iff,)])
def test_what_is_accepted_sympy_can_print_and_deeper_is_refused(kinds):
    assert "p0" in str(to_sympy(nested(MAX_SYMPY_LEVELS, *kinds)))
    with pytest.raises(TooLargeError, match="levels of nesting for sympy"):
        to_sympy(nested(5_000, *kinds))


def test_a_formula_that_is_huge_as_written_is_refused():
    with pytest.raises(TooLargeError, match="nodes for sympy"):
        to_sympy(reduce(lambda f, _: Iff(f, ~f), range(40), Atom("p")))


def test_a_deep_expression_is_read_without_recursion():
    p = sympy.Symbol("p")
    expression = reduce(lambda e, _: sympy.Basic.__new__(sympy.Implies, p, e), range(5_000), p)
    assert from_sympy(expression).size == 10_001


x = sympy.Symbol("x")


@pytest.mark.parametrize(
    "wrong",
    ["p & q", None, x + 1, x & (x < 1), sympy.pi, x & sympy.Dummy("x"), parse("p")],
    ids=str,
)
def test_what_is_not_boolean_over_distinct_symbols_is_refused(wrong):
    with pytest.raises(LogicError):
        from_sympy(wrong)
