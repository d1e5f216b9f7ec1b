"""The formulas that the search made up, put in the words of the formula that was proved."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from logic.formula import (
    Binary,
    Box,
    Formula,
    Iff,
    Implies,
    Modality,
    Not,
    conjunction,
    diamond,
    disjunction,
    operands,
    subformulas,
    subformulas_outside,
    with_operands,
)
from logic.proofs.showing.propositional import Propositional, negation, unsigned


class Wording:
    """It replaces only by propositional equivalents, so each step still follows by its rule."""

    def __init__(self, logic: Propositional, written: Iterable[Formula]) -> None:
        self._logic = logic
        self._worded = {g: g for f in written for g in subformulas(f)}
        self._modalities: dict[Formula, Formula] = {}
        self._bodies: dict[int, list[Formula]] = defaultdict(list)
        for g in self._worded:
            if isinstance(g, Modality):
                self._modalities.setdefault(logic.normal(g), g)
                self._modalities.setdefault(negation(logic.normal(g)), Not(g))
                self._bodies[logic.variables(g.operand)].append(g.operand)

    def __call__(self, f: Formula) -> Formula:
        for g in subformulas_outside(f, self._worded):
            parts = [self._worded[operand] for operand in operands(g)]
            if isinstance(g, Not):
                self._worded[g] = negation(parts[0])
            elif isinstance(g, Modality):
                self._worded[g] = self.modality(with_operands(g, parts))
            elif isinstance(g, Binary):
                self._worded[g] = self._compound(with_operands(g, parts))
            else:
                self._worded[g] = g
        return self._worded[f]

    def modality(self, f: Formula) -> Formula:
        """As it was written, if it was. Otherwise ``[]~a`` becomes ``~<>a``."""
        if (written := self._modalities.get(self._logic.normal(f))) is not None:
            return written
        if isinstance(f, Box) and isinstance(f.operand, Not):
            return Not(diamond(f.operand.operand, f.relation))
        return f

    def _compound(self, f: Formula) -> Formula:
        for body in self._bodies.get(self._logic.variables(f), ()):
            for candidate in (body, negation(body)):
                if self._logic.follows(Iff(f, candidate)):
                    return candidate
        return f


def as_implication(clause: Sequence[Formula], bodies: bool = False) -> Formula:
    """A disjunction, with its negated members on the left of an arrow.

    With ``bodies``, each member loses its modality, which gives the premise of the rule RK.

    >>> from logic import parse
    >>> clause = [parse("[]q"), parse("~[](p -> q)"), parse("~[]p")]
    >>> print(as_implication(clause), as_implication(clause, bodies=True), sep="    ")
    [](p -> q) & []p -> []q    (p -> q) & p -> q
    """
    left: list[Formula] = []
    right: list[Formula] = []
    for member, positive in dict.fromkeys(map(unsigned, clause)):
        (right if positive else left).append(operands(member)[0] if bodies else member)
    if left and not right:
        right.append(Not(left.pop()))
    return Implies(conjunction(left), disjunction(right)) if left else disjunction(right)
