"""Making a model easy to read: fewer worlds, edges and true letters, for as long as it still works.

This is greedy. No single step improves the result, but a different, smaller model may exist.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import permutations

from logic.prover.building.closure import Successors, closed
from logic.prover.building.unfolding import Sketch
from logic.prover.deadline import Deadline
from logic.prover.evaluation import evaluate
from logic.prover.rules import Rules
from logic.relations import UNIVERSAL, Converse, RelationTerm

# The work allowed, in nodes, edges and letters looked at: about a tenth of a second.
EFFORT = 400_000
# With less than this many tries to spend, the model is left as it is.
_MIN_TRIES = 20


def shrink(rules: Rules, root: int, sketch: Sketch, deadline: Deadline) -> Sketch:
    """A model of the literal ``root`` that is no larger, in the same class and assumptions."""
    graph = rules.graph
    if len(graph.depths) * _MIN_TRIES > EFFORT:
        return sketch
    nodes = graph.below([root, *rules.assumed], deadline)
    boxes = sum(node in graph.boxes or node in graph.counts for node in nodes)
    effort = EFFORT

    def cost(model: Sketch) -> int:
        closure = len(model.letters) ** 2 if rules.has_loops else 0
        letters = sum(map(len, model.letters))
        return 4 * len(nodes) + (boxes + 8) * len(model.edges) + letters + closure

    def works(model: Sketch) -> bool:
        nonlocal effort
        deadline.check()
        effort -= cost(model)
        if not rules.is_plain:  # a world that is cut off could still be seen, or break a property
            model = _reachable(model)
        size, successors = len(model.letters), closed(rules, model, deadline)
        if not _is_in_class(rules, successors):
            return False
        true_at: dict[int, int] = defaultdict(int)
        for world, letters in enumerate(model.letters):
            for letter in letters:
                true_at[letter] |= 1 << world
        truth = evaluate(graph, nodes, size, true_at, _masks(rules, size, successors))
        return bool(truth[root] & 1) and not any(truth[-literal] for literal in rules.assumed)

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


def _is_in_class(rules: Rules, successors: Successors) -> bool:
    """Whether closed relations also have the properties that adding edges cannot give."""
    for relation, rows in successors.items():
        if rules.has(relation, "functional") and any(len(seen) > 1 for seen in rows.values()):
            return False
        if rules.has(relation, "gl") or rules.has(relation, "grz"):
            mutual = [(v, w) for v, seen in rows.items() for w in seen if v in rows.get(w, ())]
            if any(v != w or rules.has(relation, "gl") for v, w in mutual):
                return False
    return True


def _masks(rules: Rules, size: int, successors: Successors) -> dict[RelationTerm, dict[int, int]]:
    masks: dict[RelationTerm, dict[int, int]] = {
        relation: {world: sum([1 << w for w in seen]) for world, seen in rows.items()}
        for relation, rows in successors.items()
    }
    for relation in rules.graph.built:
        if isinstance(relation, Converse):
            rows = masks.get(relation.operand, {}).items()
            masks[relation] = {
                w: sum([1 << v for v, seen in rows if seen >> w & 1]) for w in range(size)
            }
        elif relation is UNIVERSAL:
            masks[relation] = dict.fromkeys(range(size), (1 << size) - 1)
    return masks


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
    successors: dict[int, list[tuple[int, RelationTerm]]] = defaultdict(list)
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
