"""An incremental SAT solver: python-sat's MiniSat 2.2 (Eén and Sörensson, 2003).

This calls python-sat's compiled module and not its class ``Minisat22``, which on the main thread
replaces the handler of Ctrl-C and does not put it back once it has fired.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

import pysolvers

from logic.prover.deadline import Deadline

# Propagations between two looks at the clock. Python handles Ctrl-C at those times too.
SLICE = 50_000


class Solver:
    """Variables are numbered from 1, and variable 1 is true. It must be closed, exactly once."""

    __slots__ = ("_handle", "add")

    def __init__(self) -> None:
        self._handle = pysolvers.minisat22_new()
        self.add: Callable[[Iterable[int]], object] = partial(
            pysolvers.minisat22_add_cl, self._handle
        )
        # MiniSat reserves 4 MB for clauses, and gives it back when it first collects garbage.
        # A satisfied clause makes it do so at once, so that thousands of solvers fit in memory.
        self.add((1, 2))
        self.add((1,))
        pysolvers.minisat22_solve(self._handle, (), 0)

    def solve(self, assumptions: Sequence[int], deadline: Deadline) -> bool:
        """Whether the clauses can be satisfied with the assumptions true."""
        while True:
            deadline.check()
            pysolvers.minisat22_pbudget(self._handle, SLICE)
            answer: bool | None = pysolvers.minisat22_solve_lim(self._handle, assumptions, 0, 0)
            if answer is not None:
                return answer

    def model(self) -> list[int]:
        """The true literals, after a success."""
        literals: list[int] = pysolvers.minisat22_model(self._handle)
        return literals

    def core(self) -> list[int]:
        """Assumptions that cannot all be true, after a failure."""
        return pysolvers.minisat22_core(self._handle) or []

    def close(self) -> None:
        """Free the solver's memory."""
        pysolvers.minisat22_del(self._handle)
