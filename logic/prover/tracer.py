"""How the search reports its steps. Each clause that it reports is true at every world."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple, Protocol, TypeAlias

from logic.relations import RelationTerm


class Definition(NamedTuple):
    """The clause is that of one part of a conjunction, or that of a disjunction."""

    literal: int
    part: int


class Axiom(NamedTuple):
    """``T``, ``D``, ``functional``, ``assumption``, ``tautology``, or ``successor``.

    The last is ``<>a -> <>true``.
    """

    name: str


class Demand(NamedTuple):
    """The clause is ``demand | [relation]~box``."""

    relation: RelationTerm


class Failure(NamedTuple):
    """A successor that had to satisfy the ``witness`` of a diamond failed with this core."""

    diamond: int
    witness: Sequence[int]
    core: Sequence[int]


class Shortfall(NamedTuple):
    """Counts cannot be met: given the cores, each successor is in a case that scores nothing."""

    relation: RelationTerm
    weights: dict[int, int]
    cases: Sequence[Sequence[int]]
    cores: Sequence[Sequence[int]]
    passed: Sequence[int]
    """What the cores blame of that which every successor must satisfy."""
    own: int | None
    """On a reflexive relation, the cube that the world satisfies itself."""


class Valuation(NamedTuple):
    """The clause is ``[]a | <>b | …``, and ``a | b | …`` is a tautology."""


Source: TypeAlias = Definition | Axiom | Demand | Failure | Shortfall | Valuation


class Pigeons(NamedTuple):
    """Clauses that a request forces, and fewer sets of their literals that exclude each other."""

    pigeons: list[list[int]]
    holes: list[list[int]]
    forced: list[int]
    """What the request implies through conjunctions and reflexive boxes, from the top down."""
    disjunctions: dict[int, list[int]]
    """Those among that, each with the options that are left."""


class Tracer(Protocol):
    """Is told of each step, in the graph's literals. ``solver`` tells the SAT solvers apart."""

    def added(self, solver: Hashable, clause: Sequence[int], reason: Source) -> None:
        """A solver was given a clause."""

    def refuted(self, solver: Hashable, core: Sequence[int], pigeons: Pigeons | None) -> None:
        """Literals cannot all be true, by the solver's clauses or else by counting pigeons."""
