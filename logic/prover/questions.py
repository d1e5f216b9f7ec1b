"""What can be asked of the prover. Each question comes down to satisfiability.

Every call builds its own graph and solvers and frees them, so calls share nothing.
"""

from collections.abc import Iterable

from logic.formula import Formula, Iff
from logic.frames import Frame
from logic.model import KripkeModel
from logic.prover.problem import Problem


def is_valid(
    f: Formula,
    *,
    frame: Frame = None,
    assuming: Iterable[Formula] = (),
    timeout: float | None = None,
) -> bool:
    """Whether the formula is true at every world of every model.

    Each of the prover's functions takes the same options. ``frame`` restricts the models to a
    class, and ``assuming`` to those in which some formulas hold at every world. It raises
    ``Undecided`` after ``timeout`` seconds, or if it has no complete method and finds no model.

    >>> from logic import parse
    >>> is_valid(parse("[]p -> p")), is_valid(parse("[]p -> p"), frame="S4")
    (False, True)
    >>> is_valid(parse("p -> [][]p"), assuming=[parse("p -> []p")])
    True
    """
    return not Problem(f, False, frame, assuming, timeout).answer(Problem.is_satisfiable)


def is_satisfiable(
    f: Formula,
    *,
    frame: Frame = None,
    assuming: Iterable[Formula] = (),
    timeout: float | None = None,
) -> bool:
    """Whether the formula is true at some world of some model.

    >>> from logic import parse
    >>> is_satisfiable(parse("<>p & []~p")), is_satisfiable(parse("<R>p & []~p"))
    (False, True)
    """
    return Problem(f, True, frame, assuming, timeout).answer(Problem.is_satisfiable)


def equivalent(
    f: Formula,
    g: Formula,
    *,
    frame: Frame = None,
    assuming: Iterable[Formula] = (),
    timeout: float | None = None,
) -> bool:
    """Whether two formulas are true at the same worlds of every model.

    >>> from logic import parse
    >>> equivalent(parse("<>[]p"), parse("[]p"), frame="S5")
    True
    """
    return is_valid(Iff(f, g), frame=frame, assuming=assuming, timeout=timeout)


def find_model(
    f: Formula,
    *,
    frame: Frame = None,
    assuming: Iterable[Formula] = (),
    smallest: bool = False,
    timeout: float | None = None,
) -> KripkeModel | None:
    """A small model in which the formula holds, or ``None`` if it is unsatisfiable.

    With ``smallest``, no model of the class has fewer worlds. A model of more than 250,000 worlds
    is refused with a ``TooLargeError``.

    >>> from logic import parse
    >>> find_model(parse("~p & <>(p & []false)"))
    KripkeModel({'w0': [], 'w1': ['p']}, [('w0', 'w1')], 'w0')
    """
    return Problem(f, True, frame, assuming, timeout).answer(
        lambda problem: problem.model(smallest)
    )


def countermodel(
    f: Formula,
    *,
    frame: Frame = None,
    assuming: Iterable[Formula] = (),
    smallest: bool = False,
    timeout: float | None = None,
) -> KripkeModel | None:
    """A small model in which the formula is false, or ``None`` if it is valid.

    The options are those of ``find_model``.

    >>> from logic import parse
    >>> countermodel(parse("[]p -> p"))
    KripkeModel({'w0': []}, [], 'w0')
    """
    return Problem(f, False, frame, assuming, timeout).answer(
        lambda problem: problem.model(smallest)
    )
