"""Where on one instance each requirement of a rule is met, or comes closest to failing."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from logic.formula import Formula
from logic.models.flat import Mask
from trees.learning.explaining import words
from trees.learning.steps.premises import Requirement, StepPremise, worlds_along
from trees.learning.steps.table import FeatureTable
from trees.learning.steps.tree import Chain, Step, columns_of, successors_of
from trees.structures.features import Values
from trees.structures.grid import Span
from trees.structures.threshold import passes


class Sighting(NamedTuple):
    """A step of a chain, a world for it, and the value that its letter compares there."""

    step: Step
    spans: tuple[Span, ...]
    value: float

    @property
    def passed(self) -> bool:
        """Whether the letter is true there."""
        return bool(passes(self.step.letter, np.asarray(self.value)))

    @property
    def world(self) -> Any:
        """As in ``to_model``: ``(x, y)`` for ``series[:, x:y]``. A scalar has ``None``."""
        return None if self.step.is_scalar else _as_world(self.spans)


@dataclass(frozen=True, repr=False)
class Finding:
    """Why one requirement is met.

    If its chain can be taken, ``sightings`` has a witness for each step. If not, it has those of
    the steps that can, and then the nearest miss among the ``tried`` worlds that could follow.
    """

    requirement: Requirement
    sightings: tuple[Sighting, ...]
    axes: int
    tried: int = 0
    region: tuple[Span, ...] = ()
    """The least world that contains all that were tried."""

    @property
    def formula(self) -> Formula:
        """The rule's conjunct."""
        return self.requirement.formula

    @property
    def worlds(self) -> list[Any]:
        """The world of each sighting."""
        return [sighting.world for sighting in self.sightings]

    def to_dict(self) -> dict[str, Any]:
        """The same, for JSON."""
        steps = [
            {"step": str(s.step), "world": s.world, "value": s.value, "passed": s.passed}
            for s in self.sightings
        ]
        found: dict[str, Any] = {
            "formula": str(self.formula),
            "negative": not self.requirement.possible,
        }
        if self.tried > 1:
            found |= {"tried": self.tried, "within": _as_world(self.region)}
        return {**found, "steps": steps}

    def __str__(self) -> str:
        lines = [words.requirement(self.requirement, self.axes)]
        for sighting in self.sightings:
            step, spans, value = sighting
            line = f"{words.quantity(step)} is {words.number(value, step)}"
            line += "" if step.is_scalar else f" on {words.place(spans)}"
            if not sighting.passed and self.tried > 1:
                tried = f"{self.tried:,} {words.WORLD[self.axes]}s"
                line = f"of {tried} within {words.place(self.region)}, the closest: {line}"
            lines.append(f"  {line}")
        if not self.requirement.possible and not self.tried:
            step = self.requirement.chain[len(self.sightings)]
            lines.append(f"  there is no {words.successor(step, self.axes, not self.sightings)}")
        return "\n".join(lines)

    __repr__ = __str__


def findings(premise: StepPremise, data: Values) -> tuple[Finding, ...]:
    """One for each requirement of a premise that holds of the instance."""
    steps = [step for chain, _ in premise.requirements for step in chain]
    table = FeatureTable([data], columns_of(steps), premise.schema.resolution)
    return tuple(_finding(requirement, table) for requirement in premise.requirements)


def _finding(requirement: Requirement, table: FeatureTable) -> Finding:
    chain, grid = requirement.chain, table.grid
    start, *after = worlds_along(chain, table)
    sets = [worlds for worlds in after if worlds.any()]
    tried = np.zeros(0, np.intp)
    if len(sets) < len(chain):
        following = successors_of(table, np.zeros(1, np.intp), [start, *sets][-1], chain[len(sets)])
        if len(tried := np.flatnonzero(following)):
            sets.append(following)
    along_axes = zip(*(grid.worlds[world] for world in tried), strict=True)
    region = tuple((min(a for a, _ in spans), max(b for _, b in spans)) for spans in along_axes)
    return Finding(requirement, _sightings(chain, sets, table), len(grid.shape), len(tried), region)


def _sightings(chain: Chain, sets: list[Mask], table: FeatureTable) -> tuple[Sighting, ...]:
    """From the last set backwards, the world that does best at its test.

    Of equally good ones, a witness is the widest and a miss the narrowest.
    """
    found: list[Sighting] = []
    world = None
    for position in reversed(range(len(sets))):
        step, options = chain[position], np.flatnonzero(sets[position])
        if world is not None:
            options = options[table.grid.related(chain[position + 1].relation, options)[:, world]]
        values = table.values[table.columns.index(step.column), 0]
        merits = values[options] * (1 if step.letter.comparison[0] == ">" else -1)
        widths = table.grid.counts[options] * np.where(passes(step.letter, values[options]), 1, -1)
        world = int(options[np.lexsort((widths, merits))[-1]])
        found.insert(0, Sighting(step, table.grid.worlds[world], float(values[world])))
    return tuple(found)


def _as_world(spans: tuple[Span, ...]) -> Any:
    return spans if len(spans) > 1 else spans[0]
