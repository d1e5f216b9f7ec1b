"""The successors of a set of worlds, for many instances at once.

Sets are *packed*: ``packed[world, word]`` has one bit for each of 64 instances. Finding successors
needs only ``or``, so one operation serves them all.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from logic.errors import TooLargeError
from logic.models.flat import Indices, Mask
from trees.structures.grid import Grid
from trees.structures.models import MAX_RELATED_WORLDS
from trees.structures.relations import GLOBAL, is_identity

Packed: TypeAlias = NDArray[np.int64]

# Six relations define the rest (Halpern and Shoham, 1991): take the first step, then the second.
_COMPOSED = {
    "L": ("A", "A"),
    "Li": ("Ai", "Ai"),
    "D": ("B", "E"),
    "Di": ("Bi", "Ei"),
    "O": ("E", "Bi"),
    "Oi": ("B", "Ei"),
}


def pack(sets: Mask) -> Packed:
    """``sets[instance, world]`` as bits."""
    bits = np.zeros((sets.shape[1], -(-len(sets) // 64) * 64), bool)
    bits[:, : len(sets)] = sets.T
    return np.packbits(bits, bitorder="little").view("<i8").reshape(len(bits), -1)


def unpack(packed: Packed, count: int) -> Mask:
    """The inverse of ``pack``, for ``count`` instances."""
    octets = np.ascontiguousarray(packed).view(np.uint8)
    return np.unpackbits(octets, axis=1, count=count, bitorder="little").view(bool).T


def successors(current: Packed, relations: Sequence[str], grid: Grid) -> list[Packed]:
    """For each relation, the worlds that follow a current one. No current set may be empty.

    It costs O(worlds) for each relation between intervals, and O(edges) between rectangles.
    """
    found = []
    swept: dict[tuple[str, ...], Packed] = {(): current}
    for relation in relations:
        if is_identity(relation):
            found.append(current)
        elif relation == GLOBAL:
            found.append(np.full_like(current, -1))
        elif len(grid.segments) == 1:
            path = _COMPOSED.get(relation, (relation,))
            for done in range(len(path)):
                if path[: done + 1] not in swept:
                    swept[path[: done + 1]] = _sweep(
                        swept[path[:done]], path[done], grid.segments[0]
                    )
            found.append(swept[path])
        else:
            found.append(_by_edges(current, relation, grid.segments))
    return found


def _sweep(current: Packed, relation: str, segments: int) -> Packed:
    """Lay the intervals out by start and stop. Each basic relation is then a running ``or``."""
    cells = _triangle(segments)
    square, reached = np.zeros((2, segments + 1, segments + 1, current.shape[1]), np.int64)
    square.reshape(-1, current.shape[1])[cells] = current
    match relation:
        case "A":
            reached[:] = np.bitwise_or.reduce(square, axis=0)[:, None]
        case "Ai":
            reached[:] = np.bitwise_or.reduce(square, axis=1)
        case "B":
            np.bitwise_or.accumulate(square[:, :0:-1], axis=1, out=reached[:, -2::-1])
        case "Bi":
            np.bitwise_or.accumulate(square[:, :-1], axis=1, out=reached[:, 1:])
        case "E":
            np.bitwise_or.accumulate(square[:-1], axis=0, out=reached[1:])
        case "Ei":
            np.bitwise_or.accumulate(square[:0:-1], axis=0, out=reached[-2::-1])
    return reached.reshape(-1, current.shape[1]).take(cells, axis=0)


@lru_cache(maxsize=8)
def _triangle(segments: int) -> Indices:
    starts, stops = np.triu_indices(segments + 1, 1)
    return starts * (segments + 1) + stops


def _by_edges(current: Packed, relation: str, segments: tuple[int, ...]) -> Packed:
    sources, targets, offsets = _edges(relation, segments)
    reached = np.zeros_like(current)
    reached[targets] = np.bitwise_or.reduceat(current.take(sources, axis=0), offsets)
    return reached


@lru_cache(maxsize=256)
def _edges(relation: str, segments: tuple[int, ...]) -> tuple[Indices, Indices, Indices]:
    """The sources in the order of their targets, each target once, and where its sources begin."""
    grid = Grid(segments, segments)
    if grid.size > MAX_RELATED_WORLDS:
        raise TooLargeError(
            f"{grid.size:,} rectangles are too many: the limit is {MAX_RELATED_WORLDS:,}. "
            f"Pass resolution=11 or less"
        )
    targets, sources = np.nonzero(grid.related(relation, np.arange(grid.size)).T)
    distinct, offsets = np.unique(targets, return_index=True)
    return sources, distinct, offsets
