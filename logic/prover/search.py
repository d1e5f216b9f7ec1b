"""The search for a model."""

from collections.abc import Generator
from typing import NamedTuple

from logic.formula import Relation
from logic.prover.deadline import Deadline
from logic.prover.graph import FALSE, TRUE, Graph
from logic.prover.level import Level


class World(NamedTuple):
    letters: list[int]
    successors: list[tuple[Relation, "World"]]


def search(graph: Graph, root: int, deadline: Deadline) -> World | None:
    if abs(root) == TRUE:
        return World([], []) if root == TRUE else None
    levels: list[Level] = []
    pools: list[tuple[list[World], dict[int, int]]] = []

    def visit(depth: int, request: list[int]) -> Generator:
        if depth == len(levels):
            levels.append(Level(graph, deadline))
            pools.append(([], {}))
        level = levels[depth]
        worlds, masks = pools[depth]
        mask = -1
        for x in request:
            mask &= masks.get(x, 0)
        if mask:
            return worlds[mask.bit_length() - 1]
        while level.solve(request):
            boxes, diamonds = level.needs()
            successors = []
            for relation, body in diamonds:
                bodies = boxes.get(relation, [])
                found = yield [*bodies, body]
                if type(found) is list:
                    lemma = [graph.box(relation, x) for x in found if x != body or x in bodies]
                    other = -body if len(lemma) < len(found) else FALSE
                    level.forbid([*lemma, -graph.box(relation, other)])
                    break
                successors.append((relation, found))
            else:
                for x in request:
                    masks[x] = masks.get(x, 0) | 1 << len(worlds)
                worlds.append(World(level.letters(), successors))
                return worlds[-1]
        return level.core()

    stack = [visit(0, [root])]
    found = None
    try:
        while stack:
            try:
                request = stack[-1].send(found)
            except StopIteration as stop:
                found = stop.value
                stack.pop()
            else:
                found = None
                stack.append(visit(len(stack), request))
    finally:
        for level in levels:
            level.solver.close()
    return found if type(found) is World else None
