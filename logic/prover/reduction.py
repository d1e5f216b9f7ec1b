"""Union and composition, reduced to the modalities of their parts."""

from logic.formula import And, Box, Formula, Modality, Or
from logic.frames import FrameClass
from logic.relations import (
    UNIVERSAL,
    BuiltRelation,
    Composition,
    Converse,
    RelationTerm,
    RelationUnion,
)


def reduced(f: Modality, frame: FrameClass) -> Formula | None:
    """An equivalent formula over simpler relations, if there is one. Counts do not distribute.

    >>> from logic import parse
    >>> print(reduced(parse("[(a;b)^-1]p"), {}), reduced(parse("<a|b>p"), {}), sep="    ")
    [b^-1][a^-1]p    <a>p | <b>p
    """
    if f.count != 1 or (paths := _paths(f.relation, frame)) is None:
        return None
    parts = []
    for path in paths:
        part = f.operand
        for relation in reversed(path):
            part = type(f)(part, relation)
        parts.append(part)
    return parts[0] if len(parts) == 1 else (And if type(f) is Box else Or)(*parts)


def opposite(relation: RelationTerm) -> RelationTerm:
    """The converse, without a ``^-1`` that would only cancel another."""
    if isinstance(relation, Converse) and is_reversed(relation):
        return relation.operand
    return Converse(relation)


def is_reversed(relation: RelationTerm) -> bool:
    """Whether a relation ends in an odd number of ``^-1``."""
    odd = False
    while isinstance(relation, Converse):
        relation, odd = relation.operand, not odd
    return odd


def _paths(relation: RelationTerm, frame: FrameClass) -> list[list[RelationTerm]] | None:
    """The compositions of which a relation is the union."""
    base = opposite(relation) if is_reversed(relation) else relation
    match base:
        case RelationUnion(left, right):
            paths = [[left], [right]]
        case Composition(left, right):
            paths = [[left, right]]
        case Converse(Converse(inner)):
            paths = [[inner]]
        case BuiltRelation():
            return [[base]] if base is UNIVERSAL is not relation else None
        case _:
            return [[base]] if base is not relation and "symmetric" in frame.get(base, ()) else None
    return paths if base is relation else [list(map(opposite, path[::-1])) for path in paths]
