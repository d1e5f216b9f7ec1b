"""From the clauses of a checked proof to the lines of a Hilbert-style derivation.

Only the steps that are not propositional get a line. What such a step or the goal needs becomes one
more line, which cites as few of them as the SAT solver finds to be enough.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from logic.formula import (
    TOP,
    And,
    Box,
    Formula,
    Implies,
    Modality,
    disjunction,
    operands,
)
from logic.limits import check_limit
from logic.proofs.showing.propositional import Propositional, negation, unsigned
from logic.proofs.showing.wording import Wording, as_implication
from logic.proofs.tables import read_formulas
from logic.prover.deadline import Deadline
from logic.prover.finder.circuit import Circuit
from logic.relations import RelationTerm

MAX_SHOWN_LINES, MAX_LINE_NODES = 200, 400
_MOST_ROWS = 3_000
_PROPOSITIONAL = ("tautology", "propositional")


class ProofLine(NamedTuple):
    """Lines are numbered from 1."""

    formula: Formula
    rule: str
    premises: tuple[int, ...]
    uses_duality: bool
    """Whether a propositional step also reads ``<>a`` as ``~[]~a``, or ``[]~~a`` as ``[]a``."""


class _Reason(NamedTuple):
    rule: str
    premises: tuple[Formula, ...]


def derivation(document: Mapping[str, Any]) -> list[ProofLine]:
    """Each line is true at every world, and the last is the goal."""
    for table in ("steps", "formulas"):
        check_limit(len(document[table]), _MOST_ROWS, f"{table} to show in a proof")
    with Circuit(Deadline(None)) as circuit:
        lines = _Deriver(document, Propositional(circuit)).lines()
    check_limit(len(lines), MAX_SHOWN_LINES, "lines to show in a proof")
    check_limit(
        max(line.formula.size for line in lines), MAX_LINE_NODES, "nodes to show in one line"
    )
    return lines


class _Deriver:
    """Each formula keeps the first reason that it gets, which cites only earlier ones."""

    def __init__(self, document: Mapping[str, Any], logic: Propositional) -> None:
        self._document, self._logic = document, logic
        self._formulas = read_formulas(document)
        self._goal = self._formulas[document["goal"]]
        assumed = [self._formulas[literal] for literal in document["assumptions"]]
        self._wording = Wording(logic, [self._goal, *assumed])
        self._reasons: dict[Formula, _Reason] = {}
        self._rk_clauses: dict[Formula, list[Formula]] = {}
        """For each line that is by RK, its box and then its diamonds."""
        self._ancestry: dict[Formula, int] = {}
        """For each line, a bit for itself and for each line that it rests on."""

    def lines(self) -> list[ProofLine]:
        check_limit(self._goal.size, MAX_LINE_NODES, "nodes to show in one line")
        # For each step, lines of which its clause is a propositional consequence.
        grounds: list[list[Formula]] = [[]]
        for rule, literals, *rest in self._document["steps"]:
            if rule in ("propagation", "pigeonhole"):
                cited = (line for hint in rest[0] if hint > 0 for line in grounds[hint])
                grounds.append(list(dict.fromkeys(cited)))
            elif rule == "definition":
                grounds.append([])
            elif rule == "assumption":
                grounds.append([self._add(self._formulas[literals[0]], "assumption")])
            elif rule == "axiom":
                grounds.append(self._axiom(rest[0], literals))
            elif rule == "modal":
                grounds.append(self._modal(literals, grounds[rest[0]]))
            else:
                cases = disjunction(self._clause(self._document["steps"][rest[0] - 1][1]))
                premise = self._conclude(cases, grounds[rest[0]])
                conclusion = as_implication(self._clause(literals))
                grounds.append([self._add(conclusion, "counting", premise)])
        return self._numbered(self._conclude(self._goal, grounds[-1]))

    def _clause(self, literals: Sequence[int]) -> list[Formula]:
        return [self._wording(self._formulas[literal]) for literal in literals]

    def _modal(self, literals: list[int], grounds: Sequence[Formula]) -> list[Formula]:
        """Where there is always a successor, a textbook does without ``[]false``."""
        clause = self._clause(literals)
        relation, body = _as_box(clause[0])
        diamonds = [g for g in clause if self._is_diamond(g, relation)]
        properties = self._properties(literals[0])
        if not (diamonds and "serial" in properties and self._logic.follows(negation(body))):
            return self._rk(clause, grounds)
        possible = diamonds.pop()
        a = negation(_as_box(possible)[1])
        necessary = self._wording.modality(Box(a, relation))
        way = self._rk([necessary, *diamonds], grounds)
        if "reflexive" in properties:
            return [*way, *(self._add(f, "axiom T") for f in (necessary >> a, a >> possible))]
        return [*way, self._add(as_implication([negation(necessary), possible]), "axiom D")]

    def _rk(
        self, clause: Sequence[Formula], grounds: Sequence[Formula] = (), merging: bool = True
    ) -> list[Formula]:
        """The line for a box or some diamonds, unless that is a tautology."""
        boxed = next(g for g in clause if isinstance(self._logic.normal(g), Box))
        relation = _as_box(boxed)[0]
        clause = [g for g in clause if g is boxed or self._is_diamond(g, relation)]
        if self._logic.follows(conclusion := as_implication(clause)):
            return []
        premise = self._conclude(as_implication(clause, bodies=True), grounds, merging)
        if conclusion not in self._reasons:
            self._add(conclusion, "necessitation" if isinstance(conclusion, Box) else "RK", premise)
            self._rk_clauses[conclusion] = [boxed, *(g for g in clause if g is not boxed)]
        return [conclusion]

    def _is_diamond(self, f: Formula, relation: RelationTerm) -> bool:
        denied = negation(self._logic.normal(f))
        return isinstance(denied, Box) and denied.relation == relation

    def _axiom(self, name: str, literals: list[int]) -> list[Formula]:
        clause = self._clause(literals)
        relation, body = _as_box(clause[0])
        if name == "Loeb":
            return self._loeb(clause[0], _as_box(clause[1])[1], relation)
        if name == "Grz":
            return self._grz(literals, relation)
        if name == "4" and "gl" in self._properties(literals[0]):
            return self._four_from_loeb(clause, body, relation)
        if name == "B" and _as_box(body)[0] != relation:
            name = "converse"
        if name == "T" and not unsigned(clause[0])[1]:  # `[]~a -> ~a` and `[](a | b) -> a | b`
            return [self._add(Implies(Box(body, relation), body), "axiom T")]
        return [self._add(as_implication(clause), f"axiom {name}")]

    def _loeb(self, given: Formula, a: Formula, relation: RelationTerm) -> list[Formula]:
        """The axiom in its usual shape, and the way there from the negated box ``given``."""
        usual = Box(Implies(Box(a, relation), a), relation)
        return [*self._rk([given, usual]), self._add(usual >> Box(a, relation), "axiom Löb")]

    def _four_from_loeb(
        self, clause: list[Formula], a: Formula, relation: RelationTerm
    ) -> list[Formula]:
        """The usual derivation, by Löb's axiom for ``a & []a``."""
        boxed = negation(clause[0])
        both = Box(And(a, boxed), relation)
        usual = Box(both >> both.operand, relation)
        return [
            *self._rk([clause[0], usual], self._rk([~both, boxed])),
            self._add(usual >> both, "axiom Löb"),
            *self._rk([~both, clause[1]]),
        ]

    def _grz(self, literals: list[int], relation: RelationTerm) -> list[Formula]:
        rows = self._document["formulas"]
        kind, first, *_ = rows[abs(rows[abs(literals[0]) - 1][3]) - 1]
        inner = first if kind == "implies" else first[0] if kind == "and" else -first[0]
        given, a, given_inner = self._clause([*literals, inner])
        usual_inner = Box(a >> Box(a, relation), relation)
        usual = Box(usual_inner >> a, relation)
        way = self._rk([given, usual], self._rk([~usual_inner, given_inner]))
        return [*way, self._add(usual >> a, "axiom Grz")]

    def _properties(self, literal: int) -> Sequence[str]:
        """Those of a modality's relation, if that is a plain one."""
        relation = self._document["formulas"][abs(literal) - 1][1]
        row = self._document["relations"][abs(relation) - 1]
        return row[2] if relation > 0 and row[0] == "plain" else ()

    def _conclude(self, f: Formula, grounds: Sequence[Formula], merging: bool = True) -> Formula:
        """Add a propositional consequence of some lines."""
        if f in self._reasons:
            return f
        needed = [] if self._logic.follows(f) else list(dict.fromkeys(grounds))
        for line in sorted(needed, key=lambda line: -self._ancestry[line].bit_count()):
            if self._logic.follows(f, others := [g for g in needed if g is not line]):
                needed = others
        if merging:
            needed = self._merged(f, needed)
        return self._add(f, "propositional" if needed else "tautology", *needed)

    def _merged(self, f: Formula, lines: list[Formula]) -> list[Formula]:
        """Fewer lines that imply ``f``: two steps by RK become one if a box only links them."""
        normal = self._logic.normal
        for first in list(lines):
            if first not in lines or first not in self._rk_clauses:
                continue
            link, *sources = self._rk_clauses[first]
            fewer = [line for line in lines if line is not first]
            for i, second in enumerate(fewer):
                clause = self._rk_clauses.get(second, [])
                rest = [g for g in clause if normal(g) is not negation(normal(link))]
                if len(rest) < len(clause):
                    grounds = [self._reasons[line].premises[0] for line in (first, second)]
                    grounds = [g for premise in grounds for g in self._cited(premise)]
                    fewer[i] = (self._rk([*rest, *sources], grounds, merging=False) or [TOP])[0]
            fewer = list(dict.fromkeys(line for line in fewer if line is not TOP))
            if self._logic.follows(f, fewer):
                lines = fewer
        return lines

    def _cited(self, line: Formula) -> Sequence[Formula]:
        """Lines that are not propositional, and that imply this one."""
        rule, premises = self._reasons[line]
        return premises if rule in _PROPOSITIONAL else [line]

    def _uses_duality(self, formulas: Sequence[Formula]) -> bool:
        """Whether one variable of propositional logic is written in two ways."""
        stack, seen = list(formulas), dict.fromkeys(formulas)
        while stack:
            if not isinstance(f := stack.pop(), Modality):
                stack += [g for g in operands(f) if g not in seen]
                seen.update(dict.fromkeys(operands(f)))
        written = [f for f in seen if isinstance(f, Modality)]
        return len({unsigned(self._logic.normal(f))[0] for f in written}) < len(written)

    def _add(self, f: Formula, rule: str, *premises: Formula) -> Formula:
        if f not in self._reasons:
            self._reasons[f], self._ancestry[f] = _Reason(rule, premises), 1 << len(self._reasons)
            for premise in premises:
                self._ancestry[f] |= self._ancestry[premise]
        return f

    def _numbered(self, goal: Formula) -> list[ProofLine]:
        """The lines that the goal rests on, each as soon as its premises are there."""
        numbers: dict[Formula, int] = {}
        stack = [goal]
        while stack:
            if waiting := [p for p in self._reasons[stack[-1]].premises if p not in numbers]:
                stack.append(waiting[0])
            else:
                numbers[stack.pop()] = len(numbers) + 1
        reasons = [self._reasons[f] for f in numbers]
        return [
            ProofLine(
                f,
                rule,
                tuple(sorted(numbers[premise] for premise in premises)),
                rule in _PROPOSITIONAL and self._uses_duality([f, *premises]),
            )
            for f, (rule, premises) in zip(numbers, reasons, strict=True)
        ]


def _as_box(literal: Formula) -> tuple[RelationTerm, Formula]:
    """The relation and the body of the box that a literal affirms or denies."""
    f: Any = unsigned(literal)[0]
    return f.relation, f.operand if isinstance(f, Box) else negation(f.operand)
