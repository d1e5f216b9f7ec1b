"""From any edges to a relation of a frame class that has as many of them as it can.

A relation is a list of rows, and a row has a bit for each successor.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations, combinations_with_replacement
from typing import TypeAlias

from logic.frames import Properties

WorldPair: TypeAlias = tuple[int, int]


def framed(edges: Sequence[WorldPair], size: int, properties: Properties) -> list[WorldPair] | None:
    """The edges with those that the class asks for, and without those that it forbids.

    Earlier edges have priority. ``None`` if no relation of the class on ``size`` worlds is found.
    """
    rows = _completed(edges, size, properties)
    if rows is None:
        kept: list[WorldPair] = []
        rows = _completed(kept, size, properties)
        for edge in edges if rows is not None else ():
            if (more := _completed([*kept, edge], size, properties)) is not None:
                kept, rows = [*kept, edge], more
    return None if rows is None else [(a, b) for a in range(size) for b in _seen(rows[a])]


def _completed(edges: Sequence[WorldPair], size: int, properties: Properties) -> list[int] | None:
    """A search in depth for a larger relation in the class. It gives up rather than take long."""
    waiting = [([0] * size, edges)]
    for _ in range(20 * size * size):
        if not waiting:
            break
        earlier, added = waiting.pop()
        rows = list(earlier)
        for a, b in added:
            rows[a] |= 1 << b
        _close(rows, properties)
        if not _has_too_many(rows, properties):
            ways = next(_unmet(rows, properties), None)
            if ways is None:
                return rows
            waiting += ((rows, way) for way in reversed(ways))
    return None


def _close(rows: list[int], properties: Properties) -> None:
    """Add the edges about which there is no choice."""
    before = None
    while properties and rows != before:
        before = list(rows)
        for a in range(len(rows)):
            if "reflexive" in properties:
                rows[a] |= 1 << a
            for b in _seen(rows[a]):
                if "symmetric" in properties:
                    rows[b] |= 1 << a
                if "transitive" in properties:
                    rows[a] |= rows[b]
                if "euclidean" in properties:
                    rows[b] |= rows[a]


def _has_too_many(rows: list[int], properties: Properties) -> bool:
    return any(
        ("functional" in properties and row.bit_count() > 1)
        or ("irreflexive" in properties and row >> a & 1)
        or ("antisymmetric" in properties and any(a != b and rows[b] >> a & 1 for b in _seen(row)))
        for a, row in enumerate(rows)
    )


def _unmet(rows: list[int], properties: Properties) -> Iterator[list[list[WorldPair]]]:
    """For each demand that leaves a choice, the ways to meet it."""
    worlds = range(len(rows))
    for a in worlds if "serial" in properties else ():
        if not rows[a]:
            yield [[(a, (a + step) % len(rows))] for step in worlds]
    for row in rows if "connected" in properties else ():
        for b, c in combinations(_seen(row), 2):
            if not (rows[b] >> c & 1 or rows[c] >> b & 1):
                yield [[(b, c)], [(c, b)]]
    for row in rows if "confluent" in properties else ():
        for b, c in combinations_with_replacement(_seen(row), 2):
            if not rows[b] & rows[c]:
                yield [[(b, d), (c, d)] for d in reversed(worlds)]


def _seen(row: int) -> list[int]:
    return [b for b in range(row.bit_length()) if row >> b & 1]
