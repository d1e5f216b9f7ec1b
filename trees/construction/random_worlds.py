"""Random worlds, which show at once that most satisfiable formulas are satisfiable."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache, reduce
from itertools import count

import numpy as np

from logic.checker import truth_of
from logic.formula import Atom, Formula, Modality, subformulas_outside
from logic.models.flat import FlatModel, Mask, flat_model
from logic.models.reaching import predecessors
from logic.relations import RelationTerm
from trees.decisions import DIAMONDS

_WORLDS = 1_024
_OUT_DEGREES = (0, 1, 1, 2, 2, 3, 3, 4)


class RandomWorlds:
    """One seeded model, in which each relation is independent of the others, as in a relaxation."""

    def __init__(self) -> None:
        self.truth: dict[Formula, Mask] = {}
        self._random = np.random.default_rng(0)
        self._seeds: dict[RelationTerm, int] = defaultdict(count().__next__)

    def satisfy(self, formulas: Sequence[Formula]) -> bool:
        """Whether the formulas are all true at one of the worlds."""
        for f in formulas:
            for g in subformulas_outside(f, self.truth):
                self.truth[g] = self._where(g)
        return bool(reduce(np.logical_and, map(self.truth.__getitem__, formulas)).any())

    def _where(self, f: Formula) -> Mask:
        if isinstance(f, Atom):
            return self._random.random(_WORLDS) < 0.5
        if not isinstance(f, Modality):
            return truth_of(_frame(0), f, self.truth)
        frame, inside = _frame(self._seeds[f.relation]), self.truth[f.operand]
        if isinstance(f, DIAMONDS):
            return predecessors(frame, None, inside, f.count)
        return ~predecessors(frame, None, ~inside, f.count)


@lru_cache(maxsize=16)
def _frame(seed: int) -> FlatModel:
    random = np.random.default_rng(seed + 1)
    sources = np.arange(_WORLDS).repeat(random.choice(_OUT_DEGREES, _WORLDS))
    targets = random.integers(_WORLDS, size=len(sources))
    return flat_model(_WORLDS, {}, [None], np.zeros_like(sources), sources, targets)
