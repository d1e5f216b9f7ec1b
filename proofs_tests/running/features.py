"""What examples look like: the features that the report counts."""

from logic import Formula, KripkeModel
from logic.formula import Modality
from proofs_tests.checks import observe
from trees import ModalTree
from trees.decisions import must_point_above
from trees.tree import skeleton_of


def observe_argument(name: str, value: object) -> None:
    """Count the features of a tree, a model or a formula. Other values have none."""
    if isinstance(value, ModalTree):
        _observe_tree(name, value)
    elif isinstance(value, KripkeModel):
        sources = {edge[0] for edge in value.edges}
        observe(f"{name}: worlds", _band(len(value.worlds)))
        observe(f"{name}: has a dead end", len(sources) < len(value.worlds))
        observe(f"{name}: has a loop", any(edge[0] == edge[1] for edge in value.edges))
    elif isinstance(value, Formula):
        observe(f"{name}: nodes", _band(value.size))
        observe(f"{name}: modal depth", _band(value.modal_depth))


def _observe_tree(name: str, value: ModalTree) -> None:
    tree = skeleton_of(value)
    nested = any(
        tree.is_above(outer_target, target) and tree.is_above(node, outer)
        for node, target in tree.back_edges
        for outer, outer_target in tree.back_edges
    )
    relations = {f.relation for f in tree.decision if isinstance(f, Modality)}
    below_false = any(must_point_above(tree.decision[node]) for node in tree.splits)
    observe(f"{name}: height", _band(value.height))
    observe(f"{name}: back-edges", "nested" if nested else "some" if tree.back_edges else "none")
    observe(f"{name}: goes on below false or []false", below_false)
    observe(f"{name}: relations", _band(len(relations)))


def _band(number: int) -> str:
    """Small numbers as they are, and larger ones by powers of two."""
    low = 1 << number.bit_length() >> 1
    return str(number) if number < 8 else f"{low} to {2 * low - 1}"
