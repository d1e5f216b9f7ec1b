"""Features: one number for the values that a channel takes on a world.

Models and learners all compute them here. Sums run in a fixed order, so a value is the same to the
last bit whether its instance comes alone or in a batch.
"""

import re
from collections.abc import Callable, Iterable
from itertools import pairwise
from math import comb
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from logic.errors import InputError, WrongTypeError, brief, suggestion
from trees.structures.grid import Grid

Values: TypeAlias = NDArray[np.float64]
Feature: TypeAlias = str | Callable[[Values], Any]

BUILT_IN = ("min", "max", "mean", "range", "change", "value")
DERIVATIVES = ("slope", "curvature")
_QUANTILE = re.compile(r"q([1-9][0-9]?)")
_DERIVED = re.compile(r"(min|max|mean)_(slope|curvature)(?:_([1-9][0-9]{0,8}))?")


class Derivative(NamedTuple):
    """At each sample of a series, the slope (order 1) or the curvature (order 2).

    It is that derivative of the line or parabola that best fits the ``window`` samples around
    (Savitzky and Golay, 1964). A window has its odd sample on the right, moves inwards at the ends,
    and shrinks to a shorter series. The least windows, 2 and 3, give plain differences.

    >>> Derivative(1, 2).of(np.array([0.0, 1, 4, 9])), Derivative(2, 3).of(np.array([0.0, 1, 4, 9]))
    (array([1., 3., 5., 5.]), array([2., 2., 2., 2.]))
    """

    order: int
    window: int

    def of(self, data: Values) -> Values:
        """Along the last axis. It is linear, and 0 on a series that is too short to have one."""
        from scipy.ndimage import correlate1d

        weights, starts = self.stencil(data.shape[-1])
        if not weights:
            return np.zeros_like(data)
        differences, total = np.diff(data, self.order), sum(weights)
        if len(weights) > 1:
            differences = correlate1d(differences, [weight / total for weight in weights])
        inner = differences[..., len(weights) // 2 :][..., : starts[-1] + 1]
        before = np.count_nonzero(starts == 0) - 1
        ends = int(before), data.shape[-1] - int(before) - inner.shape[-1]
        padded: Values = np.pad(inner, [*[(0, 0)] * (data.ndim - 1), ends], "edge")
        return padded

    def stencil(self, length: int) -> tuple[list[int], NDArray[np.intp]]:
        """Whole weights, and for each sample the first of the differences whose mean it gets.

        As a weighted mean of differences, the derivative is exactly 0 where a series is constant.
        """
        window, order = min(self.window, length), self.order
        weights = [
            comb(k, order) * comb(window - 1 + order - k, order) for k in range(order, window)
        ]
        return weights, np.clip(np.arange(length) - (window - 1) // 2, 0, length - window)

    def __str__(self) -> str:
        return DERIVATIVES[self.order - 1] + f"_{self.window}" * (self.window > self.order + 1)


def derived(feature: Feature) -> tuple[Feature, Derivative | None]:
    """``max_slope_9`` is ``max`` of a derivative. Most features are of the values themselves."""
    if not isinstance(feature, str) or (match := _DERIVED.fullmatch(feature)) is None:
        return feature, None
    order = DERIVATIVES.index(match[2]) + 1
    if (window := int(match[3] or order + 1)) <= order:
        raise InputError(f"{brief(feature)}: a {match[2]} needs at least {order + 1} samples")
    return match[1], Derivative(order, window)


def feature_name(feature: Feature) -> str:
    """What a letter calls a feature. A function goes by its own name."""
    if isinstance(feature, str):
        if derived(feature)[0] not in BUILT_IN and not _QUANTILE.fullmatch(feature):
            known = (*BUILT_IN, *(f"{f}_{d}" for d in DERIVATIVES for f in BUILT_IN[:3]))
            hint = suggestion(feature, known) or (
                f"; the features are {', '.join(BUILT_IN)}, q1 to q99, such as max_slope or "
                f"min_curvature_9, and the functions that you pass in features="
            )
            raise InputError(f"there is no feature {brief(feature)}{hint}")
        return feature
    if not callable(feature):
        raise WrongTypeError(f"a feature is a name or a function, not {brief(feature)}")
    return re.sub(r"\W", "", getattr(feature, "__name__", type(feature).__name__)) or "function"


def features_by_name(features: Iterable[Feature]) -> dict[str, Feature]:
    """The features under their names, if no two share one."""
    if isinstance(features, str) or not isinstance(features, Iterable):
        raise WrongTypeError(f"features is a list of names or functions, not {brief(features)}")
    named: dict[str, Feature] = {}
    for feature in features:
        if named.setdefault(name := feature_name(feature), feature) != feature:
            raise InputError(f"two different features are called {name!r}: rename one")
    return named


def feature_values(feature: Feature, data: Values, grid: Grid, out: Values | None = None) -> Values:
    """For each series or image along the first axis of ``data``, the feature at each world.

    Quantiles and functions cost O(worlds × samples) for each, and the others O(worlds + samples).
    """
    out = np.empty((len(data), grid.size)) if out is None else out
    with np.errstate(over="ignore", invalid="ignore"):
        feature, derivative = derived(feature)
        data = derivative_values(derivative, data)
        match feature:
            case "value" if grid.shape != (1,) and np.ptp(data.reshape(len(data), -1), 1).any():
                raise InputError("only a row or a scalar has one value: use min, max or mean")
            case "min" | "value":
                _fold(np.minimum, data, grid, out)
            case "max":
                _fold(np.maximum, data, grid, out)
            case "mean":
                _fold(np.add, data, grid, out)
                out /= grid.counts
            case "range":
                _fold(np.maximum, data, grid, out)
                out -= _fold(np.minimum, data, grid, np.empty_like(out))
            case "change":
                first, last = _corners(grid)
                flat = data.reshape(len(data), -1)
                np.subtract(flat.take(last, axis=1), flat.take(first, axis=1), out=out)
            case _:
                for number, spans in enumerate(grid.worlds):
                    window = data[:, *(slice(*span) for span in spans)]
                    out[:, number] = _of_window(feature, window)
    return out


def derivative_values(derivative: Derivative | None, data: Values) -> Values:
    """For each series along the first axis of ``data``, its derivative if any, or else itself."""
    if derivative is None:
        return data
    if data.ndim > 2:
        raise InputError(f"only a series has a {DERIVATIVES[derivative.order - 1]}")
    with np.errstate(over="ignore", invalid="ignore"):
        return derivative.of(data)


def _fold(operation: np.ufunc, data: Values, grid: Grid, out: Values) -> Values:
    """Combine the values of each world, along one axis after the other."""
    if len(grid.shape) == 1:
        return _fold_runs(operation, data, grid.cuts[0], out)
    rows = _fold_runs(operation, data.swapaxes(1, 2), grid.cuts[0], None).swapaxes(1, 2)
    out[:] = _fold_runs(operation, rows, grid.cuts[1], None).reshape(out.shape)
    return out


def _fold_runs(operation: np.ufunc, data: Values, cuts: list[int], out: Values | None) -> Values:
    count = len(cuts) - 1
    if out is None:
        out = np.empty((*data.shape[:-1], count * (count + 1) // 2))
    if count < data.shape[-1] and operation is not np.add:  # for these, the order does not matter
        data = operation.reduceat(data, cuts[:-1], axis=-1)
    elif count < data.shape[-1]:
        parts = [operation.accumulate(data[..., a:b], axis=-1)[..., -1] for a, b in pairwise(cuts)]
        data = np.stack(parts, axis=-1)
    done = 0
    for start in range(count):
        operation.accumulate(data[..., start:], axis=-1, out=out[..., done : done + count - start])
        done += count - start
    return out


def _corners(grid: Grid) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The flat positions of each world's first and last sample."""
    first = last = np.zeros(1, np.intp)
    for length, (starts, stops) in zip(grid.shape, grid.spans, strict=True):
        first = np.add.outer(first * length, starts).ravel()
        last = np.add.outer(last * length, stops - 1).ravel()
    return first, last


def _of_window(feature: Feature, window: Values) -> Values | list[float]:
    if not isinstance(feature, str):
        return [_call(feature, values) for values in window]
    ordered = np.sort(window.reshape(len(window), -1), axis=1)
    percent, count = int(feature[1:]), ordered.shape[1]
    # Of two samples, the one nearer the median is taken. So "q20 >= a" says exactly that at least
    # 80% of the values are >= a, and "q80 <= a" that at least 80% are <= a.
    return ordered[:, percent * count // 100 if percent < 50 else (percent * count - 1) // 100]


def _call(function: Callable[[Values], Any], values: Values) -> float:
    result = function(values.copy())  # it may sort its argument in place
    if not isinstance(result, int | float | np.bool_ | np.integer | np.floating):
        raise InputError(
            f"the feature {feature_name(function)} must return a number, not {brief(result)}"
        )
    return float(result)
