"""The search for a formula that splits some instances well.

A beam search over formulas. A move picks a place in a formula, and replaces what stands there by a
small formula from a pool, joins the two by ``&``, ``|`` or ``<->``, or adds or drops a connective.
All the moves at one place are checked together, at 64 to a machine word.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from logic.formula import (
    BOTTOM,
    TOP,
    And,
    Atom,
    Box,
    Diamond,
    Formula,
    Iff,
    Not,
    Or,
    operands,
    subformulas,
)
from logic.models.flat import FlatModel, Indices
from logic.simplification import simplify
from trees.learning.kripke.batches import Checker, Hole, holes, packed, spread, unpacked
from trees.representativeness.importance import information_gain

POOL_SIZE = 1024
BEAM_WIDTH = 6
PATIENCE = 2
"""The search ends after this many rounds without a better formula."""
_LARGEST_IN_POOL = 5
_TINY = 1e-9


@dataclass(frozen=True)
class Bounds:
    """What a formula may be, and what its size costs."""

    bits_per_node: float
    max_size: int
    min_samples_leaf: int


class Move(NamedTuple):
    """A new filling for a place. ``saving`` is the information gained less the result's cost."""

    saving: float
    gain: float
    split: bytes
    hole: Hole
    filling: Formula


class Search:
    """The search over one training set, which is given as one model with many initial worlds."""

    def __init__(self, model: FlatModel, initials: Indices, codes: Indices, bounds: Bounds) -> None:
        self.check = Checker(model)
        self._initials, self._codes, self._bounds = initials, codes, bounds
        self._pool = small_formulas(self.check)
        self._bits = packed(list(map(self.check, self._pool)))
        self._sizes = np.full(64 * self._bits.shape[1], np.inf)
        self._sizes[: len(self._pool)] = list(map(size, self._pool))

    def best(self, members: Indices) -> list[tuple[float, Formula]]:
        """Formulas that pay for their size on these instances, best first, with what they save."""
        self.check.forget()
        members = members[np.argsort(self._codes[members], kind="stable")]
        worlds = self._initials[members]
        classes = np.flatnonzero(np.diff(self._codes[members], prepend=-1))
        # The best formula for each way to split the instances.
        found: dict[bytes, tuple[float, Formula]] = {}
        beam: list[Formula] = [TOP]
        tried = dict.fromkeys(beam)
        best, idle_rounds = -np.inf, 0
        while beam and idle_rounds < PATIENCE:
            places = [(hole, size(f)) for f in beam for hole in holes(f, worlds, self.check)]
            moves = [move for place in places for move in self._moves(*place, classes)]
            taken = 0
            for move in sorted(moves, key=lambda move: -move.saving):
                if move.saving > found.get(move.split, (-np.inf,))[0] + _TINY:
                    g = simplify(move.hole.filled(move.filling))
                    found[move.split] = move.gain - self._bounds.bits_per_node * size(g), g
                    if (taken := taken + 1) == 4 * BEAM_WIDTH:
                        break
            ranked = sorted(found.values(), key=lambda entry: -entry[0])
            beam = [g for _, g in ranked if g not in tried][:BEAM_WIDTH]
            tried |= dict.fromkeys(beam)
            improved = bool(ranked) and ranked[0][0] > best + _TINY
            best, idle_rounds = (ranked[0][0], 0) if improved else (best, idle_rounds + 1)
        return [entry for entry in ranked if entry[0] > _TINY]

    def _moves(self, hole: Hole, whole: int, classes: Indices) -> Iterator[Move]:
        """The best changes at one place of a formula of size ``whole``."""
        g, pool = hole.formula, self._bits[hole.worlds]
        here, old = spread(self.check(g)[hole.worlds]), size(g)
        relations = self.check.model.relations
        edits = [*operands(g), *(kind(g, r) for r in relations for kind in (Diamond, Box)), g]
        edited = packed([self.check(edit)[hole.worlds] for edit in edits])
        bits = np.hstack([pool, here & pool, here | pool, ~(here ^ pool), edited])
        sizes = np.concatenate(
            [self._sizes + extra for extra in (0, old + 1, old + 1, old + 2)]
            + [list(map(size, edits)), np.full(64 * edited.shape[1] - len(edits), np.inf)]
        )
        sizes += whole - old
        truth = unpacked(hole.lifted(bits, self.check))
        parts = np.split(truth, classes[1:])
        true = np.stack([part.sum(axis=0, dtype=np.int32) for part in parts], axis=1)
        smaller_side = np.minimum(count := true.sum(axis=1), len(truth) - count)
        fit = (sizes <= self._bounds.max_size) & (smaller_side >= self._bounds.min_samples_leaf)
        if not len(moves := np.flatnonzero(fit)):
            return
        false = np.array(list(map(len, parts))) - true[moves]
        gains = len(truth) * information_gain(true[moves], false, impurity="entropy")
        savings = np.round(gains - self._bounds.bits_per_node * sizes[moves], 9)
        # Moves with the same saving nearly always make the same split.
        for i in np.unique(-savings, return_index=True)[1][:BEAM_WIDTH].tolist():
            kind, column = divmod(int(moves[i]), len(self._sizes))
            if kind < 4:
                new = self._pool[column]
                new = (And, Or, Iff)[kind - 1](g, new) if kind else new
            else:
                new = edits[moves[i] - 4 * len(self._sizes)]
            split = truth[:, moves[i]] ^ truth[0, moves[i]]
            yield Move(float(savings[i]), float(gains[i]), split.tobytes(), hole, new)


def size(f: Formula) -> int:
    """The nodes of a formula, where ``~`` is free and ``<->`` counts twice."""
    sizes: dict[Formula, int] = {}
    for g in subformulas(f):
        own = 0 if isinstance(g, Not) else 2 if isinstance(g, Iff) else 1
        sizes[g] = own + sum(sizes[operand] for operand in operands(g))
    return sizes[f]


def small_formulas(check: Checker) -> list[Formula]:
    """All literals, and then the smallest formulas that differ at some world of the model."""
    letters = [Atom(name) for name in check.model.letters]
    by_truth: dict[bytes, Formula] = {}
    by_size: list[list[Formula]] = [[]]
    for nodes in range(1, _LARGEST_IN_POOL + 1):
        literals = [TOP, BOTTOM, *letters, *map(Not, letters)]
        candidates = literals if nodes == 1 else _combined(by_size, check.model)
        by_size.append([])
        # Most candidates can be repeats, so their number is bounded too.
        for _, f in zip(range(max(20 * POOL_SIZE, len(literals))), candidates, strict=False):
            if len(by_truth) >= POOL_SIZE and nodes > 1:
                break
            if by_truth.setdefault(np.packbits(check(f)).tobytes(), f) is f:
                by_size[nodes].append(f)
    return list(by_truth.values())


def _combined(by_size: Sequence[Sequence[Formula]], model: FlatModel) -> Iterator[Formula]:
    """The formulas of the next size. ``by_size`` gets a list for them before the first is made."""
    nodes = len(by_size) - 1
    for f, relation, modality in product(by_size[nodes - 1], model.relations, (Diamond, Box)):
        yield modality(f, relation)
    for connectives, rest in ((And, Or), nodes - 1), ((Iff,), nodes - 2):
        for small in range(1, rest // 2 + 1):
            for i, a in enumerate(by_size[small]):
                for b in by_size[rest - small][i + 1 if 2 * small == rest else 0 :]:
                    yield from (connective(a, b) for connective in connectives)
