"""The five conditions and the shape of a tree."""

import pickle
from collections import Counter
from dataclasses import replace
from random import Random

import pytest

from logic import LogicError
from trees import MODAL, PROPOSITIONAL, InvalidTreeError, Leaf, ModalTree, Split
from trees.tests.random_trees import Literal, random_document

X = Leaf("x")


def faults(root, **options):
    with pytest.raises(InvalidTreeError) as caught:
        ModalTree(root, **options)
    return [(fault.condition, fault.nodes, fault.message) for fault in caught.value.violations]


def comb(*backs, decision="p"):
    """The root r, then a, b, c, … down the left, with these back-edges."""
    node = X
    for name, back in reversed(list(zip("abcdefgh", backs, strict=False))):
        node = Split(decision, node, X, name=name, back=back)
    return Split(decision, node, X, name="r")


def test_the_checks_blame_the_nodes_that_the_definition_does():
    rng, seen = Random(1), Counter()
    for _ in range(1500):
        document = random_document(rng, rng.randint(1, 14), legal=False)
        blamed = {}
        try:
            ModalTree.from_dict(document)
        except InvalidTreeError as error:
            for fault in error.violations:
                nodes = fault.nodes[: 2 if fault.condition == 2 else 1]
                blamed.setdefault(fault.condition, set()).update(nodes)
        assert blamed == Literal(document).broken()
        seen.update(list(blamed) or ["legal"])
    assert min(seen[kind] for kind in (1, 2, 3, 4, 5, "legal")) > 50


def test_condition_1():
    assert faults(comb("b", None)) == [
        (1, ("a", "b"), "'a' points back to 'b', which is not one of its ancestors")
    ]


def test_condition_2_holds_across_branches():
    left, right = (Split("p", X, X, name=name, back="a") for name in "bc")
    assert faults(Split("p", Split("q", left, right, name="a"), X)) == [
        (
            2,
            ("b", "c", "a"),
            "'b' and 'c' both point back to 'a', which can take only one back-edge",
        )
    ]


def test_condition_3():
    message = (
        "the back-edges 'd' to 'b' and 'c' to 'a' do not nest: "
        "'c' lies between 'b' and 'd', so it must point below 'b'"
    )
    assert faults(comb(None, None, "a", "b")) == [(3, ("d", "b", "c", "a"), message)]
    assert ModalTree(comb(None, None, "b", "a")).height == 5


@pytest.mark.parametrize("decision", ["false", "[]false", "[R]false"])
def test_condition_4(decision):
    message = f"'a' is entered by {decision}, so it must be a leaf or point back to an ancestor"
    assert faults(Split(decision, Split("p", X, X, name="a"), X)) == [(4, ("a",), message)]


def test_condition_5():
    document = ModalTree(Split('"{p}"', X, X)).to_dict()
    document["nodes"]["n0"]["right"][0] = "~q"
    with pytest.raises(InvalidTreeError) as caught:
        ModalTree.from_dict(document)
    assert str(caught.value) == (
        "the tree is illegal:\n  condition 5: the edges from 'n0' to 'n1' and 'n2' carry "
        '"{p}" and ~q, but the negation of the first is ~"{p}"'
    )


def test_the_root_and_the_leaves_neither_have_nor_receive_back_edges():
    message = (
        "'a' points back to the root 'r', which cannot take a back-edge: put a true edge above it"
    )
    assert faults(comb("r")) == [(0, ("a", "r"), message)]
    root = Split("p", Split("p", X, X, name="a"), X, name="r", back="a")
    assert faults(root)[0] == (0, ("r",), "'r' is the root, so it cannot have a back-edge")
    root = Split("p", Split("p", X, X, name="a", back="l"), Leaf("x", name="l"))
    message = "'a' points back to the leaf 'l', which cannot take a back-edge"
    assert faults(root)[0] == (0, ("a", "l"), message)

    document = ModalTree(comb(None)).to_dict()
    document["nodes"]["n2"]["back"] = "a"
    with pytest.raises(InvalidTreeError, match="shape: 'n2' is a leaf, so it cannot have a back-"):
        ModalTree.from_dict(document)


@pytest.mark.parametrize("text", ["p & q", "<>p", "[]p", "~~p", "<>false", "[]true", "~true"])
def test_only_decisions_stand_on_edges(text):
    message = f"the edge from 'n1' to 'n2' carries {text}, which is not a decision of this family"
    root = Split("p", Split(text, X, X), Split(text, X, X))
    assert faults(root)[0] == (0, ("n1", "n2"), message)
    assert faults(Split(text, X, X))[0][:2] == (0, ("n0", "n1"))
    assert [nodes for number, nodes, _ in faults(root) if number == 0] == [
        ("n1", "n2"),
        ("n4", "n5"),
    ]


def test_names_are_distinct_and_known():
    twin = Leaf("x", name="twin")
    assert faults(Split("p", twin, twin)) == [(0, ("twin",), "2 nodes are named 'twin'")]
    root = Split("p", Split("p", Split("p", X, X, back="outr"), X, name="outer"), X)
    message = "'n2' points back to 'outr', but no node has that name; did you mean 'outer'?"
    assert faults(root) == [(0, ("n2",), message)]


def test_a_generated_name_is_never_a_target_and_never_collides():
    assert faults(Split("p", Split("p", Split("p", X, X, back="n1"), X), X))[0][0] == 0
    assert ModalTree(Split("p", X, Leaf("y", name="n1"))).nodes == ("n0", "n1'", "n1")


def test_propositional_trees_have_only_letters_and_no_back_edges():
    assert ModalTree(comb(None, "b"), family=PROPOSITIONAL).family is PROPOSITIONAL
    message = "'b' points back to 'a', but trees of this family have no back-edges"
    assert faults(comb(None, "a"), family=PROPOSITIONAL) == [(0, ("b", "a"), message)]
    for decision in ("true", "<>true"):
        assert faults(comb(decision=decision), family=PROPOSITIONAL)[0][0] == 0


def test_a_family_without_a_condition_admits_what_breaks_it():
    lax = replace(MODAL, conditions=MODAL.conditions[1:])
    assert ModalTree(comb("b", None), family=lax).height == 3
    with pytest.raises(LogicError, match="functions"):
        replace(MODAL, contributor=1)
    with pytest.raises(LogicError, match="Family"):
        ModalTree(X, family="modal")


def test_a_long_list_of_faults_is_complete_but_printed_short_and_pickles():
    node = X
    for _ in range(61):
        node = Split("false", node, X)
    with pytest.raises(InvalidTreeError, match=r"and 10 more$") as caught:
        ModalTree(node)
    assert len(pickle.loads(pickle.dumps(caught.value)).violations) == 60
