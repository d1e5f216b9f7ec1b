"""What one shard of work found, and how one example adds to it."""

from __future__ import annotations

import linecache
import traceback
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from hypothesis.errors import HypothesisException

from logic import Formula, KripkeModel, LogicError, Undecided
from logic.errors import EngineFault, brief
from logic.formats.documents import as_json
from proofs_tests.checks import Blamed, Invalid, LeftOpen, Notes, Refuted, taking_notes
from proofs_tests.strategies.decisions import DecisionLog
from trees import ModalTree


class BrokenAssertion(NamedTuple):
    """The assertion that a counterexample breaks."""

    message: str
    file: str
    line: int

    def reason(self) -> str:
        """Its message, or else its source, which a worker may not have had."""
        source = linecache.getline(self.file, self.line).strip()
        return self.message or (f"this fails: {source}" if source else "an assertion fails")


@dataclass
class Tally:
    """The examples that got a verdict, up to the first one that refutes the claim."""

    examples: int = 0
    nontrivial: int = 0
    proved: int = 0
    proofs: int = 0
    """Those that the proof checker accepted."""
    unproved: int = 0
    """The non-trivial examples for which nothing was proved."""
    observed: Counter[tuple[str, str]] = field(default_factory=Counter)
    decisions: DecisionLog = field(default_factory=DecisionLog)
    seconds: float = 0.0
    doubt: str | None = None
    """Why an example, or the whole shard, has no verdict."""
    timed_out: bool = False
    counterexample: dict[str, Any] | None = None
    failure: BrokenAssertion | None = None

    @property
    def is_clean(self) -> bool:
        """Whether every example so far bore the claim out."""
        return self.counterexample is None and self.doubt is None

    def add(self, later: Tally) -> None:
        """Take in the next shard. After a refutation, nothing more counts."""
        if self.counterexample is None:
            self.examples += later.examples
            self.nontrivial += later.nontrivial
            self.proved += later.proved
            self.proofs += later.proofs
            self.unproved += later.unproved
            self.observed.update(later.observed)
            self.decisions.add(later.decisions)
            self.seconds += later.seconds
            self.doubt = self.doubt or later.doubt
            self.counterexample, self.failure = later.counterexample, later.failure

    def attempt(
        self, body: Callable[..., object], arguments: Mapping[str, object], *, trivial: bool = False
    ) -> bool:
        """Try one example, and say whether it refutes the claim.

        ``trivial`` is what it counts as if the body does not say. Examples that come after a
        refutation are attempts to shrink it: they may replace it, and are not counted.
        """
        shrinking = self.counterexample is not None
        with taking_notes() as notes:
            try:
                if not __debug__:
                    raise LeftOpen("python -O skips the assertions that make up a claim")
                if (answer := body(**arguments)) is not None:
                    raise TypeError(f"a claim uses assert, but this one returned {brief(answer)}")
            except (AssertionError, EngineFault) as error:
                *_, (frame, line) = traceback.walk_tb(error.__traceback__)
                failure = Blamed(str(error)) if isinstance(error, EngineFault) else error
                notes.proved |= isinstance(error, Invalid | Blamed)  # the prover settled it
                if not shrinking:
                    self._count(notes, trivial)
                self.counterexample = _counterexample(arguments, notes.exhibits, failure)
                message = failure.reason if isinstance(failure, Refuted) else str(failure)
                self.failure = BrokenAssertion(message, frame.f_code.co_filename, line)
                return True
            except HypothesisException:
                raise  # such as assume(False), which is Hypothesis's to handle
            except Exception as error:
                self.doubt = self.doubt or describe(error)
                self.timed_out |= isinstance(error, Undecided) and not isinstance(error, LeftOpen)
                return False
        if not shrinking:
            self._count(notes, trivial)
        return False

    def _count(self, notes: Notes, trivial: bool) -> None:
        self.examples += 1
        nontrivial = not trivial if notes.nontrivial is None else notes.nontrivial
        self.nontrivial += nontrivial
        self.unproved += nontrivial and not notes.proved
        self.proved += notes.proved
        self.proofs += notes.proofs
        for observation in notes.observed.items():
            self.observed[observation] += 1


def describe(error: BaseException) -> str:
    """Why there is no verdict, in one line."""
    if isinstance(error, LogicError):
        return str(error)
    frames = traceback.extract_tb(error.__traceback__)
    place = f" in {frames[-1].name}, line {frames[-1].lineno}" if frames else ""
    return f"{type(error).__name__}{place}: {' '.join(str(error).split())[:500]}"


def _counterexample(
    arguments: Mapping[str, object], exhibits: Mapping[str, object], failure: AssertionError
) -> dict[str, Any]:
    parts = dict(arguments)
    for name, part in arguments.items():  # a named tuple stands for its fields, unless they clash
        if hasattr(part, "_asdict") and parts.keys().isdisjoint(fields := part._asdict()):
            del parts[name]
            parts.update(fields)
    added = {**exhibits, **(failure.parts if isinstance(failure, Refuted) else {})}
    parts.update(added)
    if isinstance(failure, Invalid):
        parts.setdefault("formula", failure.formula)
    first = [name for name in ("tree", "model", "formula") if name in parts]
    absent = {name for name in (*first, *added) if parts[name] is None}
    kept = {name: parts[name] for name in (*first, *parts) if name not in absent}
    return {
        name: part
        if isinstance(part, ModalTree | KripkeModel | Formula)
        else as_json(part, strict=False)
        for name, part in kept.items()
    }
