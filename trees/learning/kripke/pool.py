"""The modalities that the learner may use, and the small formulas that its search starts from."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from logic.formula import (
    BOTTOM,
    TOP,
    And,
    Atom,
    Formula,
    Graded,
    Iff,
    Modality,
    Not,
    Or,
    box,
    diamond,
    operands,
    subformulas,
)
from logic.models.flat import FlatModel
from logic.models.reaching import edges_of
from logic.relations import ANY, Converse, RelationTerm
from trees.learning.kripke.batches import CachedChecker
from trees.structures.graphs import NODE

POOL_SIZE = 1024
_LARGEST_IN_POOL = 5
_HIGHEST_COUNT_IN_POOL = 4


class Language(NamedTuple):
    """What the learner may use beyond the plain modalities."""

    counting: bool = False
    converse: bool = False

    def relations(self, model: FlatModel) -> dict[RelationTerm, int]:
        """The relations to try on a model, each with the highest count that can be true."""
        found: list[RelationTerm] = list(model.relations)
        if self.converse:
            # The way back from a graph's nodes leads only to what can be asked at the start.
            found += [Converse(r) for r in model.relations if r != NODE and _is_directed(model, r)]
        if not self.counting:
            return dict.fromkeys(found, 1)
        # A world's degree is a sum over the relations, unless two of them join the same worlds.
        pairs = model.sources * model.size + model.targets
        if len(model.relations.keys() - {NODE}) > 1 and len(np.unique(pairs)) == len(pairs):
            found.append(ANY)
        return {r: int(np.bincount(edges_of(model, r)[0]).max()) for r in found}


def _is_directed(model: FlatModel, relation: RelationTerm) -> bool:
    sources, targets = edges_of(model, relation)
    return not np.array_equal(
        sources * model.size + targets, np.sort(targets * model.size + sources)
    )


class Bulk(NamedTuple):
    """What makes a formula hard to read."""

    size: int
    """The nodes, where ``~`` is free, and ``<->`` and ``<>{n}`` count twice."""
    modalities: int
    nesting: int
    """The pairs of modalities of which one is inside the other."""


def bulk(f: Formula) -> Bulk:
    """Of the formula as it is written out."""
    found: dict[Formula, Bulk] = {}
    for g in subformulas(f):
        parts = [found[part] for part in operands(g)]
        size, modalities, nesting = map(sum, zip((0, 0, 0), *parts, strict=True))
        size += 0 if isinstance(g, Not) else 2 if isinstance(g, Iff | Graded) else 1
        modal = isinstance(g, Modality)
        found[g] = Bulk(size, modalities + modal, nesting + modal * modalities)
    return found[f]


def under_modalities(
    f: Formula, relations: Mapping[RelationTerm, int], *, graded: bool
) -> Iterator[Formula]:
    """A formula under each plain modality, or under each one with a low count."""
    for relation, most in relations.items():
        for count in range(2, min(most, _HIGHEST_COUNT_IN_POOL) + 1) if graded else (1,):
            yield from (diamond(f, relation, count), box(f, relation, count))


def small_formulas(check: CachedChecker, relations: Mapping[RelationTerm, int]) -> list[Formula]:
    """All literals, and then the smallest formulas that differ at some world of the model."""
    letters = [Atom(name) for name in check.model.letters]
    by_truth: dict[bytes, Formula] = {}
    by_size: list[list[Formula]] = [[]]
    for nodes in range(1, _LARGEST_IN_POOL + 1):
        literals = [TOP, BOTTOM, *letters, *map(Not, letters)]
        candidates = literals if nodes == 1 else _combined(by_size, relations)
        by_size.append([])
        # Most candidates can be repeats, so their number is bounded too.
        for _, f in zip(range(max(20 * POOL_SIZE, len(literals))), candidates, strict=False):
            if len(by_truth) >= POOL_SIZE and nodes > 1:
                break
            if by_truth.setdefault(np.packbits(check(f)).tobytes(), f) is f:
                by_size[nodes].append(f)
    return list(by_truth.values())


def _combined(
    by_size: Sequence[Sequence[Formula]], relations: Mapping[RelationTerm, int]
) -> Iterator[Formula]:
    """The formulas of the next size. ``by_size`` gets a list for them before the first is made."""
    nodes = len(by_size) - 1
    for graded in False, True:
        for f in by_size[nodes - 1 - graded]:
            yield from under_modalities(f, relations, graded=graded)
    for connectives, rest in ((And, Or), nodes - 1), ((Iff,), nodes - 2):
        for small in range(1, rest // 2 + 1):
            for i, a in enumerate(by_size[small]):
                for b in by_size[rest - small][i + 1 if 2 * small == rest else 0 :]:
                    yield from (connective(a, b) for connective in connectives)
