"""The branches of a tree of steps, as the premises of rules."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from logic.formula import Formula, Not, conjunction
from logic.models.flat import Mask
from trees.learning.instances import Schema
from trees.learning.steps.table import FeatureTable
from trees.learning.steps.tree import Chain, StepTree, chain_formula, extended, tables, take_step
from trees.structures.features import Values


class Requirement(NamedTuple):
    """That a chain of steps can be taken, or that it cannot."""

    chain: Chain
    possible: bool

    @property
    def formula(self) -> Formula:
        """Nested diamonds, or their negation."""
        return chain_formula(self.chain) if self.possible else Not(chain_formula(self.chain))


@dataclass(frozen=True)
class StepPremise:
    """Some requirements, all of which must be met."""

    requirements: tuple[Requirement, ...]
    schema: Schema

    @property
    def formula(self) -> Formula:
        """Their conjunction."""
        return conjunction(requirement.formula for requirement in self.requirements)

    def covers(self, X: Any) -> Mask:
        """For each instance, whether the formula holds in its model."""
        chains = [chain for chain, _ in self.requirements]
        truth = chain_truth(chains, self.schema.instances(X), self.schema.resolution)
        wanted = np.array([possible for _, possible in self.requirements], bool)
        return np.asarray((wanted == truth.T).all(axis=1))


def requirements(tree: StepTree) -> Iterator[tuple[int, tuple[Requirement, ...]]]:
    """Each node in preorder, with what an instance must meet to reach it."""
    waiting: dict[int, tuple[Requirement, ...]] = {0: ()}
    for node, step in enumerate(tree.questions):
        yield node, (above := waiting.pop(node))
        if step is not None:
            chain = (step,) if step.is_scalar else extended(tree.chains[node], step)
            implied = Requirement(chain[:-1], True)
            waiting[node + 1] = (*(r for r in above if r != implied), Requirement(chain, True))
            waiting[tree.right[node]] = (*above, Requirement(chain, False))


def chain_truth(
    chains: Sequence[Chain], instances: Sequence[Values], resolution: int | None
) -> Mask:
    """For each chain and instance, whether the chain can be taken."""
    blocks = []
    for table in tables(instances, [step for chain in chains for step in chain], resolution):
        rows = [worlds_along(chain, table)[-1].any(axis=1) for chain in chains]
        blocks.append(np.array(rows, bool).reshape(len(chains), len(table.initial)))
    return np.concatenate(blocks, axis=1)


def worlds_along(chain: Chain, table: FeatureTable) -> list[Mask]:
    """Each instance's current worlds, at the start and after each step."""
    sets = [table.only(table.initial)]
    for step in chain:
        alive = np.flatnonzero(sets[-1].any(axis=1))
        sets.append(np.zeros_like(sets[0]))
        if len(alive):
            sets[-1][alive] = take_step(table, alive, sets[-2][alive], step)
    return sets
