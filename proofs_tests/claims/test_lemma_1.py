"""The path formulas of two siblings are each other's negation, from any starting ancestor."""

from hypothesis import given

from logic import Formula, Iff, KripkeModel
from proofs_tests.checks import nontrivial, prove
from proofs_tests.claims.registry import claim
from proofs_tests.claims.statements import paths_to_splits
from proofs_tests.strategies import modal_trees, models
from trees import ModalTree


@claim(
    source="Lemma 1",
    lean="lemma_1",
    nontrivial="the tree has a path of two or more edges, so that the table of formulas is used",
    each_tree=True,
)
@given(modal_trees(min_splits=1), models())
def test_lemma_1(tree: ModalTree, model: KripkeModel | None) -> None:
    nontrivial(tree.height >= 2)
    prove(siblings_are_opposite(tree), model)


def siblings_are_opposite(tree: ModalTree) -> dict[str, Formula]:
    return {
        f"the paths from {start!r} to {left!r} and {right!r} are both true or both false": Iff(
            tree.path_formula(left, start=start), ~tree.path_formula(right, start=start)
        )
        for start, node in paths_to_splits(tree)
        for left, right in [tree.children(node)]
    }
