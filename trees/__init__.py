"""Modal decision trees: building, checking, running and learning them."""

from trees.family import MODAL, PROPOSITIONAL, Family
from trees.nodes import Leaf, Split
from trees.tree import ModalTree, load_tree, save_tree
from trees.violations import InvalidTreeError

__all__ = [
    "MODAL",
    "PROPOSITIONAL",
    "Family",
    "InvalidTreeError",
    "Leaf",
    "ModalTree",
    "Split",
    "load_tree",
    "save_tree",
]
