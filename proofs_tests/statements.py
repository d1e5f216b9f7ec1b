"""Notions about a tree that several claims share."""

from collections.abc import Iterator

from logic import TOP, Formula
from trees import ModalTree
from trees.tree import skeleton_of


def paths_to_splits(tree: ModalTree) -> Iterator[tuple[str, str]]:
    """Each ``(start, node)`` where the node is no leaf, and ``start`` is it or an ancestor."""
    skeleton = skeleton_of(tree)
    for node in skeleton.splits:
        for start in skeleton.branch(node):
            yield tree.nodes[start], tree.nodes[node]


def arrivals(tree: ModalTree) -> dict[str, Formula]:
    """For each leaf, a formula for "the run ends here". It does not rely on Lemma 1."""
    arrival = {tree.nodes[0]: TOP}
    for node in tree.nodes:
        if children := tree.children(node):
            here, goes_left = arrival.pop(node), tree.path_formula(children[0])
            arrival[children[0]], arrival[children[1]] = here & goes_left, here & ~goes_left
    return {leaf: arrival[leaf] for leaf in tree.leaves}
