"""What the tree and the forest for series and images share, once they are fitted."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar, Self

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state

from logic import KripkeModel
from logic.errors import InputError, brief
from logic.formats.documents import check_keys
from logic.models.flat import Indices
from trees.learning.document import Contents, read_document, write_document
from trees.learning.explaining.findings import findings
from trees.learning.explaining.picture import RuleArtist
from trees.learning.instances import Schema, read_instances
from trees.learning.rules import counted_rule
from trees.learning.search.cuts import StepSearch
from trees.learning.search.growth import Growth
from trees.learning.search.options import plan, schema_of
from trees.learning.shared.checks import amount, check_fitted, encode_labels, instance_weights
from trees.learning.shared.justification import Justification
from trees.learning.steps.implication import essential
from trees.learning.steps.margins import passage
from trees.learning.steps.premises import StepPremise, requirements
from trees.learning.steps.tree import Step, StepTree, leaves_reached, tables
from trees.representativeness.passage import Passage
from trees.structures.features import Feature, Values
from trees.structures.models import grid_model
from trees.structures.relations import is_identity


class StepClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Some trees of steps, whose leaves' class shares are averaged."""

    _KIND: ClassVar[str]

    # Pickles of version 0.1.0 lack these options.
    class_weight: Any = None
    ccp_alpha = 0.0

    classes_: NDArray[Any]
    _schema: Schema
    _trees: Sequence[StepTree]

    def predict(self, X: Any) -> NDArray[Any]:
        """The most probable class of each instance. Of equally probable ones, the first."""
        shares = self.predict_proba(X)
        return np.asarray(self.classes_[shares.argmax(axis=1)])

    def predict_proba(self, X: Any) -> Values:
        """For each instance, the probability of each of ``classes_``."""
        return self._shares(self._leaves(X))

    @property
    def feature_importances_(self) -> Values:
        """For each channel, its share of the entropy that the steps remove."""
        check_fitted(self)
        gains = np.zeros(len(self._schema.names))
        for tree in self._trees:
            left = tree.impurities
            for node, step in tree.splits.items():
                gains[step.channel] += max(0, left[node] - left[node + 1] - left[tree.right[node]])
        return gains / (gains.sum() or 1)

    def to_model(self, x: Any) -> KripkeModel:
        """One instance as a Kripke model, over the letters and relations that were learned."""
        steps = self._steps()
        data = self._schema.instance(x)
        relations = sorted({step.relation for step in steps if not is_identity(step.relation)})
        letters = [step.letter for step in steps]
        return grid_model(data, letters, self._schema.names, (), relations, self._schema.resolution)

    def to_dict(self) -> dict[str, Any]:
        """The format ``modal-classifier``."""
        check_fitted(self)
        parts = self._trees, self._schema, self.classes_
        return write_document(Contents(self._KIND, self.get_params(deep=False), *parts))

    @classmethod
    def from_dict(cls, data: Mapping[str, Any], *, features: Iterable[Feature] = ()) -> Self:
        """Read the format ``modal-classifier``. ``features`` has the functions that it names."""
        kind, options, trees, schema, classes = read_document(data, features)
        if kind != cls._KIND:
            raise InputError(f"it holds a {kind}, not a {cls._KIND}")
        estimator = cls(**check_keys(options, "'options'", (), cls().get_params()))
        estimator._adopt(trees, schema, classes)
        return estimator

    def _justification(self, data: Values, tree: StepTree, leaf: int, won: int) -> Justification:
        """Why an instance is in a leaf, whose rule is counted for the class numbered ``won``."""
        premise, counts = self._premises_of(tree, [leaf])[leaf], tree.counts[leaf]
        label = self.classes_.tolist()[won]
        rule = counted_rule(premise, label, counts[won], counts.sum(), tree.counts[0].sum())
        found = findings(premise, data)
        return Justification(rule, found, RuleArtist(rule, self._schema, data, found))

    def _premises_of(self, tree: StepTree, leaves: list[int]) -> dict[int, StepPremise]:
        found, schema = dict(requirements(tree)), self._schema
        return {leaf: StepPremise(essential(found[leaf], schema.axes), schema) for leaf in leaves}

    def _instance(self, x: Any) -> Values:
        check_fitted(self)
        return self._schema.instance(x)

    def _document(self) -> Mapping[str, Any]:
        """For ``certify``, as is ``_passage``."""
        return self.to_dict()

    def _passage(self, X: Any) -> Passage:
        steps, instances = self._steps(), self._schema.instances(X)
        leaves = self._leaves(instances)
        predictions = self.classes_[self._shares(leaves).argmax(axis=1)]
        return passage(instances, steps, self._schema.resolution, leaves, predictions)

    def _prepare(
        self, X: Any, y: Any, sample_weight: Any = None
    ) -> tuple[StepSearch, Growth, Schema, NDArray[Any]]:
        instances, found = read_instances(X, self.channel_names)
        classes, labels = encode_labels(y, len(instances))
        amount(self.ccp_alpha, "ccp_alpha")
        weights = instance_weights(sample_weight, self.class_weight, classes, labels)
        if weights is not None:
            kept = np.flatnonzero(weights)
            instances, labels, weights = [instances[i] for i in kept], labels[kept], weights[kept]
        options = self.get_params(deep=False)
        schema, training = schema_of(options, found), (instances, labels, len(classes), weights)
        return *plan(options, schema, *training, sparing=self._KIND == "tree"), schema, classes

    def _adopt(self, trees: Sequence[StepTree], schema: Schema, classes: NDArray[Any]) -> None:
        self._trees, self._schema, self.classes_ = trees, schema, classes
        self.channel_names_, self.n_features_in_ = list(schema.names), len(schema.names)

    def _steps(self) -> list[Step]:
        check_fitted(self)
        return [step for tree in self._trees for step in tree.splits.values()]

    def _leaves(self, X: Any) -> Indices:
        """For each instance and tree, the number of the leaf."""
        steps = self._steps()
        batches = tables(self._schema.instances(X), steps, self._schema.resolution)
        return np.hstack([[leaves_reached(t, table) for t in self._trees] for table in batches]).T

    def _shares(self, leaves: Indices) -> Values:
        total = np.zeros((len(leaves), len(self.classes_)))
        for tree, reached in zip(self._trees, leaves.T, strict=True):
            total += tree.shares[reached]
        return total / len(self._trees)

    def _seeds(self, count: int) -> list[int]:
        try:
            random = check_random_state(self.random_state)
        except ValueError:
            raise InputError(
                f"random_state is None, a seed from 0 to 2**32 - 1 or a RandomState, "
                f"not {brief(self.random_state)}"
            ) from None
        return list(map(int, random.randint(2**31 - 1, size=count)))

    def _jobs(self) -> int:
        if self.n_jobs == 0 or not isinstance(self.n_jobs, int | np.integer | None):
            raise InputError(f"n_jobs is None, a count or -1 for all, not {brief(self.n_jobs)}")
        return int(effective_n_jobs(self.n_jobs))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.three_d_array = False, True
        return tags
