"""The edges that a class of frames adds to those that the search followed."""

from collections import defaultdict
from typing import TypeAlias

from logic.prover.building.unfolding import Sketch, check_size
from logic.prover.deadline import Deadline
from logic.prover.rules import Rules
from logic.relations import BuiltRelation, Converse, Relation

Seen: TypeAlias = dict[int, set[int]]
Successors: TypeAlias = dict[Relation, Seen]


def closed(rules: Rules, sketch: Sketch, deadline: Deadline) -> Successors:
    """The least plain relations that have the sketch's edges and their properties.

    For seriality, a dead end gets a loop.
    """
    worlds = range(len(sketch.letters))
    successors: Successors = {r: {} for r in rules.properties if not isinstance(r, BuiltRelation)}
    for source, target, relation in sketch.edges:
        deadline.check()
        if isinstance(relation, Converse):
            source, target, relation = target, source, relation.operand
        if not isinstance(relation, BuiltRelation):
            successors.setdefault(relation, {}).setdefault(source, set()).add(target)
    for relation, rows in successors.items():
        if not (has := rules.properties.get(relation)):
            continue
        if "symmetric" in has:
            for source, target in [(v, w) for v, seen in rows.items() for w in seen]:
                rows.setdefault(target, set()).add(source)
        if "reflexive" in has:
            for world in worlds:
                rows.setdefault(world, set()).add(world)
        if "euclidean" in has:
            _join_clusters(rows, "transitive" in has, deadline)
        elif "transitive" in has:
            _join_paths(rows, deadline)
        if "serial" in has:
            rows |= {world: {world} for world in worlds if world not in rows}
    return successors


def _join_paths(rows: Seen, deadline: Deadline) -> None:
    """Later worlds come first, since they mostly lie deeper and are then complete."""
    done: set[int] = set()
    edges = 0
    for world in sorted(rows, reverse=True):
        seen, stack = rows[world], list(rows[world])
        while stack:
            deadline.check()
            fresh = rows.get(step := stack.pop(), seen) - seen
            seen |= fresh
            if step not in done:
                stack += fresh
        done.add(world)
        edges += len(seen)
        check_size(0, edges)


def _join_clusters(rows: Seen, is_transitive: bool, deadline: Deadline) -> None:
    """Worlds that have a predecessor form clusters, in which each sees all."""
    targets = set().union(*rows.values())
    links: dict[int, list[int]] = defaultdict(list)
    for source, seen in rows.items():
        deadline.check()
        first = source if source in targets else min(seen)
        links[first] += seen
        for target in seen:
            links[target].append(first)
    cluster_of: Seen = {}
    for first in targets:
        cluster: set[int] = set()
        stack = [first]
        while stack:
            deadline.check()
            if (world := stack.pop()) not in cluster_of:
                cluster_of[world] = cluster
                cluster.add(world)
                stack += links[world]
    if is_transitive:
        rows |= {source: cluster_of[min(seen)] for source, seen in rows.items()}
    rows |= cluster_of
    check_size(0, sum(map(len, rows.values())))
