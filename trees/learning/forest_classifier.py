"""A random forest (Breiman, 2001) of modal decision trees."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NoReturn, Self

import numpy as np
from joblib import Parallel, delayed

from logic.errors import InputError, brief, counted, whole_number
from logic.models.flat import Indices
from trees.learning.base import StepClassifier
from trees.learning.rule_lists import RuleList, covering
from trees.learning.search.cuts import StepSearch
from trees.learning.search.growth import Growth, grow
from trees.learning.shared.checks import check_fitted, encode_labels, warn_of_unpredicted
from trees.learning.shared.justification import Justification
from trees.learning.steps.tree import StepTree
from trees.learning.tree_classifier import ModalTreeClassifier
from trees.structures.features import Feature

_TREES_IN_A_TASK = 10  # a worker in another process tabulates the features anew for each task


class ModalForestClassifier(StepClassifier):
    """``n_estimators`` trees, each of which tries a random part of the candidates at each node.

    With ``bootstrap``, each also learns from a sample drawn with replacement. Trees are trained
    through joblib: in ``n_jobs`` threads, or on the backend in force, such as Dask. One
    ``random_state`` gives one forest, however the work is spread. The other options are those of
    ``ModalTreeClassifier``, but on series the default features take slopes and curvatures more
    readily.

    >>> X = [[[0, 0, 9, 0]], [[9, 0, 0]], [[1, 0, 1, 0]], [[0, 1, 1, 0, 0]]]
    >>> forest = ModalForestClassifier(n_estimators=20, random_state=0).fit(X, [1, 1, 0, 0])
    >>> forest.predict([[[8, 0, 8]], [[0, 1]]])
    array([1, 0])
    """

    _KIND = "forest"

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        bootstrap: bool = False,
        features: str | Sequence[Feature] = "auto",
        relations: str | Sequence[str] = "auto",
        start: str = "initial",
        resolution: int | str | None = "auto",
        max_depth: int | None = None,
        min_samples_leaf: int | float = 1,
        min_gain: float | str = 0.0,
        min_entropy: float = 0.0,
        smoothing: float = 0.5,
        max_features: int | float | str | None = "sqrt",
        class_weight: Mapping[Any, float] | str | None = None,
        ccp_alpha: float = 0.0,
        channel_names: Sequence[str] | None = None,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.bootstrap = bootstrap
        self.features = features
        self.relations = relations
        self.start = start
        self.resolution = resolution
        self.max_depth = max_depth
        self.min_samples_leaf = min_samples_leaf
        self.min_gain = min_gain
        self.min_entropy = min_entropy
        self.smoothing = smoothing
        self.max_features = max_features
        self.class_weight = class_weight
        self.ccp_alpha = ccp_alpha
        self.channel_names = channel_names
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        progress: Callable[[int], None] | None = None,
    ) -> Self:
        """Learn the trees. ``progress`` is called with the number just finished."""
        seeds = self._seeds(whole_number(self.n_estimators, "n_estimators", 1))
        if not isinstance(self.bootstrap, bool | np.bool_):
            raise InputError(f"bootstrap is True or False, not {brief(self.bootstrap)}")
        size = min(_TREES_IN_A_TASK, -(-len(seeds) // self._jobs()))
        search, growth, schema, classes = self._prepare(X, y, sample_weight)
        tasks = (
            delayed(_grow_trees)(search, growth, self.bootstrap, seeds[start : start + size])
            for start in range(0, len(seeds), size)
        )
        trees: list[StepTree] = []
        results = "list" if progress is None else "generator"  # not every backend has generators
        for grown in Parallel(self.n_jobs, prefer="threads", return_as=results)(tasks):
            trees += grown
            if progress is not None:
                progress(len(grown))
        warn_of_unpredicted(trees, classes, growth.max_depth)
        self._adopt([tree.pruned(self.ccp_alpha) for tree in trees], schema, classes)
        return self

    @property
    def estimators_(self) -> list[ModalTreeClassifier]:
        """The fitted trees."""
        check_fitted(self)
        shared = {name: getattr(self, name) for name in ModalTreeClassifier().get_params()}
        estimators = [ModalTreeClassifier(**shared) for _ in self._trees]
        for estimator, tree in zip(estimators, self._trees, strict=True):
            estimator._adopt([tree], self._schema, self.classes_)
        return estimators

    def apply(self, X: Any) -> Indices:
        """For each instance and tree, the number of its leaf among all nodes in preorder."""
        return self._leaves(X)

    def explain(self, x: Any) -> Justification:
        """No one rule decides in a forest. This gives the votes, and the widest rule among them."""
        leaves = self._leaves([data := self._instance(x)])
        won = int(self._shares(leaves).argmax())
        reached = list(zip(self._trees, leaves[0].tolist(), strict=True))
        merits = [(tree.winners[leaf] == won, tree.counts[leaf, won]) for tree, leaf in reached]
        best = merits.index(max(merits))
        remark = (
            f"{sum(agrees for agrees, _ in merits):,} of {counted(len(merits), 'tree')} give this "
            f"class. The rule is that of estimators_[{best}], and does not decide alone."
        )
        return replace(self._justification(data, *reached[best], won), remark=remark)

    def rule_list(self, X: Any, y: Any = None, *, max_rules: int = 12) -> RuleList:
        """A short list of rules from the trees that fits ``y``, or else the forest's answers."""
        check_fitted(self)
        most = whole_number(max_rules, "max_rules", 1)
        instances = self._schema.instances(X)
        classes, labels = encode_labels(self.predict(instances) if y is None else y, len(instances))
        return covering(self._trees, self._schema, instances, classes.tolist(), labels, most)

    def _picture(self, run: Any, limit: int) -> NoReturn:
        """For ``draw_tree``."""
        raise InputError("a forest is not one tree: draw one of its estimators_")

    def __str__(self) -> str:
        if not hasattr(self, "classes_"):
            return repr(self)
        return f"a forest of {len(self._trees):,} trees with {len(self._steps()):,} steps in all"


def _grow_trees(
    search: StepSearch, growth: Growth, bootstrap: bool, seeds: list[int]
) -> list[StepTree]:
    trees, count = [], len(search.labels)
    for random in map(np.random.default_rng, seeds):
        sample = np.sort(random.integers(count, size=count)) if bootstrap else np.arange(count)
        trees.append(grow(search, growth, sample, random))
    return trees
