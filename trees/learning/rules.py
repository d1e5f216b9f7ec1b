"""Rules: the branches of a learned tree, as modal formulas."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from logic.errors import printable
from logic.formula import Formula, Not, conjunction
from logic.models.flat import Mask
from trees.learning.instances import Schema, Table
from trees.learning.steps import Chain, StepTree, chain_formula, extended, tables, take_step
from trees.structures.arrays import check_instances
from trees.structures.features import Values


class Condition(NamedTuple):
    """That a chain of steps can be taken, or that it cannot."""

    chain: Chain
    possible: bool


@dataclass(frozen=True, repr=False)
class Rule:
    """If ``formula`` holds in an instance's model, its class is ``label``.

    ``support`` is the share of the training instances that the rule decides, and ``confidence`` is
    the share of those that have its class.
    """

    label: Any
    support: float
    confidence: float
    _conditions: tuple[Condition, ...]
    _schema: Schema = field(compare=False)

    @property
    def formula(self) -> Formula:
        """A conjunction of nested diamonds and their negations."""
        parts = ((chain_formula(chain), possible) for chain, possible in self._conditions)
        return conjunction(f if possible else Not(f) for f, possible in parts)

    def covers(self, X: Any) -> Mask:
        """For each instance, whether the formula holds in its model."""
        chains = [chain for chain, _ in self._conditions]
        truth = chain_truth(chains, check_instances(X, self._schema.like), self._schema.resolution)
        wanted = np.array([possible for _, possible in self._conditions], bool)
        return np.asarray((wanted == truth.T).all(axis=1))

    def __str__(self) -> str:
        figures = f"support {self.support:.1%}, confidence {self.confidence:.1%}"
        condition = f"if {self.formula}" if self._conditions else "otherwise"
        return printable(f"{self.label} {condition}  ({figures})")

    def __repr__(self) -> str:
        return f"<Rule: {self}>"


def branches(tree: StepTree) -> Iterator[tuple[int, tuple[Condition, ...]]]:
    """Each node in preorder, with the conditions under which an instance reaches it."""
    conditions: dict[int, tuple[Condition, ...]] = {0: ()}
    for node, step in enumerate(tree.steps):
        yield node, (above := conditions.pop(node))
        if step is not None:
            chain = extended(tree.chains[node], step)
            implied = Condition(chain[:-1], True)
            conditions[node + 1] = (*(c for c in above if c != implied), Condition(chain, True))
            conditions[tree.right[node]] = (*above, Condition(chain, False))


def leaf_rules(tree: StepTree, classes: Sequence[Any], schema: Schema) -> list[Rule]:
    """One rule for each leaf, from left to right. Exactly one holds of any instance."""
    sizes, best = tree.counts.sum(axis=1).tolist(), tree.counts.max(axis=1).tolist()
    labels = [classes[number] for number in tree.counts.argmax(axis=1)]
    return [
        Rule(labels[node], sizes[node] / sizes[0], best[node] / sizes[node], conditions, schema)
        for node, conditions in branches(tree)
        if node not in tree.splits
    ]


def chain_truth(
    chains: Sequence[Chain], instances: Sequence[Values], resolution: int | None
) -> Mask:
    """For each chain and instance, whether the chain can be taken."""
    blocks = []
    for table in tables(instances, [step for chain in chains for step in chain], resolution):
        rows = [worlds_along(chain, table)[-1].any(axis=1) for chain in chains]
        blocks.append(np.array(rows, bool).reshape(len(chains), len(table.initial)))
    return np.concatenate(blocks, axis=1)


def worlds_along(chain: Chain, table: Table) -> list[Mask]:
    """Each instance's current worlds, at the start and after each step."""
    sets = [table.only(table.initial)]
    for step in chain:
        alive = np.flatnonzero(sets[-1].any(axis=1))
        sets.append(np.zeros_like(sets[0]))
        if len(alive):
            sets[-1][alive] = take_step(table, alive, sets[-2][alive], step)
    return sets


def witness(chain: Chain, table: Table) -> list[int]:
    """One world for each step of a chain that a table's only instance can take.

    From the last step backwards, it is the world that passes its test most clearly, and the widest
    of those.
    """
    worlds: list[int] = []
    sets = worlds_along(chain, table)
    for position in reversed(range(len(chain))):
        step, options = chain[position], np.flatnonzero(sets[position + 1][0])
        if worlds:
            options = options[
                table.grid.related(chain[position + 1].relation, options)[:, worlds[0]]
            ]
        clearance = np.abs(
            table.values[table.columns.index(step.column), 0, options] - step.letter.value
        )
        worlds.insert(0, int(options[np.lexsort((table.grid.counts[options], clearance))[-1]]))
    return worlds
