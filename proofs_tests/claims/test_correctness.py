"""Every model satisfies exactly one class formula: that of the class which the run returns."""

from hypothesis import given

from logic import BOTTOM, Formula, Iff, KripkeModel, holds
from logic.formula import disjunction
from proofs_tests.checks import nontrivial, prove
from proofs_tests.claims.registry import claim
from proofs_tests.claims.statements import arrivals
from proofs_tests.strategies import modal_trees, models
from trees import ModalTree


@claim(
    source="Theorem 2",
    lean="theorem_2",
    nontrivial="the tree has two or more classes and a path of two or more edges",
    each_tree=True,
)
@given(modal_trees(min_splits=1), models())
def test_correctness(tree: ModalTree, model: KripkeModel | None) -> None:
    nontrivial(tree.height >= 2 and len(tree.classes) >= 2)
    prove(classes_match_the_run(tree), model)
    if model is not None:
        label = tree.classify(model)
        assert holds(model, tree.class_formula(label)), (
            f"the run returns {label!r}, but the model falsifies that class's formula"
        )


def classes_match_the_run(tree: ModalTree) -> dict[str, Formula]:
    ends: dict[object, list[Formula]] = {label: [] for label in tree.classes}
    for leaf, arrival in arrivals(tree).items():
        ends[tree.label(leaf)].append(arrival)
    at_most_one, as_the_run = {}, {}
    earlier: Formula = BOTTOM
    for label in tree.classes:
        own = tree.class_formula(label)
        at_most_one[f"the model satisfies the formulas of {label!r} and of another class"] = ~(
            earlier & own
        )
        as_the_run[f"the run and the formula of the class {label!r} disagree"] = Iff(
            own, disjunction(ends[label])
        )
        earlier = own if earlier is BOTTOM else earlier | own
    return {**at_most_one, "the model satisfies no class formula": earlier, **as_the_run}
