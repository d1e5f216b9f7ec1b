"""The model checker. It labels all worlds at once, bottom-up, once per distinct subformula.

The cost is O(subformulas × (worlds + edges)) (Clarke, Grumberg and Peled, *Model Checking*).
"""

from collections.abc import Iterable, Mapping

import numpy as np

from logic.errors import WrongTypeError, brief
from logic.flat import FlatModel, Indices, Mask, disjoint_union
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
from logic.model import KripkeModel, World, flat_of, initial_number, world_names, world_number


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
    true = np.flatnonzero(label(flat_of(model), f)).tolist()
    names = world_names(model)
    return set(true if isinstance(names, range) else map(names.__getitem__, true))


def truth_values(models: Iterable[KripkeModel], f: Formula) -> Mask:
    """For each model, whether the formula holds in it. All are checked as one model."""
    union, initials = side_by_side(models)
    return label(union, f)[initials]


def side_by_side(models: Iterable[KripkeModel]) -> tuple[FlatModel, Indices]:
    """The disjoint union of the models, and their initial worlds in it."""
    if not isinstance(models, Iterable):
        raise WrongTypeError(f"expected a list of models, not {brief(models)}")
    models = list(models)
    union, offsets = disjoint_union(list(map(flat_of, models)))
    return union, offsets + np.fromiter(map(initial_number, models), np.intp, len(models))


def label(model: FlatModel, f: Formula) -> Mask:
    """For each world, whether the formula is true there."""
    order = subformulas(f)
    last_parent = last_parents(order)
    truth: dict[Formula, Mask] = {}
    for g in order:
        truth[g] = truth_of(model, g, truth)
        for operand in operands(g):
            if last_parent[operand] is g:
                truth.pop(operand, None)
    return truth[f]


def truth_of(model: FlatModel, f: Formula, truth: Mapping[Formula, Mask]) -> Mask:
    """One clause of the semantics: where ``f`` is true, given where its operands are."""
    match f:
        case And(left, right):
            return truth[left] & truth[right]
        case Or(left, right):
            return truth[left] | truth[right]
        case Implies(left, right):
            return truth[left] <= truth[right]
        case Iff(left, right):
            return ~(truth[left] ^ truth[right])
        case Not(operand):
            return ~truth[operand]
        case Diamond(operand, relation):
            return predecessors(model, relation, truth[operand])
        case Box(operand, relation):
            return ~predecessors(model, relation, ~truth[operand])
        case Atom(name):
            mask = np.zeros(model.size, bool)
            if name in model.letters:
                mask[model.letters[name]] = True
            return mask
        case Constant(value):
            return np.full(model.size, value)
    raise WrongTypeError(f"{type(f).__name__} is not a connective of modal logic")


def predecessors(model: FlatModel, relation: Relation, worlds: Mask) -> Mask:
    """The worlds that have a successor among ``worlds``."""
    mask = np.zeros(model.size, bool)
    if (edges := model.relations.get(relation)) is not None:
        mask[model.sources[edges].compress(worlds.take(model.targets[edges]))] = True
    return mask
