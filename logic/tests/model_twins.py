"""The definitions, written out slowly: what the checker and bisimulation are tested against."""

import random
from functools import cache

from logic import And, Atom, Box, Diamond, Iff, Implies, KripkeModel, Not, Or
from logic.formula import Constant


def successors(model):
    """For each world, its pairs of a relation and a successor."""
    found = {world: [] for world in model.worlds}
    for a, b, *relation in model.edges:
        found[a].append((relation[0] if relation else None, b))
    return found


def slow_extension(model, formula):
    after = successors(model)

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
                return any(true(g, v) for r, v in after[w] if r == relation)
            case Box(g, relation):
                return all(true(g, v) for r, v in after[w] if r == relation)

    return {world for world in model.worlds if true(formula, world)}


def slow_levels(model):
    """Bisimilarity to depth 0, 1, … until it stops changing, each as a colour for each world."""
    after = successors(model)
    levels = [_numbered(dict(model.worlds))]
    while True:
        last = levels[-1]
        colours = {w: (last[w], frozenset((r, last[v]) for r, v in after[w])) for w in last}
        if (level := _numbered(colours)) == last:
            return levels
        levels.append(level)


def slow_classes(model):
    classes = {}
    for world, colour in slow_levels(model)[-1].items():
        classes.setdefault(colour, set()).add(world)
    return list(classes.values())


def slow_separation(a, b):
    """The least depth at which two models differ, or None."""
    pairs = list(enumerate((a, b)))
    union = KripkeModel(
        {(i, w): letters for i, model in pairs for w, letters in model.worlds.items()},
        [((i, v), (i, w), *relation) for i, model in pairs for v, w, *relation in model.edges],
        (0, a.initial),
    )
    levels = enumerate(slow_levels(union))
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


def started_at(model, world):
    return KripkeModel(model.worlds, model.edges, world)


def _numbered(colours):
    numbers = {}
    return {world: numbers.setdefault(colour, len(numbers)) for world, colour in colours.items()}
