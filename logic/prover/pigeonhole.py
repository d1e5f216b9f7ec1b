"""Refutation by counting, for the pigeonhole principle, on which SAT takes exponential time.

A *pigeon* is a clause that shares no literal with another pigeon, and a *hole* is a set of literals
that exclude each other. If the pigeons cannot be matched to holes of their own, the clauses are
unsatisfiable. Pigeons and holes are chosen greedily, so a miss proves nothing.
"""

from collections import defaultdict
from collections.abc import Sequence

from logic.prover.deadline import Deadline
from logic.prover.graph import Graph


def too_many_pigeons(graph: Graph, request: list[int], deadline: Deadline) -> bool:
    """True only if the literals cannot all hold. About linear, apart from the matching."""
    clauses = _forced_clauses(graph, request, deadline)
    excludes: dict[int, set[int]] = defaultdict(set)
    for clause in clauses:
        deadline.check()
        if len(clause) == 2:
            a, b = clause
            excludes[-a].add(-b)
            excludes[-b].add(-a)

    pigeons: list[Sequence[int]] = []
    owner: dict[int, int] = {}
    for clause in sorted(clauses, key=len, reverse=True):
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
    return not _can_match([[hole[literal] for literal in pigeon] for pigeon in pigeons], deadline)


def _forced_clauses(graph: Graph, request: list[int], deadline: Deadline) -> list[list[int]]:
    """The disjunctions among the conjuncts, after dropping what the other conjuncts decide."""
    true: set[int] = set()
    stack = list(request)
    while stack:
        deadline.check()
        if (literal := stack.pop()) not in true:
            true.add(literal)
            stack += graph.conjuncts.get(literal, ())
    clauses = []
    for literal in true:
        deadline.check()
        if -literal in graph.conjuncts:
            clause = [-operand for operand in graph.conjuncts[-literal] if operand not in true]
            if true.isdisjoint(clause):
                clauses.append(clause)
    return clauses


def _can_match(options: list[list[int]], deadline: Deadline) -> bool:
    """Whether each pigeon can have one of its holes to itself, by augmenting paths."""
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
            return False
        while vacant is not None:
            pigeon = tenant[vacant] = wanted_by[vacant]
            home[pigeon], vacant = vacant, home.get(pigeon)
    return True
