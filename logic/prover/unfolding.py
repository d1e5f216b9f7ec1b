"""From the worlds that the search found to a Kripke model."""

from array import array
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import or_

from logic.errors import TooLargeError
from logic.formula import Relation
from logic.model import KripkeModel, from_flat, generated_names
from logic.models.flat import flat_model
from logic.prover.deadline import Deadline
from logic.prover.graph import Graph
from logic.prover.worlds import UNFLIPPED, World

MAX_MODEL_WORLDS = 250_000


@dataclass(frozen=True, slots=True)
class Sketch:
    """A model on the worlds ``0 … len(letters) - 1``, of which 0 is the initial one."""

    letters: list[tuple[int, ...]]
    """For each world, the nodes of its true letters."""
    edges: list[tuple[int, int, Relation]]


def unfold(graph: Graph, root: World, deadline: Deadline) -> Sketch:
    """The worlds that the root reaches, breadth first, with a copy for each set of flips."""
    mentions = _Mentions(graph, root, deadline)
    order: list[tuple[World, frozenset[int]]] = [(root, UNFLIPPED)]
    numbers = {order[0]: 0}
    sketch = Sketch([], [])
    for source, (world, flips) in enumerate(order):
        if max(world.size, len(order)) > MAX_MODEL_WORLDS:
            raise TooLargeError(
                f"there is a model, but the one found has more than {MAX_MODEL_WORLDS:,} worlds, "
                f"which is the limit; is_satisfiable() and is_valid() answer without building it"
            )
        sketch.letters.append(tuple(flips.symmetric_difference(world.letters)))
        for relation, successor, more in world.arrows:
            deadline.check()
            copy = successor, mentions.among(flips ^ more, successor)
            target = numbers.setdefault(copy, len(order))
            if target == len(order):
                order.append(copy)
            sketch.edges.append((source, target, relation))
    return sketch


def to_model(graph: Graph, sketch: Sketch, deadline: Deadline) -> KripkeModel:
    """The model, with the worlds ``w0``, ``w1``, …."""
    # Typed arrays reach numpy without a copy, which could not be stopped at the deadline.
    true_at: dict[str, array[int]] = defaultdict(lambda: array("q"))
    for world, letters in enumerate(sketch.letters):
        deadline.check()
        for letter in letters:
            true_at[graph.letters[letter]].append(world)
    rank: dict[Relation, int] = {}
    numbers, sources, targets = array("q"), array("q"), array("q")
    for source, target, relation in sketch.edges:
        deadline.check()
        numbers.append(rank.setdefault(relation, len(rank)))
        sources.append(source)
        targets.append(target)
    size = len(sketch.letters)
    flat = flat_model(size, true_at, list(rank), numbers, sources, targets)
    return from_flat(flat, 0, generated_names(size))


class _Mentions:
    """Which letters matter to a world. Flipping the others would only multiply its copies."""

    def __init__(self, graph: Graph, root: World, deadline: Deadline) -> None:
        self._graph, self._root, self._deadline = graph, root, deadline
        self._of_node: dict[int, int] = {}
        self._of_world: dict[World, int] = {}

    def among(self, letters: frozenset[int], world: World) -> frozenset[int]:
        if not letters:
            return letters
        if world not in self._of_world:
            for node in self._graph.below(world.request, self._deadline, skip=self._of_node):
                self._deadline.check()
                own = 1 << self._bits[node] if node in self._bits else 0
                self._of_node[node] = own | self._union(self._graph.operands(node))
            self._of_world[world] = self._union(world.request)
        mask = self._of_world[world]
        return frozenset([letter for letter in letters if mask >> self._bits[letter] & 1])

    @cached_property
    def _bits(self) -> dict[int, int]:
        """A position in the masks for each letter that is flipped somewhere."""
        flipped: set[int] = set()
        stack, seen = [self._root], {self._root}
        while stack:
            for _, successor, flips in stack.pop().arrows:
                self._deadline.check()
                flipped |= flips
                if successor not in seen:
                    seen.add(successor)
                    stack.append(successor)
        return {letter: position for position, letter in enumerate(flipped)}

    def _union(self, literals: Sequence[int]) -> int:
        return reduce(or_, (self._of_node[abs(literal)] for literal in literals), 0)
