"""Refutation by counting, for the pigeonhole principle, on which SAT takes exponential time.

A *pigeon* is a clause that shares no literal with another pigeon, and a *hole* is a set of literals
that exclude each other. If the pigeons cannot be matched to holes of their own, the clauses are
unsatisfiable. Pigeons and holes are chosen greedily, so a miss proves nothing.
"""

from collections import defaultdict

from logic.prover.deadline import Deadline
from logic.prover.graph import Graph
from logic.prover.rules import Rules
from logic.prover.tracer import Pigeons


def too_many_pigeons(rules: Rules, request: list[int], deadline: Deadline) -> Pigeons | None:
    """Why the literals cannot all hold, if it is that. About linear, apart from the matching."""
    forced = _forced(rules, request, deadline)
    clauses = _open_clauses(rules.graph, forced, deadline)
    excludes: dict[int, set[int]] = defaultdict(set)
    for clause in clauses.values():
        deadline.check()
        if len(clause) == 2:
            a, b = clause
            excludes[-a].add(-b)
            excludes[-b].add(-a)

    pigeons: list[list[int]] = []
    owner: dict[int, int] = {}
    for clause in sorted(clauses.values(), key=len, reverse=True):
        deadline.check()
        if all(literal in excludes and literal not in owner for literal in clause):
            owner.update(dict.fromkeys(clause, len(pigeons)))
            pigeons.append(clause)

    hole: dict[int, int] = {}
    for first in owner:
        if first not in hole:
            hole[first] = first
            candidates = excludes[first]
            for literal in sorted(candidates):
                deadline.check()
                free = literal in owner and literal not in hole and owner[literal] != owner[first]
                if free and literal in candidates:
                    hole[literal] = first
                    candidates = candidates & excludes[literal]
    crowd = _crowd([[hole[literal] for literal in pigeon] for pigeon in pigeons], deadline)
    holes: dict[int, list[int]] = defaultdict(list)
    for number in crowd:
        for literal in pigeons[number]:
            holes[hole[literal]].append(literal)
    if not crowd:
        return None
    return Pigeons([pigeons[number] for number in crowd], [*holes.values()], [*forced], clauses)


def _forced(rules: Rules, request: list[int], deadline: Deadline) -> dict[int, None]:
    """The literals that follow through conjunctions and reflexive boxes, each after its cause."""
    graph = rules.graph
    true: dict[int, None] = {}
    stack = list(request)
    while stack:
        deadline.check()
        if (literal := stack.pop()) not in true:
            true[literal] = None
            stack += graph.conjuncts.get(literal, ())
            if literal in graph.boxes and (body := rules.consequence(literal)):
                stack.append(body)
    return true


def _open_clauses(graph: Graph, true: dict[int, None], deadline: Deadline) -> dict[int, list[int]]:
    """The disjunctions among the true literals, after dropping what the others decide."""
    clauses = {}
    for literal in true:
        deadline.check()
        if -literal in graph.conjuncts:
            clause = [-operand for operand in graph.conjuncts[-literal] if operand not in true]
            if true.keys().isdisjoint(clause):
                clauses[literal] = clause
    return clauses


def _crowd(options: list[list[int]], deadline: Deadline) -> list[int]:
    """Pigeons that have fewer holes between them (Hall's theorem), found by augmenting paths."""
    tenant: dict[int, int] = {}
    home: dict[int, int] = {}
    for newcomer in range(len(options)):
        wanted_by: dict[int, int] = {}
        queue = [newcomer]
        for pigeon in queue:
            deadline.check()
            reached = [hole for hole in dict.fromkeys(options[pigeon]) if hole not in wanted_by]
            wanted_by.update(dict.fromkeys(reached, pigeon))
            vacant = next((hole for hole in reached if hole not in tenant), None)
            if vacant is not None:
                break
            queue += (tenant[hole] for hole in reached)
        else:
            return queue
        while vacant is not None:
            pigeon = tenant[vacant] = wanted_by[vacant]
            home[pigeon], vacant = vacant, home.get(pigeon)
    return []
