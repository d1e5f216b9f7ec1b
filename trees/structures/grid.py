"""The worlds of a series or an image: all runs of segments along each axis."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, lru_cache, reduce
from itertools import combinations, product
from math import comb, prod
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from logic.errors import InputError, brief, whole_number
from logic.models.flat import Indices, Mask
from logic.relations import (
    AnyRelation,
    Composition,
    Converse,
    RelationTerm,
    RelationUnion,
    Star,
    UniversalRelation,
    subrelations,
    unbarred,
)
from trees.structures.relations import Part, allen_matrix, allen_pairs, part_of

Span: TypeAlias = tuple[int, int]


@dataclass(frozen=True)
class Grid:
    """A shape, ``(time,)`` or ``(height, width)``, cut into nearly equal segments along each axis.

    Worlds are numbered in the order of their spans, so by the start of the first axis first.

    >>> grid_of((7,), 2).worlds
    [((0, 4),), ((0, 7),), ((4, 7),)]
    """

    shape: tuple[int, ...]
    segments: tuple[int, ...]

    @cached_property
    def size(self) -> int:
        """The number of worlds."""
        return prod(comb(n + 1, 2) for n in self.segments)

    @cached_property
    def cuts(self) -> list[list[int]]:
        """For each axis, the samples at which segments start, and then its length."""
        return [
            [(2 * k * length + n) // (2 * n) for k in range(n + 1)]
            for length, n in zip(self.shape, self.segments, strict=True)
        ]

    @cached_property
    def worlds(self) -> list[tuple[Span, ...]]:
        """For each world and axis, its first sample and the one after its last."""
        return list(product(*(combinations(cuts, 2) for cuts in self.cuts)))

    @cached_property
    def counts(self) -> Indices:
        """For each world, the number of its samples."""
        return np.ravel(reduce(np.multiply.outer, [stops - starts for starts, stops in self.spans]))

    @cached_property
    def spans(self) -> list[Indices]:
        """For each axis, the starts of its runs above their stops."""
        return [np.array(list(combinations(cuts, 2))).T for cuts in self.cuts]

    @cached_property
    def initial(self) -> int:
        """The whole of a series, or the centre of an image."""
        if len(self.shape) == 1:
            return self.part(((1, 1),))
        return self.part(tuple((n // 2 + 1, n) for n in self.segments))

    def part(self, part: Part) -> int:
        """The smallest world that covers a part of the segments."""
        number = 0
        for (k, m), n in zip(part, self.segments, strict=True):
            start, stop = (k - 1) * n // m, -(-k * n // m)
            number = number * comb(n + 1, 2) + start * n - comb(start, 2) + stop - start - 1
        return number

    def related(self, relation: str, sources: Indices) -> Mask:
        """For each of some worlds, which worlds are its successors."""
        if (part := part_of(relation)) is not None:
            return np.tile(np.arange(self.size) == self.part(part), (len(sources), 1))
        rows, columns = self._allen
        row, column = np.divmod(sources, len(columns))
        pairs = allen_pairs(relation)[rows[row][:, :, None], columns[column][:, None, :]]
        return pairs.reshape(len(sources), self.size)

    def matrix(self, relation: RelationTerm) -> Mask:
        """For each world, which worlds are its successors by a named or a built relation."""
        done: list[Mask] = []
        for part in reversed(list(subrelations(relation))):
            match part:
                case str():
                    pairs = self.related(unbarred(part), np.arange(self.size))
                case Converse():
                    pairs = done.pop().T
                case RelationUnion():
                    pairs = done.pop() | done.pop()
                case Composition():
                    pairs = _composed(done.pop(), done.pop())
                case Star():
                    pairs = done.pop() | np.eye(self.size, dtype=bool)
                    while ((longer := _composed(pairs, pairs)) != pairs).any():
                        pairs = longer
                case AnyRelation() | UniversalRelation():
                    pairs = np.ones((self.size, self.size), bool)
                case _:
                    raise InputError(f"{brief(part)} is no relation of a series or an image")
            done.append(pairs)
        return done.pop()

    @cached_property
    def _allen(self) -> list[NDArray[np.uint8]]:
        return [allen_matrix(*np.triu_indices(n + 1, 1)) for n in (1, *self.segments)[-2:]]


def grid_of(shape: tuple[int, ...], resolution: int | None) -> Grid:
    """The grid with at most ``resolution`` segments along each axis, or one for each sample."""
    if resolution is None:
        return _shared(shape, shape)
    most = whole_number(resolution, "resolution", 1)
    return _shared(shape, tuple(min(length, most) for length in shape))


def _composed(first: Mask, second: Mask) -> Mask:
    # numpy multiplies floats far faster than Booleans.
    return np.asarray(np.matmul(first, second, dtype=np.float32) > 0)


_shared = lru_cache(maxsize=32)(Grid)  # so that a grid's cached properties last
