"""The flat arrays of a threshold tree, and their format ``threshold-tree/1``."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logic.errors import InputError, brief, located, suggestion
from logic.formats.documents import check_format, check_keys
from logic.limits import check_limit
from trees.representativeness.inputs import Floats, Indices, choose, plain

TREE_FORMAT = "threshold-tree/1"
LEAF = -1
MAX_THRESHOLD_NODES = 4_000_000
_MAX_COLUMNS = 2**31 - 1


@dataclass(frozen=True, eq=False)
class Nodes:
    """One entry for each node, the root first. A leaf has the feature ``LEAF`` and a label."""

    feature: Indices
    threshold: Floats
    left: Indices
    right: Indices
    label: NDArray[Any]
    names: tuple[str, ...] | None
    width: int | None
    comparison: str
    precision: str


def read_document(data: object) -> Nodes:
    """The tree that a document describes."""
    check_format(data, "threshold-tree", 1)
    required = ("format", "comparison", "precision", "nodes")
    document = check_keys(data, "the tree", required, ("features",))
    comparison = choose(document["comparison"], {c: c for c in ("<=", "<")}, "the comparison")
    precision = choose(document["precision"], {p: p for p in ("float32", "float64")}, "precision")
    names, width = read_features(document.get("features"))
    entries = document["nodes"]
    if not isinstance(entries, list | tuple) or not entries:
        raise InputError(f'"nodes" must be a list that starts with the root, not {brief(entries)}')
    count = len(entries)
    check_limit(count, MAX_THRESHOLD_NODES, "nodes in a threshold tree")

    feature, left, right = np.full((3, count), LEAF, dtype=np.intp)
    threshold, label = np.zeros(count), np.full(count, None, dtype=object)
    positions = {name: position for position, name in enumerate(names or ())}
    for node, entry in enumerate(entries):
        with located(f"node {node}"):
            if isinstance(entry, Mapping) and ("label" in entry or len(entry) == 1):
                label[node] = _label(check_keys(entry, "a leaf", ("label",))["label"])
                continue
            split = check_keys(entry, "a split", ("feature", "threshold", "left", "right"))
            feature[node] = _feature(split["feature"], positions, width)
            threshold[node] = _threshold(split["threshold"])
            left[node] = _position(split["left"], count, "the left child")
            right[node] = _position(split["right"], count, "the right child")
    _check_shape(left.tolist(), right.tolist())
    return Nodes(feature, threshold, left, right, label, names, width, comparison, precision)


def write_nodes(nodes: Nodes) -> dict[str, Any]:
    """The document that describes a tree."""
    arrays = (nodes.feature, nodes.threshold, nodes.left, nodes.right, nodes.label)
    entries = [
        {"label": plain(label)}
        if feature == LEAF
        else {
            "feature": nodes.names[feature] if nodes.names else feature,
            "threshold": threshold if math.isfinite(threshold) else str(threshold),
            "left": left,
            "right": right,
        }
        for feature, threshold, left, right, label in zip(
            *(array.tolist() for array in arrays), strict=True
        )
    ]
    return {
        "format": TREE_FORMAT,
        "features": list(nodes.names) if nodes.names else nodes.width,
        "comparison": nodes.comparison,
        "precision": nodes.precision,
        "nodes": entries,
    }


def read_features(features: Any) -> tuple[tuple[str, ...] | None, int | None]:
    """The columns' names and their number, from either or from neither."""
    features = features.tolist() if hasattr(features, "tolist") else features
    if features is None or (type(features) is int and 0 < features <= _MAX_COLUMNS):
        return None, features
    listed = isinstance(features, list | tuple) and len(features) > 0
    if not listed or not all(isinstance(name, str) for name in features):
        raise InputError(
            f'"features" must be the columns\' names or their number, not {brief(features)}'
        )
    [(name, times)] = Counter(features).most_common(1)
    if times > 1:
        raise InputError(f"two features are named {brief(name)}: rename one")
    return tuple(features), len(features)


def _feature(value: object, positions: Mapping[str, int], width: int | None) -> int:
    if not isinstance(value, str):
        return _position(value, width or _MAX_COLUMNS, "the feature")
    if value not in positions:
        hint = suggestion(value, positions) or '; list the columns\' names in "features"'
        raise InputError(f"there is no feature {brief(value)}{hint}")
    return positions[value]


def _position(value: object, count: int, what: str) -> int:
    position = plain(value)
    if type(position) not in (int, float) or not 0 <= position < count or position % 1:
        raise InputError(f"{what} must be a position from 0 to {count - 1}, not {brief(value)}")
    return int(position)


def _threshold(value: Any) -> float:
    # scikit-learn sets missing values apart with an infinite threshold.
    infinite = isinstance(value, str) and value in ("inf", "-inf")
    try:
        number = float(value) if infinite or not isinstance(value, str | bool) else math.nan
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if math.isnan(number) or 1e300 < abs(number) < math.inf:
        raise InputError(f"the threshold must be a number within ±1e300, not {brief(value)}")
    return number


def _label(value: object) -> object:
    label = plain(value)
    if isinstance(label, str | int) or (isinstance(label, float) and math.isfinite(label)):
        return label
    raise InputError(f"a label must be a string or a number, not {brief(value)}")


def _check_shape(left: list[int], right: list[int]) -> None:
    """Each node must be reached from the root in exactly one way."""
    reached, seen = [0], [True] + [False] * (len(left) - 1)
    for node in reached:
        for child in (left[node], right[node]) if left[node] != LEAF else ():
            if seen[child]:
                raise InputError(f"node {node} leads to node {child}, which is in the tree already")
            seen[child] = True
            reached.append(child)
    if len(reached) < len(left):
        raise InputError(f"node {seen.index(False)} cannot be reached from the root, node 0")
