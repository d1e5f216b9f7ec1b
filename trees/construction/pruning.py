"""Removing the splits of a tree that make no difference to any model's class."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import product

from logic.errors import Undecided
from logic.frames import Frame
from logic.model import KripkeModel
from logic.prover import find_model, is_satisfiable
from trees.conditions import CONDITIONS
from trees.construction.comparison import difference, frame_of, reach_conditions
from trees.descent import Descent
from trees.family import Family, has_the_papers_paths
from trees.nodes import Label
from trees.run import run_all
from trees.skeleton import Skeleton
from trees.tree import ModalTree, from_skeleton, skeleton_of
from trees.violations import InvalidTreeError


def prune(tree: ModalTree, *, frame: Frame = None) -> ModalTree:
    """A legal tree that is no larger, and gives each model of the class what ``tree`` gives it.

    A subtree in which all models get one class becomes a leaf, and a split gives way to a child
    wherever the prover shows that no class changes. The nodes that are left keep their names. This
    need not be the smallest tree, which ``smallest_tree`` looks for.

    >>> from trees import Leaf, Split
    >>> again = Split("p", Leaf("yes"), Leaf("never"))
    >>> print(prune(ModalTree(Split("p", again, Leaf("no")))))
    n0
    ├─ p ─ n1: yes
    └─ ~p ─ n4: no
    """
    frame = frame_of([tree], frame)
    while True:
        classes, visitors = _visits(tree, frame)
        smaller = _legal(_collapsed(skeleton_of(tree), classes), tree.family) or tree
        # An edit changes only what lies below its split, so the earlier numbers stay right.
        for split in reversed(skeleton_of(smaller).splits):
            smaller = _without(smaller, split, visitors[smaller.nodes[split]], frame) or smaller
        if len(smaller.nodes) == len(tree.nodes):
            return tree
        tree = smaller


def _visits(
    tree: ModalTree, frame: Frame
) -> tuple[list[dict[Label, None]], Mapping[str, list[KripkeModel]]]:
    """The classes that models can get below each node, and some models that visit it."""
    skeleton, visitors = skeleton_of(tree), defaultdict[str, list[KripkeModel]](list)
    classes: list[dict[Label, None]] = [{} for _ in tree.nodes]
    for leaf, reach in enumerate(reach_conditions(tree)):
        if (label := skeleton.label[leaf]) is not None:
            try:
                if (model := find_model(reach, frame=frame)) is None:
                    continue
                models = [model]
            except Undecided:
                models = []
            for node in skeleton.branch(leaf):
                classes[node][label] = None
                visitors[skeleton.names[node]] += models
    return classes, visitors


def _collapsed(tree: Skeleton, classes: Sequence[Mapping[Label, None]]) -> Skeleton:
    """The tree with a leaf for each subtree that has at most one class."""
    kept, labels = [], list(tree.label)
    for node in range(len(tree)):
        if node == 0 or len(classes[tree.parent[node]]) > 1:
            kept.append(node)
            if len(classes[node]) <= 1:
                labels[node] = next(iter(classes[node]), tree.label[tree.end[node] - 1])
    return _part(replace(tree, label=labels), kept)


def _without(
    tree: ModalTree, split: int, visitors: Sequence[KripkeModel], frame: Frame
) -> ModalTree | None:
    """The tree with a split's place taken by a child, if some such tree is legal and equivalent."""
    whole = skeleton_of(tree)
    # The other branches cannot tell, so the candidates are tried on this one alone.
    local = tuple(condition for condition in tree.family.conditions if condition in CONDITIONS)
    family = replace(tree.family, conditions=local)
    branch = _branch_alone(whole, split)
    if (before := _legal(branch, family)) is None:
        return None
    expected = _classes(before, visitors)
    for choice, candidate in _contractions(branch, branch.number[whole.names[split]]):
        if (after := _legal(candidate, family)) and _classes(after, visitors) == expected:
            try:
                if is_satisfiable(difference(before, after), frame=frame):
                    continue
            except Undecided:
                continue
            if smaller := _legal(_contracted(whole, split, *choice), tree.family):
                return smaller
    return None


def _classes(tree: ModalTree, models: Sequence[KripkeModel]) -> Sequence[Label | None]:
    """As ``classify_all``. Most candidates fail here, so their formulas are not worth building."""
    if not has_the_papers_paths(tree.family):
        return tree.classify_all(models)
    skeleton = skeleton_of(tree)
    return [skeleton.label[leaf] for leaf in run_all(skeleton, partial(Descent, skeleton), models)]


def _contractions(tree: Skeleton, split: int) -> Iterator[tuple[tuple[bool, ...], Skeleton]]:
    """Each different tree that ``_contracted`` can give, with its choices."""
    seen = []
    for choice in product((True, False), repeat=3):
        if tree.is_leaf(tree.children(split)[not choice[0]]):
            continue
        if (candidate := _contracted(tree, split, *choice)) not in seen:
            seen.append(candidate)
            yield choice, candidate


def _contracted(tree: Skeleton, split: int, left: bool, own_back: bool, retarget: bool) -> Skeleton:
    """The tree in which a split has merged with its left or right child, and lost the other.

    It keeps its ``own_back``-edge or takes the child's. Back-edges to the child are lost, unless
    they ``retarget`` to it.
    """
    child = tree.children(split)[not left]
    parent = [split if node == child else node for node in tree.parent]
    back = [split if node == child and retarget else node for node in tree.back]
    if not own_back:
        back[split] = back[child]
    kept = [
        *range(split + 1),
        *range(child + 1, tree.end[child]),
        *range(tree.end[split], len(tree)),
    ]
    return _part(replace(tree, parent=parent, back=back), kept)


def _branch_alone(tree: Skeleton, split: int) -> Skeleton:
    """The way to a split and the subtree below it, with a leaf at each turning off the way."""
    way = tree.branch(split)
    turnings = {child for node in way[:-1] for child in tree.children(node)}.difference(way)
    labels = list(tree.label)
    for node in turnings:
        labels[node] = tree.label[tree.end[node] - 1]
    kept = sorted({*way, *turnings, *range(split, tree.end[split])})
    return _part(replace(tree, label=labels), kept)


def _part(tree: Skeleton, kept: Sequence[int]) -> Skeleton:
    """Some nodes, renumbered. Back-edges stay only between those of them that are splits."""
    place = {node: i for i, node in enumerate(kept)}
    splits = {node: place[node] for node in kept if not tree.is_leaf(node)}
    return Skeleton(
        [tree.names[node] for node in kept],
        [place.get(tree.parent[node], -1) for node in kept],
        [tree.decision[node] for node in kept],
        [splits.get(tree.back[node], i) if node in splits else i for node, i in place.items()],
        [tree.label[node] for node in kept],
    )


def _legal(tree: Skeleton, family: Family) -> ModalTree | None:
    try:
        return from_skeleton(tree, family)
    except InvalidTreeError:
        return None
