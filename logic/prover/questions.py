"""What can be asked of the prover. Each question is one of satisfiability."""

from logic.formula import Formula, Iff, Not, check_formula
from logic.model import KripkeModel
from logic.prover.deadline import Deadline
from logic.prover.graph import Graph, convert
from logic.prover.search import search


def is_satisfiable(f: Formula, *, timeout: float | None = None) -> bool:
    """Whether the formula holds in some model."""
    graph, deadline = Graph(), Deadline(timeout)
    return search(graph, convert(graph, check_formula(f), deadline), deadline) is not None


def is_valid(f: Formula, *, timeout: float | None = None) -> bool:
    """Whether the formula holds in every model."""
    return not is_satisfiable(Not(f), timeout=timeout)


def equivalent(f: Formula, g: Formula, *, timeout: float | None = None) -> bool:
    """Whether two formulas hold in the same models."""
    return is_valid(Iff(f, g), timeout=timeout)


def find_model(f: Formula, *, timeout: float | None = None) -> KripkeModel | None:
    """A model in which the formula holds, or ``None``."""
    graph, deadline = Graph(), Deadline(timeout)
    root = search(graph, convert(graph, check_formula(f), deadline), deadline)
    if root is None:
        return None
    order, names, edges = [root], {id(root): "w0"}, []
    for world in order:
        for relation, successor in world.successors:
            if id(successor) not in names:
                names[id(successor)] = f"w{len(order)}"
                order.append(successor)
            edges.append((names[id(world)], names[id(successor)], relation))
    worlds = {names[id(w)]: [graph.letters[p] for p in w.letters] for w in order}
    return KripkeModel(worlds, edges, "w0")


def countermodel(f: Formula, *, timeout: float | None = None) -> KripkeModel | None:
    """A model in which the formula is false, or ``None``."""
    return find_model(Not(f), timeout=timeout)
