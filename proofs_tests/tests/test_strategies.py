from dataclasses import replace
from itertools import product

import pytest
from hypothesis import given

from logic import BOTTOM, Box, Diamond, LogicError, holds, parse, subformulas
from proofs_tests import verify
from proofs_tests.readings import READINGS
from proofs_tests.strategies import formulas, modal_trees, models, subsets
from proofs_tests.tests.helpers import drawn
from trees import MODAL, PROPOSITIONAL, InvalidTreeError, ModalTree
from trees.construction import all_trees
from trees.representativeness import certify
from trees.tree import skeleton_of


def test_examples_reach_the_hard_cases():
    @given(modal_trees(), models())
    def anything(tree, model):
        assert ModalTree.from_dict(tree.to_dict()) == tree
        skeleton = skeleton_of(tree)
        entered_by.update(skeleton.decision[node] for node in skeleton.splits)

    entered_by = set()
    result = verify(anything, examples=200, seed=1)["anything"]
    assert result.status == "confirmed"
    assert {BOTTOM, Box(BOTTOM), Box(BOTTOM, "R")} <= entered_by
    assert result.observed["tree: back-edges"]["nested"] >= 10
    assert result.observed["tree: relations"]["2"] >= 30
    assert result.observed["model: has a dead end"]["yes"] >= 50
    assert result.observed["model: has a loop"]["yes"] >= 50


def test_every_small_tree_is_drawn():
    def edges(tree):
        skeleton = skeleton_of(tree)
        return tuple(skeleton.parent), tuple(skeleton.decision), tuple(skeleton.back)

    strategy = modal_trees(letters="p", relations=[None], classes=[0], min_splits=2, max_splits=2)
    assert set(map(edges, drawn(strategy, 600))) == set(map(edges, all_trees(2, "p")))


@pytest.mark.parametrize("condition", range(1, 6))
def test_dropping_a_condition_gives_trees_that_break_just_that_one(condition):
    broken = []
    for tree in drawn(modal_trees(min_splits=4), 60, reading=f"without-condition-{condition}"):
        try:
            ModalTree.from_dict(tree.to_dict())
        except InvalidTreeError as error:
            broken.append({fault.condition for fault in error.violations})
    assert len(broken) >= 5
    assert all(conditions == {condition} for conditions in broken)


def test_trees_follow_the_family_under_test_unless_given_one():
    assert {tree.family for tree in drawn(modal_trees(), 20, family=PROPOSITIONAL)} == {
        PROPOSITIONAL
    }
    other = READINGS["no-back-edges"]
    assert {tree.family for tree in drawn(modal_trees(family=MODAL), 20, reading=other)} == {MODAL}


def test_a_wider_family_gets_its_own_decisions():
    trees = drawn(modal_trees(family=replace(MODAL, decisions=lambda f: True)), 50)
    assert any(parse("<>p") in skeleton_of(tree).decision for tree in trees)


def test_formulas_keep_their_bounds_and_use_every_connective():
    found = drawn(formulas(letters="a b", relations=["R"], min_size=4, max_size=9))
    parts = [g for f in found for g in subformulas(f)]
    assert {f.size for f in found} == set(range(4, 10))
    assert set().union(*(f.letters for f in found)) == {"a", "b"}
    assert {g.relation for g in parts if isinstance(g, Box | Diamond)} == {"R"}
    assert len(set(map(type, parts))) == 9
    assert not any(f.modal_depth for f in drawn(formulas(relations=()), 50))


PROPERTIES = {
    "reflexive": lambda worlds, R: all((a, a) in R for a in worlds),
    "symmetric": lambda worlds, R: all((b, a) in R for a, b in R),
    "transitive": lambda worlds, R: all((a, d) in R for (a, b), (c, d) in product(R, R) if b == c),
    "serial": lambda worlds, R: {a for a, _ in R} == set(worlds),
}


@pytest.mark.parametrize(
    ("frame", "implied"),
    [
        ("", ""),
        ("reflexive", "serial"),
        ("symmetric", ""),
        ("transitive", ""),
        ("serial", ""),
        ("serial transitive", ""),
        ("symmetric transitive", ""),
    ],
)
def test_frames_have_their_properties_and_no_others(frame, implied):
    frames = [
        (model.worlds, {edge[:2] for edge in model.edges if edge[2:] == relation})
        for model in drawn(models(frame=frame), 60)
        for relation in [(), ("R",)]
    ]
    always = {name for name, has in PROPERTIES.items() if all(has(*each) for each in frames)}
    assert always == {*frame.split(), *implied.split()}


def test_subsets_are_balanced_just_below_the_margin():
    cases = [case for case in drawn(subsets(), 100) if case.meets_hypotheses]
    certificates = [certify(*case[:5], margin=case.margin) for case in cases]
    assert all(certificates)
    assert sum(0.999 * c.margin < c.epsilon < c.margin for c in certificates) > len(cases) / 2


@pytest.mark.parametrize("seed", range(3))
def test_shrinking_finds_the_smallest(seed):
    @given(modal_trees())
    def no_back_edge(tree):
        assert not skeleton_of(tree).back_edges

    @given(models())
    def diamonds_agree(model):
        assert not holds(model, parse("<>p & <>~p"))

    @given(formulas())
    def shallow(formula):
        assert formula.modal_depth < 2

    tree, model, formula = (
        next(iter(result.counterexample.values()))
        for result in verify(no_back_edge, diamonds_agree, shallow, seed=seed)
    )
    assert (len(tree.nodes), formula) == (7, parse("<><>p"))
    assert (len(model.worlds), len(model.edges)) == (2, 2)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: models(frame="reflexiv"), "did you mean 'reflexive'"),
        (lambda: models(max_worlds=0), "at least 1"),
        (lambda: formulas(letters=3), "list of names"),
        (lambda: formulas(min_size=5, max_size=2), "at least 5"),
        (lambda: modal_trees(family="modal"), "expected a Family"),
        (lambda: modal_trees(classes=[]), "one class"),
    ],
)
def test_bad_arguments(make, message):
    with pytest.raises(LogicError, match=message):
        make()
