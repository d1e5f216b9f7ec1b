"""Writing the steps of a proof, and the few lemmas about frames that the search relies on.

All literals and relations here are numbers in the proof's tables. Nothing is verified: a wrong
step is written like any other, and is for the checker to find.
"""

from collections.abc import Iterable, Sequence
from typing import Any

from logic.proofs.tables import Tables


class Steps:
    """Each method returns the number of a step that proves its clause, or a part of it."""

    def __init__(self, tables: Tables) -> None:
        self.tables = tables
        self.rows: list[tuple[Any, ...]] = []
        self._numbers: dict[frozenset[int], int] = {}

    def add(self, rule: str, clause: Sequence[int], *fields: Any) -> int:
        """A step, unless the clause is proved already."""
        number = self._numbers.setdefault(frozenset(clause), len(self.rows) + 1)
        if number > len(self.rows):
            self.rows.append((rule, clause, *fields))
        return number

    def propagate(self, clause: Sequence[int], hints: Iterable[int]) -> int:
        """A propositional consequence. The hint 0 stands for a step that was not needed."""
        return self.add("propagation", clause, list(filter(None, hints)))

    def axiom(self, name: str, *clause: int) -> int:
        """An instance of an axiom."""
        return self.add("axiom", clause, name)

    def distribute(self, r: int, head: int, others: Iterable[int], premise: int) -> int:
        """``[r]head | <r>other | …``, from ``head | other | …``."""
        box = self.tables.box
        return self.add("modal", [box(r, head), *(-box(r, -a) for a in others)], premise)

    def monotone(self, source: int, target: int, premise: int) -> int:
        """``[r]a -> [r]b`` for two boxes, from ``a -> b``, which is 0 if they are the same."""
        a, b = self.tables.boxes[source][1], self.tables.boxes[target][1]
        return self.add("modal", [target, -source], premise or self.propagate([-a, b], ()))

    def serial(self, r: int, true: int) -> int:
        """``<r>true``."""
        box = self.tables.box
        necessary = self.distribute(r, true, (), self.propagate([true], [-abs(true)]))
        axiom = self.axiom("D", -box(r, true), -box(r, -true))
        return self.propagate([-box(r, -true)], [necessary, axiom])

    def carried(self, r: int, box: int, is_transitive: bool) -> int:
        """``box -> [r]box``."""
        (s, body), at = self.tables.boxes[box], self.tables.box
        if s != r:  # the universal relation
            hints = [self.carried(s, box, True), self.axiom("inclusion", -at(s, box), at(r, box))]
        elif is_transitive:
            return self.axiom("4", -box, at(r, box))
        else:  # Euclidean, and the body is a box too
            hints = [
                self.distribute(r, box, [-body, body], self.propagate([body, -body], ())),
                self.axiom("5", at(r, -body), at(r, -at(r, -body))),
                self.distribute(r, box, [at(r, -body)], self._doubled(r, body)),
            ]
            return self.propagate([-box, at(r, box)], hints[::-1])
        return self.propagate([-box, at(r, box)], hints)

    def demanded(self, r: int, demand: int, box: int, is_euclidean: bool) -> int:
        """``demand | [r]~box``. ``is_euclidean`` is about the relation of the box."""
        (s, body), at = self.tables.boxes[box], self.tables.box
        if demand == body:
            return self.axiom("B", at(r, -box), body)
        if demand != box:
            return self._doubled(r, box)
        if is_euclidean:
            hints = [self.axiom("5", box, at(s, -box))]
            if s != r:  # the universal relation, or the converse of a symmetric one
                hints.append(self.axiom("inclusion", -at(s, -box), at(r, -box)))
        else:  # the box looks back along a transitive relation
            hints = [
                self.axiom("B", at(r, -at(s, box)), box),
                self.distribute(r, -box, [at(s, box)], self.carried(s, box, True)),
            ]
        return self.propagate([box, at(r, -box)], hints)

    def _doubled(self, r: int, box: int) -> int:
        """``<r>box -> [r]box`` on a Euclidean relation."""
        at = self.tables.box
        hints = [
            self.axiom("5", at(r, -box), at(r, -at(r, -box))),
            self.distribute(r, box, [at(r, -box)], self.axiom("5", box, at(r, -box))),
        ]
        return self.propagate([at(r, box), at(r, -box)], hints)
