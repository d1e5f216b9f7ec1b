"""What the properties of a relation add to the search.

Every clause is true at every world of the class, so a property only adds clauses, passes more to a
successor, or lets a successor *demand* something of its parent. The model's edges are closed under
the properties afterwards, and these rules see to it that no box is made false by that.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import TypeAlias

from logic.frames import Properties
from logic.prover.graph import FALSE, TRUE, Graph
from logic.prover.reduction import opposite
from logic.relations import UNIVERSAL, Converse, RelationTerm

ByRelation: TypeAlias = Mapping[RelationTerm, Sequence[int]]

_LOOPING = frozenset({"symmetric", "transitive", "euclidean"})


class Rules:
    """The rules for one graph, given each relation's properties and the assumptions' literals."""

    def __init__(
        self, graph: Graph, properties: Mapping[RelationTerm, Properties], assumed: Sequence[int]
    ) -> None:
        self.graph, self.properties = graph, properties
        self.assumed = [literal for literal in assumed if literal != TRUE]
        self.is_plain = not (properties or self.assumed or graph.built or graph.counts)
        """Whether this is K, where a world's boxes and diamonds are all that matters."""
        self.counted = {relation for relation, _, _ in graph.counts.values()}
        self.reflexive = {r for r in properties if self.has(r, "reflexive")}
        self.serial = [r for r in properties if self.has(r, "serial") and r not in self.reflexive]
        self.has_universal = self.has(UNIVERSAL, "euclidean")
        self.looks_back: dict[RelationTerm, RelationTerm] = {}
        """For an edge's relation, the one by which its target sees its source."""
        for relation in graph.built:
            if isinstance(relation, Converse):
                self.looks_back |= {relation: opposite(relation), opposite(relation): relation}
        self.looks_back |= {r: r for r in properties if self.has(r, "symmetric")}
        self.has_demands = bool(self.looks_back) or any(
            self.has(relation, "euclidean") for relation in properties
        )
        self.has_loops = bool(self.assumed or self.has_demands) or any(
            words & _LOOPING for words in properties.values()
        )
        """Whether requests may fail to get shallower, so that a branch has to end in a loop."""
        self.survive_flips = not (self.assumed or self.has_demands or self.counted)
        """Whether a successor and all that it reaches stand alone, so that it may be mirrored."""

    def has(self, relation: RelationTerm, word: str) -> bool:
        """Whether the search gives the relation a property."""
        return word in self.properties.get(relation, ())

    def consequence(self, literal: int) -> int | None:
        """What a box or a diamond implies at its own world, by the axiom T or by functionality."""
        relation, body = self.graph.boxes[abs(literal)]
        if literal > 0:
            return body if relation in self.reflexive else None
        return self.graph.box(relation, -body) if self.has(relation, "functional") else None

    def witness(self, diamond: int) -> list[int]:
        """What a successor must satisfy for a diamond's own sake.

        Where no path rises for ever, there is a last such successor, and it ends no loop.
        """
        graph = self.graph
        relation, negated_body = graph.boxes[-diamond]
        if self.has(relation, "gl"):
            return [-negated_body, -diamond]
        if self.has(relation, "grz"):
            return [-negated_body, graph.box(relation, -graph.cube([negated_body, diamond]))]
        return [-negated_body]

    def carried(self, relation: RelationTerm, boxes: ByRelation) -> list[int]:
        """The boxes of a world that also hold at its successors."""
        own = boxes.get(relation, ())
        if self.has(relation, "transitive"):
            kept = list(own)
        elif self.has(relation, "euclidean"):
            kept = [box for box in own if self._is_double(box)]
        else:
            kept = []
        if self.has_universal and relation is not UNIVERSAL:
            kept += boxes.get(UNIVERSAL, ())
        return kept

    def demands(self, relation: RelationTerm, boxes: ByRelation) -> Iterator[tuple[int, int]]:
        """What a successor with these boxes needs of its parent, each with the box that needs it.

        A Euclidean relation ends up with the same boxes at both ends of each edge.
        """
        graph = self.graph
        if relation in self.looks_back:
            back = self.looks_back[relation]
            for box in boxes.get(back, ()):
                yield graph.boxes[box][1], box
                if self.has(back, "transitive"):
                    yield box, box
        if self.has(relation, "euclidean"):
            for box in boxes.get(relation, ()):
                yield box, box
                if not self.has(relation, "transitive") and not self._is_double(box):
                    yield graph.box(relation, box), box
        if self.has_universal:
            yield from ((box, box) for box in boxes.get(UNIVERSAL, ()))

    def unprompted(
        self, boxes: ByRelation, counts: ByRelation
    ) -> Iterator[tuple[RelationTerm, int]]:
        """``<>true`` for each serial relation on which a mere loop might break something."""
        for relation in self.serial:
            back = self.looks_back.get(relation, relation)
            if relation in boxes or back in boxes or relation in counts:
                yield relation, -self.graph.box(relation, FALSE)

    def _is_double(self, box: int) -> bool:
        relation, body = self.graph.boxes[box]
        return body in self.graph.boxes and self.graph.boxes[body][0] == relation
