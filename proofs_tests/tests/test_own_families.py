"""A verdict on a family speaks of all its decisions, or says that it does not."""

from dataclasses import replace

import pytest

from logic import parse
from proofs_tests import verify
from trees import GRADED, MODAL, PROPOSITIONAL, conditions
from trees.tree import skeleton_of

pytestmark = pytest.mark.usefixtures("quick_shrinking")

EXHAUSTIVE = {"exhaustive": True, "splits": 2, "letters": "p q", "height": 0}
BOTH_WAYS = pytest.mark.parametrize("options", [{"examples": 100, "seed": 1}, EXHAUSTIVE])


def allowing(*texts):
    more = {g for f in map(parse, texts) for g in (f, ~f)}
    return replace(MODAL, name="wide", decisions=lambda f: f in more or MODAL.decisions(f))


@BOTH_WAYS
@pytest.mark.parametrize(
    ("family", "decision"),
    [
        (allowing("<>p -> <>q"), "<>p -> <>q"),
        (replace(MODAL, extra_decisions=["<><>p -> <><>q"]), "<><>p -> <><>q"),
    ],
)
def test_an_implication_as_a_decision_breaks_lemma_1(family, decision, options):
    """The table takes a bare ``p -> q`` for implicative, and its sibling for not."""
    (result,) = verify("lemma-1", family=family, **options)
    assert parse(decision) in skeleton_of(result.counterexample["tree"]).decision


@BOTH_WAYS
def test_the_verdict_names_the_decisions_and_how_far_it_asked(options):
    result = verify("lemma-1", family=allowing("<>p & q", "<><>p -> <><>q"), **options)
    assert result.status == "confirmed"
    assert "<>p & q, ~(<>p & q)" in str(result)
    assert "<><>p" not in str(result)
    assert "every formula of up to 5 nodes over p, q" in str(result)


def test_more_decisions_than_were_drawn_leave_a_claim_undecided():
    family = replace(MODAL, decisions=lambda f: MODAL.decisions(f) or not {"-", "{"} & {*str(f)})
    (result,) = verify("lemma-1", family=family, examples=10, seed=1)
    assert result.status == "undecided"
    assert "did not come up" in result.reason


@pytest.mark.parametrize("number", range(1, 6))
def test_a_check_that_is_switched_off_is_noticed(number):
    (result,) = verify("validator", reading=f"without-condition-{number}", seed=1)
    assert result.reason.startswith(f"the tree breaks condition {number}, and the validator")


def test_a_check_that_is_too_strict_is_noticed(monkeypatch):
    monkeypatch.setattr(
        conditions, "must_point_above", lambda f: f.modal_depth > 0 or str(f) == "false"
    )
    assert "invents a fault: condition 4" in verify("validator", seed=1).claims[0].reason


def shallow(tree):
    for node in tree.splits:
        if tree.depth[node] >= 2:
            yield tree.violation(3, "{0} is too deep", node)


@pytest.mark.parametrize(
    "family", [GRADED, PROPOSITIONAL, replace(MODAL, conditions=(*MODAL.conditions, shallow))]
)
def test_the_validator_of_other_families(family):
    assert verify("validator", family=family, examples=60, seed=1)
