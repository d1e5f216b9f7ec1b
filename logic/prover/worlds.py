"""The worlds that the search finds, and the pool that lets it use one again."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import repeat
from operator import and_
from typing import TypeAlias

from logic.formula import Relation

Arrow: TypeAlias = tuple[Relation, "World", frozenset[int]]
"""An edge to a world as it is after flipping some letters, in it and in all that it reaches."""

UNFLIPPED: frozenset[int] = frozenset()
MAX_POOL = 2048


class World:
    """A world in which the literals of ``request`` are true. It reaches at least ``size`` worlds.

    Where no model is wanted, or ``size`` is over the limit, only the size is kept.
    """

    __slots__ = ("arrows", "letters", "request", "size")

    def __init__(
        self,
        size: int,
        request: Sequence[int] = (),
        letters: Sequence[int] = (),
        arrows: Sequence[Arrow] = (),
    ) -> None:
        self.size, self.request, self.letters, self.arrows = size, request, letters, arrows


class Pool:
    """Recent worlds, and for each literal a bit mask of those that are known to satisfy it."""

    __slots__ = ("_masks", "_worlds", "last_request")

    def __init__(self) -> None:
        self._worlds: list[World] = []
        self._masks: dict[int, int] = {}
        self.last_request: Sequence[int] = ()

    def find(self, request: Iterable[int]) -> World | None:
        """A world that satisfies every literal of a request, which is never empty."""
        mask = reduce(and_, map(self._masks.get, request, repeat(0)))
        return self._worlds[mask.bit_length() - 1] if mask else None

    def add(self, world: World, request: Sequence[int]) -> None:
        """Remember a world. A full pool starts afresh, so that its masks stay short."""
        if len(self._worlds) >= MAX_POOL:
            self._worlds, self._masks = [], {}
        masks, bit = self._masks, 1 << len(self._worlds)
        self._worlds.append(world)
        self.last_request = request
        for literal in request:
            masks[literal] = masks.get(literal, 0) | bit
