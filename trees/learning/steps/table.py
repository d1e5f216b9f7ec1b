"""The features of series or images, tabulated world by world."""

from collections import defaultdict
from collections.abc import Sequence
from functools import reduce
from itertools import groupby
from typing import TypeAlias

import numpy as np

from logic.errors import InputError, TooLargeError
from logic.models.flat import Indices, Mask
from trees.structures.features import (
    Derivative,
    Feature,
    Values,
    derivative_values,
    derived,
    feature_name,
    feature_values,
)
from trees.structures.grid import Grid, grid_of

Column: TypeAlias = tuple[Feature, int]
"""A feature and the number of a channel."""

MAX_TABLE_BYTES = 8 * 2**30


class FeatureTable:
    """``values[column, instance, world]``, over a grid on which the largest instance fits.

    A smaller instance has the worlds in that grid's first corner, and ``exists`` marks them.
    """

    def __init__(
        self, instances: Sequence[Values], columns: Sequence[Column], resolution: int | None
    ) -> None:
        self._arguments = instances, columns, resolution
        self.columns = columns
        self.grid = common_grid(instances, resolution)
        if (size := 8 * len(columns) * len(instances) * self.grid.size) > MAX_TABLE_BYTES:
            raise TooLargeError(
                f"the features of all worlds would take {size / 2**30:,.0f} GB, and the limit is "
                f"{MAX_TABLE_BYTES // 2**30}: half the resolution needs a quarter of that or less"
            )
        self.values = np.zeros((len(columns), len(instances), self.grid.size))
        self.exists = np.zeros((len(instances), self.grid.size), bool)
        self.initial = np.zeros(len(instances), np.intp)
        by_shape = defaultdict(list)
        for number, x in enumerate(instances):
            by_shape[x.shape[1:]].append(number)
        self._groups: list[tuple[Grid, Indices, Indices]] = []
        for shape, listed in by_shape.items():
            grid, members = grid_of(shape, resolution), np.array(listed, np.intp)
            worlds = _corner(grid, self.grid)
            self._groups.append((grid, members, worlds))
            self.exists[np.ix_(members, worlds)] = True
            self.initial[members] = worlds[grid.initial]
            self._fill(np.stack([instances[i] for i in members], axis=1), grid, members, worlds)

    def only(self, worlds: Indices) -> Mask:
        """For each of some worlds, the set that has no other."""
        return np.equal.outer(worlds, np.arange(self.grid.size))

    def part(self, part: tuple[tuple[int, int], ...]) -> Indices:
        """For each instance, the world that covers a part of it."""
        found = np.empty_like(self.initial)
        for grid, members, worlds in self._groups:
            found[members] = worlds[grid.part(part)]
        return found

    def _fill(self, data: Values, grid: Grid, members: Indices, worlds: Indices) -> None:
        done, read = 0, None
        last: Derivative | None = None
        for feature, run in groupby(self.columns, lambda column: column[0]):
            channels, (base, derivative) = [channel for _, channel in run], derived(feature)
            if channels != read:
                read, rows = channels, data[channels].reshape(-1, *grid.shape)
                is_huge, last, curves = max(rows.max(), -rows.min()) > 1e290, None, rows
            if derivative != last:
                last, curves = derivative, derivative_values(derivative, rows)
            block = self.values[done : (done := done + len(channels))]
            if len(members) == len(self.initial):
                feature_values(base, curves, grid, block.reshape(len(rows), -1))
            else:
                values = feature_values(base, curves, grid).reshape(len(block), len(members), -1)
                block[:, members[:, None], worlds] = values
            # A built-in feature of finite values can only overflow.
            if (callable(feature) or is_huge) and not np.isfinite(block).all():
                raise InputError(
                    f"the feature {feature_name(feature)} is NaN or infinite on some world"
                )

    def __reduce__(self) -> tuple[object, ...]:
        # A worker process gets the instances, which are far smaller, and tabulates them itself.
        return FeatureTable, self._arguments


def common_grid(instances: Sequence[Values], resolution: int | None) -> Grid:
    """The least grid on which every instance fits."""
    largest = np.max([x.shape[1:] for x in instances], axis=0)
    return grid_of(tuple(largest.tolist()), resolution)


def _corner(small: Grid, large: Grid) -> Indices:
    """The number that each world of a grid has in a larger one."""
    axes = zip(small.segments, large.cuts, large.spans, strict=True)
    inside = [stops <= cuts[segments] for segments, cuts, (_, stops) in axes]
    return np.flatnonzero(reduce(np.logical_and.outer, inside))
