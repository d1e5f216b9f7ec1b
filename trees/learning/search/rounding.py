"""How far rounding may have moved each feature. The search cuts only wider gaps.

The means of z-normalised series differ, by about 1e-16 in memory and 1e-8 after a trip through
float32 or a text file. A cut between them would be a rule about noise.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from trees.learning.steps.table import FeatureTable
from trees.structures.features import Values, derived

_OF_MAGNITUDE = 4 * float(np.finfo(float).eps)
_OF_SPREAD = 1e-6
_SAMPLES = 32  # enough to tell a channel's spread within a factor of two


def rounding_errors(table: FeatureTable, instances: Sequence[Values]) -> Values:
    """For each column and instance, a few last bits, and a millionth of the channel's spread.

    A feature that picks one of the user's own numbers, as ``max`` does, has only the former.
    """
    by_shape = defaultdict(list)
    for number, x in enumerate(instances):
        by_shape[x.shape].append(number)
    scales = np.empty((2, len(instances), len(instances[0])))
    for shape, members in by_shape.items():
        scales[:, members] = _errors(
            np.array([instances[i].reshape(shape[0], -1) for i in members])
        )
    errors = np.empty(table.values.shape[:2])
    for row, (feature, channel) in enumerate(table.columns):
        base, derivative = derived(feature)
        if callable(base):  # its values may be on any scale
            errors[row] = _errors(table.values[row]).sum(axis=0)
        elif derivative is not None:
            damping = min(1.0, 4 / derivative.window) ** derivative.order
            errors[row] = scales[:, :, channel].sum(axis=0) * damping
        elif base in ("mean", "change", "range"):
            errors[row] = scales[:, :, channel].sum(axis=0)
        else:
            errors[row] = scales[0, :, channel]
    return errors


def _errors(values: Values) -> Values:
    """Both kinds, along the last axis. They rest on quartiles, so that a spike hides nothing."""
    some = np.sort(values[..., :: max(1, values.shape[-1] // _SAMPLES)], axis=-1)
    low, high = some[..., (quarter := some.shape[-1] // 4)], some[..., -1 - quarter]
    return np.array([_OF_MAGNITUDE * np.maximum(-low, high), _OF_SPREAD * high - _OF_SPREAD * low])
