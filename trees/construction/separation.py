"""Any labelled modal dataset has a tree that classifies it without error."""

from itertools import product

from logic.bisimulation import distinguishing_formula
from logic.checker import side_by_side
from logic.errors import InputError
from logic.formula import Formula
from logic.recursion import complete
from trees.construction.draft import MAX_BUILT_NODES
from trees.construction.knowledge import SomeWorlds
from trees.construction.questions import Questioner
from trees.construction.site import Tip
from trees.dataset import ModalDataset
from trees.family import GRADED, MODAL, Family
from trees.tree import ModalTree


def separating_tree(
    dataset: ModalDataset, *, family: Family | None = None, max_nodes: int = MAX_BUILT_NODES
) -> ModalTree:
    """A tree that gives each instance its label. It makes no effort to be right on other models.

    While two instances with different labels are together, it asks a formula that tells them
    apart. Only the branches that an instance takes are grown, so nothing is copied. The family is
    by default ``MODAL``, or ``GRADED`` for a dataset with ``counting``.
    """
    if not (labels := dataset.labels):
        raise InputError("only a dataset with labelled instances has a separating tree")
    union, initials = side_by_side(dataset)
    questioner = Questioner(max_nodes)
    stack = [Tip(0, SomeWorlds(union, initials))]
    while stack:
        at = stack.pop()
        assert isinstance(at.known, SomeWorlds)
        first, *rest = initials.searchsorted(at.known.worlds).tolist()
        other = next((i for i in rest if labels[i] != labels[first]), None)
        if other is None:
            questioner.draft.label[at.node] = labels[first]
            continue
        exits = complete(questioner.decide(_difference(dataset, first, other), at))
        stack += exits.passed + exits.failed
    return questioner.draft.finish(labels[0], family or (GRADED if dataset.counting else MODAL))


def _difference(dataset: ModalDataset, first: int, second: int) -> Formula:
    """A formula that tells two instances apart, and counts or looks back only if it has to."""
    for counting, converse in product((False, dataset.counting), (False, dataset.converse)):
        a, b = dataset[first], dataset[second]
        if (f := distinguishing_formula(a, b, counting=counting, converse=converse)) is not None:
            return f
    raise AssertionError("no two instances of a modal dataset are bisimilar")
