"""Which channels get slopes and curvatures among the default features.

These tell apart shapes that plain values cannot, and a forest gains from them nearly always. For a
single tree, each is one more way to split a node by chance. So it takes them only where, on a
coarse grid, they separate the classes clearly better than any plain feature does.
"""

from collections.abc import Sequence

import numpy as np

from logic.models.flat import Indices
from trees.learning.search.weights import Units
from trees.learning.steps.table import Column, FeatureTable, common_grid
from trees.structures.features import Derivative, Values

EVIDENCE = 10
"""The nats by which a derivative's normal model of the classes must beat the best plain one."""

_SEGMENTS = 4
_LEAST_WINDOW, _WINDOWS_IN_A_SERIES, _GREATEST_WINDOW = 5, 8, 63
_MOST_BYTES = 2**30  # of a table that has grown by them


def derivative_columns(
    instances: Sequence[Values],
    labels: Indices,
    units: Units,
    plain: Sequence[Column],
    resolution: int | None,
    *,
    sparing: bool,
) -> list[Column]:
    """The columns to add. ``sparing`` asks for evidence, and takes at most half the channels."""
    length = int(np.median([x.shape[1] for x in instances]))
    window = min(max(_LEAST_WINDOW, length // _WINDOWS_IN_A_SERIES | 1), _GREATEST_WINDOW)
    kinds = [Derivative(1, 2), Derivative(2, 3), Derivative(1, window), Derivative(2, window)]
    features = [f"{f}_{kind}" for kind in kinds if kind.window < length for f in ("min", "max")]
    channels = list(dict.fromkeys(channel for _, channel in plain))
    offered: list[Column] = [(feature, channel) for feature in features for channel in channels]
    room = _MOST_BYTES // (8 * len(instances) * common_grid(instances, resolution).size) - len(
        plain
    )
    if not features or (most := room // len(features)) < 1:
        return []
    if sparing:
        most = min(most, -(-len(channels) // 2))
    elif most >= len(channels):
        return offered
    table = FeatureTable(instances, [*plain, *offered], _SEGMENTS)
    left = np.array([unexplained(values, labels, units.each).min() for values in table.values])
    own = left[len(plain) :].reshape(len(features), -1).min(axis=0)
    nats = units.each.sum() / units.per_instance / 2 * np.log(left[: len(plain)].min() / own)
    ranked = np.argsort(-nats, kind="stable")[:most]
    chosen = {channels[i] for i in ranked if nats[i] >= EVIDENCE or not sparing}
    return [column for column in offered if column[1] in chosen]


def unexplained(values: Values, labels: Indices, weights: Indices) -> Values:
    """For each world, the share of the variance of ``values[instance, world]`` within classes."""
    halves = values / 2 - values[0] / 2
    halves /= np.maximum(np.abs(halves).max(axis=0), 1e-320)  # so that no square overflows
    centred = halves - weights @ halves / weights.sum()
    belongs = np.equal.outer(np.unique(labels), labels) * weights
    between = ((belongs @ centred) ** 2 / belongs.sum(axis=1)[:, None]).sum(axis=0)
    share = 1 - between / np.maximum(weights @ centred**2, 1e-300)
    return np.asarray(np.maximum(share.round(9), 1e-3))  # beyond that, classes are just apart
