"""The reduced ordered binary decision diagram of a propositional formula (Bryant, 1986)."""

from collections.abc import Mapping
from functools import partial, reduce

from logic.formula import And, Atom, Constant, Formula, Not, members, operands, subformulas
from logic.limits import check_limit
from trees.construction.basic import in_basic_connectives

# Past about two seconds, and for a long formula a few steps more for each part, it gives up.
_STEPS, _STEPS_PER_PART = 600_000, 20


class DecisionDiagram:
    """A function is twice the number of its node, plus 1 if it is negated. 0 is false, 1 true."""

    def __init__(self, f: Formula, rank: Mapping[Atom, int]) -> None:
        self._letters = list(rank)
        self._nodes = [(len(rank), 0, 0)]
        self._numbers: dict[tuple[int, int, int], int] = {}
        self._applied: dict[tuple[bool, int, int], int] = {}
        order = subformulas(f := in_basic_connectives(f))
        self._max_steps = _STEPS + _STEPS_PER_PART * len(order)
        whole = {a for g in order for a in operands(g) if not isinstance(g, And)} | {f}
        function: dict[Formula, int] = {}
        for g in order:
            if isinstance(g, Constant):
                function[g] = int(g.value)
            elif isinstance(g, Atom):
                function[g] = self._node(rank[g], 1, 0)
            elif isinstance(g, Not):
                function[g] = function[g.operand] ^ 1
            elif not isinstance(g, And):
                function[g] = self._apply(False, *map(function.__getitem__, operands(g))) ^ 1
            elif g in whole:
                # From the last letter up, each member lands on top of the others in one step.
                parts = sorted(map(function.__getitem__, members(g)), key=self._rank, reverse=True)
                function[g] = reduce(partial(self._apply, True), parts)
        self.root = function[f]

    def branches(self, function: int) -> tuple[Formula, int, int]:
        """A function's first letter, and what is left of it if that is true, and if it is false."""
        return self._letters[rank := self._rank(function)], *self._given(function, rank)

    def _rank(self, function: int) -> int:
        return self._nodes[function >> 1][0]

    def _given(self, function: int, rank: int) -> tuple[int, int]:
        own, high, low = self._nodes[function >> 1]
        return (high ^ function & 1, low ^ function & 1) if own == rank else (function, function)

    def _node(self, rank: int, high: int, low: int) -> int:
        if high == low:
            return low
        node = rank, high ^ low & 1, low ^ low & 1
        if self._numbers.setdefault(node, len(self._nodes)) == len(self._nodes):
            self._nodes.append(node)
        return 2 * self._numbers[node] + (low & 1)

    def _apply(self, is_and: bool, *pair: int) -> int:
        """The conjunction of two functions, or else their exclusive or."""
        done, stack = self._applied, [(is_and, min(pair), max(pair))]
        while stack:
            _, a, b = key = stack.pop()
            if a <= 1:
                done[key] = a * b if is_and else a ^ b
            elif key not in done:
                rank = min(self._rank(a), self._rank(b))
                sides = zip(self._given(a, rank), self._given(b, rank), strict=True)
                high, low = ((is_and, min(side), max(side)) for side in sides)
                if high in done and low in done:
                    done[key] = self._node(rank, done[high], done[low])
                    check_limit(len(done), self._max_steps, "steps for a decision diagram")
                else:
                    stack += key, high, low
        return done[key]
