"""An incremental SAT solver: python-sat's MiniSat 2.2 (Eén and Sörensson, 2003).

This calls python-sat's compiled module, not its class ``Minisat22``. On the main thread that class
replaces the handler of Ctrl-C and does not put it back once it has fired.
"""

import threading
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from queue import Empty, SimpleQueue

import pysolvers

from logic.prover.deadline import Deadline

# The propagations that a first attempt may make: some milliseconds' worth.
ATTEMPT = 20_000

_POLL_SECONDS = 0.02


class Solver:
    """Variables are numbered from 1, and variable 1 is true. ``close`` frees it."""

    __slots__ = ("_busy", "_handle", "add")

    def __init__(self) -> None:
        self._handle = pysolvers.minisat22_new()
        self._busy = threading.Lock()
        self.add: Callable[[Iterable[int]], object] = partial(
            pysolvers.minisat22_add_cl, self._handle
        )
        # MiniSat reserves 4 MB for clauses and gives it back when it first collects garbage.
        # A satisfied clause makes it do so at once, so that thousands of solvers fit in memory.
        self.add((1, 2))
        self.add((1,))
        pysolvers.minisat22_solve(self._handle, (), 0)

    def attempt(self, assumptions: Sequence[int]) -> bool | None:
        """Whether the clauses and the assumptions can all be true, or ``None`` if that is hard."""
        pysolvers.minisat22_pbudget(self._handle, ATTEMPT)
        answer: bool | None = pysolvers.minisat22_solve_lim(self._handle, assumptions, 0, 0)
        return answer

    def solve(self, assumptions: Sequence[int], deadline: Deadline) -> bool:
        """The answer to a hard question. If this raises, the solver can only be closed.

        MiniSat runs in a thread, so that this one is free for the clock and for Ctrl-C. A series
        of attempts would do that too, but each would reset the restarts and the clause limit.
        """
        outcomes: SimpleQueue[bool | Exception] = SimpleQueue()

        def work() -> None:
            try:
                with self._busy:
                    if self._handle is None:
                        return
                    pysolvers.minisat22_pbudget(self._handle, -1)
                    answer = pysolvers.minisat22_solve_lim(self._handle, assumptions, 0, 1)
                outcomes.put(answer)
            except Exception as error:
                outcomes.put(error)

        threading.Thread(target=work, name="minisat", daemon=True).start()
        while True:
            deadline.check()
            try:
                outcome = outcomes.get(timeout=_POLL_SECONDS)
            except Empty:
                continue
            if isinstance(outcome, Exception):
                raise outcome
            return outcome

    def model(self) -> list[int]:
        """The true literals, after a success."""
        literals: list[int] = pysolvers.minisat22_model(self._handle)
        return literals

    def core(self) -> list[int]:
        """Assumptions that cannot all be true, after a failure."""
        return pysolvers.minisat22_core(self._handle) or []

    def close(self) -> None:
        """Stop the solver if it is running, and free its memory."""
        pysolvers.minisat22_interrupt(self._handle)
        with self._busy:
            handle, self._handle = self._handle, None
            pysolvers.minisat22_del(handle)
