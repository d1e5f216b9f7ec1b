"""Trees whose formulas, runs and faults an independent implementation computed."""

import json

import pytest

from logic import KripkeModel, parse
from trees import InvalidTreeError, ModalTree, load_tree


def rows_of(file):
    rows = [json.loads(line) for line in file.read_text().splitlines()]
    assert rows
    return rows


def test_legal_trees_have_their_known_formulas_and_runs(cases):
    for case in rows_of(cases / "legal-trees.jsonl"):
        tree = ModalTree.from_dict(case["tree"])
        assert tree.to_dict() == case["tree"]
        expected = {node: parse(text) for node, text in case["path_formulas"].items()}
        assert {node: tree.path_formula(node) for node in tree.nodes} == expected
        models = [KripkeModel.from_dict(run["model"]) for run in case["runs"]]
        leaves = [run["leaf"] for run in case["runs"]]
        assert [tree.run(model)[-1] for model in models] == leaves
        assert tree.classify_all(models) == [tree.label(leaf) for leaf in leaves]


def test_illegal_trees_break_their_known_conditions(cases):
    for case in rows_of(cases / "illegal-trees.jsonl"):
        with pytest.raises(InvalidTreeError) as caught:
            ModalTree.from_dict(case["tree"])
        assert case["breaks"] in {fault.condition for fault in caught.value.violations}


def test_the_example_tree(cases):
    tree = load_tree(cases / "example-tree.json")
    assert {node: str(tree.path_formula(node)) for node in ("b", "c", "l3", "l4")} == {
        "b": "true & (true & <>true)",
        "c": "true & (true & <>(true & p))",
        "l3": "true & (<>(true & p) & q)",
        "l4": "true -> (<>(true & p) -> ~q)",
    }
