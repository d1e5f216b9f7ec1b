"""A fitted scikit-learn tree as a propositional modal tree over ``row_model``."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from logic import Formula, Not
from trees.family import PROPOSITIONAL
from trees.learning.shared.checks import tree_label
from trees.nodes import Leaf, Split
from trees.representativeness.fitted import classifier_nodes
from trees.representativeness.tree_format import LEAF
from trees.structures.arrays import attribute_names
from trees.structures.threshold import Threshold
from trees.tree import ModalTree


def from_sklearn(tree: Any, *, names: Sequence[str] | None = None) -> ModalTree:
    """The tree that classifies each ``row_model`` as a ``DecisionTreeClassifier`` does the row.

    Node ``n3`` is scikit-learn's node 3. No letter is true of NaN, so where missing values go left
    the left edge is ``~"value[x] > t"``, and elsewhere it is ``"value[x] <= t"``.

    >>> from sklearn.tree import DecisionTreeClassifier
    >>> from trees.structures import row_model
    >>> tree = from_sklearn(DecisionTreeClassifier().fit([[0], [1], [1]], ["low", "high", "high"]))
    >>> print(low := tree.class_formula("low"))
    true & "value[V1] <= 0.5000000298023224"
    >>> tree.classify(row_model([0.5 + 1e-9], low))
    'low'
    """
    nodes = classifier_nodes(tree, names)
    attributes = attribute_names(nodes.names, tree.n_features_in_)
    parts: dict[int, Split | Leaf] = {}
    for node in reversed(range(len(nodes.feature))):  # a child's number is above its parent's
        if nodes.feature[node] == LEAF:
            parts[node] = Leaf(tree_label(nodes.label[node]), name=f"n{node}")
            continue
        attribute, value = attributes[nodes.feature[node]], _unrounded(nodes.threshold[node])
        decision: Formula = Threshold("value", attribute, "<=", value).to_atom()
        if tree.tree_.missing_go_to_left[node]:
            decision = Not(Threshold("value", attribute, ">", value).to_atom())
        children = parts.pop(nodes.left[node]), parts.pop(nodes.right[node])
        parts[node] = Split(decision, *children, name=f"n{node}")
    return ModalTree(parts[0], family=PROPOSITIONAL)


def _unrounded(threshold: float) -> float:
    """The greatest float64 that is at most the threshold once it is rounded to float32."""
    if threshold >= float(np.finfo(np.float32).max):  # the split only sets missing values apart
        return math.inf
    below = np.float32(threshold)
    if float(below) > threshold:
        below = np.nextafter(below, np.float32(-np.inf))
    middle = (float(below) + float(np.nextafter(below, np.float32(np.inf)))) / 2
    return middle if np.float32(middle) == below else math.nextafter(middle, -math.inf)
