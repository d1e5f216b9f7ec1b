"""networkx's graphs, and what the attributes of a graph, its nodes and its edges mean to us."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from logic.errors import InputError, WrongTypeError, brief, suggestion
from logic.formula import check_name
from logic.model import Edge, KripkeModel, World

Attributes = Mapping[Any, Any]


def model_from_graph(graph: Any, initial: World, letters: str, relation: str) -> KripkeModel:
    """The model of a graph. ``letters`` and ``relation`` are the names of attributes."""
    import networkx as nx

    if not isinstance(graph, nx.Graph):
        raise WrongTypeError(f"expected a networkx graph, not {brief(graph)}")
    nodes = dict(graph.nodes(data=True))
    links = list(graph.edges(data=True))
    if check_name(letters, "an attribute") != "letters":
        _require(letters, list(nodes.values()), "node")
    if check_name(relation, "an attribute") != "relation":
        _require(relation, [attributes for _, _, attributes in links], "edge")
    edges: list[Edge] = [(a, b, attributes.get(relation)) for a, b, attributes in links]
    if not graph.is_directed():
        edges += [(b, a, attributes.get(relation)) for a, b, attributes in links]
    if initial is None:
        initial = graph.graph.get("initial")
    if initial is None:
        initial = take_initial(nodes, "pass initial=, or set graph.graph['initial']")
    return KripkeModel(valuation(nodes, letters), edges, initial)


def model_to_graph(model: KripkeModel, kind: Any) -> Any:
    """A graph of the class ``kind``, if that class can hold the model."""
    import networkx as nx

    kind = nx.MultiDiGraph if kind is None else kind
    if not (isinstance(kind, type) and issubclass(kind, nx.Graph)):
        raise WrongTypeError(f"create_using is a graph class such as DiGraph, not {brief(kind)}")
    if None in model.worlds:
        raise InputError("networkx has no node None: rename that world")
    graph = kind()
    graph.graph["initial"] = model.initial
    graph.add_nodes_from((world, {"letters": letters}) for world, letters in model.worlds.items())
    edges = list(model.edges)
    for a, b, *relation in edges if graph.is_directed() else _one_of_each_pair(edges):
        if not graph.is_multigraph() and graph.has_edge(a, b):
            raise InputError(
                f"two relations lead from {brief(a)} to {brief(b)}, "
                f"which a {kind.__name__} cannot hold: use a multigraph"
            )
        graph.add_edge(a, b, **({"relation": relation[0]} if relation else {}))
    return graph


def valuation(nodes: Mapping[World, Attributes], key: str) -> dict[World, list[Any]]:
    """Each node's letters: those in its attribute ``key``, and its attributes that are true."""
    letters = {}
    for node, attributes in nodes.items():
        flags = [name for name, value in attributes.items() if _is_true(value)]
        letters[node] = flags + _listed(node, attributes.get(key))
    return letters


def take_initial(nodes: dict[World, Any], advice: str) -> World:
    """The only node, or the one whose attribute ``initial`` is true, which is then no letter."""
    if not nodes:
        raise InputError("a model needs at least one world")
    marked = [node for node, attributes in nodes.items() if _is_true(attributes.get("initial"))]
    if len(marked) > 1:
        raise InputError(f"both {brief(marked[0])} and {brief(marked[1])} are marked as initial")
    if not marked and len(nodes) > 1:
        raise InputError(f"the graph does not say which world is initial: {advice}")
    initial = next(iter(marked or nodes))
    nodes[initial] = {name: value for name, value in nodes[initial].items() if name != "initial"}
    return initial


def _is_true(value: object) -> bool:
    return value is True or value is np.True_


def _listed(node: World, value: object) -> list[Any]:
    if value is None or isinstance(value, bool | np.bool_):
        return []
    # A list that was turned into text would be split into letters with brackets and quotes.
    if isinstance(value, str) and not any(mark in value for mark in "[{\"'"):
        return value.replace(",", " ").split()
    if isinstance(value, list | tuple | set | frozenset | np.ndarray) and np.iterable(value):
        return list(value)
    raise InputError(
        f"the letters of {brief(node)} must be a list of names, or text such as 'p q', "
        f"not {brief(value)}"
    )


def _require(name: str, items: list[Attributes], what: str) -> None:
    if items and not any(name in attributes for attributes in items):
        raise InputError(f"no {what} has the attribute {brief(name)}{suggestion(name, items[0])}")


def _one_of_each_pair(edges: list[Edge]) -> list[Edge]:
    known, kept = set(edges), dict[Any, None]()
    for edge in edges:
        converse = edge[1], edge[0], *edge[2:]
        if converse not in known:
            raise InputError(
                f"the edge {brief(edge)} has no converse, so an undirected graph cannot hold it"
            )
        if converse not in kept:
            kept[edge] = None
    return list(kept)
