"""What the prover can say of the runs of trees."""

from collections import defaultdict
from collections.abc import Iterable

from logic.errors import EngineFault
from logic.formula import (
    BOTTOM,
    TOP,
    Formula,
    conjunction,
    disjunction,
    relations_in,
)
from logic.frames import Frame, read_frame
from logic.limits import check_limit
from logic.model import KripkeModel
from logic.prover import find_model
from logic.rewriting import negate
from trees.nodes import Label
from trees.tree import MAX_FORMULA_EDGES, ModalTree, skeleton_of


def distinguishing_model(a: ModalTree, b: ModalTree, *, frame: Frame = None) -> KripkeModel | None:
    """A model that two trees classify differently, or ``None`` if there is none in the class.

    >>> from logic import parse
    >>> from trees import exact_tree
    >>> a, b = exact_tree(parse("<><>p")), exact_tree(parse("<>p"))
    >>> model = distinguishing_model(a, b)
    >>> a.classify(model) != b.classify(model)
    True
    """
    model = find_model(difference(a, b), frame=frame_of([a, b], frame))
    if model is not None and a.classify(model) == b.classify(model):
        raise EngineFault("the trees agree on the model that was to tell them apart")
    return model


def difference(a: ModalTree, b: ModalTree) -> Formula:
    """What a model satisfies just if two trees give it different classes."""
    ours, theirs = class_conditions(a), class_conditions(b)
    return disjunction(f & negate(theirs.get(label, BOTTOM)) for label, f in ours.items())


def frame_of(trees: Iterable[ModalTree], frame: Frame) -> Frame:
    """The class for each relation of the trees, whichever of them one question names."""
    decisions = dict.fromkeys(d for tree in trees for d in skeleton_of(tree).decision)
    return read_frame(frame, relations_in(conjunction(decisions)))


def reach_conditions(tree: ModalTree) -> list[Formula]:
    """For each node, what a model satisfies just if its run visits the node.

    With Lemma 1 a leaf's is equivalent to its leaf formula, but this holds in any family.
    """
    skeleton = skeleton_of(tree)
    edges = sum(skeleton.depth[split] for split in skeleton.splits)
    check_limit(edges, MAX_FORMULA_EDGES, "edges in the paths of one tree")
    reach: list[Formula] = [TOP] * len(skeleton)
    for split in skeleton.splits:
        left, right = skeleton.children(split)
        question = tree.path_formula(skeleton.names[left])
        reach[left], reach[right] = reach[split] & question, reach[split] & negate(question)
    return reach


def class_conditions(tree: ModalTree) -> dict[Label, Formula]:
    """For each class of a tree, what a model satisfies just if the run gives it that class."""
    leaves = defaultdict(list)
    for label, reach in zip(skeleton_of(tree).label, reach_conditions(tree), strict=True):
        if label is not None:
            leaves[label].append(reach)
    return {label: disjunction(conditions) for label, conditions in leaves.items()}
