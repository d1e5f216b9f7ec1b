"""Notions that several claims share."""

from collections.abc import Iterator

from logic import TOP, Formula, is_satisfiable
from logic.limits import check_limit
from proofs_tests.checks import TIMEOUT
from trees import ModalTree
from trees.decisions import is_decision
from trees.tree import skeleton_of

# The paths between all nodes and their ancestors are cubic in a tree's height.
MAX_EDGES_FROM_ANCESTORS = 10_000_000


def is_substantial(f: Formula) -> bool:
    """Whether a formula is contingent, and more than one decision."""
    return not is_decision(f) and all(is_satisfiable(g, timeout=TIMEOUT) for g in (f, ~f))


def paths_to_splits(tree: ModalTree) -> Iterator[tuple[str, str]]:
    """Each ``(start, node)`` where the node is no leaf, and ``start`` is it or an ancestor."""
    skeleton = skeleton_of(tree)
    edges = sum((skeleton.depth[node] + 1) ** 2 for node in skeleton.splits)
    check_limit(edges, MAX_EDGES_FROM_ANCESTORS, "edges in the paths from all ancestors")
    for node in skeleton.splits:
        for start in skeleton.branch(node):
            yield tree.nodes[start], tree.nodes[node]


def arrivals(tree: ModalTree) -> dict[str, Formula]:
    """For each leaf, a formula for "the run ends here". It does not rely on Lemma 1."""
    arrival: dict[str, Formula] = {tree.nodes[0]: TOP}
    for node in tree.nodes:
        if children := tree.children(node):
            here, goes_left = arrival.pop(node), tree.path_formula(children[0])
            arrival[children[0]], arrival[children[1]] = here & goes_left, here & ~goes_left
    return {leaf: arrival[leaf] for leaf in tree.leaves}
