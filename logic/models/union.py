"""Many models as one, so that the checker labels them all in one pass."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate
from operator import attrgetter
from typing import TypeAlias

import numpy as np

from logic.models.flat import FlatModel, Indices, Names, SideBySide, Vocabulary, flat_model, grouped
from logic.relations import Relation

_Parts: TypeAlias = tuple[dict[str, Indices], list[Relation], Indices, Indices, Indices]
"""What ``flat_model`` takes after the size."""

_MANY = 50  # from this many models on, unpacking them is quicker than joining their arrays


def united(models: Sequence[FlatModel]) -> tuple[FlatModel, Indices]:
    """The models side by side, and the number that each one's world 0 has there."""
    offsets = [0, *accumulate([model.size for model in models])]
    size = offsets.pop()
    starts = first_worlds = np.array(offsets, np.intp)
    names = [model.names for model in models if model.names is not None]
    if len(names) == len(models) >= _MANY:
        parts = _unpacked(names, [model.facts for model in models], offsets)
    else:
        parts = _joined(models, offsets)
        for model, offset in zip(models, offsets, strict=True):
            if isinstance(model, SideBySide):
                starts = np.union1d(starts, offset + model.starts)
    return flat_model(size, *parts, _shared_vocabulary(models), starts), first_worlds


def _shared_vocabulary(models: Sequence[FlatModel]) -> Vocabulary | None:
    known = set(filter(None, map(attrgetter("vocabulary"), models)))
    if not known:
        return None
    relations = [vocabulary.relations for vocabulary in known if vocabulary.relations is not None]
    return Vocabulary(
        frozenset.intersection(*(vocabulary.letters for vocabulary in known)),
        frozenset.intersection(*relations) if relations else None,
    )


def _joined(models: Sequence[FlatModel], offsets: list[int]) -> _Parts:
    letters: dict[str, tuple[list[Indices], list[int]]] = defaultdict(lambda: ([], []))
    rank: dict[Relation, int] = {}
    numbers, counts = [], []
    for model, offset in zip(models, offsets, strict=True):
        for letter, worlds in model.letters.items():
            arrays, shifts = letters[letter]
            arrays.append(worlds)
            shifts.append(offset)
        for relation, part in model.relations.items():
            numbers.append(rank.setdefault(relation, len(rank)))
            counts.append(part.stop - part.start)
    return (
        {letter: _shifted(*parts) for letter, parts in letters.items()},
        list(rank),
        np.array(numbers, np.intp).repeat(counts),
        _shifted([model.sources for model in models], offsets),
        _shifted([model.targets for model in models], offsets),
    )


def _unpacked(named: list[Names], packed: list[bytes], offsets: list[int]) -> _Parts:
    # Models with the same names share a stretch of a table that gives each name's number.
    distinct = dict.fromkeys(named)
    letters = list(dict.fromkeys(letter for names in distinct for letter in names.letters))
    relations = list(dict.fromkeys(relation for names in distinct for relation in names.relations))
    letter_number = {letter: i for i, letter in enumerate(letters)}
    relation_number = {relation: i for i, relation in enumerate(relations, len(letters))}
    table: list[int] = []
    stretch: dict[Names, int] = {}
    for names in distinct:
        stretch[names] = len(table)
        table += [letter_number[p] for p in names.letters] + [
            relation_number[r] for r in names.relations
        ]

    facts = np.frombuffer(b"".join(packed), np.intc)
    counts = np.fromiter(map(len, packed), np.intp) // facts.itemsize
    starts = np.fromiter(map(stretch.__getitem__, named), np.intp).repeat(counts)
    number = np.array(table, np.intp)[starts + (facts >> 16)]
    shift = np.array(offsets).repeat(counts)
    order, first = grouped(number, len(letters) + len(relations))
    worlds = (shift + (facts >> 8 & 255))[order]
    edges = order[first[len(letters)] :]
    return (
        {letter: worlds[first[i] : first[i + 1]] for i, letter in enumerate(letters)},
        relations,
        number[edges] - len(letters),
        worlds[first[len(letters)] :],
        shift[edges] + (facts[edges] & 255),
    )


def _shifted(arrays: list[Indices], shifts: list[int]) -> Indices:
    if not arrays:
        return np.empty(0, np.intp)
    joined: Indices = np.concatenate(arrays)
    joined += np.array(shifts).repeat(list(map(len, arrays)))
    return joined
