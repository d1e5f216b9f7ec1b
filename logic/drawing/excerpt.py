"""The part of a model that a picture has room for: the worlds nearest to the initial one."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np

from logic.formula import Relation
from logic.model import KripkeModel, flat_of, initial_number, world_names
from logic.models.flat import FlatModel, grouped

_EDGES_PER_WORLD = 5


@dataclass(frozen=True)
class Excerpt:
    """Worlds go by their places in these lists, and the initial one is first."""

    numbers: list[int]
    """Each world's number in the model."""
    names: list[str]
    letters: list[list[str]]
    edges: list[tuple[int, int, Relation]]
    left_out: list[int]
    """How many of the edges out of each world are not among ``edges``."""
    remark: str | None
    """What is left out, in words."""


def excerpt(model: KripkeModel, limit: int) -> Excerpt:
    """At most ``limit`` worlds, and five times as many edges."""
    flat = flat_of(model)
    place, found_by = _nearest(flat, initial_number(model), limit)
    numbers = list(place)
    # The edges that found the worlds come first, so that cutting the rest disconnects nothing.
    inside = np.flatnonzero(np.isin(flat.sources, numbers) & np.isin(flat.targets, numbers))
    room = min(_EDGES_PER_WORLD * limit, len(inside))
    chosen = sorted(islice(dict.fromkeys([*found_by, *inside[:room].tolist()]), room))
    edges = [(place[a], place[b], relation) for a, b, relation in _edges(flat, chosen)]
    left_out = np.bincount(flat.sources, minlength=flat.size)[numbers].tolist()
    for source, _, _ in edges:
        left_out[source] -= 1
    remark = (
        f"showing {len(numbers):,} of {flat.size:,} worlds "
        f"and {len(edges):,} of {len(flat.sources):,} edges"
    )
    whole = (len(numbers), len(edges)) == (flat.size, len(flat.sources))
    names, letters = _names(model, numbers), _letters(flat, numbers)
    return Excerpt(numbers, names, letters, edges, left_out, None if whole else remark)


def _nearest(flat: FlatModel, initial: int, limit: int) -> tuple[dict[int, int], list[int]]:
    """Worlds in breadth-first order, each with its place, and the edges that found them.

    The worlds that the initial one does not reach come last.
    """
    order, first = grouped(flat.sources, flat.size)
    place: dict[int, int] = {}
    found_by: list[int] = []
    for start in chain([initial], range(flat.size)):
        if len(place) == limit:
            break
        queue = [] if start in place else [start]
        place.setdefault(start, len(place))
        for world in queue:
            for edge in order[first[world] : first[world + 1]]:
                if len(place) == limit:
                    return place, found_by
                if (target := int(flat.targets[edge])) not in place:
                    place[target] = len(place)
                    queue.append(target)
                    found_by.append(int(edge))
    return place, found_by


def _edges(flat: FlatModel, chosen: list[int]) -> Iterator[tuple[int, int, Relation]]:
    relations = list(flat.relations)
    for edge, number in zip(chosen, flat.relation_numbers()[chosen].tolist(), strict=True):
        yield int(flat.sources[edge]), int(flat.targets[edge]), relations[number]


def _names(model: KripkeModel, numbers: list[int]) -> list[str]:
    worlds = [world_names(model)[number] for number in numbers]
    names = list(map(str, worlds))
    return names if len(set(names)) == len(names) else list(map(repr, worlds))  # 1 and "1"


def _letters(flat: FlatModel, numbers: list[int]) -> list[list[str]]:
    shown = np.zeros(flat.size, bool)
    shown[numbers] = True
    true = defaultdict(list)
    for letter, worlds in flat.letters.items():
        for world in worlds[shown[worlds]].tolist():
            true[world].append(letter)
    return [true[number] for number in numbers]
