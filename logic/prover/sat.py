"""An incremental SAT solver: python-sat's MiniSat 2.2 (Eén and Sörensson, 2003).

Every call says that it expects an interrupt. Otherwise python-sat replaces the handler of Ctrl-C,
and does not put it back once it has fired.
"""

import importlib
import mmap
import threading
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from queue import Empty, SimpleQueue
from typing import Any

from logic.prover.deadline import Deadline

# The propagations that a first attempt may make: some milliseconds' worth.
ATTEMPT = 20_000

_POLL_SECONDS = 0.02
_HEADROOM = 2**25


class Solver:
    """Variables are numbered from 1, and variable 1 is true. ``close`` frees it."""

    __slots__ = ("_busy", "_closed", "_existing", "_solver", "add")

    def __init__(self) -> None:
        self._solver = self._create()
        self._busy, self._existing, self._closed = threading.Lock(), threading.Lock(), False
        self.add: Callable[[Iterable[int]], object] = self._solver.add_clause
        # MiniSat reserves 4 MB for clauses and gives it back when it first collects garbage.
        # A satisfied clause makes it do so at once, so that thousands of solvers fit in memory.
        self.add((1, 2))
        self.add((1,))
        self._solver.solve_limited((), True)

    def _create(self) -> Any:
        return _solvers().Minisat22()

    def attempt(self, assumptions: Sequence[int]) -> bool | None:
        """Whether the clauses and the assumptions can all be true, or ``None`` if that is hard.

        On Windows python-sat may misread the budget, so a caller also sets ``Deadline.alarm``.
        """
        self._solver.prop_budget(ATTEMPT)
        answer: bool | None = self._solver.solve_limited(assumptions, True)
        return answer

    def solve(self, assumptions: Sequence[int], deadline: Deadline) -> bool:
        """The answer to a hard question. If this raises, the solver can only be closed.

        MiniSat runs in a thread, so that this one is free for the clock and for Ctrl-C. A series
        of attempts would do that too, but each would reset the restarts and the clause limit.
        """
        outcomes: SimpleQueue[bool | Exception] = SimpleQueue()

        def work() -> None:
            try:
                while not self._closed:
                    with self._busy:
                        self._solver.prop_budget(-1)
                        answer = self._solver.solve_limited(assumptions, True)
                    if answer is not None:  # which only says that it was stopped
                        return outcomes.put(answer)
            except Exception as error:
                outcomes.put(error)

        check_memory()
        threading.Thread(target=work, name="minisat", daemon=True).start()
        while True:
            deadline.check()
            try:
                outcome = outcomes.get(timeout=_POLL_SECONDS)
            except Empty:
                check_memory()
                continue
            if isinstance(outcome, Exception):
                raise outcome
            return outcome

    def prefer(self, literals: Sequence[int]) -> None:
        """Try these first when their variables are next decided."""
        self._solver.set_phases(literals)

    def model(self) -> list[int]:
        """The true literals in the order of their variables, after a success."""
        literals: list[int] = self._solver.get_model()
        return literals

    def core(self) -> list[int]:
        """Assumptions that cannot all be true, after a failure."""
        return self._solver.get_core() or []

    def interrupt(self) -> None:
        """From any thread: make this and every later call give up."""
        with self._existing:
            self._solver.interrupt()

    def close(self) -> None:
        """Stop the solver if it is running, and free its memory."""
        self._closed = True
        self.interrupt()
        with self._busy, self._existing:
            self._solver.delete()


class TracingSolver(Solver):
    """Glucose 3 (Audemard and Simon, 2009), which unlike MiniSat can tell what it learns."""

    __slots__ = ()

    def _create(self) -> Any:
        return _solvers().Glucose3(with_proof=True)

    def learned(self) -> list[list[int]]:
        """Each clause so far, in order. Each follows by propagation from those before it."""
        lines = (line for line in self._solver.get_proof() if not line.startswith("d"))
        # An empty clause is also written when only the assumptions have failed.
        return [clause for line in lines if (clause := list(map(int, line.split()[:-1])))]


@cache
def _solvers() -> Any:
    """Imported late, as it would add a fifth to the time of ``import logic``."""
    return importlib.import_module("pysat.solvers")


def check_memory(more: int = 0) -> None:
    """Raise ``MemoryError`` while there is still room, as MiniSat would abort the process."""
    try:
        mmap.mmap(-1, _HEADROOM + more).close()
    except OSError:
        raise MemoryError from None
