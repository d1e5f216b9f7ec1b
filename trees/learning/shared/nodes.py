"""Learned trees in JSON: their nodes in preorder, one tree after the other."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeVar

import numpy as np

from logic.errors import InputError, brief, located
from trees.learning.shared.tree import LearnedTree, Q

T = TypeVar("T", bound=LearnedTree[Any])

_FIGURES = ("counts", "weights")


def write_nodes(
    tree: LearnedTree[Q], write: Callable[[Q], dict[str, Any]], *, inner_counts: bool = False
) -> Iterator[dict[str, Any]]:
    """``write`` gives a question's keys. A leaf has ``counts``, and ``weights`` if any."""
    for node, asked in enumerate(tree.questions):
        entry = {} if asked is None else write(asked)
        if asked is None or inner_counts:
            entry["counts"] = tree.counts[node].tolist()
        if asked is None and tree.weights is not None:
            entry["weights"] = tree.weights[node].tolist()
        yield entry


def read_nodes(
    kind: type[T], nodes: object, classes: int, read: Callable[[Any], Any], *, one: bool
) -> list[T]:
    """The trees, or ``one`` tree. ``read`` makes a question of the other keys of a split."""
    if not isinstance(nodes, list) or not nodes:
        raise InputError(f"the nodes must be a list with entries, not {brief(nodes)}")
    trees: list[T] = []
    questions: list[Any] = []
    wanted = 1
    for number, node in enumerate(nodes):
        if one and trees:
            raise InputError(f"node {number} comes after the end of the tree")
        with located(f"node {number}"):
            if not isinstance(node, Mapping):
                raise InputError(f"must be an object, not {brief(node)}")
            asked = {key: value for key, value in node.items() if key not in _FIGURES}
            questions.append(read(asked) if asked else None)
        if not (wanted := wanted + (1 if asked else -1)):
            first = number + 1 - len(questions)
            trees.append(_counted(kind, questions, nodes[first : number + 1], first, classes))
            questions, wanted = [], 1
    if questions:
        raise InputError("the nodes end in the middle of a tree")
    return trees


def _counted(kind: type[T], questions: list[Any], nodes: list[Any], first: int, classes: int) -> T:
    counts = np.zeros((len(nodes), classes), np.int64)
    weights = np.zeros(counts.shape) if any("weights" in node for node in nodes) else None
    for number, (node, asked) in enumerate(zip(nodes, questions, strict=True)):
        with located(f"node {first + number}"):
            what = "a leaf" if asked is None else "a split"
            if asked is None or "counts" in node:
                counts[number] = _row(node.get("counts"), f"{what} needs a count", classes, (int,))
            if asked is None and weights is not None:
                row = node.get("weights")
                weights[number] = _row(row, "a leaf needs a weight", classes, (int, float))
                if ((weights[number] > 0) != (counts[number] > 0)).any():
                    raise InputError("exactly the classes with instances must have a weight")
            elif "weights" in node:
                raise InputError("only a leaf has weights")
    tree = kind.of_leaves(questions, counts, weights)
    for number in tree.splits:
        if counts[number].any() and (counts[number] != tree.counts[number]).any():
            raise InputError(f"node {first + number}: its counts are not the sum of its branches'")
    return tree


def _row(row: object, need: str, classes: int, types: tuple[type, ...]) -> list[Any]:
    limit = 1e300 if float in types else 2**40
    if not isinstance(row, list) or len(row) != classes:
        raise InputError(f"{need} for each of {classes} classes, not {brief(row)}")
    if not all(type(n) in types and 0 <= n < limit for n in row):
        raise InputError(f"{need} from 0 to {limit:.0e} for each class, not {brief(row)}")
    if not any(row):
        raise InputError(f"{need} above 0 for at least 1 class")
    return row
