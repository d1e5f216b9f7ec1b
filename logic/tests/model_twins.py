"""The definitions, written out slowly: what the checker and bisimulation are tested against."""

import random
from collections import Counter
from functools import cache

from logic import (
    ANY,
    BOTTOM,
    TOP,
    UNIVERSAL,
    And,
    Atom,
    Box,
    Diamond,
    GradedBox,
    GradedDiamond,
    Iff,
    Implies,
    KripkeModel,
    Not,
    Or,
)
from logic.formula import Constant
from logic.relations import Composition, Converse, RelationUnion, Star


def successors(model):
    """For each world, its pairs of a relation and a successor."""
    found = {world: [] for world in model.worlds}
    for a, b, *relation in model.edges:
        found[a].append((relation[0] if relation else None, b))
    return found


def slow_pairs(model, relation):
    """A relation as a set of pairs."""
    match relation:
        case Converse(r):
            return {(b, a) for a, b in slow_pairs(model, r)}
        case RelationUnion(r, s):
            return slow_pairs(model, r) | slow_pairs(model, s)
        case Composition(r, s):
            return _composed(slow_pairs(model, r), slow_pairs(model, s))
        case Star(r):
            pairs, step = {(w, w) for w in model.worlds}, slow_pairs(model, r)
            while not (longer := _composed(pairs, step)) <= pairs:
                pairs |= longer
            return pairs
    if relation is UNIVERSAL:
        return {(a, b) for a in model.worlds for b in model.worlds}
    edges = successors(model).items()
    return {(a, b) for a, after in edges for r, b in after if relation in (r, ANY)}


def _composed(first, second):
    return {(a, d) for a, b in first for c, d in second if b == c}


def slow_extension(model, formula):
    @cache
    def after(relation):
        found = {world: [] for world in model.worlds}
        for a, b in slow_pairs(model, relation):
            found[a].append(b)
        return found

    @cache
    def true(f, w):
        match f:
            case Constant(value):
                return value
            case Atom(name):
                return name in model.worlds[w]
            case Not(g):
                return not true(g, w)
            case And(g, h):
                return true(g, w) and true(h, w)
            case Or(g, h):
                return true(g, w) or true(h, w)
            case Implies(g, h):
                return not true(g, w) or true(h, w)
            case Iff(g, h):
                return true(g, w) == true(h, w)
            case Diamond(g, relation):
                return any(true(g, v) for v in after(relation)[w])
            case Box(g, relation):
                return all(true(g, v) for v in after(relation)[w])
            case GradedDiamond(g, count, relation):
                return sum(true(g, v) for v in after(relation)[w]) >= count
            case GradedBox(g, count, relation):
                return sum(not true(g, v) for v in after(relation)[w]) < count
        raise NotImplementedError(f)

    return {world for world in model.worlds if true(formula, world)}


def slow_levels(model, counting=False, converse=False):
    """Bisimilarity to depth 0, 1, … until it stops changing, each as a colour for each world."""
    after = successors(model)
    if converse:
        for a, b, *relation in model.edges:
            after[b].append((("back", *relation), a))
    seen = (lambda kinds: frozenset(Counter(kinds).items())) if counting else frozenset
    levels = [_numbered(dict(model.worlds))]
    while True:
        last = levels[-1]
        colours = {w: (last[w], seen((r, last[v]) for r, v in after[w])) for w in last}
        if (level := _numbered(colours)) == last:
            return levels
        levels.append(level)


def slow_classes(model, **language):
    classes = {}
    for world, colour in slow_levels(model, **language)[-1].items():
        classes.setdefault(colour, set()).add(world)
    return list(classes.values())


def slow_separation(a, b, **language):
    """The least depth at which two models differ, or None."""
    pairs = list(enumerate((a, b)))
    union = KripkeModel(
        {(i, w): letters for i, model in pairs for w, letters in model.worlds.items()},
        [((i, v), (i, w), *relation) for i, model in pairs for v, w, *relation in model.edges],
        (0, a.initial),
    )
    levels = enumerate(slow_levels(union, **language))
    return next((d for d, level in levels if level[0, a.initial] != level[1, b.initial]), None)


def slow_reached(model):
    after, reached = successors(model), [model.initial]
    for world in reached:
        reached += {v: None for _, v in after[world] if v not in reached}
    return set(reached)


def random_model(seed, max_worlds=30):
    """Few letters, few relations and copied worlds, so that refinement takes many rounds."""
    rng = random.Random(seed)
    n, copies = rng.randint(1, max_worlds), rng.choice([1, 1, 2, 3])
    share = rng.choice([0, 0.05, 0.1, 0.5])
    relations = rng.choice([[None], [None], [None] * 6 + ["a"], [None, "a", "b"]])
    reach = rng.choice([2, 3, n])
    letters = [[p for p in "pq" if rng.random() < share] for _ in range(n)]
    edges = [
        (a, (a + rng.randint(0, reach)) % n, rng.choice(relations))
        for a in range(n)
        for _ in range(rng.choice([0, *[1] * 5, *[2] * 5, 3]))
    ]
    return KripkeModel(
        {w: letters[w % n] for w in range(n * copies)},
        [
            (a + n * copy, b + n * rng.randrange(copies), relation)
            for a, b, relation in edges
            for copy in range(copies)
            for _ in range(rng.randint(1, 2))
        ],
        rng.randrange(n * copies),
    )


def random_relation(rng, size, leaves=(None, None, "a", "a", "b", ANY, UNIVERSAL), converse=True):
    if size <= 1:
        return rng.choice(leaves)
    kind = rng.choice([Star, Composition, RelationUnion, *[Converse] * converse])
    sizes = [size - 1] if kind in (Star, Converse) else [n := rng.randint(1, size - 1), size - n]
    return kind(*(random_relation(rng, n, leaves, converse) for n in sizes))


def random_formula(rng, size, counts=(0, 1, 1, 1, 1, 2, 2, 3), relation_size=5, **relations):
    """A formula of the whole language, or of the part that the options leave."""
    if size <= 1:
        return rng.choice([Atom("p"), Atom("q"), Not(Atom("p")), TOP, BOTTOM])
    kind = rng.choice([Not, And, Or, Implies, Iff, *[GradedDiamond, GradedBox] * 3])
    sizes = (
        [n := rng.randint(1, size - 1), size - n] if kind in (And, Or, Implies, Iff) else [size - 1]
    )
    parts = [random_formula(rng, n, counts, relation_size, **relations) for n in sizes]
    if kind in (GradedDiamond, GradedBox):
        parts += (
            rng.choice(counts),
            random_relation(rng, rng.randint(1, relation_size), **relations),
        )
    return kind(*parts)


def small_model(rng, max_worlds=6):
    n = rng.randint(1, max_worlds)
    edges = [
        (rng.randrange(n), rng.randrange(n), rng.choice([None, None, "a", "b"]))
        for _ in range(rng.randint(0, 3 * n))
    ]
    worlds = {w: [p for p in "pq" if rng.random() < 0.5] for w in range(n)}
    return KripkeModel(worlds, edges, rng.randrange(n))


def started_at(model, world):
    return KripkeModel(model.worlds, model.edges, world)


def _numbered(colours):
    numbers = {}
    return {world: numbers.setdefault(colour, len(numbers)) for world, colour in colours.items()}
