"""A path of h edges has a formula of at most 5h nodes, in the paper's grammar, and a run evaluates
one such formula on each level. So a run is polynomial in the tree's height and the model's size.
"""

from unittest.mock import patch

from hypothesis import given

from logic import (
    TOP,
    And,
    Box,
    Diamond,
    Formula,
    GradedBox,
    GradedDiamond,
    Implies,
    KripkeModel,
    checker,
)
from proofs_tests.checks import Refuted, nontrivial, observe
from proofs_tests.claims.registry import claim
from proofs_tests.strategies import modal_trees, models
from proofs_tests.strategies.decisions import counts
from trees import Family, ModalTree
from trees.family import allows
from trees.tree import skeleton_of


@claim(
    source="Theorem 1",
    lean="theorem_1",
    nontrivial="the tree has a path of two or more edges, and the run evaluates a formula",
    each_tree=True,
)
@given(modal_trees(min_splits=1), models())
def test_efficiency(tree: ModalTree, model: KripkeModel) -> None:
    skeleton = skeleton_of(tree)
    # Besides its decision, an edge adds two connectives and one "true". The paper's have 2 nodes.
    per_edge = 3 + max(2, *(decision.size for decision in skeleton.decision))
    for node, h in zip(tree.nodes[1:], skeleton.depth[1:], strict=True):
        f = tree.path_formula(node)
        if f.size > per_edge * h:
            raise Refuted(f"the {h} edges to {node!r} give a formula of {f.size} nodes", formula=f)
        if not in_grammar(f, tree.family):
            raise Refuted(f"the formula of {node!r} is outside the paper's grammar", formula=f)

    with patch.object(checker, "label", wraps=checker.label) as evaluate:
        h = len(tree.run(model)) - 1
    sizes = [call.args[1].size for call in evaluate.call_args_list]
    nontrivial(tree.height >= 2 and sizes)
    observe("formulas that the run evaluates", len(sizes))
    assert len(sizes) <= h, f"a run of {h} edges evaluates {len(sizes)} formulas"
    assert sum(sizes) <= per_edge * h * (h + 1) // 2, (
        f"a run of {h} edges evaluates {sum(sizes)} nodes"
    )


def in_grammar(f: Formula, family: Family) -> bool:
    """``φ ::= λ | λ & (φ & φ) | λ -> (φ -> φ) | <>(φ & φ) | [](φ -> φ)``, with any counts."""
    waiting = [f]
    while waiting:
        match waiting.pop():
            case decision if decision is TOP or allows(family, decision):
                pass
            case And(first, And(a, b)) | Implies(first, Implies(a, b)) if allows(family, first):
                waiting += a, b
            case Diamond(And(a, b)) | Box(Implies(a, b)):
                waiting += a, b
            case GradedDiamond(And(a, b)) | GradedBox(Implies(a, b)) if counts(family):
                waiting += a, b
            case _:
                return False
    return True
