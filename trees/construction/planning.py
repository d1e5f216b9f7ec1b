"""The order in which to ask a formula's parts. It decides a tree's size, never its meaning."""

from collections import defaultdict
from typing import NamedTuple

from logic.formula import (
    And,
    Atom,
    Diamond,
    Formula,
    Iff,
    Not,
    Relation,
    conjunction,
    operands,
    subformulas,
    subformulas_outside,
    with_operands,
)
from logic.rewriting import negate
from logic.simplification import simplify
from trees.construction.basic import in_basic_connectives
from trees.decisions import is_literal

_MANY = 1e100


class Profile(NamedTuple):
    """How a formula's path behaves."""

    passes: float
    """At how many nodes the formula can turn out true. Each needs its own copy of what follows."""
    failures: float
    positive: bool
    """Whether it is made of literals by ``&`` and ``<>``, so that all its edges go to one side."""
    linear: bool
    """Whether one path decides it: no conjunction in it has two members that are not positive."""


class Planner:
    """Knows the profile of each formula in basic connectives."""

    def __init__(self) -> None:
        self._profiles: dict[Formula, Profile] = {}

    def prepared(self, f: Formula) -> Formula:
        """An equivalent formula in basic connectives, in which cheap operands come first."""
        order = subformulas(f := in_basic_connectives(simplify(f)))
        whole = {a for g in order for a in operands(g) if not isinstance(g, And)} | {f}
        new: dict[Formula, Formula] = {}
        for g in order:
            if isinstance(g, Iff):
                new[g] = self._balanced(Iff(new[g.left], new[g.right]))
            elif isinstance(g, Not):
                new[g] = negate(new[g.operand])
            else:
                new[g] = with_operands(g, map(new.__getitem__, operands(g)))
            if isinstance(g, And) and g in whole:
                new[g] = self._arranged(self._merged(_conjuncts(new[g])))
        return new[f]

    def profile(self, f: Formula) -> Profile:
        """The profile, as if nothing were known of the model."""
        for g in subformulas_outside(f, self._profiles):
            passes, failures, positive, linear = self._profile(g)
            self._profiles[g] = Profile(min(passes, _MANY), min(failures, _MANY), positive, linear)
        return self._profiles[f]

    def _profile(self, f: Formula) -> Profile:
        if is_literal(f) or not operands(f):
            return Profile(1, is_literal(f), True, True)
        a, b = self._profiles[operands(f)[0]], self._profiles[operands(f)[-1]]
        if isinstance(f, Diamond):
            return a._replace(failures=a.failures + 1)
        if isinstance(f, Not):
            return Profile(a.passes + a.failures, a.passes, False, a.linear)
        if isinstance(f, And):
            failures = a.failures + a.passes * b.failures
            return Profile(
                a.passes * b.passes, failures, a.positive and b.positive, a.positive and b.linear
            )
        exits = min((a.passes + a.failures) * (b.passes + b.failures), _MANY)
        return Profile(exits * exits / 2, exits * exits / 2, False, False)

    def sampled_letters(self, f: Formula, base: int) -> list[Formula]:
        """The letters of a propositional formula with over ``base ** letters`` exits, else none."""
        if f.modal_depth or self.profile(f).linear:
            return []
        letters: list[Formula] = [g for g in subformulas(f) if isinstance(g, Atom)]
        return letters if sum(self._cost(f)) > base ** len(letters) else []

    def _balanced(self, f: Iff) -> Formula:
        """A nest of ``<->`` without repeated operands, the cheapest joined first."""
        members: dict[Formula, None] = {}
        stack: list[Formula] = [f]
        negated = False
        while stack:
            if isinstance(g := stack.pop(), Iff | Not):
                negated ^= isinstance(g, Not)
                stack += reversed(operands(g))
            elif members.pop(g, True):
                members[g] = None
        if not (parts := list(members)):
            return f
        while len(parts) > 1:
            a, b, *parts = sorted(parts, key=lambda g: (g.modal_depth > 0, self._cost(g)))
            parts.append(Iff(a, b))
        return negate(parts[0]) if negated else parts[0]

    def _cost(self, f: Formula) -> tuple[float, float]:
        return self.profile(f)[:2]

    def _arranged(self, members: list[Formula]) -> Formula:
        """A conjunction grouped to the right, cheapest member first."""
        *guards, last = sorted(members, key=self._cost)
        for guard in reversed(guards):
            last = guard & last
        return last

    def _merged(self, members: list[Formula]) -> list[Formula]:
        """The members with ``[]a & []b`` as ``[](a & b)``, where one path then decides that."""
        kept: list[Formula] = []
        bodies: dict[Relation, list[Formula]] = defaultdict(list)
        for member in members:
            match member:
                case Not(Diamond(body, relation)):
                    bodies[relation].append(body)
                case _:
                    kept.append(member)
        for relation, group in bodies.items():
            merged = self._arranged(_conjuncts(conjunction(map(negate, group))))
            if self.profile(merged).linear:
                group = [negate(merged)]
            kept += (~Diamond(body, relation) for body in group)
        return kept


def _conjuncts(f: Formula) -> list[Formula]:
    seen: dict[Formula, None] = {}
    stack = [f]
    while stack:
        if (g := stack.pop()) not in seen:
            seen[g] = None
            stack += reversed(operands(g)) if isinstance(g, And) else ()
    return [g for g in seen if not isinstance(g, And)]
