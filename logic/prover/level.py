"""The propositional side of the worlds at one distance from the root."""

from logic.formula import Relation
from logic.prover.deadline import Deadline
from logic.prover.graph import Graph
from logic.prover.sat import Solver

_MAX_INLINED = 8


class Level:
    """One SAT solver, in which boxes are variables like any other."""

    def __init__(self, graph: Graph, deadline: Deadline) -> None:
        self.graph, self.deadline = graph, deadline
        self.solver = Solver()
        self.local = {1: 1, -1: -1}
        self.literals = {1: 1, -1: -1}
        self.encoded: set[int] = set()
        self.propositional: set[int] = set()
        self.plans: dict[int, tuple[list[int], list[list[int]]]] = {}
        self.true: set[int] = set()

    def variable(self, literal: int) -> int:
        local = self.local.get(literal)
        if local is None:
            local = len(self.local) // 2 + 1
            if literal < 0:
                local = -local
            self.local[literal], self.local[-literal] = local, -local
            self.literals[local], self.literals[-local] = literal, -literal
        return local

    def encode(self, literals: list[int]) -> None:
        graph, add, variable = self.graph, self.solver.add, self.variable
        conjuncts = graph.conjuncts
        stack = list(literals)
        while stack:
            literal = stack.pop()
            if literal in self.encoded:
                continue
            self.deadline.check()
            self.encoded.add(literal)
            local = variable(literal)
            units, clauses = [], []
            if -literal in graph.boxes:
                add((-local, variable(-graph.box(graph.boxes[-literal][0], -1))))
            elif abs(literal) in conjuncts:
                for part in conjuncts.get(literal, (literal,)):
                    if -part in conjuncts and (part == literal or len(conjuncts[-part]) <= 8):
                        options = sorted((-x for x in conjuncts[-part]), key=self.cost)
                        stack += options
                        clauses.append(list(map(variable, options)))
                        add((-local, *clauses[-1]))
                    else:
                        stack.append(part)
                        units.append(variable(part))
                        add((-local, units[-1]))
            else:
                add((local, -local))
            if not graph.depths[abs(literal)]:
                self.propositional.add(local)
            elif abs(literal) in conjuncts:
                self.plans[local] = units, clauses

    def cost(self, literal: int) -> tuple[bool, int]:
        return -literal in self.graph.boxes, self.graph.depths[abs(literal)]

    def solve(self, request: list[int]) -> bool:
        if not self.encoded.issuperset(request):
            self.encode(request)
        self.assumptions = list(map(self.local.__getitem__, request))
        return self.solver.solve(self.assumptions, self.deadline)

    def core(self) -> list[int]:
        return list(map(self.literals.__getitem__, self.solver.core()))

    def forbid(self, literals: list[int]) -> None:
        self.solver.add([-self.variable(x) for x in literals])

    def letters(self) -> list[int]:
        return [self.literals[x] for x in self.true if self.literals.get(x) in self.graph.letters]

    def needs(self) -> tuple[dict[Relation, list[int]], list[tuple[Relation, int]]]:
        true = self.true = set(self.solver.model())
        done = true & self.propositional
        stack = list(self.assumptions)
        boxes: dict[Relation, list[int]] = {}
        diamonds = []
        choices = []
        while stack or choices:
            if not stack:
                for clause in filter(done.isdisjoint, choices[-1]):
                    stack.append(next(filter(true.__contains__, clause)))
                    break
                else:
                    choices.pop()
                continue
            local = stack.pop()
            if local in done:
                continue
            done.add(local)
            if local in self.plans:
                units, clauses = self.plans[local]
                stack += units
                choices.append(iter(clauses))
            else:
                literal = self.literals[local]
                relation, body = self.graph.boxes[abs(literal)]
                if literal > 0:
                    boxes.setdefault(relation, []).append(body)
                else:
                    diamonds.append((relation, -body))
        return boxes, diamonds
