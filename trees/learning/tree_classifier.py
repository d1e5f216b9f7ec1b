"""One modal decision tree, learned from series or images."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any, Self

import numpy as np

from logic.models.flat import Indices
from trees.learning.base import StepClassifier
from trees.learning.counterfactual import Counterfactual, counterfactual
from trees.learning.search.growth import grow
from trees.learning.shared.checks import check_fitted, tree_label, warn_of_unpredicted
from trees.learning.shared.justification import Justification
from trees.learning.shared.one_tree import OneTree
from trees.learning.steps.formal import formal_tree
from trees.learning.steps.premises import StepPremise
from trees.learning.steps.tree import StepTree
from trees.structures.features import Feature
from trees.tree import ModalTree


class ModalTreeClassifier(OneTree, StepClassifier):
    """A tree whose decisions are steps such as ``<L> max[V2] <= 0.4``, chosen greedily by entropy.

    ``X`` is ``(instances, channels, time)``, a list of ``(channels, time)`` arrays of any lengths,
    or ``(instances, channels, height, width)``. An instance may also be a data frame with a column
    for each channel, or a dict or list of channels. A channel that is one number is a *scalar*, and
    is asked without a modality.

    Parameters
    ----------
    features
        Names (see ``Threshold``) or functions. ``"min>="`` allows only that comparison.
        ``"auto"`` is min, max and mean, and for series also change. It adds slopes and curvatures
        on the channels where they separate the classes clearly better.
    relations
        Names of relations or of groups. ``"auto"`` is ``["allen", "G", "parts"]`` for series, and
        RCC8's four relations of containment for images.
    start
        ``"initial"`` starts at the whole series or the centre pixel. With ``"any"``, an instance's
        first step is always by ``G``.
    resolution
        The most segments along an axis, or ``None`` for one to a sample. Worlds are runs of
        segments. ``"auto"`` is 16 for series and 7 for images.
    max_depth, min_samples_leaf, class_weight, ccp_alpha
        As in scikit-learn's trees with ``criterion="entropy"``.
    min_gain, min_entropy
        A node is a leaf if no step gains so much, or if its entropy is no greater. In nats.
        ``"auto"`` is 0.01, or a tenth of the node's entropy if that is less.
    smoothing
        A threshold is scored by the mean entropy of all those within so many standard deviations,
        which favours wide margins. On series, a node's best steps are then scored again, by how
        well they should do on new instances. With 0, only a threshold's own entropy counts.
    max_features
        How many pairs of a relation and a channel's feature are drawn at each node: ``None`` for
        all, ``"sqrt"``, ``"log2"``, a count or a share.
    channel_names
        By default the columns of data frames, or ``V1``, ``V2``, ….
    random_state, n_jobs
        The seed of those draws, and the threads that search a node. The tree is the same for any
        number of threads.

    Examples
    --------
    >>> X = [[[0, 0, 9, 0]], [[9, 0, 0]], [[1, 0, 1, 0]], [[0, 1, 1, 0, 0]]]
    >>> tree = ModalTreeClassifier(features=["max"]).fit(X, ["peak", "peak", "flat", "flat"])
    >>> print(tree)
    max[V1] >= 5
    ├─ yes: peak (2 of 2)
    └─ no: flat (2 of 2)
    >>> tree.to_modal_tree().classify(tree.to_model([[0, 7]]))
    'peak'
    """

    _KIND = "tree"

    def __init__(
        self,
        *,
        features: str | Sequence[Feature] = "auto",
        relations: str | Sequence[str] = "auto",
        start: str = "initial",
        resolution: int | str | None = "auto",
        max_depth: int | None = None,
        min_samples_leaf: int | float = 1,
        min_gain: float | str = "auto",
        min_entropy: float = 0.0,
        smoothing: float = 0.25,
        max_features: int | float | str | None = None,
        class_weight: Mapping[Any, float] | str | None = None,
        ccp_alpha: float = 0.0,
        channel_names: Sequence[str] | None = None,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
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
        """Learn the tree. ``progress`` is called with the number of instances in each new leaf."""
        jobs, random = self._jobs(), np.random.default_rng(self._seeds(1))
        search, growth, schema, classes = self._prepare(X, y, sample_weight)
        # On images, cross-validation shows no gain from a shortlist.
        growth = replace(growth, shortlist=schema.axes == 1 and self.smoothing > 0)
        everything = np.arange(len(search.labels))
        with ThreadPoolExecutor(jobs) as pool:
            tree = grow(search, growth, everything, random, pool.map if jobs > 1 else map, progress)
        warn_of_unpredicted([tree], classes, growth.max_depth)
        self._adopt([tree.pruned(self.ccp_alpha)], schema, classes)
        return self

    def apply(self, X: Any) -> Indices:
        """For each instance, the number of its leaf among all nodes in preorder."""
        return self._leaves(X)[:, 0]

    def explain(self, x: Any) -> Justification:
        """The rule that decides one instance, with the worlds at which it is seen to hold."""
        [leaf] = self.apply([data := self._instance(x)])
        return self._justification(data, self._tree, leaf, self._tree.winners[leaf])

    def counterfactual(self, x: Any, *, timeout: float | None = None) -> Counterfactual | None:
        """The nearest ``instance`` of another class, its ``label`` and its ``distance``.

        The distance is in the maximum norm, and nearer than that no instance changes class. It is
        ``None`` if no other class can be reached. It needs the extra ``smt``.
        """
        return counterfactual(self, x, timeout)

    def to_modal_tree(self) -> ModalTree:
        """The legal tree that classifies ``to_model(x)`` as ``predict`` classifies ``x``."""
        return formal_tree(self._tree, list(map(tree_label, self.classes_[self._tree.winners])))

    @property
    def _tree(self) -> StepTree:
        check_fitted(self)
        return self._trees[0]

    def _reached(self, X: Any) -> Indices:
        return self.apply(X)

    def _premises(self, leaves: list[int]) -> dict[int, StepPremise]:
        return self._premises_of(self._tree, leaves)
