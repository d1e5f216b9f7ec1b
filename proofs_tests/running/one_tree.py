"""The claims for one given tree."""

from logic import Undecided, is_satisfiable
from logic.formula import Modality, conjunction, subformulas
from proofs_tests.checks import TIMEOUT
from proofs_tests.claims.registry import Claim
from proofs_tests.claims.statements import arrivals
from proofs_tests.running.tally import Tally, describe
from proofs_tests.strategies.logical import assorted_worlds
from trees import ModalTree
from trees.tree import skeleton_of


def prove_for_tree(claim: Claim, tree: ModalTree, seed: int) -> Tally:
    """Settle a claim for the tree, and check it on one random model over the tree's alphabet."""
    decisions = conjunction(dict.fromkeys(skeleton_of(tree).decision))
    relations = {f.relation: None for f in subformulas(decisions) if isinstance(f, Modality)}
    model = assorted_worlds(sorted(decisions.letters), list(relations), seed)
    tally = Tally()
    tally.attempt(claim.body, {"tree": tree, "model": model})
    return tally


def unreachable_leaves(tree: ModalTree) -> tuple[str, ...]:
    """The leaves at which no run ends. Any error, as in a family's rule, becomes ``Undecided``."""
    try:
        ends = arrivals(tree).items()
        return tuple(leaf for leaf, f in ends if not is_satisfiable(f, timeout=TIMEOUT))
    except Exception as error:
        raise Undecided(f"the unreachable leaves are not known: {describe(error)}") from error
