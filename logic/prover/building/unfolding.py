"""From the worlds that the search found to a sketch of a model."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import count, islice
from operator import or_

from logic.errors import TooLargeError
from logic.prover.deadline import Deadline
from logic.prover.graph import Graph
from logic.prover.rules import Rules
from logic.prover.worlds import UNFLIPPED, World
from logic.relations import RelationTerm

MAX_MODEL_WORLDS = 250_000
MAX_MODEL_EDGES = 5_000_000


@dataclass(frozen=True, slots=True)
class Sketch:
    """A model on the worlds ``0 … len(letters) - 1``, of which 0 is the initial one."""

    letters: list[tuple[int, ...]]
    """For each world, the nodes of its true letters."""
    edges: list[tuple[int, int, RelationTerm]]
    """Those that the search followed, by converse relations and the universal one too."""


def unfold(rules: Rules, root: World, deadline: Deadline) -> Sketch:
    """The worlds that the root reaches, breadth first, with copies for flips and for counts."""
    mentions = _Mentions(rules.graph, root, deadline)
    order: list[tuple[World, frozenset[int], int]] = [(root, UNFLIPPED, 0)]
    numbers = {order[0]: 0}
    sketch = Sketch([], [])
    for source, (world, flips, _) in enumerate(order):
        check_size(max(world.size, len(order)), len(sketch.edges))
        sketch.letters.append(tuple(flips.symmetric_difference(world.letters)))
        for relation, successor, more, wanted in world.arrows:
            flipped = mentions.among(flips ^ more, successor)
            copies: Iterable[tuple[World, frozenset[int], int]]
            copies = ((successor, flipped, number) for number in count())
            if relation in rules.reflexive:  # the loop is not one of the others
                copies = filter(order[source].__ne__, copies)
            for copy in islice(copies, wanted):
                deadline.check()
                target = numbers.setdefault(copy, len(order))
                if target == len(order):
                    order.append(copy)
                sketch.edges.append((source, target, relation))
    return sketch


def check_size(worlds: int, edges: int) -> None:
    """Refuse a model that is past a limit."""
    for size, limit, what in (
        (worlds, MAX_MODEL_WORLDS, "worlds"),
        (edges, MAX_MODEL_EDGES, "edges"),
    ):
        if size > limit:
            raise TooLargeError(
                f"there is a model, but the one found has more than {limit:,} {what}, "
                f"which is the limit; is_satisfiable() and is_valid() answer without building it"
            )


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
            for node in self._graph.below(world.literals, self._deadline, skip=self._of_node):
                self._deadline.check()
                own = 1 << self._bits[node] if node in self._bits else 0
                self._of_node[node] = own | self._union(self._graph.operands(node))
            self._of_world[world] = self._union(world.literals)
        mask = self._of_world[world]
        return frozenset([letter for letter in letters if mask >> self._bits[letter] & 1])

    @cached_property
    def _bits(self) -> dict[int, int]:
        """A position in the masks for each letter that is flipped somewhere."""
        flipped: set[int] = set()
        stack, seen = [self._root], {self._root}
        while stack:
            for _, successor, flips, _ in stack.pop().arrows:
                self._deadline.check()
                flipped |= flips
                if successor not in seen:
                    seen.add(successor)
                    stack.append(successor)
        return {letter: position for position, letter in enumerate(flipped)}

    def _union(self, literals: Iterable[int]) -> int:
        return reduce(or_, (self._of_node[abs(literal)] for literal in literals), 0)
