"""Modal decision trees: building, checking, running and learning them."""

from trees.dataset import ModalDataset
from trees.family import MODAL, PROPOSITIONAL, Family
from trees.nodes import Leaf, Split
from trees.structures import Threshold, interval_model, rectangle_model, row_model
from trees.tree import ModalTree, load_tree, save_tree
from trees.violations import InvalidTreeError

__all__ = [
    "MODAL",
    "PROPOSITIONAL",
    "Family",
    "InvalidTreeError",
    "Leaf",
    "ModalDataset",
    "ModalTree",
    "Split",
    "Threshold",
    "interval_model",
    "load_tree",
    "rectangle_model",
    "row_model",
    "save_tree",
]
