"""The scikit-learn estimator."""

from collections.abc import Callable, Mapping
from math import inf, sqrt
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin

from logic.checker import side_by_side
from logic.errors import InputError, printable, whole_number
from logic.formula import Formula, Modality, conjunction, subformulas
from logic.model import KripkeModel
from trees.learning.estimators import amount, check_fitted, encode_labels, tree_label
from trees.learning.kripke.document import Stored, from_document, to_document
from trees.learning.kripke.growth import grow, within_budget
from trees.learning.kripke.search import Bounds, Search
from trees.structures.graphs import (
    NODE,
    as_instances,
    as_models,
    is_seen_from_outside,
    warn_of_other_kind,
    warn_of_unread_attributes,
)


class KripkeRule(NamedTuple):
    """If ``formula`` holds in a model, its class is ``label``.

    ``support`` is the share of the training instances that the rule decides, and ``confidence`` is
    the share of those that have its class.
    """

    formula: Formula
    label: Any
    support: float
    confidence: float


class KripkeTreeClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Learns a full modal decision tree from labelled Kripke models or networkx graphs.

    Each split asks a modal formula. One is made if it gains more information than its nodes cost,
    at ``size_penalty * sqrt(instances)`` bits each. ``max_depth`` and ``min_samples_leaf`` bound
    the tree of formulas, and ``max_nodes`` bounds ``tree_``, the ``ModalTree`` that asks them edge
    by edge. Fitting has no random choices.

    >>> from logic import KripkeModel
    >>> X = [KripkeModel({0: [], 1: ps}, [(0, 1)], 0) for ps in (["p"], ["p", "q"], ["q"], [])]
    >>> print(KripkeTreeClassifier().fit(X, ["sees p", "sees p", "not", "not"]))
    if <>p:
        sees p  (2 of 2)
    else:
        not  (2 of 2)
    """

    def __init__(
        self,
        *,
        max_depth: int | None = None,
        min_samples_leaf: int = 1,
        max_formula_size: int = 12,
        size_penalty: float = 0.2,
        max_nodes: int = 5_000,
    ) -> None:
        self.max_depth = max_depth
        self.min_samples_leaf = min_samples_leaf
        self.max_formula_size = max_formula_size
        self.size_penalty = size_penalty
        self.max_nodes = max_nodes

    def fit(self, X: Any, y: Any, *, progress: Callable[[int], None] | None = None) -> Self:
        """Learn from models and their classes. ``progress`` is told of the instances settled."""
        if not (models := as_models(instances := as_instances(X))):
            raise InputError("there are no instances to learn from")
        warn_of_unread_attributes(instances)
        warn_of_other_kind(models, is_seen_from_outside(models[0]), "instance 0")
        classes, codes = encode_labels(y, len(models))
        max_depth = inf if self.max_depth is None else whole_number(self.max_depth, "max_depth", 0)
        max_nodes = whole_number(self.max_nodes, "max_nodes", 1)
        bits_per_node = amount(self.size_penalty, "size_penalty") * sqrt(len(models))
        bounds = Bounds(
            min(max(bits_per_node, 1e-6), 1e12),  # never 0, so that ties go to the smaller formula
            whole_number(self.max_formula_size, "max_formula_size", 1),
            whole_number(self.min_samples_leaf, "min_samples_leaf", 1),
        )
        union, initials = side_by_side(models)
        search = Search(union, initials, codes, bounds)
        grown = grow(search, initials, codes, max_depth, progress or (lambda _: None))
        self._rules, self.tree_ = within_budget(grown, list(map(tree_label, classes)), max_nodes)
        self.classes_ = classes
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """The class that ``tree_`` gives each model."""
        models = self._models(X)
        position = {tree_label(label): i for i, label in enumerate(self.classes_)}
        found = self.tree_.classify_all(models)
        return self.classes_[np.array([position[label] for label in found], np.intp)]

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """For each model, the shares of the classes among the training instances of its rule."""
        union, initials = side_by_side(self._models(X))
        counts = self._rules.counts[self._rules.leaves(union, initials)]
        return np.asarray(counts / counts.sum(axis=1, keepdims=True))

    def rules(self) -> list[KripkeRule]:
        """One rule for each leaf of the tree of formulas. Exactly one holds in any model."""
        check_fitted(self)
        rules, total = [], int(self._rules.counts[0].sum())
        for node, facts in self._rules.branches():
            if node not in self._rules.questions:
                label, right, count = self._verdict(node)
                rules.append(KripkeRule(conjunction(facts), label, count / total, right / count))
        return rules

    def to_dict(self) -> dict[str, Any]:
        """The format ``kripke-classifier/1``."""
        check_fitted(self)
        return to_document(Stored(self.get_params(), self.classes_, self._rules, self.tree_))

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        """Read the format ``kripke-classifier/1``."""
        stored = from_document(data, tuple(cls().get_params()))
        fitted = cls(**stored.options)
        fitted.classes_, fitted._rules, fitted.tree_ = stored.classes, stored.rules, stored.tree
        return fitted

    def __str__(self) -> str:
        if not hasattr(self, "classes_"):
            return repr(self)
        lines: list[str] = []
        questions = self._rules.questions
        otherwise = {question.no for question in questions.values()}
        for node, facts in self._rules.branches():
            indent = "    " * len(facts)
            if node in otherwise:
                lines.append(f"{indent[4:]}else:")
            if node in questions:
                lines.append(f"{indent}if {questions[node].formula}:")
            else:
                lines.append("{}{}  ({} of {})".format(indent, *self._verdict(node)))
        return "\n".join(map(printable, lines))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        return tags

    def _models(self, X: Any) -> list[KripkeModel]:
        check_fitted(self)
        models = as_models(X)
        if first := self._rules.questions.get(0):
            parts = subformulas(first.formula)
            outside = any(isinstance(f, Modality) and f.relation == NODE for f in parts)
            warn_of_other_kind(models, outside, "the training instances")
        return models

    def _verdict(self, node: int) -> tuple[Any, int, int]:
        """A leaf's class, its training instances of that class, and all its training instances."""
        counts = self._rules.counts[node]
        return self.classes_.tolist()[counts.argmax()], int(counts.max()), int(counts.sum())
