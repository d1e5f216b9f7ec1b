"""A formula about an instance of one shape, as linear arithmetic over its samples, in SMT-LIB.

The unknowns are the moves of the samples away from a given instance. A number stands for the
decimal that Python prints for it, so ``0.1`` is a tenth. Numbers keep their order that way.
"""

from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from functools import lru_cache

import numpy as np

from logic.formula import And, Formula, Modality, operands, subformulas_outside
from logic.limits import check_limit
from logic.prover.deadline import Deadline
from trees.structures.features import Derivative, Feature, Values, derived, feature_values
from trees.structures.grid import Grid, grid_of
from trees.structures.models import ChannelTest
from trees.structures.robustness import is_diamond, on_samples, successor_sets

MAX_SCRIPT_LENGTH = 200_000_000


class Script:
    """Declarations and assertions, each written once."""

    def __init__(self, centre: Values, grid: Grid, scalars: Sequence[int]) -> None:
        self._lines: list[str] = []
        self.moves: dict[str, tuple[int, int | slice]] = {}
        """For each unknown, its channel and its samples, counted row by row."""
        self._centre, self._grid, self._scalars = centre.reshape(len(centre), -1), grid, scalars
        self._positions = np.arange(self._centre.shape[1]).reshape(grid.shape)
        self._names: dict[str, str] = {}
        self._samples: dict[tuple[int, Derivative | None, int], str] = {}
        self._length = 0

    def require(
        self,
        f: Formula,
        tests: Mapping[Formula, ChannelTest],
        settled: Callable[[Formula], Values],
        deadline: Deadline,
    ) -> None:
        """Assert a formula in negation normal form, of the initial world.

        ``settled`` gives 1 where a part is true anyway, -1 where it is false anyway, or else 0.
        """
        terms: dict[Formula, dict[int, str]] = {}
        for g, (state, worlds) in reversed(self._open(f, tests, settled).items()):
            deadline.check()
            terms[g] = {w: "true" if state[w] > 0 else "false" for w in state.nonzero()[0].tolist()}
            by_set: dict[int, str] = {}
            for w in worlds:
                deadline.check()
                if g in tests:
                    terms[g][w] = self._named("Bool", self._test(tests[g], w))
                elif isinstance(g, Modality):
                    sets, of_world = successor_sets(self._grid.segments, g.relation)
                    if (number := of_world[w]) not in by_set:
                        parts = [terms[g.operand][v] for v in sets[number].nonzero()[0].tolist()]
                        least = g.count if is_diamond(g) else len(parts) - g.count + 1
                        by_set[number] = self._named("Bool", _at_least(least, parts))
                    terms[g][w] = by_set[number]
                else:
                    parts = [terms[part][w] for part in operands(g)]
                    terms[g][w] = self._named("Bool", _at_least(1 + isinstance(g, And), parts))
        self._lines.append(f"(assert {terms[f][self._grid.initial]})")

    def within(self, radius: str | None) -> str:
        """The text, in which no sample moves by more than ``radius``, if there is one."""
        bounds = (f"(assert (<= (- {radius}) {move} {radius}))" for move in self.moves if radius)
        return "\n".join([*self._lines, *bounds])

    def _open(
        self, f: Formula, tests: Mapping[Formula, ChannelTest], settled: Callable[[Formula], Values]
    ) -> dict[Formula, tuple[Values, list[int]]]:
        """Each part before its operands, with the worlds where it matters and is not settled."""
        order = [*tests, *subformulas_outside(f, tests)]
        wanted = {g: np.zeros(self._grid.size, bool) for g in order}
        wanted[f][self._grid.initial] = True
        found = {}
        for g in reversed(order):
            state = settled(g) * wanted[g]
            worlds = wanted[g] & (state == 0)
            found[g] = state, worlds.nonzero()[0].tolist()
            if isinstance(g, Modality):
                sets, of_world = successor_sets(self._grid.segments, g.relation)
                worlds = sets[of_world[worlds]].any(axis=0)
            for part in () if g in tests else operands(g):
                wanted[part] |= worlds
        return found

    def _test(self, test: ChannelTest, world: int) -> str:
        """A condition that can be met, by a choice of its own unknowns, just if the test holds."""
        letter, channel = test
        feature, derivative = derived(letter.feature)
        window = self._positions[*(slice(*span) for span in self._grid.worlds[world])]
        xs = [self._sample(channel, derivative, i) for i in window.ravel().tolist()]
        sign, a, above = letter.comparison, real(letter.value), letter.comparison[0] == ">"
        match feature:
            case "mean":
                return f"({sign} (+ 0.0 {' '.join(xs)}) (* {len(xs)}.0 {a}))"
            case "change":
                return f"({sign} (- {xs[-1]} {xs[0]}) {a})"
            case "range":
                # Some sample is as low as `low`, and one is high; or else none is, and none is.
                self._lines.append(f"(declare-const {(low := f'low{len(self._lines)}')} Real)")
                lows = [f"({'<=' if above else '>='} {x} {low})" for x in xs]
                highs = [f"({sign} (- {x} {low}) {a})" for x in xs]
                least = 1 if above else len(xs)
                return f"(and {_at_least(least, lows)} {_at_least(least, highs)})"
        rank = 0 if feature == "value" else _rank(feature, len(xs))
        return _at_least(len(xs) - rank if above else rank + 1, [f"({sign} {x} {a})" for x in xs])

    def _sample(self, channel: int, derivative: Derivative | None, i: int) -> str:
        """The value of a channel, or of its slope or curvature, at one position."""
        if (key := (channel, derivative, i)) in self._samples:
            return self._samples[key]
        if derivative is None:
            scalar = channel in self._scalars
            if (move := f"move{channel}" + f"_{i}" * (not scalar)) not in self.moves:
                self.moves[move] = channel, slice(None) if scalar else i
                self._lines.append(f"(declare-const {move} Real)")
            term = f"(+ {real(self._centre[channel, i])} {move})"
        else:
            weights, total, starts = on_samples(derivative, self._grid.shape[0])
            products = (
                f"(* {real(weight)} {self._sample(channel, None, j)})"
                for j, weight in enumerate(weights, int(starts[i]))
            )
            term = f"(/ (+ 0.0 {' '.join(products)}) {total}.0)"
        return self._samples.setdefault(key, self._named("Real", term))

    def _named(self, sort: str, term: str) -> str:
        if not term.startswith("("):
            return term
        if term not in self._names:
            self._length += len(term)
            check_limit(self._length, MAX_SCRIPT_LENGTH, "characters for z3 (lower the resolution)")
            self._names[term] = f"t{len(self._names)}"
            self._lines.append(f"(define-fun {self._names[term]} () {sort} {term})")
        return self._names[term]


def real(value: float) -> str:
    """A finite number in SMT-LIB, which has no exponents and no negative numerals."""
    digits = f"{Decimal(str(abs(value))):f}"
    digits += "" if "." in digits else ".0"
    return f"(- {digits})" if value < 0 else digits


@lru_cache(maxsize=4096)
def _rank(feature: Feature, count: int) -> int:
    """Which of so many values in ascending order is the minimum, the maximum or a quantile."""
    return int(feature_values(feature, np.arange(float(count))[None], grid_of((count,), 1)).item())


def _at_least(n: int, conditions: Sequence[str]) -> str:
    n -= conditions.count("true")
    rest = [c for c in conditions if c not in ("true", "false")]
    if not 0 < n <= len(rest):
        return "true" if n <= 0 else "false"
    if len(rest) == 1:
        return rest[0]
    operator = "or" if n == 1 else "and" if n == len(rest) else f"(_ at-least {n})"
    return f"({operator} {' '.join(rest)})"
