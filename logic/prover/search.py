"""The search for a model: a tableau whose worlds are solved by SAT and which learns from failure.

The method is that of Goré and Kikkert, "CEGAR-Tableaux: Improved Modal Satisfiability via Modal
Clause-Learning and SAT" (TABLEAUX 2021). A *request* is a list of literals that one world must
satisfy. The SAT solver proposes an assignment, and each diamond that it needs becomes a request for
a successor, together with the bodies of the boxes. A successor that fails names the literals to
blame, its *core*, and the parent learns never to choose those boxes and that diamond together.

K is PSPACE-complete, so the time is exponential in the worst case.
"""

from collections.abc import Generator
from functools import cached_property
from typing import TypeAlias

from logic.formula import Relation
from logic.prover.deadline import Deadline
from logic.prover.definitions import Definitions
from logic.prover.graph import FALSE, TRUE, Graph
from logic.prover.level import Level
from logic.prover.symmetry import Symmetry
from logic.prover.valuations import Valuations
from logic.prover.worlds import Arrow, Pool, World

Outcome: TypeAlias = World | list[int]
"""A world that satisfies a request, or a core."""
Visit: TypeAlias = Generator[list[int], Outcome, Outcome]
"""Yields the requests for its successors and is sent their outcomes, in place of recursion."""

# Each depth has a level of its own up to here. Below, runs of depths share one, to save memory.
OWN_LEVELS = 256
DEPTHS_PER_LEVEL = 16
# Valuations are considered after this many lemmas, and each time that the number has doubled.
LEMMAS_BEFORE_VALUATIONS = 16
# A mirror image is looked for only of a successor that took at least this many worlds.
MIN_MIRRORED = 4

_UNFLIPPED: frozenset[int] = frozenset()


def search(graph: Graph, root: int, deadline: Deadline, max_worlds: int = 0) -> World | None:
    """A world that satisfies a literal, with its model if that has at most ``max_worlds``."""
    if abs(root) == TRUE:
        return World(1) if root == TRUE else None
    state = _Search(graph, deadline, max_worlds)
    try:
        outcome = state.run(root)
    finally:
        for layer in state.layers:
            layer.level.solver.close()
    return outcome if isinstance(outcome, World) else None


class _Layer:
    """What the search knows about the worlds at one depth."""

    def __init__(self, level: Level) -> None:
        self.level = level
        self.pool = Pool()
        self.lemmas = 0
        self.last_failure: dict[int, int] = {}

    @cached_property
    def valuations(self) -> Valuations:
        return Valuations(self.level)

    def learn(self, diamond: int, core: list[int]) -> None:
        """Rule out the part of the assignment that made a diamond's successor fail."""
        graph = self.level.graph
        relation, negated_body = graph.boxes[-diamond]
        blamed = [graph.box(relation, body) for body in core if body != -negated_body]
        if len(blamed) < len(core):
            self.level.forbid([diamond, *blamed])
        else:  # these boxes allow no successor at all
            self.level.forbid([-graph.box(relation, FALSE), *blamed])
        self.lemmas += 1
        self.last_failure[diamond] = self.lemmas
        if self.lemmas >= LEMMAS_BEFORE_VALUATIONS and self.lemmas.bit_count() == 1:
            self.valuations.extend(self.lemmas)


class _Search:
    def __init__(self, graph: Graph, deadline: Deadline, max_worlds: int) -> None:
        self.graph, self.deadline, self.max_worlds = graph, deadline, max_worlds
        self.layers: list[_Layer] = []
        self.definitions = Definitions(graph, deadline)
        self.symmetry = Symmetry(graph, deadline)

    def run(self, root: int) -> Outcome:
        level = self._layer(0).level
        level.solver.add(level.encode([root]))  # the only request that this level will see
        stack = [self._visit(0, [root])]
        outcome: Outcome | None = None
        while True:
            try:
                request = next(stack[-1]) if outcome is None else stack[-1].send(outcome)
            except StopIteration as finished:
                result: Outcome = finished.value
                stack.pop()
                if not stack:
                    return result
                outcome = result
            else:
                stack.append(self._visit(len(stack), request))
                outcome = None

    def _layer(self, depth: int) -> _Layer:
        if depth > OWN_LEVELS:
            depth = OWN_LEVELS + (depth - OWN_LEVELS) // DEPTHS_PER_LEVEL
        if depth == len(self.layers):
            self.layers.append(_Layer(Level(self.graph, self.definitions, self.deadline)))
        return self.layers[depth]

    def _visit(self, depth: int, request: list[int]) -> Visit:
        layer = self._layer(depth)
        level = layer.level
        assumptions = level.encode(request)
        while (core := level.refute(request, assumptions)) is None:
            # A successor may use the same solver, so the assignment is read first.
            letters = level.letters() if self.max_worlds else ()
            needed = self.definitions.needs(request, level.assignment)
            boxes, diamonds = self._sort(needed, layer.last_failure)
            arrows: list[Arrow] = []
            size = 1
            solved: dict[tuple[Relation, frozenset[int]], tuple[int, World]] = {}
            for diamond in diamonds:
                self.deadline.check()
                relation, negated_body = self.graph.boxes[-diamond]
                body, inherited = -negated_body, boxes.get(relation, [])
                successor = [body, *inherited]
                if world := self._layer(depth + 1).pool.find(successor):
                    arrows.append((relation, world, _UNFLIPPED))
                    continue
                if (
                    solved
                    and (twin := solved.get((relation, self.symmetry.outline(body))))
                    and (flips := self.symmetry.flips(twin[0], body, inherited))
                ):
                    arrows.append((relation, twin[1], flips))
                    continue
                outcome = yield successor
                if not isinstance(outcome, World):
                    layer.learn(diamond, outcome)
                    break
                arrows.append((relation, outcome, _UNFLIPPED))
                size += outcome.size
                if outcome.size >= MIN_MIRRORED and diamond != diamonds[-1]:
                    solved[relation, self.symmetry.outline(body)] = body, outcome
            else:
                kept = size <= self.max_worlds
                world = World(size, request, letters, arrows) if kept else World(size)
                layer.pool.add(world, request)
                return world
        return core

    def _sort(
        self, needed: set[int], last_failure: dict[int, int]
    ) -> tuple[dict[Relation, list[int]], list[int]]:
        """The bodies of the boxes by relation, and the diamonds, those that failed lately first."""
        boxes: dict[Relation, list[int]] = {}
        diamonds = []
        for literal in needed:
            if literal < 0:
                diamonds.append(literal)
                continue
            relation, body = self.graph.boxes[literal]
            if relation in boxes:
                boxes[relation].append(body)
            else:
                boxes[relation] = [body]
        if last_failure and len(diamonds) > 1:
            diamonds.sort(key=lambda diamond: -last_failure.get(diamond, 0))
        return boxes, diamonds
