"""The model checker. It labels all worlds at once, bottom-up, once per distinct subformula.

The cost is O(subformulas × (worlds + edges)) (Clarke, Grumberg and Peled, *Model Checking*).
"""

from collections.abc import Iterable, Mapping

import numpy as np

from logic.compiled import Cells, compiled
from logic.errors import WrongTypeError, listed
from logic.formula import (
    And,
    Atom,
    Box,
    Constant,
    Diamond,
    Formula,
    Iff,
    Implies,
    Not,
    Or,
    Relation,
    last_parents,
    operands,
    subformulas,
)
from logic.model import KripkeModel, World, flat_of, initial_number, names_of, world_number
from logic.models.flat import FlatModel, Indices, Mask
from logic.models.union import disjoint_union

_BYTES_KEPT = 1_000_000  # below this, freeing arrays early costs more time than it is worth
_EDGES_COMPILED = 250_000  # numba is about three times as fast as numpy here, but slow to import


def holds(model: KripkeModel, f: Formula, *, world: World = None) -> bool:
    """Whether the formula is true at the initial world, or at ``world``.

    >>> from logic import parse
    >>> m = KripkeModel({"a": [], "b": ["p"]}, [("a", "b")], "a")
    >>> holds(m, parse("<>p & ~p")), holds(m, parse("[]false"), world="b")
    (True, True)
    """
    flat = flat_of(model)
    number = initial_number(model) if world is None else world_number(model, world)
    return bool(label(flat, f)[number])


def extension(model: KripkeModel, f: Formula) -> set[World]:
    """The worlds at which the formula is true."""
    return set(names_of(model, label(flat_of(model), f).nonzero()[0]))


def truth_values(models: Iterable[KripkeModel], f: Formula) -> Mask:
    """For each model, whether the formula holds in it. All are checked as one model."""
    union, initials = side_by_side(models)
    return label(union, f)[initials]


def side_by_side(models: Iterable[KripkeModel]) -> tuple[FlatModel, Indices]:
    """The disjoint union of the models, and their initial worlds in it."""
    models = listed(models, "models")
    union, offsets = disjoint_union([flat_of(model) for model in models])
    return union, offsets + np.array([initial_number(model) for model in models], np.intp)


def label(model: FlatModel, f: Formula) -> Mask:
    """For each world, whether the formula is true there."""
    order = subformulas(f)
    truth: dict[Formula, Mask] = {}
    if len(order) * model.size < _BYTES_KEPT:
        for g in order:
            truth[g] = truth_of(model, g, truth)
        return truth[f]
    order = _larger_operands_first(order)
    last_parent = last_parents(order)
    for g in order:
        truth[g] = truth_of(model, g, truth)
        for operand in operands(g):
            if last_parent[operand] is g:
                truth.pop(operand, None)
    return truth[f]


def truth_of(model: FlatModel, f: Formula, truth: Mapping[Formula, Mask]) -> Mask:
    """One clause of the semantics: where ``f`` is true, given where its operands are."""
    match f:
        case And():
            return truth[f.left] & truth[f.right]
        case Atom():
            mask = np.zeros(model.size, bool)
            if f.name in model.letters:
                mask[model.letters[f.name]] = True
            return mask
        case Not():
            return ~truth[f.operand]
        case Diamond():
            return predecessors(model, f.relation, truth[f.operand])
        case Box():
            return ~predecessors(model, f.relation, ~truth[f.operand])
        case Implies():
            return ~truth[f.left] | truth[f.right]
        case Or():
            return truth[f.left] | truth[f.right]
        case Iff():
            return ~(truth[f.left] ^ truth[f.right])
        case Constant():
            return np.full(model.size, f.value)
    raise WrongTypeError(f"{type(f).__name__} is not a connective of modal logic")


def predecessors(model: FlatModel, relation: Relation, worlds: Mask) -> Mask:
    """The worlds that have a successor among ``worlds``."""
    mask = np.zeros(model.size, bool)
    if (edges := model.relations.get(relation)) is not None:
        sources, targets = model.sources[edges], model.targets[edges]
        if len(sources) < _EDGES_COMPILED:
            mask[sources.compress(worlds[targets])] = True
        else:
            # With unsigned indices, numba need not look for negative ones.
            compiled(_mark_sources)(sources.view(np.uintp), targets.view(np.uintp), worlds, mask)
    return mask


def _mark_sources(sources: Cells, targets: Cells, worlds: Mask, mask: Mask) -> None:
    for edge in range(len(sources)):
        mask[sources[edge]] |= worlds[targets[edge]]


def _larger_operands_first(order: list[Formula]) -> list[Formula]:
    """An order in which a formula without sharing keeps only O(log size) arrays at a time."""
    weight: dict[Formula, float] = {}
    for f in order:
        weight[f] = 1.0 + sum(weight[g] for g in operands(f))
    done: dict[Formula, None] = {}
    stack = order[-1:]
    while stack:
        if waiting := [g for g in operands(stack[-1]) if g not in done]:
            stack.append(max(waiting, key=weight.__getitem__))
        else:
            done[stack.pop()] = None
    return list(done)
