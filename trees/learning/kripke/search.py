"""The search for a formula that splits some instances well.

A beam search over formulas. A move picks a place in a formula, and replaces what stands there by a
small formula from a pool, joins the two by ``&``, ``|`` or ``<->``, or adds or drops a connective.
All the moves at one place are checked together, at 64 to a machine word. A change under the
outermost modality would upset its count, so each such move also picks the best count.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np

from logic.connectives import connective
from logic.formula import TOP, And, Formula, Iff, Modality, Or, box, diamond, operands
from logic.models.flat import FlatModel, Indices
from logic.simplification import simplify
from trees.learning.kripke.batches import (
    Bits,
    CachedChecker,
    Hole,
    Tallies,
    holes,
    packed,
    spread,
    unpacked,
)
from trees.learning.kripke.gains import Gains
from trees.learning.kripke.pool import Language, bulk, small_formulas, under_modalities
from trees.structures.features import Values

BEAM_WIDTH = 6
PATIENCE = 2
"""The search ends after this many rounds without a better formula."""
_NEARBY_COUNTS = 8
_TINY = 1e-9


@dataclass(frozen=True)
class Bounds:
    """What a formula may be, and what its size costs."""

    bits_per_node: float
    max_size: int
    min_samples_leaf: int
    language: Language

    def cost(self, size: Any, nesting: Any) -> Any:
        """In bits. With counts, deep formulas fit noise easily and no one can read them."""
        return self.bits_per_node * (size + nesting * self.language.counting)

    def pays(self, saving: float, f: Formula) -> bool:
        """Whether a split is made. With counts, half its cost is enough: the whole underfits."""
        size, _, nesting = bulk(f)
        return bool(saving + self.language.counting * self.cost(size, nesting) / 2 > _TINY)


class Training(NamedTuple):
    """The instances, as one model with many initial worlds."""

    model: FlatModel
    initials: Indices
    codes: Indices
    weights: Values | None


class Change(NamedTuple):
    """A new filling for a place. ``saving`` is the information gained less the result's cost."""

    saving: float
    gain: float
    split: bytes
    hole: Hole
    filling: Formula
    outer_count: int | None

    def result(self) -> Formula:
        f = self.hole.filled(self.filling)
        return simplify(f if self.outer_count is None else _with_count(f, self.outer_count))


class BeamSearch:
    """The search over one training set."""

    def __init__(self, training: Training, bounds: Bounds) -> None:
        self.check = CachedChecker(training.model)
        self.training, self._bounds = training, bounds
        self._relations = bounds.language.relations(training.model)
        self._pool = small_formulas(self.check, self._relations)
        self._bits = packed(list(map(self.check, self._pool)))
        self._bulks = _bulks(self._pool)

    def best(self, members: Indices) -> list[tuple[float, Formula]]:
        """Formulas that pay for their size on these instances, best first, with what they save."""
        self.check.forget()
        _, initials, codes, weights = self.training
        members = members[np.argsort(codes[members], kind="stable")]
        worlds = initials[members]
        # Only the ratios of weights matter, so they get the mean 1 that a count has.
        weights = None if weights is None else weights[members] / weights.mean()
        gains = Gains(codes[members], weights, self._bounds.min_samples_leaf)
        # The best formula for each way to split the instances.
        found: dict[bytes, tuple[float, Formula]] = {}
        beam = [TOP, *self._countable(worlds)]
        tried = dict.fromkeys(beam)
        best, idle_rounds = -np.inf, 0
        while beam and idle_rounds < PATIENCE:
            places = [hole for f in beam for hole in holes(f, worlds, self.check)]
            changes = [change for hole in places for change in self._changes(hole, gains)]
            taken = 0
            for change in sorted(changes, key=lambda change: -change.saving):
                if change.saving > found.get(change.split, (-np.inf,))[0] + _TINY:
                    g = change.result()
                    size, _, nesting = bulk(g)
                    found[change.split] = change.gain - self._bounds.cost(size, nesting), g
                    if (taken := taken + 1) == 4 * BEAM_WIDTH:
                        break
            ranked = sorted(found.values(), key=lambda entry: -entry[0])
            beam = [g for _, g in ranked if g not in tried][:BEAM_WIDTH]
            tried |= dict.fromkeys(beam)
            improved = bool(ranked) and ranked[0][0] > best + _TINY
            best, idle_rounds = (ranked[0][0], 0) if improved else (best, idle_rounds + 1)
        return list(takewhile(lambda entry: self._bounds.pays(*entry), ranked))

    def profiles(self) -> Indices:
        """A number for each instance, which is equal where the pool cannot tell them apart."""
        rows = self._bits[self.training.initials]
        return np.unique(rows.view(f"V{8 * rows.shape[1]}").ravel(), return_inverse=True)[1]

    def _countable(self, worlds: Indices) -> list[Formula]:
        """``<R>true`` may split nothing, and still be the way to a count that does."""
        counted = [r for r, most in self._relations.items() if most > 1]
        several = {r: np.count_nonzero(self.check(diamond(TOP, r, 2))[worlds]) for r in counted}
        ranked = sorted(filter(several.get, counted), key=lambda r: -several[r])
        return [diamond(TOP, r) for r in ranked[:BEAM_WIDTH]]

    def _changes(self, hole: Hole, gains: Gains) -> Iterator[Change]:
        """The best changes at one place of a formula."""
        g, whole, edits = hole.formula, hole.around[-1], self._edits(hole.formula)
        bits, sizes, nestings = self._fillings(hole, edits)
        columns, counts = np.arange(len(sizes)), None
        if hole.parent and isinstance(whole, Modality) and self._relations[whole.relation] > 1:
            tallies = hole.tallied(bits, self.check)
            if self._relations[whole.relation] > _NEARBY_COUNTS:  # or else it does not pay
                columns = _cheapest_of_each_kind(tallies, self._bounds.cost(sizes, nestings))
                tallies = tallies.take(columns, axis=1)
            # Each filling comes twice: with the count 1, and with the best higher count.
            graded, higher = gains.of_thresholds(tallies)
            gained = np.concatenate([gains.of_splits((tallies > 0).view(np.uint8)), graded])
            counts = [1] * len(columns) + higher.tolist()
            sizes = sizes[columns] - (whole.count > 1)
            sizes, nestings = np.concatenate([sizes, sizes + 1]), np.tile(nestings[columns], 2)
        else:
            gained = gains.of_splits(tallies := unpacked(hole.lifted(bits, self.check)))
        fit = np.flatnonzero((sizes <= self._bounds.max_size) & (gained > -np.inf))
        savings = np.round(gained[fit] - self._bounds.cost(sizes[fit], nestings[fit]), 9)
        # Changes with the same saving nearly always make the same split.
        for i in np.unique(-savings, return_index=True)[1][:BEAM_WIDTH].tolist():
            place, count = fit[i] % len(columns), None if counts is None else counts[fit[i]]
            kind, number = divmod(int(columns[place]), len(self._bulks))
            if kind < 4:
                new = (
                    (And, Or, Iff)[kind - 1](g, self._pool[number]) if kind else self._pool[number]
                )
            else:
                new = edits[columns[place] - 4 * len(self._bulks)]
            truth = tallies[:, place] >= (count or 1)
            split = (truth ^ truth[0]).tobytes()
            yield Change(float(savings[i]), float(gained[fit[i]]), split, hole, new, count)

    def _fillings(self, hole: Hole, edits: list[Formula]) -> tuple[Bits, Values, Values]:
        """The truth values at a hole of all that may go there, and the whole's size and nesting.

        First comes the pool, then the pool joined by ``&``, ``|`` and ``<->``, and then the edits.
        """
        pool, here = self._bits[hole.worlds], spread(self.check(hole.formula)[hole.worlds])
        edited = packed([self.check(edit)[hole.worlds] for edit in edits])
        bits = np.hstack([pool, here & pool, here | pool, ~(here ^ pool), edited])
        old, whole = np.array(bulk(hole.formula)), bulk(hole.around[-1])
        joined = [self._bulks + np.array([nodes, 0, 0]) for nodes in (1, 1, 2)]
        size, modalities, nesting = np.vstack([self._bulks - old, *joined, _bulks(edits) - old]).T
        level = sum(isinstance(f, Modality) for f in hole.around[1:])
        return bits, whole.size + size, whole.nesting + nesting + level * modalities

    def _edits(self, g: Formula) -> list[Formula]:
        """A formula with a connective less, with a modality more, as it is, and recounted."""
        edits = [*operands(g), *under_modalities(g, self._relations, graded=False), g]
        edits += under_modalities(g, self._relations, graded=True)
        if isinstance(g, Modality):
            most = min(self._relations[g.relation], g.count + _NEARBY_COUNTS)
            counts = range(max(1, g.count - _NEARBY_COUNTS), most + 1)
            edits += (_with_count(g, count) for count in counts if count != g.count)
        return edits


def _with_count(f: Formula, count: int) -> Formula:
    assert isinstance(f, Modality)
    kind = diamond if connective(f).decided_by == "witnesses" else box
    return kind(f.operand, f.relation, count)


def _bulks(formulas: list[Formula]) -> Values:
    """A row for each formula, filled up to whole words with ones that are too large."""
    return np.array([*map(bulk, formulas), *[(np.inf, 0, 0)] * (-len(formulas) % 64)], float)


def _cheapest_of_each_kind(tallies: Tallies, costs: Values) -> Indices:
    """Of columns with one hash, the one that costs least. Many are repeats."""
    factors = np.random.default_rng(0).integers(2**32, size=len(tallies), dtype=np.uint32)
    order = np.argsort(costs, kind="stable")
    first = np.unique(np.einsum("i,ij", factors, tallies)[order], return_index=True)[1]
    return np.sort(order[first])
