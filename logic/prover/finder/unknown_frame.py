"""The clauses that say: a model of the class with so many worlds satisfies the formula at world 0.

Each possible edge is a variable, and each diamond that may have to be true chooses its witness.
Choices come in a fixed order, and each may take only the first world that none before it took. That
leaves one of the many numberings of a model (Claessen and Sörensson, 2003).
"""

from collections.abc import Sequence
from itertools import product
from typing import TypeAlias

from logic.errors import InputError
from logic.formula import Formula, Iff, Implies, Modality, Not, conjunction, operands, subformulas
from logic.frames import FrameClass, Properties
from logic.frames.membership import essential_when_finite
from logic.frames.sentences import ground_sentences
from logic.prover.finder.circuit import Circuit, truth_literals
from logic.prover.graph import FALSE, TRUE
from logic.relations import (
    ANY,
    UNIVERSAL,
    Composition,
    Converse,
    RelationTerm,
    RelationUnion,
    Star,
    subrelations,
)

_Matrix: TypeAlias = list[list[int]]


class Encoding:
    """``frame`` lists every plain relation of the model, also those without properties."""

    def __init__(
        self,
        circuit: Circuit,
        size: int,
        goal: Formula,
        assumptions: Sequence[Formula],
        frame: FrameClass,
    ) -> None:
        self._circuit, self._size, self._worlds = circuit, size, range(size)
        self.edges = {relation: self._plain(properties) for relation, properties in frame.items()}
        self._matrices: dict[RelationTerm, _Matrix] = dict(self.edges.items())
        self._choices: list[_Matrix] = [[] for _ in self._worlds]
        """For each world, the choices made there, last first: a literal for each candidate."""
        self.truth: dict[Formula, list[int]] = {}
        assumed = conjunction(assumptions)
        order = subformulas(goal & assumed)[:-1]
        self._needs = _needs(order, {(goal, 1): 1} | {(assumed, 1): size}, size)
        for f in order:
            width = max(self._needs.get((f, 1), 0), self._needs.get((f, -1), 0))
            self.truth[f] = truth_literals(circuit, f, width, self.truth, self._diamonds)
        for literal in (self.truth[goal][0], *self.truth[assumed]):
            circuit.require(literal)
        self._break_symmetry()

    def _plain(self, properties: Properties) -> _Matrix:
        circuit, worlds = self._circuit, self._worlds
        circuit.spend(self._size**2)
        edge = [[circuit.variable() for _ in worlds] for _ in worlds]
        meetings = {frozenset[int](): FALSE}
        for word in essential_when_finite(properties):
            for premises, edges, meet in ground_sentences(word, self._size):
                if meet not in meetings:
                    shared = [circuit.all_of([edge[u][v] for u in meet]) for v in worlds]
                    meetings[meet] = circuit.any_of(shared)
                absent = [-edge[u][v] for u, v in premises]
                circuit.require(*absent, *[edge[u][v] for u, v in edges], meetings[meet])
        return edge

    def _matrix(self, relation: RelationTerm) -> _Matrix:
        if relation not in self._matrices:
            for part in reversed(list(subrelations(relation))):
                if part not in self._matrices:
                    self._matrices[part] = self._built(part)
        return self._matrices[relation]

    def _built(self, relation: RelationTerm) -> _Matrix:
        all_of, any_of = self._circuit.all_of, self._circuit.any_of
        known, worlds = self._matrices, self._worlds
        if relation is UNIVERSAL:
            return [[TRUE] * self._size] * self._size
        if relation is ANY:
            return self._union(list(self.edges.values()))
        match relation:
            case Converse(operand):
                return [list(column) for column in zip(*known[operand], strict=True)]
            case RelationUnion(left, right):
                return self._union([known[left], known[right]])
            case Composition(left, right):
                columns = list(zip(*known[right], strict=True))
                return [
                    [any_of(map(all_of, zip(row, column, strict=True))) for column in columns]
                    for row in known[left]
                ]
            case Star(operand):  # Warshall's algorithm
                path = [[TRUE if u == v else known[operand][u][v] for v in worlds] for u in worlds]
                for via, u, v in product(worlds, repeat=3):
                    path[u][v] = any_of((path[u][v], all_of((path[u][via], path[via][v]))))
                return path
        raise InputError(f"the search for small models cannot handle the relation {relation}")

    def _union(self, matrices: list[_Matrix]) -> _Matrix:
        any_of, worlds = self._circuit.any_of, self._worlds
        return [[any_of([edge[u][v] for edge in matrices]) for v in worlds] for u in worlds]

    def _diamonds(self, f: Modality, sign: int, body: list[int]) -> list[int]:
        """Literals that are bound to the truth only in the directions that matter."""
        circuit = self._circuit
        maybe_true, maybe_false = (self._needs.get((f, s), 0) for s in (sign, -sign))
        width = max(maybe_true, maybe_false)
        if not 0 < f.count <= self._size:
            return [FALSE if f.count else TRUE] * width
        edge, found = self._matrix(f.relation), []
        # Such a formula has one truth value for the whole model.
        distinct = 1 if f.relation is UNIVERSAL else width
        for world in range(distinct):
            found.append(literal := circuit.variable())
            pairs = list(zip(edge[world], body, strict=True))
            if world < maybe_true:
                self._choose_witnesses(world, literal, f.count, pairs)
            if world < maybe_false and f.count == 1:
                for seen, satisfies in pairs:
                    circuit.require(-seen, -satisfies, literal)
            elif world < maybe_false:
                witnesses = list(map(circuit.all_of, pairs))
                circuit.require(-circuit.at_least(f.count, witnesses), literal)
        return found * (width // distinct)

    def _choose_witnesses(
        self, world: int, diamond: int, count: int, pairs: list[tuple[int, int]]
    ) -> None:
        """If the diamond is true, it chooses ``count`` witnesses in ascending order."""
        circuit = self._circuit
        choices: _Matrix = []
        for _ in range(count):
            choice = [circuit.variable() for _ in pairs]
            circuit.require(-diamond, *choice)
            for candidate, (seen, satisfies) in enumerate(pairs):
                for consequence in (diamond, seen, satisfies):
                    circuit.require(-choice[candidate], consequence)
                if choices:
                    circuit.require(-choice[candidate], *choices[-1][:candidate])
            choices.append(choice)
        self._choices[world] += reversed(choices)

    def _break_symmetry(self) -> None:
        circuit = self._circuit
        taken = [FALSE] * self._size
        for world, choices in enumerate(self._choices):
            taken[world] = TRUE
            for choice in reversed(choices):
                for later in range(self._size - 1, world, -1):
                    circuit.require(-choice[later], taken[later - 1])
                    taken[later] = circuit.any_of((taken[later], choice[later]))


def _needs(
    order: list[Formula], needs: dict[tuple[Formula, int], int], size: int
) -> dict[tuple[Formula, int], int]:
    """At how many worlds each formula may have to be true (1) or false (-1): the first, or all."""
    for f, sign in product(reversed(order), (1, -1)):
        if worlds := needs.get((f, sign)):
            for position, operand in enumerate(operands(f)):
                flips = isinstance(f, Not) or (isinstance(f, Implies) and position == 0)
                for own in (1, -1) if isinstance(f, Iff) else (-sign if flips else sign,):
                    wanted = size if isinstance(f, Modality) else worlds
                    needs[operand, own] = max(needs.get((operand, own), 0), wanted)
    return needs
