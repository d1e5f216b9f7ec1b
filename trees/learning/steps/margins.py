"""What ``certify`` needs from a learned tree or forest.

The numbers that it compares are each letter's feature at each world, as computed. If none of them
differs between two instances by as much as one of the instances is from any threshold, the two have
the same valuation, and so reach the same leaves.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logic.errors import InputError
from logic.models.flat import Indices
from trees.learning.steps.table import FeatureTable
from trees.learning.steps.tree import Step, columns_of
from trees.representativeness.distances import gaps
from trees.representativeness.passage import Passage
from trees.structures.features import Values


def passage(
    instances: Sequence[Values],
    steps: Sequence[Step],
    resolution: int | None,
    leaves: Indices,
    predictions: NDArray[Any],
) -> Passage:
    """The margin is over all worlds and all letters, whether an instance meets them or not."""
    if len(shapes := dict.fromkeys(x.shape for x in instances)) > 1:
        first, second, *_ = shapes
        raise InputError(f"the theorem needs instances of one shape, not {first} and {second}")
    table = FeatureTable(instances, columns_of(steps), resolution)
    clearances = np.full(len(instances), np.inf, np.complex128)
    closest = "no letter"
    for letter, column in dict.fromkeys((step.letter, step.column) for step in steps):
        distances = gaps(table.values[table.columns.index(column)], letter.value)
        nearest = distances.min(axis=1)
        if nearest.min() < clearances.min():
            spans = table.grid.worlds[distances.argmin() % table.grid.size]
            closest = f"the letter {letter} at the world {spans if len(spans) > 1 else spans[0]}"
        np.minimum(clearances, nearest, out=clearances)
    points = np.hstack(list(table.values)) if steps else np.zeros((len(instances), 1))
    return Passage(points, list(leaves.T), predictions, clearances, closest, instances[0].shape)
