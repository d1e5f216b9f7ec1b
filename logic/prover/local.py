"""The propositional side of a world: a SAT solver in which a box is a variable like any other.

Apart from the root's goal, every clause is true in every world of the class. So nothing is ever
taken back, and all that the solver learns in one world serves the next.
"""

from collections.abc import Iterable

from logic.prover.deadline import Deadline
from logic.prover.definitions import Definitions
from logic.prover.graph import FALSE, TRUE
from logic.prover.rules import Rules
from logic.prover.sat import Solver, check_memory
from logic.prover.shortcuts import Shortcuts
from logic.prover.shortcuts.pigeonhole import too_many_pigeons
from logic.prover.tracer import Axiom, Source, Tracer

_BYTES_PER_VARIABLE = 256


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
        self.variables = code = self.variables + 1
        if not code & 4095:
            check_memory(code * _BYTES_PER_VARIABLE)
        if literal < 0:
            code = -code
        literals = self.literals
        self[literal], literals[code] = code, literal
        self[-literal], literals[-code] = -code, -literal
        return code


class LocalSolver:
    """Answers requests about one world, leaving its successors aside."""

    def __init__(
        self,
        rules: Rules,
        definitions: Definitions,
        shortcuts: Shortcuts,
        deadline: Deadline,
        tracer: Tracer | None,
    ) -> None:
        self.graph, self.shortcuts, self.deadline = rules.graph, shortcuts, deadline
        self.codes = Codes()
        self.encoded: set[int] = set()
        self._rules, self._definitions, self.tracer = rules, definitions, tracer
        self._committed: list[int] = []
        self._hard_calls = 0
        self._is_started = rules.is_plain
        self.sat = Solver()

    def restart(self) -> None:
        """Forget everything. No request may be in progress."""
        old, self.sat = self.sat, Solver()
        old.close()
        self.codes, self.encoded, self._is_started = Codes(), set(), self._rules.is_plain

    def commit(self, goal: int) -> None:
        """Make a literal true for good, because no other request will come."""
        self._committed = [goal]
        self.sat.add(self.encode([goal]))

    def encode(self, request: list[int]) -> list[int]:
        """The codes of some literals, after giving the solver the definitions that it lacks."""
        if not self._is_started:
            self._start()
        code, encoded = self.codes.__getitem__, self.encoded
        if not encoded.issuperset(request):
            add, definitions, tracer = self.sat.add, self._definitions, self.tracer
            known, pending = definitions.known.get, request[::-1]
            while pending:
                literal = pending.pop()
                if literal not in encoded:
                    encoded.add(literal)
                    clauses, operands = known(literal) or definitions.define(literal)
                    if not clauses:
                        continue
                    pending += operands
                    for clause in self.deadline.watch(clauses):
                        add(map(code, clause))
                    if tracer:
                        for entry in zip(clauses, definitions.reasons(literal), strict=True):
                            tracer.added(self.sat, *entry)
        return list(map(code, request))

    def refute(self, request: list[int], assumptions: list[int]) -> list[int] | None:
        """A part of an encoded request that is unsatisfiable, or ``None`` for an assignment."""
        self.deadline.check()
        satisfied, pigeons = self.sat.attempt(assumptions), None
        if satisfied is None:
            self._hard_calls += 1
            # Where counting does not help, it is tried ever more rarely.
            if self._hard_calls.bit_count() == 1 and self.shortcuts.pigeonhole:
                pigeons = too_many_pigeons(self._rules, request, self.deadline)
            if self._rules.has_loops:
                # The solver recalls the last values, and may be stuck on another world's request.
                junctions = (x for x in self.encoded if abs(x) in self.graph.conjuncts)
                self.sat.prefer([self.codes[-x] for x in junctions if x in self.codes])
            satisfied = not pigeons and self.sat.solve(assumptions, self.deadline)
        if satisfied:
            return None
        if pigeons:
            self._hard_calls, core = 0, request
        else:
            core = self._committed or list(map(self.codes.literals.__getitem__, self.sat.core()))
        if self.tracer:
            self.tracer.refuted(self.sat, core, pigeons)
        return core

    def assignment(self) -> set[int]:
        """The literals that the solver last made true."""
        return set(filter(None, map(self.codes.literals.get, self.sat.model())))

    def letters(self) -> list[int]:
        """The letters that the solver last made true."""
        return list(filter(self.graph.letters.__contains__, self.assignment()))

    def forbid(self, literals: Iterable[int], reason: Source) -> None:
        """Learn that no world makes all of these literals true."""
        clause = [-literal for literal in literals]
        self.sat.add(map(self.codes.__getitem__, clause))
        if self.tracer:
            self.tracer.added(self.sat, clause, reason)

    def _start(self) -> None:
        self._is_started = True
        self.encode(self._rules.assumed)
        for literal in self._rules.assumed:
            self.forbid([-literal], Axiom("assumption"))
        for relation in self._rules.serial:
            self.forbid([self.graph.box(relation, FALSE)], Axiom("D"))
