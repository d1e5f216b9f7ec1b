"""The propositional side of a world: a SAT solver in which a box is a variable like any other.

The solver numbers its own variables, since each call costs time in proportion to their number.
Its literals are called *codes* here, to tell them from the graph's. Every clause is true in every
world of every model when each code is read as its literal, so nothing is ever taken back.
"""

from collections.abc import Iterable
from itertools import chain

from logic.prover.deadline import Deadline
from logic.prover.graph import FALSE, TRUE, Graph
from logic.prover.pigeonhole import too_many_pigeons
from logic.prover.sat import Solver

# A disjunction up to this size is written into its parent's clause, without a variable.
MAX_INLINED = 8


class Level:
    """Encodes a literal when first needed, in that polarity (Plaisted and Greenbaum, 1986)."""

    def __init__(self, graph: Graph, deadline: Deadline) -> None:
        self.graph, self.deadline = graph, deadline
        self.variables = 1
        self.modal: dict[int, int] = {}
        """The literal of each code that is encoded and stands for a box or a diamond."""
        self._codes = {TRUE: 1, FALSE: -1}
        self._literals = {1: TRUE, -1: FALSE}
        self._encoded: dict[int, int] = {}
        self._propositional: set[int] = set()
        # What makes a code true: all its forced boxes and diamonds, and one code of each choice.
        self._forced: dict[int, list[int]] = {}
        self._choices: dict[int, list[list[int]]] = {}
        self._hard_calls = 0
        self.solver = Solver()

    def encode(self, request: list[int]) -> list[int]:
        """The codes of some literals, ready to be assumed."""
        encoded = self._encoded
        try:
            return list(map(encoded.__getitem__, request))
        except KeyError:
            pending = request[::-1]
        while pending:
            literal = pending.pop()
            if literal not in encoded:
                self._define(literal, pending)
        return list(map(encoded.__getitem__, request))

    def refute(self, assumptions: list[int]) -> list[int] | None:
        """Assumed literals that cannot all be true, or ``None`` after finding an assignment."""
        self.deadline.check()
        satisfied = self.solver.attempt(assumptions)
        if satisfied is None:
            request = [self._literals[code] for code in assumptions]
            self._hard_calls += 1
            # Where counting does not help, it is tried ever more rarely.
            if self._hard_calls.bit_count() == 1 and too_many_pigeons(
                self.graph, request, self.deadline
            ):
                self._hard_calls = 0
                return request
            satisfied = self.solver.solve(assumptions, self.deadline)
        return None if satisfied else list(map(self._literals.__getitem__, self.solver.core()))

    def forbid(self, literals: Iterable[int]) -> None:
        """Learn that no world makes all of these boxes and diamonds true."""
        self.solver.add([-self._code(literal) for literal in literals])

    def letters(self) -> list[int]:
        """The letters that the assignment makes true."""
        true = map(self._literals.get, self.solver.model())
        return [literal for literal in true if literal in self.graph.letters]

    def needs(self, assumptions: list[int]) -> list[int]:
        """Boxes and diamonds of the assignment that, with its letters, make the assumptions true.

        The solver gives every variable a value, and most of the diamonds among them are accidents.
        """
        forced, choices = self._forced, self._choices
        needed = set(chain.from_iterable(map(forced.__getitem__, assumptions)))
        open_choices = list(chain.from_iterable(map(choices.__getitem__, assumptions)))
        if open_choices:
            true = set(self.solver.model())
            settled = true & self._propositional
            settled |= needed
            # The filter is lazy: it sees what the loop adds to the set and to the list.
            for choice in filter(settled.isdisjoint, open_choices):
                self.deadline.check()
                code = next(filter(true.__contains__, choice))
                settled.add(code)
                settled.update(forced[code])
                needed.update(forced[code])
                open_choices += choices[code]
        return list(map(self.modal.__getitem__, needed))

    def _code(self, literal: int) -> int:
        code = self._codes.get(literal)
        if code is None:
            self.variables += 1
            code = self.variables if literal > 0 else -self.variables
            self._codes[literal], self._codes[-literal] = code, -code
            self._literals[code], self._literals[-code] = literal, -literal
        return code

    def _define(self, literal: int, pending: list[int]) -> None:
        """Add the clauses by which a code implies its literal. Its operands go to ``pending``."""
        graph, node = self.graph, abs(literal)
        code = self._encoded[literal] = self._code(literal)
        forced = self._forced[code] = []
        self._choices[code] = []
        if not graph.depths[node]:
            self._propositional.add(code)
        if node in graph.conjuncts:
            self._define_junction(literal, code, pending)
        elif node in graph.boxes:
            self.modal[code] = literal
            forced.append(code)
            if literal < 0:
                self.deadline.check()
                self.solver.add((-code, self._code(-graph.box(graph.boxes[node][0], FALSE))))

    def _define_junction(self, literal: int, code: int, pending: list[int]) -> None:
        graph, add = self.graph, self.solver.add
        conjuncts, depths = graph.conjuncts, graph.depths
        parts: Iterable[int] = conjuncts.get(literal, (literal,))
        if literal > 0 and depths[literal]:
            parts = graph.merge_boxes(parts)
        for part in parts:
            self.deadline.check()
            if -part in conjuncts and (part == literal or len(conjuncts[-part]) <= MAX_INLINED):
                options = [-operand for operand in conjuncts[-part]]
                if depths[-part]:
                    options.sort(key=self._cost)
                clause = list(map(self._code, options))
                pending += options
            else:
                clause = [self._code(part)]
                pending.append(part)
            add((-code, *clause))
            if abs(part) in graph.boxes:
                self._forced[code] += clause
            elif depths[abs(part)]:
                self._choices[code].append(clause)

    def _cost(self, literal: int) -> tuple[bool, int]:
        """A diamond costs a successor, so it is the last choice."""
        return -literal in self.graph.boxes, self.graph.depths[abs(literal)]
