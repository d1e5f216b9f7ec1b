"""Instances as Kripke models. A graph such as a molecule has no initial world, so it gets one."""

from collections.abc import Iterable, Mapping
from typing import Any

from logic.errors import InputError, WrongTypeError, brief, listed, located
from logic.model import Edge, KripkeModel, World

NODE = "node"
"""The relation from the new initial world to every node of the graph."""


def seen_from_outside(worlds: Mapping[World, Iterable[str]], edges: Iterable[Edge]) -> KripkeModel:
    """The model of a graph, with a new initial world that has no letter and sees all the others."""
    start = "start"
    while start in worlds:
        start += "'"
    return KripkeModel({start: [], **worlds}, [*((start, w, NODE) for w in worlds), *edges], start)


def as_models(X: Any) -> list[KripkeModel]:
    """Each instance as a model, if it is a model or a networkx graph."""
    if isinstance(X, KripkeModel) or hasattr(X, "is_multigraph"):
        raise WrongTypeError("X is a list of models or graphs: write [model] for one")
    models = listed(X, "models or graphs")
    for position, instance in enumerate(models):
        if not isinstance(instance, KripkeModel):
            with located(f"instance {position}"):
                models[position] = _from_graph(instance)
    return models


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
