"""The poster's trees: each split compares one feature with a threshold.

::

    Cut(feature, threshold, left, right) ─┐
    a fitted scikit-learn tree ───────────┼─> ThresholdTree, over flat arrays (Nodes)
    a threshold-tree/1 document ──────────┘
"""

import math
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from logic.errors import InputError, brief
from logic.formats.documents import parse_json, write_json
from logic.formats.text import PathLike, reading
from logic.limits import check_limit
from trees.files.cells import TableLabel
from trees.representativeness.distances import gaps
from trees.representativeness.inputs import Floats, Indices, as_points, encode, in_order
from trees.representativeness.passage import Passage
from trees.representativeness.tree_format import (
    LEAF,
    MAX_THRESHOLD_NODES,
    TREE_FORMAT,
    Nodes,
    read_document,
    write_nodes,
)


@dataclass(frozen=True, eq=False, repr=False)
class Cut:
    """A split on a feature, given by position or by name. A child is a ``Cut`` or a label."""

    feature: int | str
    threshold: float
    left: "Cut | TableLabel"
    right: "Cut | TableLabel"

    def __repr__(self) -> str:
        left, right = ("..." if isinstance(c, Cut) else repr(c) for c in (self.left, self.right))
        return f"Cut({self.feature!r}, {self.threshold!r}, {left}, {right})"


class ThresholdTree:
    """A binary decision tree over points.

    A point goes left when ``x[feature] <= threshold``, or with ``comparison="<"`` as in the
    poster. With ``precision="float32"`` it is rounded first, as scikit-learn does.
    ``features`` is the columns' names or their number.

    >>> tree = ThresholdTree(Cut(0, 0.5, "a", Cut(1, 2.0, "b", "a")))
    >>> tree.predict([[0, 0], [1, 1], [1, 3]]).tolist()
    ['a', 'b', 'a']
    >>> tree.accuracy([[0, 0], [1, 1], [1, 3]], ["a", "b", "b"])
    Fraction(2, 3)
    """

    def __init__(
        self,
        root: Cut | TableLabel,
        *,
        features: Sequence[str] | int | None = None,
        comparison: str = "<=",
        precision: str = "float64",
    ) -> None:
        options = {"features": features, "comparison": comparison, "precision": precision}
        self._nodes = read_document({"format": TREE_FORMAT, **options, "nodes": _entries(root)})

    @classmethod
    def from_sklearn(cls, tree: Any, *, features: Sequence[str] | None = None) -> Self:
        """The tree that predicts as a fitted ``DecisionTreeClassifier`` does, node for node."""
        from trees.representativeness.fitted import classifier_nodes

        return cls._of(classifier_nodes(tree, features))

    @classmethod
    def from_dict(cls, document: Mapping[str, Any]) -> Self:
        """The tree that a ``threshold-tree/1`` document describes."""
        return cls._of(read_document(document))

    def to_dict(self) -> dict[str, Any]:
        """The tree as a ``threshold-tree/1`` document."""
        return write_nodes(self._nodes)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """The tree in a JSON file."""
        with reading(path) as text:
            return cls.from_dict(parse_json(text))

    def save(self, path: PathLike) -> None:
        """Write the tree to a JSON file, whole or not at all."""
        write_json(path, self.to_dict())

    @property
    def features(self) -> tuple[str, ...] | None:
        """The names of the columns that the tree reads, if it has them."""
        return self._nodes.names

    def predict(self, X: Any) -> NDArray[Any]:
        """The label of each point."""
        return self._passage(X).predictions

    def accuracy(self, X: Any, y: Any) -> Fraction:
        """The share of the points that get their own label."""
        predictions = self.predict(X)
        if not (count := len(predictions)):
            raise InputError("an empty set has no accuracy")
        classes: dict[Hashable, int] = {}
        right = encode(y, count, classes) == encode(predictions, count, classes)
        return Fraction(int(right.sum()), count)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ThresholdTree) and self.to_dict() == other.to_dict()

    def __repr__(self) -> str:
        return f"<ThresholdTree with {np.count_nonzero(self._nodes.feature == LEAF)} leaves>"

    @classmethod
    def _of(cls, nodes: Nodes) -> Self:
        tree = cls.__new__(cls)
        tree._nodes = nodes
        return tree

    def _document(self) -> Mapping[str, Any]:
        return self.to_dict()

    def _passage(self, X: Any) -> Passage:
        return follow(self._nodes, points_for(self._nodes, X))


def points_for(nodes: Nodes, X: Any) -> Floats:
    """The points as the tree compares them."""
    needed = nodes.width or int(nodes.feature.max()) + 1
    points = as_points(
        in_order(X, nodes.names, "the tree"), width=needed, precision=nodes.precision
    )
    if points.shape[1] < needed or (nodes.width and points.shape[1] != needed):
        raise InputError(f"the tree reads {needed} columns, but there are {points.shape[1]}")
    return points


def descend(nodes: Nodes, points: Floats) -> Iterator[tuple[Indices, Indices, Floats, Indices]]:
    """Level by level: the rows at a split, that split, the values compared, and the child taken."""
    goes_left = np.less if nodes.comparison == "<" else np.less_equal
    rows, at = np.arange(len(points)), np.zeros(len(points), dtype=np.intp)
    while (inside := nodes.feature[at] != LEAF).any():
        rows, at = rows[inside], at[inside]
        values = points[rows, nodes.feature[at]]
        child = np.where(goes_left(values, nodes.threshold[at]), nodes.left[at], nodes.right[at])
        yield rows, at, values, child
        at = child


def follow(nodes: Nodes, points: Floats) -> Passage:
    """The passage of checked points, in time proportional to the lengths of their ways."""
    leaves = np.zeros(len(points), dtype=np.min_scalar_type(len(nodes.feature)))
    clearances = np.full(len(points), math.inf, dtype=np.complex128)
    splits = np.zeros(len(points), dtype=np.intp)
    for rows, at, values, child in descend(nodes, points):
        leaves[rows] = child
        here = gaps(values, nodes.threshold[at])
        closer = here < clearances[rows]
        clearances[rows[closer]], splits[rows[closer]] = here[closer], at[closer]
    closest = "no split"
    if np.isfinite(clearances).any():
        closest = _split_in_words(nodes, int(splits[clearances.argmin()]))
    return Passage(points, [leaves], nodes.label[leaves], clearances, closest)


def _split_in_words(nodes: Nodes, node: int) -> str:
    column = nodes.feature[node]
    feature = brief(nodes.names[column]) if nodes.names else f"x[{column}]"
    return f"the split {feature} {nodes.comparison} {nodes.threshold[node]:.9g} at node {node}"


def _entries(root: Cut | TableLabel) -> list[dict[str, Any]]:
    """The nodes as the format lists them, level by level."""
    queue, entries = [root], []
    for node in queue:
        if isinstance(node, Cut):
            children = {"left": len(queue), "right": len(queue) + 1}
            entries.append({"feature": node.feature, "threshold": node.threshold, **children})
            queue += [node.left, node.right]
            # One Cut may be used twice, so a few lines can describe a huge tree.
            check_limit(len(queue), MAX_THRESHOLD_NODES, "nodes in a threshold tree")
        else:
            entries.append({"label": node})
    return entries
