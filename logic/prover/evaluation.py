"""The truth of a graph's literals in a few worlds at once, with one bit of an integer for each."""

from collections.abc import Iterable, Mapping

from logic.prover.graph import Graph
from logic.relations import RelationTerm


def evaluate(
    graph: Graph,
    nodes: Iterable[int],
    size: int,
    letters: Mapping[int, int],
    successors: Mapping[RelationTerm, Mapping[int, int]],
) -> dict[int, int]:
    """Where both literals of each node are true. ``nodes`` lists operands first."""
    everywhere = (1 << size) - 1
    truth: dict[int, int] = {}
    for node in nodes:
        mask = everywhere
        if node in graph.conjuncts:
            for literal in graph.conjuncts[node]:
                mask &= truth[literal]
        elif node in graph.boxes:
            relation, body = graph.boxes[node]
            for source, seen in successors.get(relation, {}).items():
                if seen & truth[-body]:
                    mask ^= 1 << source
        elif node in graph.counts:
            relation, body, count = graph.counts[node]
            rows = successors.get(relation, {}).items()
            mask = sum(1 << w for w, seen in rows if (seen & truth[body]).bit_count() >= count)
        else:
            mask = letters.get(node, 0)
        truth[node], truth[-node] = mask, everywhere ^ mask
    return truth
