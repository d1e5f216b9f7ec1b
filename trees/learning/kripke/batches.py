"""Many formulas checked at once: a row for each world, and a bit for each formula."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from logic.checker import truth_of
from logic.formula import (
    And,
    Box,
    Formula,
    Iff,
    Modality,
    Not,
    Or,
    operands,
    subformulas_outside,
    with_operands,
)
from logic.models.flat import FlatModel, Indices, Mask

Bits: TypeAlias = NDArray[np.uint64]

_ALL = ~np.uint64(0)


def packed(masks: Sequence[Mask]) -> Bits:
    """Some formulas' truth values side by side, filled up to whole words with zeros."""
    table = np.zeros((len(masks[0]), -(-len(masks) // 64) * 8), np.uint8)
    table[:, : -(-len(masks) // 8)] = np.packbits(masks, axis=0).T
    return table.view(np.uint64)


def unpacked(bits: Bits) -> NDArray[np.uint8]:
    """A column of zeros and ones for each formula."""
    return np.unpackbits(np.ascontiguousarray(bits).view(np.uint8), axis=1)


def spread(mask: Mask) -> Bits:
    """One formula's truth values in every bit."""
    return np.where(mask, _ALL, np.uint64(0))[:, None]


class Checker:
    """The model checker over one model, with a memory of what it has found."""

    def __init__(self, model: FlatModel) -> None:
        self.model = model
        self._truth: dict[Formula, Mask] = {}

    def __call__(self, f: Formula) -> Mask:
        for g in subformulas_outside(f, self._truth):
            self._truth[g] = truth_of(self.model, g, self._truth)
        return self._truth[f]

    def forget(self) -> None:
        """Free the memory."""
        self._truth.clear()


class Hole(NamedTuple):
    """A place in a formula, and the worlds at which what stands there matters to the whole."""

    formula: Formula
    worlds: Indices
    parent: Hole | None = None
    position: int = 0
    rows: Indices = np.empty(0, np.intp)
    """The rows of the parent that depend on this hole."""
    edges: tuple[Indices, Indices] | None = None
    """Under a modality: the row of each edge's target, and the first edge of each of ``rows``."""

    def filled(self, f: Formula) -> Formula:
        """The whole formula, with ``f`` in this place."""
        hole = self
        while (parent := hole.parent) is not None:
            parts = list(operands(parent.formula))
            parts[hole.position] = f
            hole, f = parent, with_operands(parent.formula, parts)
        return f

    def lifted(self, bits: Bits, check: Checker) -> Bits:
        """The truth values of the whole, given those of many fillings at ``worlds``."""
        hole = self
        while (parent := hole.parent) is not None:
            f = parent.formula
            if hole.edges is not None:
                gather = np.bitwise_and if isinstance(f, Box) else np.bitwise_or
                bits = gather.reduceat(bits[hole.edges[0]], hole.edges[1], axis=0)
            elif isinstance(f, Not):
                bits = ~bits
            elif isinstance(f, Iff):
                bits = bits ^ spread(~check(operands(f)[1 - hole.position])[hole.worlds])
            whole = np.repeat(spread(check(f)[parent.worlds]), bits.shape[1], axis=1)
            whole[hole.rows] = bits
            hole, bits = parent, whole
        return bits


def holes(f: Formula, worlds: Indices, check: Checker) -> Iterator[Hole]:
    """Each place in a formula without ``->`` that matters to its truth at some distinct worlds."""
    model = check.model
    stack = [Hole(f, worlds)]
    while stack:
        hole = stack.pop()
        if not len(hole.worlds):
            continue
        yield hole
        g, parts = hole.formula, operands(hole.formula)
        if isinstance(g, Modality):
            edges = model.relations.get(g.relation, slice(0))
            row = np.full(model.size, -1)
            row[hole.worlds] = np.arange(len(hole.worlds))
            sources = row[model.sources[edges]]
            targets, sources = model.targets[edges][sources >= 0], sources[sources >= 0]
            starts = np.flatnonzero(np.diff(sources, prepend=-1))
            seen, target_rows = np.unique(targets, return_inverse=True)
            stack.append(Hole(g.operand, seen, hole, 0, sources[starts], (target_rows, starts)))
            continue
        for position, part in enumerate(parts):
            rows = np.arange(len(hole.worlds))
            if isinstance(g, And | Or):
                rows = rows[check(parts[1 - position])[hole.worlds] == isinstance(g, And)]
            stack.append(Hole(part, hole.worlds[rows], hole, position, rows))
