"""Simplification by laws that need no search, to one form for all orders of ``&`` and ``|``."""

from hashlib import blake2b
from typing import NamedTuple

from logic.connectives import connective
from logic.formula import (
    BOTTOM,
    TOP,
    And,
    Atom,
    Constant,
    Formula,
    Iff,
    Implies,
    Modality,
    Not,
    Or,
    box,
    conjunction,
    diamond,
    disjunction,
    members,
    operands,
    other_fields,
    subformulas,
    subformulas_outside,
    with_operands,
)
from logic.relations import (
    UNIVERSAL,
    BuiltRelation,
    Converse,
    RelationTerm,
    RelationUnion,
    Star,
    UniversalRelation,
    relation_operands,
    subrelations,
)
from logic.rewriting import negate


def by_laws(f: Formula) -> Formula:
    """An equivalent formula that is no larger, in about linear time in the shared graph."""
    # The local laws go first, so that what they remove cannot cut a long conjunction into many.
    plain: dict[Formula, Formula] = {}
    for g in subformulas(f):
        plain[g] = reduced(with_operands(g, [plain[operand] for operand in operands(g)]))
    return _Junctions().normal_form(plain[f])


def reduced(f: Formula) -> Formula:
    """The laws that look only at a connective and its operands."""
    match f:
        case Not(a):
            return negate(a)
        case And(Constant(value), a) | And(a, Constant(value)):
            return a if value else BOTTOM
        case Or(Constant(value), a) | Or(a, Constant(value)):
            return TOP if value else a
        case Implies(Constant(value), a):
            return a if value else TOP
        case Implies(a, Constant(value)):
            return TOP if value else negate(a)
        case Iff(Constant(value), a) | Iff(a, Constant(value)):
            return a if value else negate(a)
        case Implies(a, b) | Iff(a, b) if a is b:
            return TOP
        case And(a, b) | Or(a, b) if a is b:
            return a
        case And(a, Not(b)) | And(Not(b), a) if a is b:
            return BOTTOM
        case Or(a, Not(b)) | Or(Not(b), a) if a is b:
            return TOP
        case Modality(operand, relation) if decided_by := connective(f).decided_by:
            build, reached = (diamond, TOP) if decided_by == "witnesses" else (box, BOTTOM)
            if f.count == 0:
                return reached
            if operand is negate(reached):
                return operand
            if isinstance(relation, BuiltRelation):
                relation = _reduced_relation(relation)
                is_reflexive = isinstance(relation, Star | UniversalRelation)
                if operand is reached and f.count == 1 and is_reflexive:
                    return reached
                return build(operand, relation, f.count)
    return f


def _reduced_relation(relation: RelationTerm) -> RelationTerm:
    """Without double converses and stars, and unions of a relation with itself."""
    done: list[RelationTerm] = []
    for part in reversed(list(subrelations(relation))):
        if isinstance(part, BuiltRelation):
            part = type(part)(*[done.pop() for _ in relation_operands(part)])
        match part:
            case Converse(Converse(same)) | Star(Star() as same):
                part = same
            case Converse(UniversalRelation()) | Star(UniversalRelation()):
                part = UNIVERSAL
            case RelationUnion(left, right) if left == right:
                part = left
        done.append(part)
    return done[0]


def chain_tops(order: list[Formula]) -> set[Formula]:
    """The subformulas that occur somewhere other than under their own connective."""
    return {a for g in order for a in operands(g) if type(a) is not type(g)} | {order[-1]}


class _Rank(NamedTuple):
    """An order that depends on nothing but how a formula is written."""

    modal_depth: int
    first_letter: str
    height: int
    digest: bytes


class _Junctions:
    """Treats each maximal conjunction or disjunction as the set of its members."""

    def __init__(self) -> None:
        self._members: dict[Formula, dict[Formula, None]] = {}
        self._ranks: dict[Formula, _Rank] = {}

    def normal_form(self, f: Formula) -> Formula:
        order = subformulas(f)
        maximal = chain_tops(order)
        normal: dict[Formula, Formula] = {}
        for g in order:
            if not isinstance(g, And | Or):
                normal[g] = reduced(with_operands(g, [normal[a] for a in operands(g)]))
            elif g in maximal:
                normal[g] = self._joined(type(g), [normal[a] for a in members(g)])
        return normal[f]

    def _joined(self, kind: type[Formula], parts: list[Formula]) -> Formula:
        unit, zero = (TOP, BOTTOM) if kind is And else (BOTTOM, TOP)
        present: dict[Formula, None] = {}
        for part in parts:
            present |= self._members_as(kind, part)
        present.pop(unit, None)

        def is_absorbed(f: Formula) -> bool:
            return not present.keys().isdisjoint(self._members.get(f, {}).keys())

        def follows(f: Formula) -> bool:
            # What would be absorbed counts, as it is gone if some of the parts were joined first.
            return all(m in present or is_absorbed(m) for m in self._members_as(kind, f))

        if zero in present or any(follows(m.operand) for m in present if isinstance(m, Not)):
            return zero
        kept = [m for m in present if not is_absorbed(m)]
        kept.sort(key=self._rank)
        joined = conjunction(kept) if kind is And else disjunction(kept)
        if len(kept) > 1:
            self._members[joined] = dict.fromkeys(kept)
        return joined

    def _members_as(self, kind: type[Formula], f: Formula) -> dict[Formula, None]:
        return self._members[f] if type(f) is kind else {f: None}

    def _rank(self, f: Formula) -> _Rank:
        ranks = self._ranks
        for g in subformulas_outside(f, ranks):
            below = [ranks[a] for a in operands(g)]
            text = ascii((type(g).__name__, other_fields(g))).encode()
            ranks[g] = _Rank(
                g.modal_depth,
                g.name if isinstance(g, Atom) else below[0].first_letter if below else "",
                1 + max((rank.height for rank in below), default=0),
                blake2b(b"".join([text, *(r.digest for r in below)]), digest_size=16).digest(),
            )
        return ranks[f]
