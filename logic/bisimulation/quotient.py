"""Bisimulation classes, and the least model that is bisimilar to a given one."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from logic.bisimulation.refinement import blocks
from logic.compiled import Cells, cells, counted_as, filled, for_size
from logic.model import KripkeModel, World, flat_of, from_flat, initial_number, names_of
from logic.models.flat import FlatModel, Indices, Mask, grouped, image, restricted


def bisimulation_classes(model: KripkeModel) -> list[set[World]]:
    """All worlds, in sets of bisimilar ones. The sets are in the order of their first worlds.

    >>> bisimulation_classes(KripkeModel({0: [], 1: ["p"], 2: ["p"]}, [(0, 1), (0, 2)], 0))
    [{0}, {1, 2}]
    """
    number, leaders = _in_order(blocks(flat_of(model)))
    others = (leaders[number] != np.arange(len(number))).nonzero()[0]
    with _collector_paused():
        classes = [{world} for world in names_of(model, leaders)]
    for world, its_class in zip(names_of(model, others), number[others].tolist(), strict=True):
        classes[its_class].add(world)
    return classes


def minimize(model: KripkeModel) -> KripkeModel:
    """The quotient by bisimilarity of the part that the initial world reaches.

    No bisimilar model has fewer worlds. Each class keeps the name of its first world, except that
    the initial world keeps its own.

    >>> minimize(KripkeModel({"a": [], "b": [], "c": ["p"]}, [("a", "b"), ("b", "a")], "b"))
    KripkeModel({'b': []}, [('b', 'b')], 'b')
    """
    flat, initial = flat_of(model), initial_number(model)
    is_reached = reached(flat, initial)
    kept = is_reached.nonzero()[0]
    if len(kept) < flat.size:
        flat, number = restricted(flat, is_reached)
        initial = int(number[initial])
    number, leaders = _in_order(blocks(flat))
    leaders[number[initial]] = initial
    if len(leaders) < flat.size:
        # Bisimilar worlds have edges into the same classes, so one world speaks for its class.
        is_leader = np.zeros(flat.size, bool)
        is_leader[leaders] = True
        flat = image(flat, is_leader, number)
    if flat is flat_of(model):
        return model
    return from_flat(flat, int(number[initial]), tuple(names_of(model, kept[leaders])))


def reached(model: FlatModel, world: int) -> Mask:
    """The worlds to which some path leads from ``world``, by any relations."""
    size = counted_as(model.size + len(model.sources), _search)
    order, first = grouped(model.sources, model.size)
    seen, queue = filled(size, model.size), filled(size, model.size)
    search = for_size(size, _search)
    search(cells(size, first), cells(size, model.targets[order]), seen, queue, world)
    return np.array(seen, bool)


def _search(first: Cells, targets: Cells, seen: Cells, queue: Cells, world: int) -> None:
    queue[0], seen[world] = world, 1
    done, found = 0, 1
    while done < found:
        for edge in range(first[queue[done]], first[queue[done] + 1]):
            if not seen[targets[edge]]:
                queue[found], seen[targets[edge]] = targets[edge], 1
                found += 1
        done += 1


def _in_order(block: Indices) -> tuple[Indices, Indices]:
    """Each world's class, with the classes in the order of their first worlds, and those worlds."""
    worlds = np.arange(len(block))
    first = np.full(len(block), len(block))
    np.minimum.at(first, block, worlds)
    leader = first[block]
    is_leader = leader == worlds
    return (is_leader.cumsum() - 1)[leader], is_leader.nonzero()[0]


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Python's collector would scan a growing list of sets again and again: 80% of all the time.

    Putting off only the full collections, as the prover does in its long calls, is half as fast.
    """
    was_on = gc.isenabled()
    try:
        if was_on:
            gc.disable()
        yield
    finally:
        if was_on:
            gc.enable()
