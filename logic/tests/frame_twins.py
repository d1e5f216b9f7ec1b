"""Each property of frames as its definition reads, and random formulas to try on frames."""

from itertools import product

from logic import BOTTOM, TOP, And, Atom, Iff, Implies, Not, Or
from logic.formula import box, diamond
from logic.relations import ANY, UNIVERSAL, compose, converse, star, union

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


def random_relation(rng, names, depth=2):
    if depth == 0 or rng.random() < 0.5:
        return rng.choice([*names, *names, *names, ANY, UNIVERSAL])
    build = rng.choice([converse, star, compose, union])
    arity = 1 if build in (converse, star) else 2
    return build(*(random_relation(rng, names, depth - 1) for _ in range(arity)))


def random_formula(rng, size, letters="pq", names=(None,), counts=(1, 1, 1, 2, 2, 3, 0)):
    """With every connective, and relations of every kind."""
    if size <= 1:
        return rng.choice([*map(Atom, letters * 4), TOP, BOTTOM])
    kind = rng.choice([Not, diamond, diamond, box, box, *[And, And, Or, Implies, Iff] * (size > 2)])
    if kind in (Not, diamond, box):
        operand = random_formula(rng, size - 1, letters, names, counts)
        extra = () if kind is Not else (random_relation(rng, names), rng.choice(counts))
        return kind(operand, *extra)
    left = rng.randint(1, size - 2)
    return kind(*(random_formula(rng, n, letters, names, counts) for n in (left, size - 1 - left)))
