"""The propositional side of a world: a SAT solver in which a box is a variable like any other.

Apart from the root's goal, every clause is true in every world of every model. So nothing is ever
taken back, and all that the solver learns in one world serves the next.
"""

from collections.abc import Iterable

from logic.prover.deadline import Deadline
from logic.prover.definitions import Definitions
from logic.prover.graph import FALSE, TRUE, Graph
from logic.prover.pigeonhole import too_many_pigeons
from logic.prover.sat import Solver


class Codes(dict[int, int]):
    """The solver's number for each literal, given out on first use.

    A solver has its own numbers because each call costs time in proportion to the largest.
    """

    __slots__ = ("literals", "variables")

    def __init__(self) -> None:
        self[TRUE], self[FALSE] = 1, -1
        self.literals = {1: TRUE, -1: FALSE}
        self.variables = 1

    def __missing__(self, literal: int) -> int:
        self.variables += 1
        code = self.variables if literal > 0 else -self.variables
        self[literal], self[-literal] = code, -code
        self.literals[code], self.literals[-code] = literal, -literal
        return code


class LocalSolver:
    """Answers requests about one world, leaving its successors aside."""

    def __init__(self, graph: Graph, definitions: Definitions, deadline: Deadline) -> None:
        self.graph, self.deadline = graph, deadline
        self.codes = Codes()
        self.encoded: set[int] = set()
        self.sat = Solver()
        self._definitions = definitions
        self._hard_calls = 0

    def restart(self) -> None:
        """Forget everything. No request may be in progress."""
        old, self.sat = self.sat, Solver()
        old.close()
        self.codes, self.encoded = Codes(), set()

    def encode(self, request: list[int]) -> list[int]:
        """The codes of some literals, after giving the solver the definitions that it lacks."""
        code, encoded = self.codes.__getitem__, self.encoded
        if not encoded.issuperset(request):
            add, definitions = self.sat.add, self._definitions
            pending = request[::-1]
            while pending:
                literal = pending.pop()
                if literal not in encoded:
                    encoded.add(literal)
                    clauses, operands = definitions.known.get(literal) or definitions.define(
                        literal
                    )
                    pending += operands
                    for clause in clauses:
                        self.deadline.check()
                        add(map(code, clause))
        return list(map(code, request))

    def refute(self, request: list[int], assumptions: list[int]) -> list[int] | None:
        """A part of an encoded request that is unsatisfiable, or ``None`` for an assignment."""
        self.deadline.check()
        satisfied = self.sat.attempt(assumptions)
        if satisfied is None:
            self._hard_calls += 1
            # Where counting does not help, it is tried ever more rarely.
            its_turn = self._hard_calls.bit_count() == 1
            if its_turn and too_many_pigeons(self.graph, request, self.deadline):
                self._hard_calls = 0
                return request
            satisfied = self.sat.solve(assumptions, self.deadline)
        return None if satisfied else list(map(self.codes.literals.__getitem__, self.sat.core()))

    def assignment(self) -> set[int]:
        """The literals that the solver last made true."""
        return set(filter(None, map(self.codes.literals.get, self.sat.model())))

    def letters(self) -> list[int]:
        """The letters that the solver last made true."""
        return list(filter(self.graph.letters.__contains__, self.assignment()))

    def forbid(self, literals: Iterable[int]) -> None:
        """Learn that no world makes all of these boxes and diamonds true."""
        self.sat.add([self.codes[-literal] for literal in literals])
