"""The truth of the formulas that ``distinguishing`` builds, at the few worlds where it asks."""

from functools import lru_cache, partial
from typing import Any

import numpy as np

from logic.bisimulation.refinement import History
from logic.checker import labels, truth_of
from logic.connectives import connective, unsupported
from logic.formula import And, Atom, Constant, Formula, Modality, Not, Or, subformulas
from logic.models.flat import FlatModel, Mask, grouped, ranges
from logic.models.reaching import edges_of
from logic.recursion import Call, complete
from logic.relations import RelationTerm


class Evaluation:
    """Worlds that are bisimilar to a formula's depth agree on it, so blocks key the memo."""

    def __init__(self, model: FlatModel, history: History) -> None:
        self._model, self._history = model, history
        self._letters = list(model.letters)
        self._relations = list(model.relations)
        order, first = grouped(model.sources, model.size)
        self._first_edge = first.data
        self._relation = model.relation_numbers()[order].data
        self._target = model.targets[order].data
        sets = [np.empty(0, np.intp), *model.letters.values()]
        order, first = grouped(np.concatenate(sets), model.size)
        self._first_letter = first.data
        self._letter = np.repeat(np.arange(-1, len(sets) - 1), list(map(len, sets)))[order].data
        self._truth: dict[tuple[Formula, int], bool] = {}
        self._counts_of = lru_cache(maxsize=16)(partial(_SuccessorCounts, model))

    def letters_at(self, world: int) -> set[str]:
        """The letters that are true at a world."""
        numbers = self._letter[self._first_letter[world] : self._first_letter[world + 1]]
        return {self._letters[number] for number in numbers}

    def successors(self, world: int, depth: int) -> dict[RelationTerm, dict[int, list[int]]]:
        """For each relation, the successors in each block of that depth."""
        found: dict[RelationTerm, dict[int, list[int]]] = {}
        for edge in range(self._first_edge[world], self._first_edge[world + 1]):
            target = self._target[edge]
            by_block = found.setdefault(self._relations[self._relation[edge]], {})
            by_block.setdefault(self._history.block_at(target, depth), []).append(target)
        return found

    def truths(self, f: Formula, worlds: list[int], modalities: int) -> list[bool]:
        """Whether a formula of at most ``modalities`` distinct ones is true at each of the worlds.

        It looks only at what decides that, until labelling the whole model would be cheaper.
        """
        patience = len(self._truth) + 8 * modalities + len(self._target) // 10
        found = []
        for world in worlds:
            if len(self._truth) > patience:
                return self._everywhere(f)[worlds].tolist()  # type: ignore[no-any-return]
            found.append(complete(self._holds(f, world)))
        return found

    def _holds(self, f: Formula, world: int) -> Call[bool]:
        key = f, self._history.block_at(world, f.modal_depth)
        if key in self._truth:
            return self._truth[key]
        match f:
            case Atom(name):
                truth = name in self.letters_at(world)
            case Constant(value):
                truth = value
            case Not(operand):
                truth = not (yield self._holds(operand, world))
            case And(left, right):
                truth = (yield self._holds(left, world)) and (yield self._holds(right, world))
            case Or(left, right):
                truth = (yield self._holds(left, world)) or (yield self._holds(right, world))
            case Modality(operand, relation):
                is_diamond, missing = connective(f).decided_by == "witnesses", f.count
                for alike in self.successors(world, operand.modal_depth).get(relation, {}).values():
                    if missing > 0 and (yield self._holds(operand, alike[0])) == is_diamond:
                        missing -= len(alike)
                truth = (missing <= 0) == is_diamond
            case _:
                raise unsupported(f, "a distinguishing formula")
        self._truth[key] = truth
        return truth

    def _everywhere(self, f: Formula) -> Mask:
        def clause(model: FlatModel, g: Formula, truth: Any) -> Mask:
            if not isinstance(g, Modality):
                return truth_of(model, g, truth)
            if connective(g).decided_by == "witnesses":
                return self._counts_of(g.relation).at_least(g.count, truth[g.operand])
            return ~self._counts_of(g.relation).at_least(g.count, ~truth[g.operand])

        return next(mask for g, mask in labels(self._model, subformulas(f), clause) if g is f)


class _SuccessorCounts:
    """Each world's number of successors in a set that changes.

    Along a deep formula the set mostly changes by a few worlds, and then so does the work.
    """

    def __init__(self, model: FlatModel, relation: RelationTerm) -> None:
        sources, targets = edges_of(model, relation)
        order, self._first = grouped(targets, model.size)
        self._sources = sources[order]
        self._worlds = np.zeros(model.size, bool)
        self._counts = np.zeros(model.size, np.int32)

    def at_least(self, count: int, worlds: Mask) -> Mask:
        changed = (worlds != self._worlds).nonzero()[0]
        lengths = self._first[changed + 1] - self._first[changed]
        signs = np.where(worlds[changed], 1, -1).astype(np.int32).repeat(lengths)
        np.add.at(self._counts, self._sources[ranges(self._first[changed], lengths)], signs)
        self._worlds = worlds
        return self._counts >= count
