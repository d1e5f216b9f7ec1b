"""Successors that mirror each other.

*Flipping* a letter negates it everywhere. If a model satisfies some literals, then the model with
a letter flipped in every world satisfies the flipped literals. So under boxes that are symmetric
in ``p``, a successor for ``a & p`` gives one for ``a & ~p`` without any search.
"""

from logic.prover.deadline import Deadline
from logic.prover.graph import Graph

_ABSENT = 0


class Symmetry:
    """Remembers the image of each node under each flip that was tried."""

    def __init__(self, graph: Graph, deadline: Deadline) -> None:
        self._graph, self._deadline = graph, deadline
        self._images: dict[frozenset[int], dict[int, int]] = {}

    def outline(self, body: int) -> frozenset[int]:
        """The letters among the conjuncts of a body, without their signs."""
        return frozenset(map(abs, self._letters(body)))

    def flips(self, solved: int, body: int, boxes: list[int]) -> frozenset[int] | None:
        """Letters whose flip turns a model of ``solved`` into one of ``body``, under the boxes.

        The two bodies have one outline, and only the letters on which they differ are tried.
        """
        letters = frozenset(map(abs, self._letters(solved) - self._letters(body)))
        if not letters:
            return None
        if letters not in self._images:
            self._images[letters] = {}
        satisfied = {solved, *boxes}
        images = (self._image(literal, letters) for literal in (body, *boxes))
        return letters if satisfied.issuperset(images) else None

    def _letters(self, body: int) -> set[int]:
        conjuncts = self._graph.conjuncts.get(body, (body,))
        return {literal for literal in conjuncts if abs(literal) in self._graph.letters}

    def _image(self, literal: int, letters: frozenset[int]) -> int:
        """The flipped literal, or ``_ABSENT`` if the graph does not have it."""
        graph, images = self._graph, self._images[letters]
        if literal in images:
            return images[literal]
        for node in graph.below([literal], self._deadline, skip=images):
            self._deadline.check()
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
