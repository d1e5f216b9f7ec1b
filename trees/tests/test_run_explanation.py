import json
from dataclasses import replace

from logic import KripkeModel, holds, parse
from trees import MODAL, Leaf, ModalTree, Split, witness_tree
from trees.explanation import MAX_TURNS, explain_run

MODEL = KripkeModel({"a": [], "b": ["p"]}, [("a", "b")], "a")


def test_each_step_names_the_formula_that_sends_the_model_on():
    tree = witness_tree(parse("<>p & q"))
    result = json.loads(json.dumps(explain_run(tree, MODEL).to_dict()))
    run = tree.run(MODEL)
    assert [step["node"] for step in result["steps"]] + [result["leaf"]] == run
    assert (result["class"], result["left_out"]) == ("no", 0)
    assert [step["decision"] for step in result["steps"]] == ["true", "<>true", "p", "~q"]
    for step in result["steps"]:
        assert tree.children(step["node"])[step["side"] == "right"] == step["child"]
        assert parse(step["formula"]) is tree.path_formula(step["child"])
        assert holds(MODEL, parse(step["formula"])) is step["holds"] is True


def test_a_lone_leaf_has_no_steps():
    tree = ModalTree(Leaf("\x1b[31m", name="a b"))
    assert str(explain_run(tree, MODEL)) == r'"a b" is a leaf of class "\u001b[31m"'


def test_a_family_without_lemma_1_is_not_covered_up():
    family = replace(MODAL, path_formula=lambda *_: parse("false"))
    tree = ModalTree(Split("true", Split("q", Leaf(1), Leaf(2)), Leaf(3)), family=family)
    last = explain_run(tree, MODEL).steps[-1]
    assert (last.side, last.holds) == ("right", False)
    assert "false fails" in str(last)


def test_a_long_run_is_cut():
    node = Leaf("end")
    for _ in range(MAX_TURNS + 7):
        node = Split("true", node, Leaf("never"))
    lines = str(explain_run(ModalTree(node), MODEL)).split("\n")
    assert lines[MAX_TURNS:] == ["(7 more steps are left out)", "n207 is a leaf of class end"]
    assert max(map(len, lines)) < 1_000
