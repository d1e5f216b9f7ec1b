"""Checks on the arrays and attribute names that users pass."""

import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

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
    "X is (instances, channels, time), a list of (channels, time) arrays or of data frames, "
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


class Channels(NamedTuple):
    """One instance as it was given, with each scalar repeated to the shape of the others."""

    values: Values
    names: tuple[str, ...] | None = None
    scalars: tuple[int, ...] = ()


def channels_of(x: Any) -> Channels:
    """Read an array, a data frame with a column for each channel, or a dict or list of channels."""
    if hasattr(x, "columns"):
        if any(isinstance(name, str) for name in x.columns):
            names = attribute_names(x.columns, len(x.columns))
            return _stacked([x[name] for name in x.columns], names)
        if not any(isinstance(name, str) for name in getattr(x, "index", ())):
            warnings.warn(
                "a data frame whose columns have no names is read as one channel in each row: "
                "name the columns if they are the channels, or else pass an array",
                stacklevel=2,
            )
    elif hasattr(x, "items"):
        pairs = list(x.items())
        named = any(isinstance(name, str) for name, _ in pairs)
        keys = attribute_names([name for name, _ in pairs], len(pairs)) if named else None
        return _stacked([channel for _, channel in pairs], keys)
    elif _is_list(x) and any(map(is_collection, x)):
        return _stacked(list(x), None)
    return Channels(numbers(x))


def _is_list(x: Any) -> bool:
    return isinstance(x, list | tuple) or (isinstance(x, np.ndarray) and x.ndim == 1)


def _stacked(given: list[Any], names: tuple[str, ...] | None) -> Channels:
    arrays = []
    for name, channel in zip(names or range(len(given)), given, strict=True):
        with located(f"channel {brief(name)}"):
            arrays.append(numbers(channel))
    shapes = list(dict.fromkeys(array.shape for array in arrays if array.ndim)) or [()]
    if len(shapes) > 1:
        raise InputError(f"expected even rows, not channels of shapes {shapes[0]} and {shapes[1]}")
    values = np.array([np.broadcast_to(array, shapes[0]) for array in arrays])
    return Channels(values, names, tuple(i for i, array in enumerate(arrays) if not array.ndim))


def instance(data: object, dimensions: int) -> Values:
    """One series or image, if it has the right axes and only finite numbers."""
    array = data if type(data) is np.ndarray and data.dtype == float else channels_of(data).values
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


def check_instances(X: Any) -> list[Values]:
    """The series or images of ``X``, which all have the same channels and number of axes."""
    return read_all(X, lambda channels, first: check_instance(channels.values, like(first)))


def read_all(X: Any, read: Callable[[Channels, Channels], Values]) -> list[Values]:
    """What ``read`` makes of each instance, given the first one too."""
    if hasattr(X, "columns"):  # a row for each instance, whose cells are series or scalars
        names, rows = list(X.columns), np.asarray(X)
        attribute_names(names, len(names))
        X = [dict(zip(names, row, strict=True)) for row in rows] if rows.dtype == object else rows
    if not is_collection(X):
        raise WrongTypeError(f"{_SHAPES}, not {brief(X)}")
    found, first = [], None
    for position, x in enumerate(X):
        with located(f"instance {position}"):
            channels = channels_of(x)
            if channels.scalars and channels.values.ndim == 1:
                raise InputError("it has only scalars, but needs a series or an image beside them")
            if (array := channels.values).ndim not in (2, 3):
                hint = ". For one channel, pass X[:, None, :]" if array.ndim == 1 else ""
                raise InputError(f"it has the shape {array.shape}, but {_SHAPES}{hint}")
            found.append(read(channels, first := first or channels))
    if first is None:
        raise InputError("X has no instances")
    return found


def like(channels: Channels) -> tuple[int, int]:
    """The numbers of channels and of other axes."""
    return len(channels.values), channels.values.ndim - 1


def check_instance(x: Any, wanted: tuple[int, int]) -> Values:
    """One series or image with the given numbers of channels and of other axes."""
    channels, axes = wanted
    array = instance(x, axes + 1)
    if len(array) != channels:
        raise InputError(f"it has {counted(len(array), 'channel')}, not {channels}")
    return array
