"""Learned trees, whose decisions are steps ``<R> letter``, and how instances go down them.

An instance carries a set of current worlds, at first only its initial one. If some successors of
these satisfy the letter, it goes left with them as its new set. If not, it goes right and keeps its
set. This is the learner of Della Monica, Pagliarini, Sciavicco and Stan.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from logic.formula import And, Diamond, Formula
from logic.models.flat import Indices, Mask
from trees.learning.shared.tree import LearnedTree
from trees.learning.steps.successors import pack, successors, unpack
from trees.learning.steps.table import Column, FeatureTable, common_grid
from trees.structures.features import Values, feature_name
from trees.structures.relations import is_absolute, is_identity, part_of
from trees.structures.threshold import Threshold, passes

_BATCH_BYTES = 2**27


class Step(NamedTuple):
    """``<relation> letter``, where the letter's attribute is the channel with this number."""

    relation: str
    letter: Threshold
    channel: int

    @property
    def column(self) -> Column:
        """What the letter compares with its threshold."""
        return self.letter.feature, self.channel

    @property
    def is_scalar(self) -> bool:
        """Whether it asks of a number that is the same at all worlds, and so stays where it is."""
        return self.letter.feature == "value" and is_identity(self.relation)

    def __str__(self) -> str:
        return f"{'' if is_identity(self.relation) else f'<{self.relation}> '}{self.letter}"


Chain: TypeAlias = tuple[Step, ...]
"""Steps that are taken one after the other, from the initial world."""


def extended(chain: Chain, step: Step) -> Chain:
    """The chain after one more step. Where all worlds have the same successors, it starts anew."""
    return (step,) if is_absolute(step.relation) else (*chain, step)


def chain_formula(chain: Chain) -> Formula:
    """``<R>(p & <S>q)`` for the steps ``<R>p`` and ``<S>q``."""
    rest: Formula | None = None
    for step in reversed(chain):
        here = step.letter.to_atom() if rest is None else And(step.letter.to_atom(), rest)
        rest = here if is_identity(step.relation) else Diamond(here, step.relation)
    assert rest is not None
    return rest


class StepTree(LearnedTree[Step]):
    """A learned tree whose questions are steps."""

    @cached_property
    def chains(self) -> list[Chain]:
        """For each node, the steps that lead to an instance's current worlds there."""
        chains: list[Chain] = [()] * len(self.questions)
        for node, step in self.splits.items():
            chains[self.right[node]] = chains[node]
            chains[node + 1] = chains[node] if step.is_scalar else extended(chains[node], step)
        return chains

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "steps" in state:  # version 0.1.0
            state["questions"] = state.pop("steps")
        self.__dict__.update(state)


def take_step(table: FeatureTable, members: Indices, current: Mask, step: Step) -> Mask:
    """For some instances, the successors of their current worlds that satisfy the letter."""
    values = table.values[table.columns.index(step.column)]
    if (part := part_of(step.relation)) is not None:
        worlds = table.part(part)[members]
        return table.only(worlds) & passes(step.letter, values[members, worlds])[:, None]
    return passes(step.letter, values[members]) & successors_of(table, members, current, step)


def successors_of(table: FeatureTable, members: Indices, current: Mask, step: Step) -> Mask:
    """For some instances, the worlds at which a step tries its letter."""
    if (part := part_of(step.relation)) is not None:
        return table.only(table.part(part)[members])
    [reached] = successors(pack(current), [step.relation], table.grid)
    return np.asarray(unpack(reached, len(members)) & table.exists[members])


def leaves_reached(tree: StepTree, table: FeatureTable) -> Indices:
    """For each instance, the number of its leaf."""
    leaves = np.zeros_like(table.initial)
    pending = [(0, np.arange(len(leaves)), table.only(table.initial))]
    while pending:
        node, members, current = pending.pop()
        if (step := tree.questions[node]) is None:
            leaves[members] = node
        elif len(members):
            reached = take_step(table, members, current, step)
            left = reached.any(axis=1)
            pending.append((node + 1, members[left], reached[left]))
            pending.append((tree.right[node], members[~left], current[~left]))
    return leaves


def columns_of(steps: Sequence[Step]) -> list[Column]:
    """What some steps compare, each once, with those of one feature together."""
    distinct = {(feature_name(s.letter.feature), s.channel): s.column for s in steps}
    return [distinct[key] for key in sorted(distinct)]


def tables(
    instances: Sequence[Values], steps: Sequence[Step], resolution: int | None
) -> Iterator[FeatureTable]:
    """The instances in batches of bounded memory, with the columns that the steps need."""
    columns = columns_of(steps)
    each = 8 * (len(columns) + 1) * common_grid(instances, resolution).size
    size = max(1, _BATCH_BYTES // each)
    for start in range(0, len(instances), size):
        yield FeatureTable(instances[start : start + size], columns, resolution)
