"""Validity on a frame. Its edges are known, so only the letters are variables."""

from collections import defaultdict
from functools import partial
from graphlib import TopologicalSorter

import numpy as np

from logic.errors import TooLargeError
from logic.formula import Formula, Modality, subformulas
from logic.model import KripkeModel, flat_of
from logic.models.flat import FlatModel
from logic.models.reaching import product, successors
from logic.prover.deadline import Deadline
from logic.prover.finder.circuit import MAX_CLAUSES, Circuit, OutOfRoom, truth_literals
from logic.prover.graph import FALSE
from logic.relations import UNIVERSAL, BuiltRelation, RelationTerm


def valid_on_frame(model: KripkeModel, f: Formula, *, timeout: float | None = None) -> bool:
    """Whether the formula holds at every world of the model, whatever its letters are made to be.

    The model's own letters play no part. The answer is exact, for every connective.

    >>> from logic import parse
    >>> chain = KripkeModel({0: [], 1: [], 2: []}, [(0, 1), (1, 2)], 0)
    >>> [valid_on_frame(chain, parse(law)) for law in ("<>p -> []p", "[]p -> [][]p")]
    [True, False]
    """
    flat, truth = flat_of(model), dict[Formula, list[int]]()
    with Circuit(Deadline(timeout)) as circuit:
        try:
            for g in subformulas(f):
                truth[g] = truth_literals(
                    circuit, g, flat.size, truth, partial(_diamonds, circuit, flat)
                )
        except OutOfRoom:
            raise TooLargeError(
                f"this formula on this frame needs more than {MAX_CLAUSES:,} clauses, "
                "which is the limit"
            ) from None
        return not any(circuit.solve(-literal) for literal in dict.fromkeys(truth[f]))


def _diamonds(
    circuit: Circuit, model: FlatModel, f: Modality, _sign: int, body: list[int]
) -> list[int]:
    if f.relation is UNIVERSAL:
        return [circuit.at_least(f.count, body)] * model.size
    if f.count == 1 and isinstance(f.relation, BuiltRelation):
        return _reaching(circuit, model, f.relation, body)
    literals = np.array(body)
    return [
        circuit.at_least(f.count, literals[successors(model, f.relation, world)].tolist())
        for world in range(model.size)
    ]


def _reaching(
    circuit: Circuit, model: FlatModel, relation: RelationTerm, body: list[int]
) -> list[int]:
    """One gate for each strong component of the product, so a star costs no more than its edges."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    graph = product(model, relation)
    ones = np.ones(len(graph.sources), bool)
    matrix = coo_array((ones, (graph.sources, graph.targets)), shape=(graph.size, graph.size))
    count, component = connected_components(matrix, connection="strong")
    ends = component[graph.sources], component[graph.targets]
    after = coo_array((ones, ends), shape=(count, count)).tocsr().tolil().rows
    inputs = defaultdict(list)
    for own, literal in zip(component[graph.final :].tolist(), body, strict=False):
        inputs[own].append(literal)
    gates = [FALSE] * count
    others = {own: [other for other in row if other != own] for own, row in enumerate(after)}
    for own in TopologicalSorter(others).static_order():
        gates[own] = circuit.any_of([*inputs[own], *(gates[other] for other in others[own])])
    return [gates[own] for own in component[: model.size].tolist()]
