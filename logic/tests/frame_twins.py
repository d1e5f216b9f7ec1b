"""Frames by brute force: each property as its definition reads."""

from itertools import product

DEFINITIONS = {
    "serial": lambda W, R: all(any((u, v) in R for v in W) for u in W),
    "reflexive": lambda W, R: all((u, u) in R for u in W),
    "symmetric": lambda W, R: all((v, u) in R for u, v in R),
    "transitive": lambda W, R: all((u, w) in R for u, v in R for x, w in R if x == v),
    "euclidean": lambda W, R: all((v, w) in R for u, v in R for x, w in R if x == u),
    "functional": lambda W, R: all(v == w for u, v in R for x, w in R if x == u),
    "irreflexive": lambda W, R: all(u != v for u, v in R),
    "antisymmetric": lambda W, R: all(u == v for u, v in R if (v, u) in R),
    "connected": lambda W, R: all(
        v == w or (v, w) in R or (w, v) in R for u, v in R for x, w in R if x == u
    ),
    "confluent": lambda W, R: all(
        any((v, y) in R and (w, y) in R for y in W) for u, v in R for x, w in R if x == u
    ),
}


def properties_by_definition(worlds, pairs):
    """With `gl` and `grz`, which are first-order on finite frames."""
    found = {word for word, test in DEFINITIONS.items() if test(worlds, pairs)}
    if {"transitive", "irreflexive"} <= found:
        found.add("gl")
    if {"reflexive", "transitive", "antisymmetric"} <= found:
        found.add("grz")
    return frozenset(found)


def subsets(items):
    items = list(items)
    for bits in product([False, True], repeat=len(items)):
        yield frozenset(item for item, bit in zip(items, bits, strict=True) if bit)


def all_relations(size):
    return subsets(product(range(size), repeat=2))
