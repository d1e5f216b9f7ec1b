"""The search for a model: a tableau whose worlds are solved by SAT and which learns from failure.

The method is that of Goré and Kikkert, "CEGAR-Tableaux: Improved Modal Satisfiability via Modal
Clause-Learning and SAT" (TABLEAUX 2021). A *request* is a list of literals that one world must
satisfy. The SAT solver proposes an assignment, and each diamond that it needs becomes a request for
a successor, together with the bodies of the boxes. A successor that fails names the literals to
blame, its *core*, and the parent learns never to choose those boxes and that diamond together.

K is PSPACE-complete, so the time is exponential in the worst case.
"""

from collections.abc import Generator
from typing import TypeAlias

from logic.formula import Relation
from logic.prover.deadline import Deadline
from logic.prover.definitions import Definitions
from logic.prover.graph import TRUE, Graph
from logic.prover.layer import Layer
from logic.prover.local import LocalSolver
from logic.prover.symmetry import Solved, Symmetry
from logic.prover.worlds import UNFLIPPED, Arrow, World

Outcome: TypeAlias = World | list[int]
"""A world that satisfies a request, or a core."""
Visit: TypeAlias = Generator[list[int], Outcome, Outcome]
"""Yields the requests for its successors and is sent their outcomes, in place of recursion."""

# Each depth has a layer of its own up to here. Below, runs of depths share one, to save memory.
OWN_LAYERS = 256
DEPTHS_PER_LAYER = 16
# A mirror image is looked for only of a successor that took at least this many worlds.
MIN_MIRRORED = 4


def search(graph: Graph, goal: int, deadline: Deadline, max_worlds: int = 0) -> World | None:
    """A world that satisfies a literal, with its model if that has at most ``max_worlds``."""
    if abs(goal) == TRUE:
        return World(1) if goal == TRUE else None
    state = _Search(graph, deadline, max_worlds)
    try:
        outcome = state.run(goal)
    finally:
        for layer in state.layers:
            layer.local.sat.close()
    return outcome if isinstance(outcome, World) else None


class _Search:
    def __init__(self, graph: Graph, deadline: Deadline, max_worlds: int) -> None:
        self.graph, self.deadline, self.max_worlds = graph, deadline, max_worlds
        self.layers: list[Layer] = []
        self.definitions = Definitions(graph, deadline)
        self.symmetry = Symmetry(graph, deadline)

    def run(self, goal: int) -> Outcome:
        local = self._layer(0).local
        local.sat.add(local.encode([goal]))  # the only request that this depth will see
        stack = [self._visit(0, [goal])]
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
                stack.append(self._start(len(stack), request))
                outcome = None

    def _start(self, depth: int, request: list[int]) -> Visit:
        if depth < OWN_LAYERS:
            layer = self.layers[depth]
            layer.make_room(request)
            if padding := layer.padding(request):
                return self._visit_padded(depth, request, padding)
        return self._visit(depth, request)

    def _layer(self, depth: int) -> Layer:
        if depth > OWN_LAYERS:
            depth = OWN_LAYERS + (depth - OWN_LAYERS) // DEPTHS_PER_LAYER
        if depth == len(self.layers):
            self.layers.append(Layer(LocalSolver(self.graph, self.definitions, self.deadline)))
        return self.layers[depth]

    def _visit(self, depth: int, request: list[int]) -> Visit:
        """Try assignments until all the diamonds of one have successors."""
        layer = self._layer(depth)
        local = layer.local
        self.symmetry.credit()
        assumptions = local.encode(request)
        while (core := local.refute(request, assumptions)) is None:
            # A successor may use the same solver, so the assignment is read first.
            letters = local.letters() if self.max_worlds else ()
            needed = self.definitions.needs(request, local.assignment)
            bodies, diamonds = self._sort(needed, layer.last_failure)
            arrows: list[Arrow] = []
            size = 1
            solved: Solved = {}
            for diamond in diamonds:
                self.deadline.check()
                relation, negated_body = self.graph.boxes[-diamond]
                successor = [-negated_body, *bodies.get(relation, ())]
                if world := self._layer(depth + 1).pool.find(successor):
                    arrows.append((relation, world, UNFLIPPED))
                elif solved and (arrow := self.symmetry.mirror(solved, relation, successor)):
                    arrows.append(arrow)
                elif isinstance(outcome := (yield successor), World):
                    arrows.append((relation, outcome, UNFLIPPED))
                    size += outcome.size
                    if outcome.size >= MIN_MIRRORED and diamond != diamonds[-1]:
                        self.symmetry.note(solved, relation, successor, outcome)
                else:
                    layer.learn(diamond, outcome)
                    break
            else:
                kept = size <= self.max_worlds
                world = World(size, request, letters, arrows) if kept else World(size)
                layer.pool.add(world, request)
                return world
        return core

    def _visit_padded(self, depth: int, request: list[int], padding: list[int]) -> Visit:
        """Ask for more than is needed, and for just that if the padding is to blame."""
        outcome = yield from self._visit(depth, request + padding)
        if isinstance(outcome, World) or set(padding).isdisjoint(outcome):
            return outcome
        self.layers[depth].padding_failed()
        return (yield from self._visit(depth, request))

    def _sort(
        self, needed: set[int], last_failure: dict[int, int]
    ) -> tuple[dict[Relation, list[int]], list[int]]:
        """The bodies of the boxes by relation, and the diamonds, those that failed lately first."""
        bodies: dict[Relation, list[int]] = {}
        diamonds = []
        for literal in needed:
            if literal < 0:
                diamonds.append(literal)
                continue
            relation, body = self.graph.boxes[literal]
            if relation in bodies:
                bodies[relation].append(body)
            else:
                bodies[relation] = [body]
        if last_failure and len(diamonds) > 1:
            diamonds.sort(key=lambda diamond: -last_failure.get(diamond, 0))
        return bodies, diamonds
