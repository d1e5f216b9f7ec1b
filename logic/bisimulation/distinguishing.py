"""Formulas that tell two models apart, of the least modal depth.

The method is that of Martens and Groote (*Computing minimal distinguishing Hennessy-Milner
formulas is NP-hard, but variants are tractable*, 2023). If two worlds first differ at depth d, one
of them has a successor that differs below d from each successor of the other: its *rivals*. The
formula tells it from one rival after another, and skips the rivals that are already excluded.
The least size is NP-hard to find, so the formula is small but not always the smallest.
After refinement, each of its subformulas costs at most a pass over the model.
"""

from collections import Counter
from collections.abc import Generator
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np

from logic.bisimulation.refinement import History, refine
from logic.checker import side_by_side
from logic.formula import (
    And,
    Atom,
    Box,
    Constant,
    Diamond,
    Formula,
    Modality,
    Not,
    Or,
    Relation,
    conjunction,
    disjunction,
)
from logic.model import KripkeModel
from logic.models.flat import FlatModel, grouped

# Without these bounds, a world with many successors would take quadratic time.
_MOVES_TRIED = 8  # of each relation and side
_PARTS_TRIED = 16  # on the rivals that they were not made for

T = TypeVar("T")
Steps: TypeAlias = Generator[Any, Any, T]
"""A function that would recurse: it yields each call that it needs, and is sent the result."""


def distinguishing_formula(a: KripkeModel, b: KripkeModel) -> Formula | None:
    """A formula of least modal depth that holds in ``a`` and not in ``b``, if there is one.

    >>> early = KripkeModel({0: [], 1: ["p"], 2: []}, [(0, 1), (0, 2)], 0)
    >>> late = KripkeModel({0: [], 1: ["p"]}, [(0, 1)], 0)
    >>> distinguishing_formula(early, late), distinguishing_formula(late, early)
    (parse('<>~p'), parse('[]p'))
    """
    return distinguishing_within(a, b, None)


def distinguishing_within(a: KripkeModel, b: KripkeModel, depth: int | None) -> Formula | None:
    """The same, but ``None`` also where the formula would be deeper than ``depth``."""
    union, initials = side_by_side((a, b))
    x, y = initials.tolist()
    history = refine(union, depth=depth, apart=(x, y))
    if history.separation(x, y) is None:
        return None
    return _run(_Builder(union, history).formula(x, y))


class _Move(NamedTuple):
    """A successor of one world that no successor of the other can match."""

    is_box: bool  # whether it is a successor of the world where the formula must fail
    relation: Relation
    successor: int
    rivals: list[int]


class _Builder:
    """Worlds that are bisimilar to a formula's depth agree on it, so blocks key both memos."""

    def __init__(self, model: FlatModel, history: History) -> None:
        self._history = history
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
        self._formulas: dict[tuple[int, int], Formula] = {}
        self._truth: dict[tuple[Formula, int], bool] = {}

    def formula(self, yes: int, no: int) -> Steps[Formula]:
        """A formula of least depth that is true at ``yes`` and false at ``no``."""
        depth = self._separation(yes, no)
        key = self._history.block_at(yes, depth), self._history.block_at(no, depth)
        if key not in self._formulas:
            if depth == 0:
                self._formulas[key] = self._literal(yes, no, [], is_true=True)
            else:
                self._formulas[key] = yield from self._modality(self._best_move(yes, no, depth))
        return self._formulas[key]

    def _literal(self, world: int, rival: int, others: list[int], *, is_true: bool) -> Formula:
        """A literal that tells ``world`` from ``rival``, and from as many others as can be."""
        mine = self._letters_at(world)
        differs = Counter(p for other in others for p in mine ^ self._letters_at(other))
        letter = min(
            mine ^ self._letters_at(rival), key=lambda p: (-differs[p], (p in mine) != is_true, p)
        )
        return Atom(letter) if (letter in mine) == is_true else Not(Atom(letter))

    def _best_move(self, yes: int, no: int, depth: int) -> _Move:
        """The move with the fewest rivals, and then the one whose rivals differ soonest."""
        mine, theirs = self._successors(yes, depth - 1), self._successors(no, depth - 1)
        moves = []
        for is_box, movers, others in ((False, mine, theirs), (True, theirs, mine)):
            for relation, successors in movers.items():
                rivals = others.get(relation, {})
                unmatched = [world for block, world in successors.items() if block not in rivals]
                listed = list(rivals.values())
                moves += [
                    _Move(is_box, relation, world, listed) for world in unmatched[:_MOVES_TRIED]
                ]
        if len(moves) == 1:
            return moves[0]
        return min(moves, key=self._cost)

    def _cost(self, move: _Move) -> int:
        return sum(1 + self._separation(move.successor, rival) for rival in move.rivals)

    def _modality(self, move: _Move) -> Steps[Formula]:
        """``<R>`` of what excludes each rival, or ``[R]`` of what includes each."""
        is_box, relation, successor, rivals = move
        parts: list[Formula] = []
        # The deepest part is needed anyway, and tends to settle other rivals too.
        waiting = sorted(rivals, key=lambda rival: self._separation(successor, rival))
        while waiting:
            rival = waiting.pop()
            others = waiting if len(parts) < _PARTS_TRIED else []
            if self._separation(successor, rival) == 0:
                parts.append(self._literal(successor, rival, others, is_true=not is_box))
            else:
                yes, no = (rival, successor) if is_box else (successor, rival)
                parts.append((yield self.formula(yes, no)))
            if others:
                waiting = []
                for other in others:
                    if (yield self._holds(parts[-1], other)) != is_box:
                        waiting.append(other)
        distinct = dict.fromkeys(reversed(parts))
        if is_box:
            return Box(disjunction(distinct), relation)
        return Diamond(conjunction(distinct), relation)

    def _holds(self, f: Formula, world: int) -> Steps[bool]:
        """The truth of one of our formulas, from only as much of the model as decides it."""
        key = f, self._history.block_at(world, f.modal_depth)
        if key in self._truth:
            return self._truth[key]
        match f:
            case Atom(name):
                truth = name in self._letters_at(world)
            case Constant(value):
                truth = value
            case Not(operand):
                truth = not (yield self._holds(operand, world))
            case And(left, right):
                truth = (yield self._holds(left, world)) and (yield self._holds(right, world))
            case Or(left, right):
                truth = (yield self._holds(left, world)) or (yield self._holds(right, world))
            case Modality(operand, relation):
                truth = isinstance(f, Box)
                successors = self._successors(world, operand.modal_depth).get(relation, {})
                for successor in successors.values():
                    if (yield self._holds(operand, successor)) != truth:
                        truth = not truth
                        break
        self._truth[key] = truth
        return truth

    def _separation(self, a: int, b: int) -> int:
        depth = self._history.separation(a, b)
        assert depth is not None
        return depth

    def _letters_at(self, world: int) -> set[str]:
        numbers = self._letter[self._first_letter[world] : self._first_letter[world + 1]]
        return {self._letters[number] for number in numbers}

    def _successors(self, world: int, depth: int) -> dict[Relation, dict[int, int]]:
        """For each relation, one successor from each block of that depth, by its block."""
        found: dict[Relation, dict[int, int]] = {}
        for edge in range(self._first_edge[world], self._first_edge[world + 1]):
            target = self._target[edge]
            by_block = found.setdefault(self._relations[self._relation[edge]], {})
            by_block.setdefault(self._history.block_at(target, depth), target)
        return found


def _run(steps: Steps[T]) -> T:
    stack, result = [steps], None
    while True:
        try:
            stack.append(stack[-1].send(result))
            result = None
        except StopIteration as finished:
            stack.pop()
            result = finished.value
            if not stack:
                return finished.value  # type: ignore[no-any-return]
