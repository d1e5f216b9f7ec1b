"""Why a formula is true or false at a world: the parts that decide it, and the witnessing worlds.

The cost is that of checking the formula, and an explanation has at most ``MAX_STEPS`` steps.
"""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Any, TypeAlias

import numpy as np

from logic.checker import truth_of
from logic.formula import (
    And,
    Atom,
    Diamond,
    Formula,
    Iff,
    Implies,
    Modality,
    Not,
    Or,
    last_parents,
    members,
    operands,
    subformulas,
)
from logic.model import KripkeModel, World, flat_of, initial_number, world_names, world_number
from logic.models.flat import FlatModel, Indices, Mask
from logic.syntax.printer import abbreviate, terminal_name

MAX_STEPS = 60
_MAX_WITNESSES, _MAX_KEPT_BITS = 5, 2**31

# The truth of a subformula at some worlds, which go by their numbers.
Truth: TypeAlias = Callable[[Formula, Any], Any]


@dataclass(frozen=True)
class Fact:
    """One fact. The steps that follow it with a greater ``depth`` are its reasons."""

    depth: int
    formula: str
    world: str
    holds: bool
    reason: str
    witnesses: list[str]
    """For a modality, the first few of the successors that decide it."""

    def __str__(self) -> str:
        fact = f"{self.formula} is {_word(self.holds)} at {terminal_name(self.world)}"
        return "  " * self.depth + (f"{fact}: {self.reason}" if self.reason else fact)


@dataclass(frozen=True)
class Explanation:
    """The first step is the formula itself. ``complete`` is false if steps were left out."""

    steps: Sequence[Fact]
    complete: bool

    def to_dict(self) -> dict[str, Any]:
        """The same, for JSON."""
        return asdict(self)

    def __str__(self) -> str:
        rest = [] if self.complete else ["(the rest is left out: ask about a part of the formula)"]
        return "\n".join([*map(str, self.steps), *rest])


def explain(model: KripkeModel, f: Formula, *, world: World = None) -> Explanation:
    """Why the formula has its truth value at the initial world, or at ``world``.

    >>> from logic import parse
    >>> m = KripkeModel({"a": [], "b": ["p"], "c": []}, [("a", "b"), ("a", "c")], "a")
    >>> print(explain(m, parse("<>p -> []p")))
    <>p -> []p is false at a
      <>p is true at a: witnessed by its successor b
        p is true at b
      []p is false at a: refuted by its successor c
        p is false at c
    """
    flat, names = flat_of(model), world_names(model)
    start = initial_number(model) if world is None else world_number(model, world)
    kept = _packed_truth(flat, f)

    def truth(g: Formula, worlds: Any) -> Any:
        return (kept[g][worlds // 8] >> (7 - worlds % 8)) & 1 == 1

    steps: list[Fact] = []
    complete, explained = True, set()
    stack = [(0, f, start)]
    while stack and len(steps) < MAX_STEPS:
        depth, g, at = stack.pop()
        holds, reason, witnesses = bool(truth(g, at)), "", []
        if not all(part in kept for part in _parts(g)):
            complete = False
        elif (g, at) in explained and _parts(g):
            reason = "as above"
        elif isinstance(g, Modality):
            deciding, every = _deciding_successors(flat, g, at, truth)
            followed = deciding[:_MAX_WITNESSES].tolist()
            witnesses = [str(names[successor]) for successor in followed]
            reason = _modal_reason(g, holds, witnesses, len(deciding), every)
            stack += [(depth + 1, g.operand, w) for w in reversed(followed[: None if every else 1])]
        else:
            stack += [(depth + 1, part, at) for part in reversed(_deciding_parts(g, at, truth))]
        explained.add((g, at))
        steps.append(Fact(depth, abbreviate(g), str(names[at]), holds, reason, witnesses))
    return Explanation(steps, complete and not stack)


def _parts(f: Formula) -> list[Formula]:
    """The operands, with a chain of ``&`` or of ``|`` taken as one. A literal has none."""
    if isinstance(f, Not) and isinstance(f.operand, Atom):
        return []
    return members(f) if isinstance(f, And | Or) else list(operands(f))


def _deciding_parts(f: Formula, world: int, truth: Truth) -> list[Formula]:
    holds, parts = truth(f, world), _parts(f)
    if isinstance(f, Implies) and holds:
        return [f.right] if truth(f.left, world) else [f.left]
    if isinstance(f, Iff | Implies | Not) or holds == isinstance(f, And):
        return parts
    return [part for part in parts if truth(part, world) == holds][:1]


def _deciding_successors(
    model: FlatModel, f: Modality, world: int, truth: Truth
) -> tuple[Indices, bool]:
    """The successors where the operand has the modality's value, and whether all must have it."""
    edges = model.relations.get(f.relation, slice(0))
    first, last = model.sources[edges].searchsorted([world, world + 1])
    successors, holds = model.targets[edges][first:last], truth(f, world)
    return successors[truth(f.operand, successors) == holds], holds != isinstance(f, Diamond)


def _modal_reason(f: Modality, holds: bool, witnesses: list[str], count: int, every: bool) -> str:
    successor = "successor" if f.relation is None else f"{terminal_name(f.relation)}-successor"
    if not count:
        return f"it has no {successor}"
    listed = ", ".join(map(terminal_name, witnesses))
    listed += f" and {count - len(witnesses):,} more" if count > len(witnesses) else ""
    if every:
        return (
            f"its only {successor} is {listed}" if count == 1 else f"its {successor}s are {listed}"
        )
    return f"{'witnessed' if holds else 'refuted'} by its {successor}{'s' * (count > 1)} {listed}"


def _packed_truth(model: FlatModel, f: Formula) -> dict[Formula, Any]:
    """A bit for each world, for as many of the outermost subformulas as memory allows."""
    order = subformulas(f)
    wanted, queue = {f}, deque([f])
    while queue and len(wanted) * model.size < _MAX_KEPT_BITS:
        new = [g for g in dict.fromkeys(operands(queue.popleft())) if g not in wanted]
        wanted.update(new)
        queue += new
    last_parent = last_parents(order)
    masks: dict[Formula, Mask] = {}
    kept = {}
    for g in order:
        masks[g] = truth_of(model, g, masks)
        if g in wanted:
            kept[g] = np.packbits(masks[g])
        for operand in operands(g):
            if last_parent[operand] is g:
                masks.pop(operand, None)
    return kept


def _word(value: bool) -> str:
    return "true" if value else "false"
