"""Boolean gates over a SAT solver (Tseitin, 1968), and the truth of a formula in terms of them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Self

from logic.connectives import unsupported
from logic.formula import (
    And,
    Atom,
    Box,
    Constant,
    Diamond,
    Formula,
    GradedBox,
    GradedDiamond,
    Iff,
    Implies,
    Modality,
    Not,
    Or,
)
from logic.prover.deadline import Deadline
from logic.prover.graph import FALSE, TRUE
from logic.prover.sat import Solver

# About a gigabyte.
MAX_CLAUSES = 5_000_000


class OutOfRoom(Exception):
    """A circuit has had all the clauses that it may have."""


class Circuit:
    """Gates are literals. Constants fold, and a gate that is asked for twice is built once."""

    def __init__(self, deadline: Deadline, room: int | None = None) -> None:
        self.deadline, self.room = deadline, MAX_CLAUSES if room is None else room
        self.solver = Solver()
        self._cancel_alarm = deadline.alarm(self.solver.interrupt)
        self._variables = TRUE
        self._gates: dict[tuple[int, ...], int] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.solver.close()
        self._cancel_alarm()

    def variable(self) -> int:
        """A new one."""
        self._variables += 1
        return self._variables

    def require(self, *literals: int) -> None:
        """Add a clause."""
        self.spend(1)
        if TRUE not in literals:
            self.solver.add(literals)

    def spend(self, clauses: int) -> None:
        """Count work, as so many clauses."""
        self.deadline.check()
        self.room -= clauses
        if self.room < 0:
            raise OutOfRoom

    def all_of(self, literals: Iterable[int]) -> int:
        """The conjunction."""
        self.deadline.check()
        inputs = set(literals)
        inputs.discard(TRUE)
        if len(inputs) < 2:
            return inputs.pop() if inputs else TRUE
        if FALSE in inputs:
            return FALSE
        if (gate := self._gates.get(key := tuple(sorted(inputs)))) is None:
            self.spend(len(key) + 1)
            gate = self._gates[key] = self.variable()
            for literal in key:
                self.solver.add((-gate, literal))
            self.solver.add([gate, *[-literal for literal in key]])
        return gate

    def any_of(self, literals: Iterable[int]) -> int:
        """The disjunction."""
        return -self.all_of([-literal for literal in literals])

    def at_least(self, count: int, literals: Sequence[int]) -> int:
        """Whether so many are true, by a sequential counter (Sinz, 2005)."""
        if not 0 < count <= len(literals):
            return FALSE if count else TRUE
        if count == 1:
            return self.any_of(literals)
        reached = [TRUE] + [FALSE] * count
        for seen, literal in enumerate(literals, 1):
            # A lower count could no longer grow to be enough.
            for k in range(min(seen, count), max(count - len(literals) + seen - 1, 0), -1):
                reached[k] = self.any_of((reached[k], self.all_of((reached[k - 1], literal))))
        return reached[count]

    def solve(self, *assumptions: int) -> bool:
        """Whether the clauses and the assumptions can all be true."""
        self.deadline.check()
        answer = self.solver.attempt(assumptions)
        return self.solver.solve(assumptions, self.deadline) if answer is None else answer


def truth_literals(
    circuit: Circuit,
    f: Formula,
    worlds: int,
    truth: Mapping[Formula, list[int]],
    diamonds: Callable[[Modality, int, list[int]], list[int]],
) -> list[int]:
    """A literal for ``f`` at each of the first worlds, given those for its operands.

    ``diamonds(f, sign, body)`` says where ``f.count`` successors satisfy ``body``. A box asks for
    that with the sign -1, since it is the negation of the answer.
    """
    all_of, any_of = circuit.all_of, circuit.any_of
    match f:
        case Constant(value):
            return [TRUE if value else FALSE] * worlds
        case Atom():
            circuit.spend(worlds)
            return [circuit.variable() for _ in range(worlds)]
        case Not(operand):
            return [-literal for literal in truth[operand][:worlds]]
        case Diamond() | GradedDiamond():
            return diamonds(f, 1, truth[f.operand])
        case Box() | GradedBox():
            return [-found for found in diamonds(f, -1, [-body for body in truth[f.operand]])]
        case And(left, right):
            return [all_of((truth[left][w], truth[right][w])) for w in range(worlds)]
        case Or(left, right):
            return [any_of((truth[left][w], truth[right][w])) for w in range(worlds)]
        case Implies(left, right):
            return [any_of((-truth[left][w], truth[right][w])) for w in range(worlds)]
        case Iff(left, right):
            pairs = zip(truth[left][:worlds], truth[right], strict=False)
            return [any_of((all_of((a, b)), all_of((-a, -b)))) for a, b in pairs]
    raise unsupported(f, "the search for small models")
