"""A formula as a shared graph of letters, n-ary conjunctions and boxes.

Nodes are numbered from 1, operands before their parents. A *literal* is a node's number, or its
negative for the node's negation. So a disjunction is a negated conjunction, a diamond is a negated
box, and formulas that differ by De Morgan's laws or by the order of operands are one literal.
"""

from logic.formula import (
    And,
    Atom,
    Box,
    Constant,
    Diamond,
    Formula,
    Iff,
    Implies,
    Not,
    Or,
    Relation,
)
from logic.prover.deadline import Deadline

TRUE = 1
FALSE = -TRUE

# Flattening copies operands. These two bounds keep it linear on formulas with much sharing.
_MAX_COPIES = 8
_MAX_MERGED = 16


class Graph:
    """Each node other than ``TRUE`` is in one of ``letters``, ``conjuncts`` and ``boxes``."""

    __slots__ = ("_nodes", "boxes", "conjuncts", "depths", "letters")

    def __init__(self) -> None:
        self.letters: dict[int, str] = {}
        self.conjuncts: dict[int, tuple[int, ...]] = {TRUE: ()}
        self.boxes: dict[int, tuple[Relation, int]] = {}
        self.depths = [0, 0]
        """The modal depth of each node."""
        self._nodes: dict[object, int] = {(): TRUE}

    def letter(self, name: str) -> int:
        """A new node for a letter."""
        node = len(self.depths)
        self.letters[node] = name
        self.depths.append(0)
        return node

    def box(self, relation: Relation, body: int) -> int:
        """The literal for ``[relation]body``."""
        if body == TRUE:
            return TRUE
        depths = self.depths
        node = self._nodes.setdefault(key := (relation, body), len(depths))
        if node == len(depths):
            self.boxes[node] = key
            depths.append(depths[abs(body)] + 1)
        return node

    def conjunction(self, literals: list[int]) -> int:
        """The literal for a conjunction, without constants, repeats or plain contradictions."""
        conjuncts, depths = self.conjuncts, self.depths
        members: set[int] = set()
        for literal in literals:
            if literal in conjuncts and len(conjuncts[literal]) <= _MAX_MERGED:
                members.update(conjuncts[literal])
            else:
                members.add(literal)
        depth = 0
        for literal in members:
            if -literal in members or literal == FALSE:
                return FALSE
            if depths[abs(literal)] > depth:
                depth = depths[abs(literal)]
        if len(members) == 1:
            return members.pop()
        node = self._nodes.setdefault(key := tuple(sorted(members)), len(depths))
        if node == len(depths):
            conjuncts[node] = key
            depths.append(depth)
        return node

    def equivalence(self, a: int, b: int) -> int:
        """The literal for ``a <-> b``."""
        return self.conjunction([-self.conjunction([a, -b]), -self.conjunction([-a, b])])


def convert(graph: Graph, formula: Formula, deadline: Deadline) -> int:
    """Add a formula to the graph and return its literal. Linear in the distinct subformulas."""
    known: dict[Formula, int] = {}
    copies: dict[Formula, int] = {}
    # The formula being built, the sign that its parent wants, its operands that are still to
    # convert (each with a sign), and the literals of those that are done.
    parent: Formula | None = None
    parent_sign = 1
    todo: list[tuple[Formula, int]] = [(formula, 1)]
    done: list[int] = []
    suspended = []
    in_conjunction = False
    steps = 0
    while True:
        steps += 1
        if not steps & 1023:
            deadline.check()
        if not todo:
            if parent is None:
                return done[0]
            literal = known[parent] = _build(graph, parent, done)
            literal *= parent_sign
            parent, parent_sign, todo, done, in_conjunction = suspended.pop()
            done.append(literal)
            continue
        f, sign = todo.pop()
        if f in known:
            done.append(sign * known[f])
            continue
        kind = type(f)
        if kind is Not:
            todo.append((f.operand, -sign))
        elif kind is Atom:
            literal = known[f] = graph.letter(f.name)
            done.append(sign * literal)
        elif kind is Constant:
            done.append(sign if f.value else -sign)
        elif kind in _SIGNS:
            own, left, right = _SIGNS[kind]
            if in_conjunction and sign == own and (count := copies.get(f, 0)) < _MAX_COPIES:
                copies[f] = count + 1
                todo += (f.right, right), (f.left, left)
            else:
                suspended.append((parent, parent_sign, todo, done, in_conjunction))
                parent, parent_sign, done, in_conjunction = f, sign, [], True
                todo = [(f.right, right), (f.left, left)]
        else:
            suspended.append((parent, parent_sign, todo, done, in_conjunction))
            parent, parent_sign, done, in_conjunction = f, sign, [], False
            todo = [(f.right, 1), (f.left, 1)] if kind is Iff else [(f.operand, 1)]


# As a conjunction: its own sign, and those of its two operands.
_SIGNS = {And: (1, 1, 1), Or: (-1, -1, -1), Implies: (-1, 1, -1)}


def _build(graph: Graph, f: Formula, operands: list[int]) -> int:
    if type(f) is Box:
        return graph.box(f.relation, operands[0])
    if type(f) is Diamond:
        return -graph.box(f.relation, -operands[0])
    if type(f) is Iff:
        return graph.equivalence(*operands)
    return graph.conjunction(operands) if type(f) is And else -graph.conjunction(operands)
