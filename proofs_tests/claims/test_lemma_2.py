"""Every formula has a tree with two leaves whose path formulas are equivalent to it and to its
negation.
"""

from hypothesis import given
from hypothesis import strategies as st

from logic import And, Formula, Iff, Implies, KripkeModel, Or, parse
from proofs_tests.checks import LeftOpen, by_construction, exhibit, nontrivial, prove
from proofs_tests.claims.registry import claim
from proofs_tests.claims.statements import family_formulas, is_substantial
from proofs_tests.claims.witnesses import search_for_witness
from proofs_tests.readings import current_family
from proofs_tests.strategies import models
from trees import ModalTree
from trees.construction import witness_tree

# A family can be refuted only by a formula small enough to search for its witness.
operands = st.sampled_from(["p", "q", "<>p", "<>q", "[]p", "[]q", "~p", "<>~p", "[]~q"]).map(parse)
small = st.tuples(st.sampled_from([And, Or, Implies, Iff]), operands, operands).map(
    lambda parts: parts[0](parts[1], parts[2])
)


@claim(
    source="Lemma 2",
    lean="lemma_2",
    nontrivial="the formula is neither valid nor unsatisfiable, and is more than one decision",
)
@given(small | family_formulas() | family_formulas(max_size=20), models())
def test_lemma_2(formula: Formula, model: KripkeModel) -> None:
    nontrivial(is_substantial(formula))
    try:
        with by_construction("the usual witness"):
            exhibit(tree=(tree := witness_tree(formula, family=current_family())))
            prove(is_witness(tree, formula), model)
    except LeftOpen:
        exhibit(tree=None)
        prove(is_witness(search_for_witness(formula, current_family()), formula), model)


def is_witness(tree: ModalTree, f: Formula) -> dict[str, Formula]:
    return {
        "the leaf 'yes' and the formula disagree": Iff(tree.path_formula("yes"), f),
        "the leaf 'no' and the formula's negation disagree": Iff(tree.path_formula("no"), ~f),
    }
