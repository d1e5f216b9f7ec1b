"""Checks on the arrays and attribute names that users pass."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from logic.errors import (
    InputError,
    WrongTypeError,
    brief,
    counted,
    is_collection,
    located,
    suggestion,
)
from trees.structures.features import Values

AXES = {1: "(attributes,)", 2: "(channels, time)", 3: "(channels, height, width)"}

_SHAPES = (
    "X is (instances, channels, time), a list of (channels, time) arrays, "
    "or (instances, channels, height, width)"
)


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


def check_instances(X: Any, like: tuple[int, int] | None = None) -> list[Values]:
    """The series or images of ``X``. ``like`` is the channels and the other axes that they need."""
    if hasattr(X, "columns"):  # iterating a data frame would give its column names
        X = np.asarray(X)
    if not is_collection(X):
        raise WrongTypeError(f"{_SHAPES}, not {brief(X)}")
    found = []
    for position, x in enumerate(X):
        with located(f"instance {position}"):
            array = numbers(x)
            if array.ndim not in (2, 3):
                hint = ". For one channel, pass X[:, None, :]" if array.ndim == 1 else ""
                raise InputError(f"it has the shape {array.shape}, but {_SHAPES}{hint}")
            like = like or (len(array), array.ndim - 1)
            found.append(check_instance(array, like))
    if not found:
        raise InputError("X has no instances")
    return found


def check_instance(x: Any, like: tuple[int, int]) -> Values:
    """One series or image with the given numbers of channels and of other axes."""
    channels, axes = like
    array = instance(x, axes + 1)
    if len(array) != channels:
        raise InputError(f"it has {counted(len(array), 'channel')}, not {channels}")
    return array
