"""The paths behind a built relation, for explanations."""

import numpy as np

from logic.compiled import Cells, cells, counted_as, filled, for_size
from logic.models.flat import FlatModel, Indices
from logic.models.reaching import LIGHTER, link_edges, product
from logic.relations import ANY, UNIVERSAL, Converse, RelationTerm, Star

_NO_EDGE, _UNSEEN = -1, -2


class ShortestPaths:
    """A shortest path from one world to each of its successors by a built relation."""

    def __init__(self, model: FlatModel, relation: RelationTerm, world: int) -> None:
        self._model, self._graph = model, (graph := product(model, relation))
        size = counted_as((graph.size + len(graph.sources)) // LIGHTER, _breadth_first)
        stays = np.repeat(
            [isinstance(m.relation, Star) for m in graph.moves], np.diff([0, *graph.ends])
        )
        is_free = stays | (graph.targets >= graph.first_hub)
        first, following = filled(size, graph.size), filled(size, len(graph.sources))
        for_size(size, link_edges)(cells(size, graph.sources), first, following)
        queue, by_edge = filled(size, graph.size), filled(size, graph.size, _UNSEEN)
        edges = first, following, cells(size, graph.targets), cells(size, is_free)
        found = for_size(size, _breadth_first)(*edges, world, queue, by_edge)
        self._is_free, self._by_edge = is_free, np.asarray(by_edge, np.intp)
        ends = np.asarray(queue[:found], np.intp) - graph.final
        self.successors: Indices = ends[(ends >= 0) & (ends < model.size)]
        """The nearest come first."""

    def to(self, successor: int) -> tuple[Indices, list[RelationTerm]]:
        """The worlds after the first, and the relation that leads to each."""
        model, graph = self._model, self._graph
        by_edge, sources, taken = self._by_edge.data, graph.sources.data, []
        edge = by_edge[graph.final + successor]
        while edge != _NO_EDGE:
            taken.append(edge)
            edge = by_edge[sources[edge]]
        edges = np.array(taken[::-1], np.intp)
        edges = edges[~self._is_free[edges]]
        names, numbers = list(model.relations), model.relation_numbers()
        relations: list[RelationTerm] = []
        for edge, i in zip(
            edges.tolist(), np.searchsorted(graph.ends, edges, "right").tolist(), strict=True
        ):
            _, _, step, backwards = graph.moves[i]
            if step is ANY:
                step = names[numbers[edge - graph.ends[i]]]
            relations.append(Converse(step) if backwards and step is not UNIVERSAL else step)
        return graph.targets[edges] % model.size, relations


def _breadth_first(
    first: Cells,
    following: Cells,
    targets: Cells,
    is_free: Cells,
    start: int,
    queue: Cells,
    by_edge: Cells,
) -> int:
    """Queue the nodes by their distance, to which free edges add nothing. Returns how many."""
    queue[0], by_edge[start] = start, _NO_EDGE
    closed, done, found = 0, 0, 1
    while done < found:
        takes_free = closed < found
        edge = first[queue[closed if takes_free else done]]
        closed, done = closed + takes_free, done + (not takes_free)
        while edge:
            if is_free[edge - 1] == takes_free and by_edge[targets[edge - 1]] == _UNSEEN:
                queue[found], by_edge[targets[edge - 1]] = targets[edge - 1], edge - 1
                found += 1
            edge = following[edge - 1]
    return found
