"""Formulas that tell two models apart, of the least modal depth.

The method is that of Martens and Groote (*Computing minimal distinguishing Hennessy-Milner
formulas is NP-hard, but variants are tractable*, 2023). If two worlds first differ at depth d, one
of them has a successor that differs below d from each successor of the other: its *rivals*. The
formula tells it from one rival after another, and skips the rivals that are already excluded.
With counting, it is enough that one world has more successors of some kind than the other.
The least size is NP-hard to find, so the formula is small but not always the smallest.
After refinement, each of its subformulas costs at most a pass over the model.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from logic.bisimulation.evaluation import Evaluation
from logic.bisimulation.refinement import History, refine, with_converses
from logic.checker import side_by_side
from logic.formula import Atom, Formula, Not, box, conjunction, diamond, disjunction
from logic.model import KripkeModel
from logic.models.flat import FlatModel
from logic.recursion import Call, complete
from logic.relations import RelationTerm

# Without these bounds, a world with many successors would take quadratic time.
_MOVES_TRIED = 8  # of each relation and side
_PARTS_TRIED = 16  # on the rivals that they were not made for


def distinguishing_formula(
    a: KripkeModel, b: KripkeModel, *, counting: bool = False, converse: bool = False
) -> Formula | None:
    """A formula of least modal depth that holds in ``a`` and not in ``b``, if there is one.

    It is in K, but may have counts if ``counting``, and ``R^-1`` if ``converse``.

    >>> early = KripkeModel({0: [], 1: ["p"], 2: []}, [(0, 1), (0, 2)], 0)
    >>> late = KripkeModel({0: [], 1: ["p"]}, [(0, 1)], 0)
    >>> distinguishing_formula(early, late), distinguishing_formula(late, early)
    (parse('<>~p'), parse('[]p'))
    """
    return distinguishing_within(a, b, None, counting=counting, converse=converse)


def distinguishing_within(
    a: KripkeModel,
    b: KripkeModel,
    depth: int | None,
    *,
    counting: bool = False,
    converse: bool = False,
) -> Formula | None:
    """The same, but ``None`` also where the formula would be deeper than ``depth``."""
    union, initials = side_by_side((a, b))
    x, y = initials.tolist()
    union = with_converses(union) if converse else union
    history = refine(union, depth=depth, apart=(x, y), counting=counting)
    if history.separation(x, y) is None:
        return None
    return complete(_Distinguisher(union, history, counting).formula(x, y, prefers_box=False))


class _Challenge(NamedTuple):
    """A successor of one world of whose kind the other has fewer than ``least``."""

    is_box: bool  # whether it is a successor of the world where the formula must fail
    relation: RelationTerm
    least: int
    successor: int
    rivals: list[int]


class _Distinguisher:
    """Worlds that are bisimilar to a formula's depth agree on it, so blocks key the memo."""

    def __init__(self, model: FlatModel, history: History, counting: bool) -> None:
        self._history, self._counting = history, counting
        self._evaluation = Evaluation(model, history)
        self._letters_at = self._evaluation.letters_at
        self._formulas: dict[tuple[int, int, bool], Formula] = {}

    def formula(self, yes: int, no: int, prefers_box: bool) -> Call[Formula]:
        """A formula of least depth that is true at ``yes`` and false at ``no``."""
        depth = self._separation(yes, no)
        key = self._history.block_at(yes, depth), self._history.block_at(no, depth), prefers_box
        if key not in self._formulas:
            if depth == 0:
                self._formulas[key] = self._literal(yes, no, [], is_true=True)
            else:
                move = self._best_move(yes, no, depth, prefers_box)
                self._formulas[key] = yield from self._modality(move, prefers_box)
        return self._formulas[key]

    def _literal(self, world: int, rival: int, others: list[int], *, is_true: bool) -> Formula:
        """A literal that tells ``world`` from ``rival``, and from as many others as can be."""
        mine = self._letters_at(world)
        differs = Counter(p for other in others for p in mine ^ self._letters_at(other))
        letter = min(
            mine ^ self._letters_at(rival), key=lambda p: (-differs[p], (p in mine) != is_true, p)
        )
        return Atom(letter) if (letter in mine) == is_true else Not(Atom(letter))

    def _best_move(self, yes: int, no: int, depth: int, prefers_box: bool) -> _Challenge:
        """The move with the fewest rivals, and then the one whose rivals differ soonest."""
        mine, theirs = (self._evaluation.successors(world, depth - 1) for world in (yes, no))
        sides = [(False, mine, theirs), (True, theirs, mine)]
        moves = [
            _Challenge(is_box, relation, *move)
            for is_box, movers, others in (sides[::-1] if prefers_box else sides)
            for relation, successors in movers.items()
            for move in islice(self._moves(successors, others.get(relation, {})), _MOVES_TRIED)
        ]
        if len(moves) == 1:
            return moves[0]
        return min(moves, key=self._cost)

    def _moves(
        self, mine: dict[int, list[int]], theirs: dict[int, list[int]]
    ) -> Iterator[tuple[int, int, list[int]]]:
        """The count, the successor and the rivals of each move, from the successors by block."""
        rivals = [alike[0] for alike in theirs.values()]
        if self._counting and sum(map(len, mine.values())) > (
            all_ := sum(map(len, theirs.values()))
        ):
            yield all_ + 1, next(iter(mine.values()))[0], []
        yield from ((1, alike[0], rivals) for block, alike in mine.items() if block not in theirs)
        for block, alike in mine.items() if self._counting else ():
            if len(alike) > len(matched := theirs.get(block, alike)):
                yield len(matched) + 1, alike[0], [w for w in rivals if w != matched[0]]

    def _cost(self, move: _Challenge) -> tuple[int, int]:
        return sum(1 + self._separation(move.successor, rival) for rival in move.rivals), move.least

    def _modality(self, move: _Challenge, prefers_box: bool) -> Call[Formula]:
        """``<R>`` of what excludes each rival, or ``[R]`` of what includes each."""
        is_box, relation, least, successor, rivals = move
        if len(rivals) > 1:  # a part that speaks of the successor's own paths settles more rivals
            prefers_box = is_box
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
                parts.append((yield self.formula(yes, no, prefers_box)))
            if others:
                truths = self._evaluation.truths(parts[-1], others, len(self._formulas))
                waiting = [w for w, truth in zip(others, truths, strict=True) if truth != is_box]
        distinct = dict.fromkeys(reversed(parts))
        if is_box:
            return box(disjunction(distinct), relation, least)
        return diamond(conjunction(distinct), relation, least)

    def _separation(self, a: int, b: int) -> int:
        depth = self._history.separation(a, b)
        assert depth is not None
        return depth
