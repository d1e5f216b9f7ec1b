"""The ``X`` of the learners for series and images."""

import warnings
from typing import Any, NamedTuple

import numpy as np

from logic.errors import InputError, brief, listed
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
        return read_all(X, lambda channels, _: self._read(channels))

    def _read(self, given: Channels) -> Values:
        data = check_instance(_in_order(given, self.names).values, self.like)
        for channel in self.scalars:
            if np.ptp(data[channel]):
                raise InputError(f"{brief(self.names[channel])} is a scalar, but here it varies")
        return data


def read_instances(X: Any, names: Any) -> tuple[list[Values], Schema]:
    """Training instances, and what they show. The first sets the scalars, and any missing names."""
    if names is not None:
        names = attribute_names(names := listed(names, "names"), len(names))
    schemas: list[Schema] = []

    def read(given: Channels, first: Channels) -> Values:
        if not schemas:
            own = first if names is None else _in_order(first, names)
            channels, axes = like(own)
            chosen = attribute_names(own.names if names is None else names, channels)
            schemas.append(Schema(chosen, axes, None, own.scalars))
        if given.names and first.names and given.names != first.names:
            if set(given.names) != set(first.names):
                raise InputError(f"its channels are {brief(list(given.names))}, unlike the first's")
            given = _in_order(given, first.names)
        return schemas[0]._read(given)

    return read_all(X, read), schemas[0]


def _in_order(given: Channels, wanted: tuple[str, ...]) -> Channels:
    """Channels with names go by them, unless none of those names is wanted."""
    values, names, scalars = given
    if names is None or names == wanted:
        return given
    if set(names) == set(wanted):
        moved = sorted(wanted.index(names[channel]) for channel in scalars)
        return Channels(values[[names.index(name) for name in wanted]], wanted, tuple(moved))
    differing = f"{brief(list(names))}, not {brief(list(wanted))}"
    if not set(names).isdisjoint(wanted):
        raise InputError(f"its channels are {differing}")
    if values.ndim == 2 and len(values) != len(wanted) == values.shape[1]:
        warnings.warn(
            "a data frame is read as one channel in each row, to fit the names", stacklevel=2
        )
        return Channels(values.T)  # as version 0.1.0 read every frame
    if wanted != attribute_names(None, len(wanted)):
        warnings.warn(f"the channels are {differing}, so they go by position", stacklevel=2)
    return given
