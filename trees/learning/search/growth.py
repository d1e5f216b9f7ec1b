"""Growing a tree greedily, from the root down."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from logic.models.flat import Indices
from trees.learning.search.cuts import StepSearch
from trees.learning.search.shortlist import SHORTLIST, Visitors, choose
from trees.learning.steps.tree import Step, StepTree, take_step
from trees.representativeness.importance import entropy
from trees.structures.features import Values


@dataclass(frozen=True)
class Growth:
    """Which candidates a node tries, and when it becomes a leaf."""

    first: Indices
    """The candidates until an instance has taken a step: relations, above their columns."""
    later: Indices
    tried: Callable[[int], int]
    """How many of so many candidates are drawn at each node."""
    max_depth: float
    min_entropy: float
    classes: int
    weights: Values | None
    shortlist: bool = False
    """Whether a node scores its best cuts a second time."""


def grow(
    search: StepSearch,
    growth: Growth,
    sample: Indices,
    random: np.random.Generator,
    spread: Callable[..., Iterator[Any]] = map,
    progress: Callable[[int], None] | None = None,
) -> StepTree:
    """A tree for a sample of the instances. ``progress`` is told how many each new leaf takes."""
    table, classes, weights = search.table, growth.classes, growth.weights
    steps: list[Step | None] = []
    counts, masses = [], []
    keep, visitors = (SHORTLIST, Visitors.of(search, sample)) if growth.shortlist else (1, None)
    pending = [(sample, table.only(table.initial[sample]), visitors, growth.first, 0)]
    while pending:
        members, current, visitors, candidates, depth = pending.pop()
        labels, step = search.labels[members], None
        counts.append(np.bincount(labels, minlength=classes))
        masses.append(
            counts[-1] if weights is None else np.bincount(labels, weights[members], classes)
        )
        if depth < growth.max_depth and entropy(masses[-1]) * np.log(2) > growth.min_entropy:
            for drawn in _draws(candidates, growth.tried(candidates.shape[1]), random):
                if cuts := search.best(members, current, drawn, keep, spread):
                    cut = choose(search, members, current, visitors, cuts) if visitors else cuts[0]
                    step = search.step(cut)
                    break
        steps.append(step)
        if step is not None:
            reached = take_step(table, members, current, step)
            left = reached.any(axis=1)
            moved = visitors.after(table, step) if visitors else None
            pending.append((members[~left], current[~left], visitors, candidates, depth + 1))
            later = candidates if step.is_scalar else growth.later
            pending.append((members[left], reached[left], moved, later, depth + 1))
        elif progress is not None:
            progress(len(members))
    return StepTree.of_leaves(
        steps, np.array(counts), None if weights is None else np.array(masses)
    )


def _draws(candidates: Indices, count: int, random: np.random.Generator) -> Iterator[Indices]:
    """Some candidates at random and then, in case that none of them splits the node, all."""
    if count < candidates.shape[1]:
        yield candidates[:, np.sort(random.choice(candidates.shape[1], count, replace=False))]
    yield candidates
