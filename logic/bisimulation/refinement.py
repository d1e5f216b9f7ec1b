"""Bisimilarity by partition refinement, in O(m log n) for m edges and n worlds."""

from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np

from logic.bisimulation.paige_tarjan import (
    BLOCKS,
    COUNTERS,
    END_OF_ROUND,
    NEXT_SPLITTER,
    NONE,
    ROUND,
    Incoming,
    Partition,
    Splitters,
    advance,
    split,
    split_by_each,
)
from logic.checker import side_by_side
from logic.compiled import Cells, cells, counted_as, filled, for_size
from logic.errors import whole_number
from logic.model import KripkeModel
from logic.models.flat import FlatModel, Indices, flat_model, grouped
from logic.relations import Converse

_STEPS_PER_CALL = 200_000  # Ctrl-C is heard between calls


def bisimilar(
    a: KripkeModel,
    b: KripkeModel,
    *,
    depth: int | None = None,
    counting: bool = False,
    converse: bool = False,
) -> bool:
    """Whether the initial worlds satisfy the same formulas, or the same up to a modal ``depth``.

    The formulas are those of K, with counts if ``counting``, and with ``R^-1`` if ``converse``.

    >>> loop = KripkeModel({0: []}, [(0, 0)], 0)
    >>> line = KripkeModel({0: [], 1: [], 2: []}, [(0, 1), (1, 2)], 0)
    >>> bisimilar(loop, line), bisimilar(loop, line, depth=2)
    (False, True)
    """
    union, initials = side_by_side((a, b))
    x, y = initials.tolist()
    union = with_converses(union) if converse else union
    return refine(union, depth=depth, apart=(x, y), counting=counting).separation(x, y) is None


def blocks(model: FlatModel, *, counting: bool = False, converse: bool = False) -> Indices:
    """For each world, the number of its bisimulation class. The numbers have no gaps."""
    model = with_converses(model) if converse else model
    return np.asarray(refine(model, counting=counting).block, np.intp)


def with_converses(model: FlatModel) -> FlatModel:
    """The model with each relation's converse listed after the relations, as if it were plain."""
    m, names = len(model.sources), list(model.relations)
    back = flat_model(model.size, {}, names, model.relation_numbers(), model.targets, model.sources)
    parts: dict[Any, slice] = dict(model.relations)
    parts |= {Converse(r): slice(m + part.start, m + part.stop) for r, part in parts.items()}
    sources = np.concatenate([model.sources, back.sources])
    targets = np.concatenate([model.targets, back.targets])
    return FlatModel(model.size, model.letters, parts, sources, targets)


@dataclass(frozen=True)
class History:
    """The blocks, and how each came about. A block has O(log n) ancestors."""

    block: Cells
    """For each world, its last block."""
    parent: Cells
    """For each block, the one that it was cut from, which has a lower number."""
    born: Cells
    """For each block, the round in which that happened."""

    def block_at(self, world: int, depth: int) -> int:
        """The world's block after the round ``depth``."""
        block: int = self.block[world]
        while self.born[block] > depth:
            block = self.parent[block]
        return block

    def separation(self, a: int, b: int) -> int | None:
        """The least depth at which two worlds are not bisimilar, if they were separated."""
        x, y, depth = self.block[a], self.block[b], None
        while x != y:
            if x > y:
                x, y = y, x
            y, depth = self.parent[y], self.born[y]
        return depth


def refine(
    model: FlatModel,
    *,
    depth: int | None = None,
    apart: tuple[int, int] | None = None,
    counting: bool = False,
) -> History:
    """Split until nothing splits, or the round ``depth`` is over, or two worlds are ``apart``."""
    last_round = model.size
    if depth is not None:
        last_round = min(whole_number(depth, "the depth", 0), last_round)
    size = counted_as(model.size + len(model.sources), advance)
    split_by_sets = for_size(size, split_by_each, split)
    partition = _one_block(model.size, size)
    block, progress = partition.block, partition.progress

    def is_settled() -> bool:
        return apart is not None and bool(block[apart[0]] != block[apart[1]])

    if model.letters:
        sets = list(model.letters.values())
        bounds = np.array([0, *accumulate(map(len, sets))])
        split_by_sets(partition, cells(size, np.concatenate(sets)), cells(size, bounds))
    if last_round > 0 and model.relations and not is_settled():
        edges, owners, bounds = _edges(model, size)
        splitters = _splitters(partition, model, size)
        # Round 1 starts with the region of all worlds: who has an edge of each relation?
        # That does not say how many, so with counting block 0 is a splitter too.
        progress[ROUND], progress[END_OF_ROUND] = 1, progress[BLOCKS]
        progress[NEXT_SPLITTER] = 0 if counting else 1
        progress[COUNTERS] = len(owners)
        split_by_sets(partition, owners, bounds)
        take_splitters = for_size(size, advance, split)
        job = partition, edges, splitters, bool(counting), last_round, _STEPS_PER_CALL
        while not is_settled():
            if not take_splitters(*job):
                break
    return History(*(_readable(a) for a in (block, partition.parent, partition.born)))


def _one_block(worlds: int, size: int) -> Partition:
    order = cells(size, np.arange(worlds))
    block, start, stop, parent, born, marked, touched = (filled(size, worlds) for _ in range(7))
    progress = filled(size, 5)
    stop[0], progress[BLOCKS] = worlds, 1
    return Partition(
        order, order.copy(), block, start, stop, parent, born, marked, touched, progress
    )


def _edges(model: FlatModel, size: int) -> tuple[Incoming, Cells, Cells]:
    """The edges by target, each counter's world, and the bounds of each relation's counters."""
    m = len(model.sources)
    # One counter for each run of edges that have the same relation and source.
    bounds = np.array([part.start for part in model.relations.values()] + [m])
    starts_run = np.empty(m + 1, bool)
    np.not_equal(model.sources[1:], model.sources[:-1], out=starts_run[1:m])
    starts_run[bounds] = True
    runs = starts_run.nonzero()[0]
    count = np.zeros(m, np.int32)
    count[: len(runs) - 1] = runs[1:] - runs[:-1]

    relation = np.arange(len(model.relations), dtype=np.int32).repeat(bounds[1:] - bounds[:-1])
    order, first = grouped(model.targets, model.size)
    edges = Incoming(
        first=cells(size, first),
        source=cells(size, model.sources[order]),
        relation=cells(size, relation[order]),
        counter=cells(size, starts_run.cumsum(dtype=np.int32)[order] - 1),
        count=cells(size, count),
    )
    return edges, cells(size, model.sources[runs[:-1]]), cells(size, runs.searchsorted(bounds))


def _splitters(partition: Partition, model: FlatModel, size: int) -> Splitters:
    return Splitters(
        start=partition.start.copy(),
        stop=partition.stop.copy(),
        relations=filled(size, len(model.relations)),
        head=filled(size, len(model.relations), NONE),
        link=filled(size, len(model.sources)),
        sources=filled(size, model.size),
        tally=filled(size, model.size),
        counter=filled(size, model.size),
    )


def _readable(values: Cells) -> Cells:
    """The cells in a form that gives Python's own integers, one at a time, quickly."""
    return values if isinstance(values, list) else values.data
