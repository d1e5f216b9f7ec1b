"""Everything about boxes over a few letters, told to the solver at once.

If the body of ``[]a`` is propositional, the box only says that no successor has a valuation that
makes ``a`` false. With k letters, 2^k variables for "some successor has this valuation" capture
exactly how such boxes and diamonds interact, where the search would learn it lemma by lemma.
"""

from logic.prover.evaluation import evaluate
from logic.prover.graph import TRUE
from logic.prover.local import LocalSolver
from logic.prover.tracer import Valuation
from logic.relations import RelationTerm

MAX_LETTERS = 14
# A proof needs a step for each box and valuation. With more letters, the search's lemmas are fewer.
MAX_TRACED_LETTERS = 8
# Bounds on valuations × subformulas: in all, and for each lemma that the search has had to learn.
MAX_CELLS = 2**24
CELLS_PER_LEMMA = 2**16


class Valuations:
    """The variables for one solver's valuations, and the codes that are tied to them so far."""

    def __init__(self, local: LocalSolver) -> None:
        self._local = local
        self._tables: dict[tuple[object, ...], tuple[int, set[int]]] = {}

    def extend(self, lemmas: int) -> None:
        """Tie the boxes and diamonds of depth 1 to valuations, where that is affordable."""
        graph = self._local.graph
        shallow: dict[RelationTerm, dict[int, int]] = {}
        for literal in self._local.encoded:
            if abs(literal) in graph.boxes and graph.depths[abs(literal)] == 1:
                relation, body = graph.boxes[abs(literal)]
                shallow.setdefault(relation, {})[self._local.codes[literal]] = body
        budget = min(MAX_CELLS, lemmas * CELLS_PER_LEMMA)
        most = MAX_TRACED_LETTERS if self._local.tracer else MAX_LETTERS
        for relation, bodies in shallow.items():
            nodes = graph.below(bodies.values(), self._local.deadline)
            letters = [node for node in nodes if node in graph.letters]
            if len(letters) <= most and (cells := len(nodes) << len(letters)) <= budget:
                budget -= cells
                self._tie(relation, bodies, nodes, letters)

    def _tie(
        self, relation: RelationTerm, bodies: dict[int, int], nodes: list[int], letters: list[int]
    ) -> None:
        local, size = self._local, 1 << len(letters)
        if (key := (relation, *letters)) not in self._tables:
            self._tables[key] = local.codes.variables + 1, set()
            local.codes.variables += size
        first, tied = self._tables[key]
        columns = {
            letter: int(("1" * 2**i + "0" * 2**i) * (size >> i + 1), 2)
            for i, letter in enumerate(letters)
        }
        truth = evaluate(local.graph, nodes, size, columns, {})
        for code, body in bodies.items():
            if code in tied:
                continue
            local.deadline.check()
            tied.add(code)
            bits = reversed(f"{truth[-body]:b}")
            against = [variable for variable, bit in enumerate(bits, first) if bit == "1"]
            if code > 0:
                for variable in against:
                    local.sat.add((-code, -variable))
            else:
                local.sat.add((-code, *against))
            if local.tracer:
                seen = [self._diamond(relation, letters, variable - first) for variable in against]
                literal = local.codes.literals[code]
                for clause in [(-literal, -d) for d in seen] if code > 0 else [(-literal, *seen)]:
                    local.tracer.added(local.sat, clause, Valuation())

    def _diamond(self, relation: RelationTerm, letters: list[int], valuation: int) -> int:
        """The literal that a valuation's variable stands for."""
        graph = self._local.graph
        signed = [letter if valuation >> i & 1 else -letter for i, letter in enumerate(letters)]
        return graph.at_least(relation, 1, graph.cube(signed) if signed else TRUE)
