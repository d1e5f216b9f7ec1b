"""Weights as whole numbers, so that the search can look entropies up and compare them exactly."""

from typing import NamedTuple

import numpy as np

from logic.models.flat import Indices
from trees.structures.features import Values

_UNITS_IN_ALL, _LEAST_UNITS_EACH = 2**18, 16


class Units(NamedTuple):
    """Each instance's weight in units, and how many units count as one instance."""

    each: Indices
    per_instance: int

    @staticmethod
    def of(weights: Values | None, count: int) -> "Units":
        """Only ratios matter. Whole ones count as repeats, and others are scaled to a mean of 1."""
        if weights is None:
            return Units(np.ones(count, np.intp), 1)
        fine = max(_LEAST_UNITS_EACH, _UNITS_IN_ALL // count)
        for unit in (1.0, float(weights.min())):
            if float(weights.sum()) <= unit * fine * count:
                whole = np.rint(weights / unit)
                if np.allclose(weights / unit, whole, rtol=1e-9, atol=0):
                    return Units(whole.astype(np.intp) // np.gcd.reduce(whole.astype(np.intp)), 1)
        return Units(np.maximum(1, np.rint(weights / weights.mean() * fine)).astype(np.intp), fine)
