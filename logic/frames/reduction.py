"""A model without the edges that its class implies, as a textbook draws it."""

from itertools import pairwise

import numpy as np

from logic.errors import InputError
from logic.frames.classes import FrameClass, Properties, frame_name
from logic.frames.membership import frame_fault
from logic.model import KripkeModel, flat_of, from_flat, initial_number, world_names
from logic.models.flat import Indices, Mask, flat_model


def without_implied_edges(model: KripkeModel, frame: FrameClass) -> KripkeModel:
    """Closing its relations under their properties gives the model back.

    An edge each way stays so, since a picture has one line for both.
    """
    if fault := frame_fault(model, frame):
        raise InputError(f"the model is not in the class {frame_name(frame)}: {fault}")
    flat = flat_of(model)
    keep = np.ones(len(flat.sources), bool)
    for relation, part in flat.relations.items():
        if properties := frame.get(relation):
            keep[part] = _needed(flat.size, flat.sources[part], flat.targets[part], properties)
    edges = flat.relation_numbers()[keep], flat.sources[keep], flat.targets[keep]
    fewer = flat_model(flat.size, flat.letters, list(flat.relations), *edges)
    return from_flat(fewer, initial_number(model), world_names(model))


def _needed(size: int, sources: Indices, targets: Indices, properties: Properties) -> Mask:
    keys, loops = sources * size + targets, sources == targets
    needed: Mask = ~loops if "reflexive" in properties else np.ones(len(keys), bool)
    if not properties & {"transitive", "euclidean"}:
        return needed
    # Worlds that see each other form a cluster, which goes by its first world and becomes a chain.
    inside = np.isin(targets * size + sources, keys)
    cluster = np.arange(size)
    np.minimum.at(cluster, sources[inside], targets[inside])
    rank = np.argsort(np.argsort(cluster, kind="stable"))
    needed[inside & ~loops] = (abs(rank[sources] - rank[targets]) == 1)[inside & ~loops]
    seen_by_another = ~loops if "euclidean" in properties else inside & ~loops
    needed[loops & np.isin(sources, targets[seen_by_another])] = False
    if "transitive" in properties:
        between = ~inside & (cluster[sources] == sources) & (cluster[targets] == targets)
        needed[~inside] = np.isin(keys[~inside], _covers(size, sources[between], targets[between]))
    return needed


def _covers(size: int, sources: Indices, targets: Indices) -> list[int]:
    """The edges of a strict order that have no world in between."""
    starts, listed = sources.searchsorted(np.arange(size + 1)).tolist(), targets.tolist()
    above = [listed[start:stop] for start, stop in pairwise(starts)]
    covers = []
    for world, higher in enumerate(above):
        reached: set[int] = set()
        for other in sorted(higher, key=lambda other: -len(above[other])):
            if other not in reached:
                covers.append(world * size + other)
                reached.update(above[other])
    return covers
