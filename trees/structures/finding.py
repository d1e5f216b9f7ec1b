"""A series or an image that satisfies a formula. z3 searches, and the model checker confirms."""

import math
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from numbers import Integral
from typing import Any

import numpy as np

from logic.checker import holds
from logic.errors import (
    InputError,
    Undecided,
    brief,
    import_extra,
    listed,
    whole_number,
)
from logic.formula import Atom, Formula, Not, check_formula, subformulas
from logic.limits import check_limit
from logic.prover.deadline import Deadline
from logic.rewriting import nnf
from trees.structures.arithmetic import Script, real
from trees.structures.features import Values
from trees.structures.models import (
    ChannelTest,
    channel_tests,
    grid_model,
    related_grid,
    relations_for,
)
from trees.structures.relations import relation_names
from trees.structures.robustness import robustness
from trees.structures.threshold import Threshold, opposite

MAX_SAMPLES = 1_000_000

_MARGINS = 2.0**-50, 2.0**-45, 2.0**-40
"""Shares of a channel's numbers that cover the rounding of a short sum, and of ever longer ones."""
_NUDGES = 64


def find_instance(
    f: Formula,
    shape: int | Sequence[int],
    *,
    resolution: int | None = None,
    timeout: float | None = None,
    names: Iterable[str] | None = None,
) -> Values | None:
    """An array ``(channels, *shape)`` whose model satisfies ``f``, or ``None`` if there is none.

    ``shape`` is ``(time,)`` or ``(height, width)``, and the model is that of ``interval_model`` or
    ``rectangle_model``. The channels are ``names``. By default they are ``V1`` up to the last that
    ``f`` mentions, or else its attributes in sorted order. It needs the extra ``smt``.

    ``None`` is z3's answer about all real numbers. It raises ``Undecided`` after ``timeout``
    seconds, or if it finds real numbers that serve but no floats.

    >>> from logic import parse
    >>> find_instance(parse('"min[V1] >= 5" & "max[V1] <= 0"'), (8,)) is None
    True
    >>> find_instance(parse('"change[V1] >= 2" & "min[V1] >= 0" & "max[V1] <= 2"'), (2,))
    array([[0., 2.]])
    """
    deadline = Deadline(timeout)
    lengths = [shape] if isinstance(shape, Integral) else listed(shape, "lengths")  # type: ignore[arg-type]
    if len(lengths) not in (1, 2):
        raise InputError(f"shape is (time,) or (height, width), not {brief(shape)}")
    lengths = [whole_number(length, "each length in shape", 1) for length in lengths]
    attributes = {Threshold.from_atom(name).attribute for name in sorted(check_formula(f).letters)}
    names = _default_names(attributes) if names is None else listed(names, "names")
    if not names:
        raise InputError("names is empty: an instance has at least one channel")
    check_limit(len(names) * math.prod(lengths), MAX_SAMPLES, "samples")
    return Surroundings(f, np.zeros((len(names), *lengths)), names, resolution, deadline).instance()


def _default_names(attributes: set[str]) -> list[str]:
    numbers = [int(a[1:]) for a in attributes if re.fullmatch(r"V[1-9][0-9]{0,17}", a)]
    if len(numbers) == len(attributes):
        check_limit(channels := max(numbers, default=1), MAX_SAMPLES, "channels")
        return [f"V{number + 1}" for number in range(channels)]
    if numbers:
        raise InputError(
            f"the attributes {brief(sorted(attributes))} mix names and positions: pass names="
        )
    return sorted(attributes)


class Surroundings:
    """The instances that satisfy a formula, by their distance from ``centre`` in the maximum norm.

    A channel that has a letter ``value[…]`` is a scalar, which is the same at all samples.
    """

    def __init__(
        self,
        f: Formula,
        centre: Values,
        names: Sequence[str],
        resolution: int | None,
        deadline: Deadline,
    ) -> None:
        self._z3: Any = import_extra("z3", "smt")
        self._context = self._z3.Context()  # so that no earlier call sways the answer
        self._centre, self._names, self._deadline = centre, names, deadline
        self._resolution, self._grid = resolution, related_grid(centre.shape[1:], resolution)
        named = relations_for(f, centre.ndim - 1)
        self._relations = relation_names(named, self._grid.segments, coarse=True)
        self._given, self._f = f, nnf(f)
        letters = channel_tests(f, names, len(centre))
        self._tests: dict[Formula, ChannelTest] = {}
        for g in subformulas(self._f):
            match g:
                case Atom(name):
                    self._tests[g] = letters[name]
                case Not(Atom(name)):
                    self._tests[g] = letters[name]._replace(letter=opposite(letters[name].letter))
        self._scalars = [t.channel for t in letters.values() if t.letter.feature == "value"]
        self._robustness = robustness(self._f, self._tests, centre, self._grid)
        self.scale = max(self._scales(centre), default=0.0)
        """The size of the numbers that the formula compares."""

    def distance(self) -> float | None:
        """The infimum of the instances' distances, or ``None`` if there is no instance.

        It looks within a growing radius, since a small one settles most letters beforehand.
        """
        least = max(0.0, -float(self._robustness[self._f][self._grid.initial]))
        radius = least + 1e-6 * self.scale
        while (nearest := self._nearest(radius)) is None and radius < math.inf:
            radius = 1.5 * radius + self.scale / 100 if 0 < radius < 4 * self.scale else math.inf
        return nearest

    def instance(self, radius: float = math.inf) -> Values | None:
        """One within a radius that the model checker confirms, or ``None`` if there is none."""
        if (first := self._rounded(self._tests, radius)) is None:
            return None
        options = self._given, self._names, (), self._relations, self._resolution
        with np.errstate(over="ignore", invalid="ignore"):
            for x in self._candidates(first, radius):
                self._deadline.check()
                if np.isfinite(x).all() and holds(grid_model(x, *options), self._given):
                    return x
        raise Undecided(
            "real numbers satisfy the formula, but rounding to floats spoilt all that were tried"
        )

    def _nearest(self, radius: float) -> float | None:
        script, distance = self._script(self._tests, radius), self._z3.Real("r", self._context)
        limit = "" if radius == math.inf else real(radius)
        text = f"(declare-const r Real) {script.within('r')} (assert (<= 0.0 r {limit}))"
        if not self._satisfiable(solver := self._solver(text)):
            return None
        optimizer = self._z3.Optimize(ctx=self._context)
        optimizer.add(solver.assertions())
        objective = optimizer.minimize(distance)
        solved = self._satisfiable(optimizer)
        _, infimum, _ = objective.lower_values()
        # The optimizer only guesses. That nothing is nearer is a question for the solver.
        if not solved or self._satisfiable(solver, distance < infimum):
            raise Undecided("z3 did not find the least distance")
        return _float(Fraction(infimum.as_string()))

    def _rounded(self, tests: Mapping[Formula, ChannelTest], radius: float) -> Values | None:
        """The floats nearest to real numbers that serve. Rounding may have spoilt them."""
        script = self._script(tests, radius)
        solver = self._solver(script.within(None if radius == math.inf else real(radius)))
        if not self._satisfiable(solver):
            return None
        solution, x = solver.model(), self._centre.reshape(len(self._centre), -1).copy()
        for unknown in solution.decls():
            if (place := script.moves.get(unknown.name())) is not None:
                move = Fraction(solution[unknown].as_string())
                x[place] = _float(Fraction(str(x[place].flat[0])) + move)
        return x.reshape(self._centre.shape)

    def _script(self, tests: Mapping[Formula, ChannelTest], radius: float) -> Script:
        # The robustness was computed in floats, so it settles only what is clearly out of reach.
        beyond = radius + 1e-9 * (radius + self.scale) + 1e-300

        def settled(g: Formula) -> Values:
            return np.sign(self._robustness[g]) * (np.abs(self._robustness[g]) >= beyond)

        script = Script(self._centre, self._grid, self._scalars)
        script.require(self._f, tests, settled, self._deadline)
        return script

    def _solver(self, text: str) -> Any:
        solver = self._z3.SimpleSolver(ctx=self._context)
        solver.from_string(text)
        return solver

    def _satisfiable(self, solver: Any, *assumptions: Any) -> bool:
        self._deadline.check()
        if (milliseconds := 1000 * self._deadline.seconds_left()) < 2**31:
            solver.set(timeout=max(0, math.ceil(milliseconds)) + 1)
        if (answer := solver.check(*assumptions)) == self._z3.unknown:
            self._deadline.check()
            if "interrupted" in (reason := solver.reason_unknown()):
                raise KeyboardInterrupt
            raise Undecided(f"z3 gave no answer: {reason}")
        return bool(answer == self._z3.sat)

    def _candidates(self, x: Values, radius: float) -> Iterator[Values]:
        """z3 favours solutions on a threshold, from which a rounded mean falls to either side."""
        yield x
        scales, random = self._scales(x), np.random.default_rng(0)
        for share in _MARGINS:
            stricter = {g: _stricter(t, share * scales[t.channel]) for g, t in self._tests.items()}
            if (found := self._rounded(stricter, radius)) is None:
                # The formula asks for some equality. Each test that can have its margin gets it.
                tests, found = self._tests, x
                for g, test in stricter.items():
                    tried = tests | {g: test}
                    if tried != tests and (y := self._rounded(tried, radius)) is not None:
                        tests, found = tried, y
            yield found
            for _ in range(_NUDGES):
                steps = random.integers(-2, 3, found.shape) * (found != self._centre)
                steps[self._scalars] = 0
                yield found + steps * np.spacing(found)

    def _scales(self, x: Values) -> list[float]:
        """For each channel, the largest finite number among its samples and its thresholds."""
        scales = [0.0] * len(x)
        for letter, channel in self._tests.values():
            sizes = np.abs([scales[channel], letter.value, *x[channel].flat])
            scales[channel] = float(sizes[np.isfinite(sizes)].max())
        return scales


def _float(number: Fraction) -> float:
    return float(number) if abs(number) <= sys.float_info.max else math.inf


def _stricter(test: ChannelTest, margin: float) -> ChannelTest:
    """A test whose real solutions pass the given one after rounding too."""
    letter = test.letter
    direction = 1 if letter.comparison[0] == ">" else -1
    if re.fullmatch(r"min|max|value|q\d+", str(letter.feature)):
        # These pick a sample, and rounding keeps the order of numbers unless it makes them equal.
        if letter.comparison[-1] == "=":
            return test
        value = math.nextafter(letter.value, direction * math.inf)
    else:
        value = letter.value + direction * margin
    if not math.isfinite(value + letter.value):
        return test
    return test._replace(letter=replace(letter, value=value, comparison=letter.comparison[0] + "="))
