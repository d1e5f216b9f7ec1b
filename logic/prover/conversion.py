"""From a formula to its literal in a graph, in time linear in the distinct subformulas."""

from logic.formula import (
    And,
    Atom,
    Binary,
    Box,
    Constant,
    Diamond,
    Formula,
    Iff,
    Modality,
    Not,
    Or,
)
from logic.prover.deadline import Deadline
from logic.prover.graph import Graph

# How often a shared `&` or `|` is flattened into a parent before it gets a node of its own.
MAX_COPIES = 8


def convert(graph: Graph, formula: Formula, deadline: Deadline) -> int:
    """Add a formula to the graph and return its literal.

    Nested ``&``, ``|`` and ``->`` become one node wherever the signs allow it.
    """
    known: dict[Formula, int] = {}
    copies: dict[Formula, int] = {}
    # The operands of the node being built: those to convert, with their signs, and those done.
    todo: list[tuple[Formula, int]] = [(formula, 1)]
    done: list[int] = []
    flatten = False
    parents: list[tuple[Formula, int, list[tuple[Formula, int]], list[int], bool]] = []
    steps = 0
    while True:
        steps += 1
        if not steps % 256:
            deadline.check()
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
        elif isinstance(f, Not):
            if isinstance(f.operand, Not):  # remembered, as a long run of them may be shared
                parents.append((f, sign, todo, done, flatten))
                todo, done, flatten = [(f.operand.operand, 1)], [], False
            else:
                todo.append((f.operand, -sign))
        elif isinstance(f, Binary):
            # The signs of f and of its operands when f is written as a conjunction.
            own = 1 if isinstance(f, And) else -1
            parts = [(f.right, own), (f.left, -1 if isinstance(f, Or) else 1)]
            junction = not isinstance(f, Iff)
            if flatten and junction and sign == own and (count := copies.get(f, 0)) < MAX_COPIES:
                copies[f] = count + 1
                todo += parts
            else:
                parents.append((f, sign, todo, done, flatten))
                todo, done, flatten = parts, [], junction
        elif isinstance(f, Modality):
            parents.append((f, sign, todo, done, flatten))
            todo, done, flatten = [(f.operand, 1)], [], False
        elif isinstance(f, Atom):
            literal = known[f] = graph.letter(f.name)
            done.append(sign * literal)
        else:
            assert isinstance(f, Constant)
            done.append(sign if f.value else -sign)


def _build(graph: Graph, f: Formula, operands: list[int]) -> int:
    if isinstance(f, Box):
        return graph.box(f.relation, operands[0])
    if isinstance(f, Diamond):
        return -graph.box(f.relation, -operands[0])
    if isinstance(f, Iff):
        a, not_b = operands
        return graph.conjunction([-graph.conjunction([a, not_b]), -graph.conjunction([-a, -not_b])])
    if isinstance(f, Not):
        return operands[0]
    return graph.conjunction(operands) if isinstance(f, And) else -graph.conjunction(operands)
