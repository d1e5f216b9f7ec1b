"""Whatever an argument is, the only error that comes out is a ``LogicError``."""

import numpy as np
import pytest

import logic
from logic import Atom, KripkeModel, LogicError
from logic.errors import whole_number

P, MODEL = Atom("p"), KripkeModel({"a": ["p"]}, [("a", "a")], "a")
ODD = [None, True, -1, 10**5000, float("nan"), "", "\ud800", b"p", [[]], {1: 2}, np.array(3), P]
CALLS = {
    "letter": Atom,
    "operand": logic.Not,
    "relation": lambda x: logic.Box(P, x),
    "text": logic.parse,
    "mapping": lambda x: logic.substitute(P, x),
    "letters": lambda x: KripkeModel({"a": x}, [], "a"),
    "edges": lambda x: KripkeModel({"a": []}, x, "a"),
    "edge": lambda x: KripkeModel({"a": []}, [x], "a"),
    "size": lambda x: KripkeModel.from_arrays(x, [], [], {}),
    "attribute": lambda x: KripkeModel.from_networkx(MODEL.to_networkx(), letters=x),
    "world": lambda x: logic.holds(MODEL, P, world=x),
    "models": lambda x: logic.truth_values(x, P),
    "depth": lambda x: logic.bisimilar(MODEL, MODEL, depth=x),
    "timeout": lambda x: logic.is_valid(P, timeout=x),
    "limit": lambda x: logic.draw_model(MODEL, limit=x),
    "path": logic.load_model,
}


@pytest.mark.parametrize("argument", CALLS)
def test_an_odd_argument_is_taken_or_refused_in_few_words(argument):
    messages = []
    for value in ODD:
        try:
            CALLS[argument](value)
        except LogicError as error:
            messages.append(str(error))
    assert 0 < max(map(len, messages)) < 200


def test_a_whole_number_may_be_numpys_but_not_a_boolean():
    assert type(whole_number(np.int8(3), "n", 3)) is int
    with pytest.raises(LogicError, match="n is a whole number, not True"):
        whole_number(True, "n", 0)
    with pytest.raises(LogicError, match="n must be at least 3, not 2"):
        whole_number(2, "n", 3)
