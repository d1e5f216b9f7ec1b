"""The textbook tableau for K: the prover's slow and obvious twin."""

from logic import And, Atom, Box, Diamond, Iff, Implies, Not, Or
from logic.formula import Constant


def satisfiable(f):
    return _open([(f, True)], {})


def _open(todo, branch):
    """Whether one world can give each formula in ``todo`` and in ``branch`` its truth value."""
    if not todo:
        return all(_open(successor, {}) for successor in _successors(branch))
    (f, value), *rest = todo
    if f in branch:
        return branch[f] == value and _open(rest, branch)
    return any(_open(case + rest, {**branch, f: value}) for case in _cases(f, value))


def _cases(f, value):
    """The ways in which a formula can get a truth value."""
    match f, value:
        case (Atom() | Box() | Diamond(), _):
            return [[]]
        case (Constant(constant), _):
            return [[]] if constant == value else []
        case (Not(a), _):
            return [[(a, not value)]]
        case (And(a, b), True) | (Or(a, b), False):
            return [[(a, value), (b, value)]]
        case (And(a, b), False) | (Or(a, b), True):
            return [[(a, value)], [(b, value)]]
        case (Implies(a, b), _):
            return [[(a, False)], [(b, True)]] if value else [[(a, True), (b, False)]]
        case (Iff(a, b), _):
            return [[(a, True), (b, value)], [(a, False), (b, not value)]]


def _successors(branch):
    modal = [(f, value) for f, value in branch.items() if isinstance(f, Box | Diamond)]
    universal = [(f, value) for f, value in modal if isinstance(f, Box) == value]
    for f, value in modal:
        if isinstance(f, Diamond) == value:
            inherited = [(g.operand, v) for g, v in universal if g.relation == f.relation]
            yield [(f.operand, value), *inherited]
