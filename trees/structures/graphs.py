"""Instances as Kripke models. A graph such as a molecule has no initial world, so it gets one."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from typing import Any

import numpy as np

from logic.errors import InputError, WrongTypeError, brief, listed, located
from logic.model import Edge, KripkeModel, World, flat_of

NODE = "node"
"""The relation from the new initial world to every node of the graph."""


def seen_from_outside(worlds: Mapping[World, Iterable[str]], edges: Iterable[Edge]) -> KripkeModel:
    """The model of a graph, with a new initial world that has no letter and sees all the others."""
    start = "start"
    while start in worlds:
        start += "'"
    return KripkeModel({start: [], **worlds}, [*((start, w, NODE) for w in worlds), *edges], start)


def as_instances(X: Any) -> list[Any]:
    """The items of ``X``, which is not itself one model or graph."""
    if isinstance(X, KripkeModel) or hasattr(X, "is_multigraph"):
        raise WrongTypeError("X is a list of models or graphs: write [model] for one")
    if getattr(X, "shape", ())[1:] == (1,):  # scikit-learn's ensembles insist on a column
        X = np.asarray(X)[:, 0]
    return listed(X, "models or graphs")


def as_models(X: Any) -> list[KripkeModel]:
    """Each instance as a model, if it is a model or a networkx graph."""
    models = as_instances(X)
    for position, instance in enumerate(models):
        if not isinstance(instance, KripkeModel):
            with located(f"instance {position}"):
                models[position] = _from_graph(instance)
    return models


def is_seen_from_outside(model: KripkeModel) -> bool:
    """Whether the model stands for a graph without an initial world."""
    return NODE in flat_of(model).relations


def warn_of_other_kind(models: Sequence[KripkeModel], outside: bool, unlike: str) -> None:
    """A formula about graphs without an initial world says nothing of those with one, and back."""
    for position, model in enumerate(models):
        if is_seen_from_outside(model) != outside:
            warnings.warn(
                f"instance {position} has {'an' if outside else 'no'} initial world of its own, "
                f"unlike {unlike}: give one to all of them or to none",
                stacklevel=3,
            )
            return


def warn_of_unread_attributes(instances: Sequence[Any]) -> None:
    """Graphs often have their labels under another name, such as ``element``."""
    graphs = [graph for graph in instances if not isinstance(graph, KripkeModel)]
    nodes = [data for graph in graphs for _, data in graph.nodes(data=True)]
    edges = [data for graph in graphs for _, _, data in graph.edges(data=True)]
    for kind, items, read in ("node", nodes, "letters"), ("edge", edges, "relation"):
        unread = (name for data in items for name, value in data.items() if _is_label(value))
        if not any(read in data for data in items) and (name := next(unread, None)) is not None:
            warnings.warn(
                f"the {kind} attribute {brief(name)} is not read, and no {kind} has the attribute "
                f"{read!r}: to learn from it, copy it there as text",
                stacklevel=3,
            )


def _is_label(value: object) -> bool:
    return isinstance(value, str | Integral) and not isinstance(value, bool)


def _from_graph(graph: Any) -> KripkeModel:
    import networkx as nx

    if not isinstance(graph, nx.Graph):
        raise WrongTypeError(f"expected a KripkeModel or a networkx graph, not {brief(graph)}")
    if not len(graph):
        raise InputError("the graph has no nodes")
    if graph.graph.get("initial") is not None or any(
        marked for _, marked in graph.nodes(data="initial")
    ):
        return KripkeModel.from_networkx(graph)
    model = KripkeModel.from_networkx(graph, initial=next(iter(graph)))
    return seen_from_outside(model.worlds, model.edges)
