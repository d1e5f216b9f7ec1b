"""The truth of a graph's literals in a few worlds at once, with one bit of an integer for each."""

from collections.abc import Iterable, Mapping

from logic.formula import Relation
from logic.prover.graph import Graph


def evaluate(
    graph: Graph,
    nodes: Iterable[int],
    size: int,
    letters: Mapping[int, int],
    edges: Iterable[tuple[int, int, Relation]] = (),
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
            for source, target, name in edges:
                if name == relation and truth[-body] >> target & 1:
                    mask &= ~(1 << source)
        else:
            mask = letters.get(node, 0)
        truth[node], truth[-node] = mask, everywhere ^ mask
    return truth
