"""Checks on the arrays and attribute names that users pass."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from logic.errors import InputError, WrongTypeError, brief, suggestion
from trees.structures.features import Values

AXES = {1: "(attributes,)", 2: "(channels, time)", 3: "(channels, height, width)"}


def numbers(data: object) -> Values:
    """The data as an array of floats."""
    try:
        if isinstance(data, np.ma.MaskedArray):
            data = np.ma.filled(data.astype(float), np.nan)
        array = np.asarray(data)
        if array.dtype.kind in "biufO":
            return array.astype(np.float64, copy=False)
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(f"expected an array of real numbers with even rows, not {brief(data)}")


def instance(data: object, dimensions: int) -> Values:
    """One series or image, if it has the right axes and only finite numbers."""
    array = numbers(data)
    if array.ndim != dimensions or not array.size:
        raise InputError(f"expected the shape {AXES[dimensions]}, not {array.shape}")
    if not np.isfinite(array).all():
        channel, *place = position = np.argwhere(~np.isfinite(array))[0].tolist()
        value = "NaN" if np.isnan(array[*position]) else "an infinite value"
        raise InputError(
            f"channel {channel} has {value} at {', '.join(map(str, place))} (counting from 0): "
            f"fill in or remove such values"
        )
    return array


def attribute_names(names: Iterable[object] | None, count: int) -> tuple[str, ...]:
    """The names of ``count`` attributes, by default ``V1``, ``V2``, …."""
    if names is None:
        return tuple(f"V{number + 1}" for number in range(count))
    if isinstance(names, str) or not isinstance(names, Iterable):
        raise WrongTypeError(f"expected a list of names, not {brief(names)}")
    listed = tuple(map(str, names))
    if len(listed) != count:
        raise InputError(f"there are {len(listed)} names for {count} attributes")
    for name, times in Counter(listed).items():
        if times > 1 or not name:
            raise InputError(f"each attribute needs a name of its own, which {brief(name)} is not")
    return listed


def attribute_number(attribute: str, names: Sequence[str]) -> int:
    """The position of an attribute."""
    if attribute not in names:
        hint = suggestion(attribute, names) or f"; the attributes are {brief(list(names))}"
        raise InputError(f"there is no attribute {brief(attribute)}{hint}")
    return names.index(attribute)
