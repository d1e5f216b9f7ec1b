"""Making a model easy to read: fewer worlds, edges and true letters, for as long as it still works.

This is greedy. No single step improves the result, but a different, smaller model may exist.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import permutations

from logic.formula import Relation
from logic.prover.deadline import Deadline
from logic.prover.evaluation import evaluate
from logic.prover.graph import Graph
from logic.prover.unfolding import Sketch

# The work allowed, in nodes, edges and letters looked at: about a tenth of a second.
EFFORT = 400_000
# With less than this many tries to spend, the model is left as it is.
_MIN_TRIES = 20


def shrink(graph: Graph, root: int, sketch: Sketch, deadline: Deadline) -> Sketch:
    """A model of the literal ``root`` that is no larger than the given one."""
    if len(graph.depths) * _MIN_TRIES > EFFORT:
        return sketch
    nodes = graph.below([root], deadline)
    boxes = sum(node in graph.boxes for node in nodes)
    effort = EFFORT

    def cost(model: Sketch) -> int:
        return 4 * len(nodes) + (boxes + 8) * len(model.edges) + sum(map(len, model.letters))

    def works(model: Sketch) -> bool:
        nonlocal effort
        deadline.check()
        effort -= cost(model)
        true_at: dict[int, int] = defaultdict(int)
        for world, letters in enumerate(model.letters):
            for letter in letters:
                true_at[letter] |= 1 << world
        return bool(evaluate(graph, nodes, len(model.letters), true_at, model.edges)[root] & 1)

    if cost(sketch) * _MIN_TRIES > EFFORT:
        return sketch
    while True:
        for candidate in _simpler(sketch):
            if effort < 0:
                return sketch
            if works(candidate):
                sketch = _reachable(candidate)
                break
        else:
            return sketch


def _simpler(model: Sketch) -> Iterator[Sketch]:
    """Models one step simpler, once their unreachable worlds are gone."""
    letters, edges = model.letters, model.edges
    for i in range(len(edges)):
        yield Sketch(letters, edges[:i] + edges[i + 1 :])
    for dropped in sorted({letter for true in letters for letter in true}):
        yield Sketch([tuple(p for p in true if p != dropped) for true in letters], edges)
    for world, true in enumerate(letters):
        for i in range(len(true)):
            yield Sketch(_with(letters, world, true[:i] + true[i + 1 :]), edges)
    for kept, gone in permutations(range(len(letters)), 2):
        if gone:
            redirected = [(a, kept if b == gone else b, relation) for a, b, relation in edges]
            yield Sketch(letters, redirected)
        if kept < gone:
            both = tuple(dict.fromkeys(letters[kept] + letters[gone]))
            merged = [(kept if a == gone else a, b, relation) for a, b, relation in redirected]
            yield Sketch(_with(letters, kept, both), merged)


def _with(
    letters: list[tuple[int, ...]], world: int, true: tuple[int, ...]
) -> list[tuple[int, ...]]:
    return [*letters[:world], true, *letters[world + 1 :]]


def _reachable(model: Sketch) -> Sketch:
    """The part that world 0 reaches, numbered breadth first and without repeated edges."""
    successors: dict[int, list[tuple[int, Relation]]] = defaultdict(list)
    for source, target, relation in dict.fromkeys(model.edges):
        successors[source].append((target, relation))
    order, numbers = [0], {0: 0}
    edges = []
    for source in order:
        for target, relation in successors[source]:
            if target not in numbers:
                numbers[target] = len(order)
                order.append(target)
            edges.append((numbers[source], numbers[target], relation))
    return Sketch([model.letters[world] for world in order], edges)
