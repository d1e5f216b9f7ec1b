"""From a formula to its literal in a graph, in time linear in the distinct subformulas.

On a small formula this is most of the prover's work, so it tests types by identity and reads
operands directly.
"""

from logic.errors import WrongTypeError
from logic.formula import BOTTOM, TOP, And, Atom, Box, Diamond, Formula, Iff, Implies, Not, Or
from logic.prover.deadline import Deadline
from logic.prover.graph import FALSE, TRUE, Graph

# How often a shared `&` or `|` is flattened into a parent before it gets a node of its own.
MAX_COPIES = 8

# A connective written as a conjunction: its own sign, and those of its two operands.
_SIGNS: dict[type, tuple[int, int, int]] = {And: (1, 1, 1), Or: (-1, -1, -1), Implies: (-1, 1, -1)}


def convert(graph: Graph, formula: Formula, deadline: Deadline) -> int:
    """Add a formula to the graph and return its literal.

    Nested ``&``, ``|`` and ``->`` become one node wherever the signs allow it.
    """
    known: dict[Formula, int] = {TOP: TRUE, BOTTOM: FALSE}
    copies: dict[Formula, int] = {}
    # The operands of the node being built: those to convert, with their signs, and those done.
    todo: list[tuple[Formula, int]] = [(formula, 1)]
    done: list[int] = []
    flatten = False
    parents: list[tuple[Formula, int, list[tuple[Formula, int]], list[int], bool]] = []
    while True:
        for _ in range(256):
            if not todo:
                if not parents:
                    return done[0]
                operands = done
                f, sign, todo, done, flatten = parents.pop()
                literal = known[f] = _build(graph, f, operands)
                done.append(sign * literal)
                continue
            f, sign = todo.pop()
            if f in known:
                done.append(sign * known[f])
            elif type(f) in _SIGNS:
                own, left_sign, right_sign = _SIGNS[type(f)]
                left, right = f._operands
                if flatten and sign == own and (count := copies.get(f, 0)) < MAX_COPIES:
                    copies[f] = count + 1
                    todo += (right, right_sign), (left, left_sign)
                else:
                    parents.append((f, sign, todo, done, flatten))
                    todo, done, flatten = [(right, right_sign), (left, left_sign)], [], True
            elif type(f) is Atom:
                literal = known[f] = graph.letter(f.name)
                done.append(sign * literal)
            elif type(f) is Not and type(f._operands[0]) is not Not:
                # A longer run of them may be shared, so it goes on to be remembered.
                todo.append((f._operands[0], -sign))
            else:
                parents.append((f, sign, todo, done, flatten))
                todo, done, flatten = [(f._operands[-1], 1)], [], False
                if type(f) is Iff:
                    todo.append((f.left, 1))
        deadline.check()


def _build(graph: Graph, f: Formula, operands: list[int]) -> int:
    if type(f) in _SIGNS:
        return _SIGNS[type(f)][0] * graph.conjunction(operands)
    if type(f) is Box:
        return graph.box(f._relation, operands[0])
    if type(f) is Diamond:
        return -graph.box(f._relation, -operands[0])
    if type(f) is Not:
        return -operands[0]
    if type(f) is Iff:
        a, b = operands
        if abs(a) == abs(b):
            return TRUE if a == b else FALSE
        return graph.conjunction([-graph.conjunction([a, -b]), -graph.conjunction([-a, b])])
    raise WrongTypeError(f"{type(f).__name__} is not a connective of modal logic")
