"""Large models and deep formulas, from fixed seeds."""

import random

import numpy as np

from logic import Atom, Box, Diamond, Formula, KripkeModel


def chain(n: int) -> KripkeModel:
    """Refinement takes n rounds here."""
    return KripkeModel.from_arrays(n, np.arange(n - 1), np.arange(1, n), {})


def random_graph(n: int, *, letters: str = "", relations: str = "") -> KripkeModel:
    """Five edges to a world on average. With letters there is no dead end, as CTL demands."""
    rng = np.random.default_rng(0)
    sources, targets = rng.integers(n, size=(2, 5 * n))
    sources[0] = 0
    if letters:
        sources[:n] = np.arange(n)
    return KripkeModel.from_arrays(
        n,
        sources,
        targets,
        {letter: rng.random(n) < 0.5 for letter in letters},
        relations=rng.choice(list(relations), 5 * n) if relations else None,
    )


def deep_formula(depth: int, *, letters: str = "pqr", relations: str = "") -> Formula:
    """At each level, ``letter & <>…`` or ``letter | []…``, so that no level is trivial."""
    rng = random.Random(0)
    f: Formula = Atom(letters[0])
    for _ in range(depth):
        letter = Atom(rng.choice(letters))
        relation = rng.choice(relations) if relations else None
        f = letter & Diamond(f, relation) if rng.random() < 0.5 else letter | Box(f, relation)
    return f
