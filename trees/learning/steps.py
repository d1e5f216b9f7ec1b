"""Learned trees, whose decisions are steps ``<R> letter``, and how instances go down them.

An instance carries a set of current worlds, at first only its initial one. If some successors of
these satisfy the letter, it goes left with them as its new set. If not, it goes right and keeps its
set. This is the learner of Della Monica, Pagliarini, Sciavicco and Stan.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np

from logic.formula import And, Diamond, Formula
from logic.models.flat import Indices, Mask
from trees.learning.instances import Column, Table, common_grid
from trees.learning.successors import pack, successors, unpack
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


@dataclass(frozen=True, eq=False)
class StepTree:
    """Nodes are numbered in preorder, so a left child comes right after its parent."""

    steps: Sequence[Step | None]
    """``None`` for a leaf."""
    counts: Indices
    """For each node and class, the training instances that reached it."""

    @cached_property
    def right(self) -> dict[int, int]:
        """The right child of each node that is not a leaf."""
        right, waiting = {}, []
        for node, step in enumerate(self.steps):
            if step is not None:
                waiting.append(node)
            elif waiting:
                right[waiting.pop()] = node + 1
        return right

    @cached_property
    def splits(self) -> dict[int, Step]:
        """The step of each node that is not a leaf."""
        return {node: step for node, step in enumerate(self.steps) if step is not None}

    @cached_property
    def chains(self) -> list[Chain]:
        """For each node, the steps that lead to an instance's current worlds there."""
        chains: list[Chain] = [()] * len(self.steps)
        for node, step in self.splits.items():
            chains[node + 1], chains[self.right[node]] = extended(chains[node], step), chains[node]
        return chains


def take_step(table: Table, members: Indices, current: Mask, step: Step) -> Mask:
    """For some instances, the successors of their current worlds that satisfy the letter."""
    values = table.values[table.columns.index(step.column)]
    if (part := part_of(step.relation)) is not None:
        worlds = table.part(part)[members]
        return table.only(worlds) & passes(step.letter, values[members, worlds])[:, None]
    [reached] = successors(pack(current), [step.relation], table.grid)
    true = passes(step.letter, values[members]) & table.exists[members]
    return true & unpack(reached, len(members))


def leaves_reached(tree: StepTree, table: Table) -> Indices:
    """For each instance, the number of its leaf."""
    leaves = np.zeros_like(table.initial)
    pending = [(0, np.arange(len(leaves)), table.only(table.initial))]
    while pending:
        node, members, current = pending.pop()
        if (step := tree.steps[node]) is None:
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
) -> Iterator[Table]:
    """The instances in batches of bounded memory, with the columns that the steps need."""
    columns = columns_of(steps)
    each = 8 * (len(columns) + 1) * common_grid(instances, resolution).size
    size = max(1, _BATCH_BYTES // each)
    for start in range(0, len(instances), size):
        yield Table(instances[start : start + size], columns, resolution)
