"""Bisimulation classes, and the least model that is bisimilar to a given one."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from logic.bisimulation.refinement import blocks
from logic.errors import InputError
from logic.model import KripkeModel, World, flat_of, from_flat, initial_number, names_of
from logic.models.flat import FlatModel, Indices, grouped, image, in_order, ranges, restricted
from logic.models.reaching import reached


def bisimulation_classes(
    model: KripkeModel, *, counting: bool = False, converse: bool = False
) -> list[set[World]]:
    """All worlds, in sets of bisimilar ones. The sets are in the order of their first worlds.

    >>> bisimulation_classes(KripkeModel({0: [], 1: ["p"], 2: ["p"]}, [(0, 1), (0, 2)], 0))
    [{0}, {1, 2}]
    """
    number, leaders = in_order(blocks(flat_of(model), counting=counting, converse=converse))
    others = (leaders[number] != np.arange(len(number))).nonzero()[0]
    with _collector_paused():
        classes = [{world} for world in names_of(model, leaders)]
    for world, its_class in zip(names_of(model, others), number[others].tolist(), strict=True):
        classes[its_class].add(world)
    return classes


def minimize(model: KripkeModel, *, counting: bool = False, converse: bool = False) -> KripkeModel:
    """The quotient by bisimilarity of the part that the initial world reaches.

    No bisimilar model has fewer worlds. Each class keeps the name of its first world, except that
    the initial world keeps its own. With ``converse``, edges are also followed backwards. With
    ``counting``, a class keeps as many worlds as any one world sees of it by one relation.

    >>> minimize(KripkeModel({"a": [], "b": [], "c": ["p"]}, [("a", "b"), ("b", "a")], "b"))
    KripkeModel({'b': []}, [('b', 'b')], 'b')
    """
    flat, initial = flat_of(model), initial_number(model)
    if counting and converse:
        raise InputError(
            "a model is minimised with counting or with converse, not with both: "
            "merging worlds would change how many predecessors their successors have"
        )
    is_reached = reached(flat, initial, converse=converse)
    kept = is_reached.nonzero()[0]
    if len(kept) < flat.size:
        flat, number = restricted(flat, is_reached)
        initial = int(number[initial])
    number, leaders = in_order(blocks(flat, counting=counting, converse=converse), initial)
    if len(leaders) < flat.size and counting:
        flat, number, leaders = _with_copies(flat, number, leaders)
    elif len(leaders) < flat.size:
        # Bisimilar worlds have edges into the same classes, so one world speaks for its class.
        is_leader = np.zeros(flat.size, bool)
        is_leader[leaders] = True
        edges = is_leader[flat.sources]
        flat = image(flat, is_leader, number, edges, number[flat.targets[edges]])
    if flat is flat_of(model):
        return model
    return from_flat(flat, int(number[initial]), tuple(names_of(model, kept[leaders])))


def _with_copies(
    model: FlatModel, block: Indices, leaders: Indices
) -> tuple[FlatModel, Indices, Indices]:
    """The least model with the same counts, each kept world's number there, and those worlds.

    A world's edges of one relation into one class lead to its first copy, its second, and so on.
    """
    runs = np.stack([block[model.targets], model.sources, model.relation_numbers()])
    edges = np.lexsort(runs)
    runs, places = runs[:, edges], np.arange(len(edges))
    starts_run = np.diff(runs, prepend=-1).any(axis=0)
    seen, copy = runs[0], places - np.maximum.accumulate(places * starts_run)
    copies = np.ones(len(leaders), np.intp)
    np.maximum.at(copies, seen, copy + 1)
    if copies.sum() == model.size:
        return model, np.arange(model.size), np.arange(model.size)
    # Each class's worlds, with its leader first.
    worlds, first = grouped(2 * block + (leaders[block] != np.arange(model.size)), 2 * len(leaders))
    kept = worlds[ranges(first[:-1:2], copies)]
    keep, number = np.zeros(model.size, bool), np.zeros(model.size, np.intp)
    keep[kept], number[kept] = True, np.arange(len(kept))
    stays = keep[model.sources[edges]]
    targets = (copies.cumsum() - copies)[seen] + copy
    return image(model, keep, number, edges[stays], targets[stays]), number, kept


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
