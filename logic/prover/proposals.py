"""What an assignment asks of a world's successors."""

from collections.abc import Container, Mapping, Sequence
from types import MappingProxyType
from typing import TypeAlias

from logic.prover.graph import Graph
from logic.prover.rules import Demanded, Rules
from logic.prover.worlds import World
from logic.relations import RelationTerm

Demands: TypeAlias = dict[Demanded, None]


class Proposal:
    """All that is kept by relation is about the successors by that relation."""

    carried: Mapping[RelationTerm, Container[int]] = MappingProxyType({})
    """The part of ``passed`` that is boxes of the world itself."""
    barred: Mapping[RelationTerm, Sequence[int]] = MappingProxyType({})
    """The boxes whose demands the world does not meet."""
    counts: Mapping[RelationTerm, list[int]] = MappingProxyType({})
    """Where there are graded literals: those, with the relation's diamonds."""
    true: Container[int] = ()

    def __init__(self, diamonds: list[int], passed: Mapping[RelationTerm, list[int]]) -> None:
        """``passed`` is what each successor must satisfy."""
        self.diamonds, self.passed = diamonds, passed


def plain_proposal(graph: Graph, needed: set[int]) -> Proposal:
    """In K, from the boxes and diamonds that a world needs."""
    passed: dict[RelationTerm, list[int]] = {}
    diamonds = []
    for literal in needed:
        if literal < 0:
            diamonds.append(literal)
            continue
        relation, body = graph.boxes[literal]
        if relation in passed:
            passed[relation].append(body)
        else:
            passed[relation] = [body]
    return Proposal(diamonds, passed)


def proposal(rules: Rules, world: World, true: set[int], demands: Demands) -> Proposal:
    """In any class, from the literals that a world justifies. It also sets the world's boxes."""
    graph, literals = rules.graph, world.literals
    boxes: dict[RelationTerm, list[int]] = {}
    diamonds: dict[RelationTerm, list[int]] = {}
    counts: dict[RelationTerm, list[int]] = {}
    for literal in literals:
        if literal in graph.boxes:
            boxes.setdefault(graph.boxes[literal][0], []).append(literal)
        elif -literal in graph.boxes:
            relation, negated_body = graph.boxes[-literal]
            if not (-negated_body in literals and relation in rules.reflexive):
                diamonds.setdefault(relation, []).append(literal)
        elif abs(literal) in graph.counts:
            counts.setdefault(graph.counts[abs(literal)][0], []).append(literal)
    for relation, diamond in rules.unprompted(boxes, counts):
        diamonds.setdefault(relation, [diamond])
    world.boxes = boxes

    passed, carried = {}, {}
    for relation in diamonds | counts:
        carried[relation] = set(rules.carried(relation, boxes))
        bodies = (graph.boxes[box][1] for box in boxes.get(relation, ()))
        passed[relation] = list(carried[relation].union(bodies))
        if relation in counts:
            counts[relation] += diamonds.pop(relation, ())
        elif rules.has(relation, "functional"):  # each diamond has become a box as well
            del diamonds[relation][1:]
    barred: dict[RelationTerm, list[int]] = {}
    for relation, demand, box in demands:
        if demand not in literals:
            barred.setdefault(relation, []).append(box)
    asked = Proposal([diamond for some in diamonds.values() for diamond in some], passed)
    asked.carried, asked.barred, asked.counts, asked.true = carried, barred, counts, true
    return asked
