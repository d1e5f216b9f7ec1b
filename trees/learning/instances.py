"""The ``X`` of the learners for series and images."""

import warnings
from typing import Any, NamedTuple

import numpy as np

from logic.errors import InputError, brief
from trees.structures.arrays import (
    Channels,
    attribute_names,
    channels_of,
    check_instance,
    like,
    read_all,
)
from trees.structures.features import Values


class Schema(NamedTuple):
    """What a fitted learner knows of its instances."""

    names: tuple[str, ...]
    axes: int
    """1 for series and 2 for images."""
    resolution: int | None
    scalars: tuple[int, ...] = ()
    """The channels that are one number for each instance."""

    @property
    def like(self) -> tuple[int, int]:
        """The numbers of channels and of other axes."""
        return len(self.names), self.axes

    def instance(self, x: Any) -> Values:
        """One series or image of the kind that was learned, with each scalar repeated."""
        return self._read(channels_of(x))

    def instances(self, X: Any) -> list[Values]:
        """Some of them."""
        return read_all(X, lambda channels, _: self._read(channels))[0]

    def _read(self, given: Channels) -> Values:
        data = check_instance(self._in_order(given), self.like)
        for channel in self.scalars:
            if np.ptp(data[channel]):
                raise InputError(f"{brief(self.names[channel])} is a scalar, but here it varies")
        return data

    def _in_order(self, given: Channels) -> Values:
        """Channels with names go by them, unless the learner knows none of those names."""
        values, names, _ = given
        if names is None or names == self.names:
            return values
        if set(names) == set(self.names):
            return values[[names.index(name) for name in self.names]]
        ours = f"{brief(list(names))}, not {brief(list(self.names))}"
        if not set(names).isdisjoint(self.names):
            raise InputError(f"its channels are {ours}")
        if values.ndim == 2 and len(values) != len(self.names) == values.shape[1]:
            warnings.warn(
                "a data frame is read as one channel in each row, as in training", stacklevel=2
            )
            return values.T  # as version 0.1.0 did
        if self.names != attribute_names(None, len(self.names)):
            warnings.warn(f"the channels are {ours}, so they go by position", stacklevel=2)
        return values


def read_instances(X: Any) -> tuple[list[Values], Schema]:
    """Training instances, and what they show. The first one sets the names and the scalars."""

    def schema(first: Channels) -> Schema:
        channels, axes = like(first)
        return Schema(first.names or attribute_names(None, channels), axes, None, first.scalars)

    def read(given: Channels, first: Channels) -> Values:
        if given.names and first.names and set(given.names) != set(first.names):
            raise InputError(f"its channels are {brief(list(given.names))}, unlike the first one's")
        if given.names or first.scalars:
            return schema(first)._read(given)
        return check_instance(given.values, like(first))

    instances, first = read_all(X, read)
    return instances, schema(first)
