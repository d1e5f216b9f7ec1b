"""What can be asked of the prover. Each question comes down to satisfiability.

Every call builds its own graph and solvers and frees them, so calls share nothing.
"""

from collections.abc import Callable
from contextlib import nullcontext
from typing import TypeVar

from logic.formula import Formula, Iff, check_formula
from logic.model import KripkeModel
from logic.prover import unfolding
from logic.prover.conversion import convert
from logic.prover.deadline import Deadline, without_full_collections
from logic.prover.graph import Graph
from logic.prover.search import search
from logic.prover.shrinking import shrink

T = TypeVar("T")

# From about this size on, a full garbage collection can take tenths of a second.
_HUGE = 50_000


def is_valid(f: Formula, *, timeout: float | None = None) -> bool:
    """Whether the formula is true at every world of every model.

    Like each of the prover's functions, it raises ``Undecided`` after ``timeout`` seconds.

    >>> from logic import parse
    >>> is_valid(parse("[](p -> q) -> []p -> []q")), is_valid(parse("[]p -> p"))
    (True, False)
    """
    return _ask(search, f, -1, timeout) is None


def is_satisfiable(f: Formula, *, timeout: float | None = None) -> bool:
    """Whether the formula is true at some world of some model.

    >>> from logic import parse
    >>> is_satisfiable(parse("<>p & []~p")), is_satisfiable(parse("<R>p & []~p"))
    (False, True)
    """
    return _ask(search, f, 1, timeout) is not None


def equivalent(f: Formula, g: Formula, *, timeout: float | None = None) -> bool:
    """Whether two formulas are true at the same worlds of every model.

    >>> from logic import parse
    >>> equivalent(parse("<>(p | q)"), parse("<>p | <>q"))
    True
    """
    return is_valid(Iff(f, g), timeout=timeout)


def find_model(f: Formula, *, timeout: float | None = None) -> KripkeModel | None:
    """A small model in which the formula holds, or ``None`` if it is unsatisfiable.

    A model of more than 250,000 worlds is refused with a ``LogicError``.

    >>> from logic import parse
    >>> find_model(parse("~p & <>(p & []false)"))
    KripkeModel({'w0': [], 'w1': ['p']}, [('w0', 'w1')], 'w0')
    """
    return _ask(_model, f, 1, timeout)


def countermodel(f: Formula, *, timeout: float | None = None) -> KripkeModel | None:
    """A small model in which the formula is false, or ``None`` if it is valid.

    A model of more than 250,000 worlds is refused with a ``LogicError``.

    >>> from logic import parse
    >>> countermodel(parse("[]p -> p"))
    KripkeModel({'w0': []}, [], 'w0')
    """
    return _ask(_model, f, -1, timeout)


def _ask(
    question: Callable[[Graph, int, Deadline], T], f: Formula, sign: int, timeout: float | None
) -> T:
    """The answer for a formula, or with the sign -1 for its negation."""
    graph, deadline = Graph(), Deadline(timeout)
    with without_full_collections() if check_formula(f)._size > _HUGE else nullcontext():
        return question(graph, sign * convert(graph, f, deadline), deadline)


def _model(graph: Graph, goal: int, deadline: Deadline) -> KripkeModel | None:
    world = search(graph, goal, deadline, unfolding.MAX_MODEL_WORLDS)
    if world is None:
        return None
    sketch = shrink(graph, goal, unfolding.unfold(graph, world, deadline), deadline)
    return unfolding.to_model(graph, sketch, deadline)
