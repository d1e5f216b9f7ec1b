"""What a claim's body says about one example: that it holds, and what it looked like."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import NoReturn

from logic import (
    Formula,
    KripkeModel,
    Undecided,
    check_proof,
    countermodel,
    extension,
    find_proof,
    holds,
    is_valid,
)
from logic.errors import EngineFault, listed
from logic.formula import check_formula, conjunction, relations_in
from logic.frames import Frame, frame_fault, read_frame
from logic.proofs.proof import WrongProofError
from proofs_tests.readings import current_family
from trees import GRADED, MODAL, InvalidTreeError

TIMEOUT = 30.0
"""Seconds for one call of the prover. A typical call takes under a millisecond."""


class Refuted(AssertionError):
    """An example refutes a claim. ``parts`` add to its arguments, and ``None`` takes one away."""

    def __init__(self, reason: str, **parts: object) -> None:
        super().__init__(reason)
        self.reason, self.parts = reason, parts

    def __str__(self) -> str:
        """As pytest shows it: with the formula and the model, as code."""
        shown = {name: part for name, part in self.shown().items() if part is not None}
        return "\n  ".join([self.reason, *(f"{name} = {part!r}" for name, part in shown.items())])

    def shown(self) -> dict[str, object]:
        return self.parts


class Invalid(Refuted):
    """A formula that should be valid is false in a model."""

    def __init__(self, reason: str, formula: Formula, model: KripkeModel) -> None:
        super().__init__(reason, model=model)
        self.formula = formula

    def shown(self) -> dict[str, object]:
        return {"formula": self.formula, **self.parts}


class Blamed(Refuted):
    """Two parts of the engine contradict each other."""

    def __init__(self, how: str, **parts: object) -> None:
        super().__init__(f"the engine is at fault: {how}", **parts)


class LeftOpen(Undecided):
    """An example neither bears a claim out nor refutes it."""


@dataclass
class Notes:
    """What a claim's body has said of the example at hand."""

    nontrivial: bool | None = None
    proved: bool = False
    proofs: int = 0
    observed: dict[str, str] = field(default_factory=dict)
    exhibits: dict[str, object] = field(default_factory=dict)


_notes: ContextVar[Notes] = ContextVar("notes")
_trusting = ContextVar("trusting", default=False)


@contextmanager
def taking_notes() -> Iterator[Notes]:
    """Collect what is said of one example. Outside this, it is dropped."""
    token = _notes.set(notes := Notes())
    try:
        yield notes
    finally:
        _notes.reset(token)


def _current() -> Notes:
    return _notes.get(None) or Notes()


def nontrivial(condition: object) -> None:
    """Say whether this example puts the claim to a real test. A third of them must."""
    _current().nontrivial = bool(condition)


def observe(what: str, value: object) -> None:
    """Count this example under a value, for the report. Keep the values few."""
    _current().observed[what] = ("no", "yes")[value] if isinstance(value, bool) else str(value)


def exhibit(**parts: object) -> None:
    """Show these beside the arguments, should this example turn out to be the counterexample."""
    _current().exhibits.update(parts)


def prove(
    statements: Formula | Mapping[str, Formula],
    model: KripkeModel | None = None,
    *,
    frame: Frame = None,
    assuming: Iterable[Formula] = (),
) -> None:
    """Assert validity twice: at each world of ``model``, and everywhere by a checked proof.

    Several formulas come as a mapping, in which each one's key says what its failure means.
    ``frame`` and ``assuming`` are the prover's. A model that does not meet them is passed over.

    >>> from logic import parse
    >>> prove(parse("[]p -> p"), frame="S4")
    >>> prove({"K is not reflexive": parse("[]p -> p")})
    Traceback (most recent call last):
    proofs_tests.checks.Invalid: K is not reflexive
      formula = parse('[]p -> p')
      model = KripkeModel({'w0': []}, [], 'w0')
    """
    if not isinstance(statements, Mapping):
        statements = {"the model falsifies a formula that should be valid": statements}
    everything = conjunction(dict.fromkeys(map(check_formula, statements.values())))
    assumed = listed(assuming, "assumptions")
    together = conjunction([everything, *assumed]) if assumed else everything
    classes = read_frame(frame, relations_in(together)) if frame is not None else {}
    if model is not None and (
        frame_fault(model, classes) or any(_falsified(model, f) for f in assumed)
    ):
        model = None
    checked = model is None or len(extension(model, everything)) == len(model.worlds)
    if checked and is_proved(everything, classes, assumed):
        _current().proved = True
        return
    for reason, formula in statements.items():
        found = countermodel(formula, frame=classes, assuming=assumed, timeout=TIMEOUT)
        if found is not None:
            if holds(found, formula):
                _disagree("the prover's countermodel satisfies the formula", formula, found)
            raise Invalid(reason, formula, found)
        if model is not None and (false_at := _falsified(model, formula)) is not None:
            _disagree(
                "the model falsifies a formula that the prover calls valid", formula, false_at
            )
    raise Blamed("it rejects a conjunction and accepts each conjunct")


@contextmanager
def trusting_the_prover(trust: bool) -> Iterator[None]:
    """Inside, if ``trust``, no proof is made. A verdict that rests on this must say so."""
    token = _trusting.set(trust)
    try:
        yield
    finally:
        _trusting.reset(token)


def is_proved(f: Formula, frame: Frame = None, assuming: Sequence[Formula] = ()) -> bool:
    """Whether the formula is valid. A yes has a proof that the proof checker has accepted."""
    if _trusting.get():
        return is_valid(f, frame=frame, assuming=assuming, timeout=TIMEOUT)
    try:
        proof = find_proof(f, frame=frame, assuming=assuming, timeout=TIMEOUT)
        if proof is None:
            return False
        check_proof(proof, f, frame=frame, assuming=assuming)
    except (EngineFault, WrongProofError) as error:
        raise Blamed(str(error), formula=f, model=None) from error
    _current().proofs += 1
    return True


def _falsified(model: KripkeModel, f: Formula) -> KripkeModel | None:
    true = extension(model, f)
    false = (world for world in model.worlds if world not in true)
    return next((KripkeModel(model.worlds, model.edges, world) for world in false), None)


def _disagree(how: str, formula: Formula, model: KripkeModel) -> NoReturn:
    raise Blamed(how, formula=formula, model=model)


@contextmanager
def by_construction(what: str) -> Iterator[None]:
    """For a claim that some tree exists: the checks of the tree that we built for it.

    In ``MODAL`` and ``GRADED`` the construction is the proof, so its failure is a refutation.
    In another family some other tree may serve, so the example is left open.
    """
    try:
        yield
    except Blamed:
        raise
    except (AssertionError, InvalidTreeError) as error:
        if current_family() not in (MODAL, GRADED):
            raise LeftOpen(f"{what} fails in this family, though another tree may serve") from error
        if isinstance(error, InvalidTreeError):
            raise Refuted(f"{what} is at fault: {error}") from error
        raise
