"""We vouch only for what we checked: our reading of a fitted model meets the model's own answers.

A reading rests on what scikit-learn's arrays mean today, and a subclass or a later release can
change that. So each tree is asked about the two numbers that lie closest to each of its
thresholds, and each model about the points that a certificate speaks of.
"""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logic.errors import InputError, brief
from trees.representativeness.inputs import LARGEST, Floats
from trees.representativeness.threshold_tree import descend
from trees.representativeness.tree_format import LEAF, Nodes

_CELLS_AT_ONCE = 2**21


def own_answers(model: Any, method: str, points: Floats) -> NDArray[Any]:
    """What a method of the model gives for points whose columns are in its order."""
    with warnings.catch_warnings(), np.errstate(over="ignore", invalid="ignore"):
        warnings.filterwarnings("ignore", "X does not have valid feature names")
        try:
            return np.asarray(getattr(model, method)(points))
        except (ValueError, TypeError, LookupError, AttributeError) as error:
            raise InputError(
                f"this {type(model).__name__} cannot be checked, since its {method} fails on a "
                f"table of numbers: {brief(str(error))}"
            ) from error


def check_answers(model: Any, method: str, points: Floats, ours: NDArray[Any]) -> None:
    """Refuse a model whose ``predict`` or ``apply`` does not give our answers."""
    if not len(points):
        return
    theirs = own_answers(model, method, points)
    if theirs.size == ours.size:
        wrong = (theirs.reshape(ours.shape) != ours).reshape(len(points), -1).any(axis=1)
    else:
        wrong = np.ones(len(points), dtype=bool)
    if wrong.any():
        raise InputError(
            f"this {type(model).__name__} is more than a tree of thresholds: at the point "
            f"{brief(points[wrong.argmax()].tolist())}, its {method} differs from what they give"
        )


def check_reading(estimator: Any, nodes: Nodes, *, labelled: bool) -> None:
    """Refuse a single tree that reaches other leaves, or gives other labels, than its nodes do."""
    for points in probes(nodes):
        leaves = np.zeros(len(points), dtype=np.intp)
        for rows, _, _, child in descend(nodes, points):
            leaves[rows] = child
        check_answers(estimator, "apply", points, leaves)
        if labelled:
            check_answers(estimator, "predict", points, nodes.label[leaves])


def probes(nodes: Nodes) -> Iterator[Floats]:
    """For each node a point that passes each threshold on the way as closely as float32 can."""
    count, width = len(nodes.feature), nodes.width or 1
    splits, largest = np.flatnonzero(nodes.feature != LEAF), np.float32(LARGEST["float32"])
    thresholds = np.clip(np.nan_to_num(nodes.threshold[splits]), -largest, largest)
    below = thresholds.astype(np.float32)
    below = np.where(below > thresholds, np.nextafter(below, -largest), below)
    parent, value = np.zeros(count, dtype=np.intp), np.zeros(count)
    parent[nodes.left[splits]] = parent[nodes.right[splits]] = splits
    value[nodes.left[splits]], value[nodes.right[splits]] = below, np.nextafter(below, largest)

    step = max(1, _CELLS_AT_ONCE // width)
    for start in range(0, count, step):
        at = np.arange(start, min(start + step, count))
        points, rows = np.full((len(at), width), np.nan), np.arange(len(at))
        # Going up, the first threshold on a column is the tightest.
        while (inside := at > 0).any():
            rows, at = rows[inside], at[inside]
            columns = nodes.feature[parent[at]]
            earlier = points[rows, columns]
            points[rows, columns] = np.where(np.isnan(earlier), value[at], earlier)
            at = parent[at]
        yield np.nan_to_num(points, copy=False)
