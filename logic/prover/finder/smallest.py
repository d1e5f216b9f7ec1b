"""The smallest model, by trying one world, then two, and so on."""

from collections.abc import Sequence
from itertools import count, islice

from logic.errors import Undecided, counted
from logic.formula import Atom, Formula, Modality, conjunction, relations_in, subformulas
from logic.frames import FrameClass, Properties, completed
from logic.frames.classes import relation_phrase
from logic.model import KripkeModel, from_flat, generated_names
from logic.models.flat import flat_model_of_keys
from logic.prover.deadline import Deadline
from logic.prover.finder.circuit import Circuit, OutOfRoom
from logic.prover.finder.unknown_frame import Encoding
from logic.relations import ANY, Relation, subrelations

MAX_SEARCHED_WORLDS = 128

# Without a timeout, so many worlds are always tried, and more within an allowance of work. Work is
# counted in clauses and not in seconds, so that the bound reached is the same on every machine.
ALWAYS_SEARCHED = 8
_ALLOWANCE = 150_000
_COST_OF_AN_ATTEMPT = 2_000

_MOST_DROPPED = 300


def smallest_model(
    f: Formula,
    assumptions: Sequence[Formula],
    frame: FrameClass,
    deadline: Deadline,
    most: int | None = None,
) -> KripkeModel:
    """A model of the class and the assumptions that satisfies ``f``, with the fewest worlds.

    ``most`` is the size of a model that is known to exist. Finding none raises ``Undecided``.
    """
    relations = _relations(f & conjunction(assumptions), frame)
    is_rationed = most is None and not deadline.is_set
    allowance, ruled_out, ending = _ALLOWANCE, 0, ", which is as far as it goes"
    try:
        for size in range(1, min(most or MAX_SEARCHED_WORLDS, MAX_SEARCHED_WORLDS) + 1):
            rationed = is_rationed and size > ALWAYS_SEARCHED
            with Circuit(deadline, allowance if rationed else None) as circuit:
                encoding = Encoding(circuit, size, f, assumptions, relations)
                if _solve_within_room(circuit) if rationed else circuit.solve():
                    return _model(circuit, encoding, size)
                if rationed:
                    allowance = circuit.room
            ruled_out = size
    except OutOfRoom:
        if rationed:
            ending = "; give a timeout to search further"
    except Undecided as error:
        if not ruled_out:
            raise
        ending = f"; there was {error}"
    if not ruled_out:
        raise Undecided("the formula is too large for the search for small models")
    bound = counted(ruled_out, "world")
    raise Undecided(f"a search found nothing in the models of up to {bound}{ending}")


def _relations(f: Formula, frame: FrameClass) -> dict[Relation, Properties]:
    """The plain relations that a model needs, with their properties when finite."""
    relations = dict.fromkeys(relations_in(f), frozenset[str]()) | dict(frame)
    for relation, properties in frame.items():
        finite = properties | {"gl"} if {"transitive", "irreflexive"} <= properties else properties
        if {"serial", "gl"} <= completed(finite):
            raise Undecided(
                f"every model is infinite, since {relation_phrase(relation)} is serial, "
                "transitive and irreflexive"
            )
    terms = {g.relation: None for g in subformulas(f) if isinstance(g, Modality)}
    if any(part is ANY for term in terms for part in subrelations(term)):
        # One more relation stands for all those that `.` follows and the formula does not name.
        names = (None if i == 0 else "other" + "_" * (i - 1) for i in count())
        relations = {next(r for r in names if r not in relations): frozenset(), **relations}
    return relations


def _solve_within_room(circuit: Circuit) -> bool:
    while (answer := circuit.solver.attempt(())) is None:
        circuit.spend(_COST_OF_AN_ATTEMPT)
    return answer


def _model(circuit: Circuit, encoding: Encoding, size: int) -> KripkeModel:
    edges = {r: [edge for row in rows for edge in row] for r, rows in encoding.edges.items()}
    letters = {f.name: at for f, at in encoding.truth.items() if isinstance(f, Atom)}
    true = _fewest_true(circuit, [v for part in (*edges.values(), *letters.values()) for v in part])
    true_at = {p: [w for w, v in enumerate(at) if v in true] for p, at in letters.items()}
    keys = {r: {key for key, v in enumerate(part) if v in true} for r, part in edges.items()}
    flat = flat_model_of_keys(
        size, {p: at for p, at in true_at.items() if at}, {r: k for r, k in keys.items() if k}
    )
    return from_flat(flat, 0, generated_names(size))


def _fewest_true(circuit: Circuit, variables: list[int]) -> set[int]:
    """The true ones, after dropping the edges and letters that are easily done without."""
    true = set(circuit.solver.model()).intersection(variables)
    for dropped in islice((v for v in variables if v in true), _MOST_DROPPED):
        try:
            circuit.deadline.check()
        except Undecided:  # there is an answer already
            break
        if circuit.solver.attempt([-v for v in variables if v == dropped or v not in true]):
            true.intersection_update(circuit.solver.model())
    return true
