"""Any labelled modal dataset has a tree that classifies it without error."""

import numpy as np

from logic.bisimulation import distinguishing_formula
from logic.checker import label, side_by_side
from logic.errors import InputError
from logic.formula import Formula
from logic.models.flat import Indices, Mask
from trees.construction.draft import MAX_BUILT_NODES
from trees.construction.knowledge import Instances
from trees.construction.questions import Builder, Step
from trees.dataset import ModalDataset
from trees.tree import ModalTree


def separating_tree(dataset: ModalDataset) -> ModalTree:
    """A tree that gives each instance its label. It makes no effort to be right on other models.

    While two instances with different labels are together, it asks a formula that tells them
    apart. Only the branches that an instance takes are grown, so nothing is copied.
    """
    if not (labels := dataset.labels):
        raise InputError("only a dataset with labelled instances has a separating tree")
    union, initials = side_by_side(dataset)
    builder = Builder(MAX_BUILT_NODES)

    def truth(f: Formula) -> Mask:
        return label(union, f)[initials]

    def separate(group: Indices) -> Step:
        first = group[0]
        other = next((i for i in group if labels[i] != labels[first]), None)
        if other is None:
            return builder.leaf(labels[first])
        f = distinguishing_formula(dataset[first], dataset[other])
        assert f is not None, "no two instances of a modal dataset are bisimilar"
        true = truth(f)[group]
        return builder.decide(
            f, lambda at: separate(group[true])(at), lambda at: separate(group[~true])(at)
        )

    everyone = Instances(truth, np.ones(len(dataset), bool))
    return builder.build(separate(np.arange(len(dataset))), everyone, labels[0])
