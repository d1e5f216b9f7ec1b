"""Successors that mirror each other.

*Flipping* a letter negates it everywhere. If a model satisfies some literals, then the model with
a letter flipped in every world satisfies the flipped literals. So under boxes that are symmetric
in ``p``, a successor for ``a & p`` gives one for ``a & ~p`` without any search.
"""

from typing import TypeAlias

from logic.prover.deadline import Deadline
from logic.prover.graph import Graph
from logic.prover.worlds import Arrow, World
from logic.relations import RelationTerm

Solved: TypeAlias = dict[tuple[RelationTerm, frozenset[int]], tuple[list[int], World]]
"""Successors of one world with their requests, by relation and by the letters of the diamond."""

# A new flip costs a pass over the graph. The nodes of all passes are kept within this allowance,
# which grows with the search, so that many letters cannot make the cost quadratic.
ALLOWANCE = 30_000
ALLOWANCE_PER_WORLD = 16

_ABSENT = 0


class Mirroring:
    """Remembers the image of each node under each flip that was tried."""

    def __init__(self, graph: Graph, deadline: Deadline) -> None:
        self._graph, self._deadline = graph, deadline
        self._images: dict[frozenset[int], dict[int, int]] = {}
        self._allowance = ALLOWANCE

    def credit(self) -> None:
        """Count a world that the search had to solve."""
        self._allowance += ALLOWANCE_PER_WORLD

    def note(
        self, solved: Solved, relation: RelationTerm, request: list[int], world: World
    ) -> None:
        """Remember a successor. Its request is a diamond's body, then those of the boxes."""
        solved[relation, frozenset(map(abs, self._letters(request[0])))] = request, world

    def mirror(self, solved: Solved, relation: RelationTerm, request: list[int]) -> Arrow | None:
        """An edge to the image of a solved successor, if that satisfies the request.

        The letters flipped are the conjuncts whose signs differ in the two diamonds.
        """
        own = self._letters(request[0])
        twin = solved.get((relation, frozenset(map(abs, own))))
        if twin is None:
            return None
        satisfied, world = twin
        flips = frozenset(map(abs, own - self._letters(satisfied[0])))
        if not flips or (flips not in self._images and self._allowance < 0):
            return None
        if set(satisfied).issuperset(self._image(literal, flips) for literal in request):
            return relation, world, flips, 1
        return None

    def _letters(self, body: int) -> set[int]:
        conjuncts = self._graph.conjuncts.get(body, (body,))
        return {literal for literal in conjuncts if abs(literal) in self._graph.letters}

    def _image(self, literal: int, letters: frozenset[int]) -> int:
        """The flipped literal, or ``_ABSENT`` if the graph does not have it."""
        graph, images = self._graph, self._images.setdefault(letters, {})
        if literal in images:
            return images[literal]
        self._deadline.check()
        for node in self._deadline.watch(graph.below([literal], self._deadline, skip=images)):
            self._allowance -= 1
            if node in graph.letters:
                image = -node if node in letters else node
            elif node in graph.boxes:
                relation, body = graph.boxes[node]
                image = graph.nodes.get((relation, images[body]), _ABSENT)
            else:
                conjuncts = sorted(map(images.__getitem__, graph.conjuncts[node]))
                image = graph.nodes.get(tuple(conjuncts), _ABSENT)
            images[node], images[-node] = image, -image
        return images[literal]
