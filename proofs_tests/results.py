"""The outcome of a verification, as a value, as JSON and as text."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from logic.errors import InputError, brief, suggestion
from logic.formats.text import PathLike, write_text
from proofs_tests import report, text
from proofs_tests.registry import Claim
from proofs_tests.tally import Tally, as_json

Verdict: TypeAlias = Literal["confirmed", "refuted", "undecided"]


@dataclass(frozen=True, kw_only=True)
class ClaimResult:
    """The verdict on one claim, and the evidence for it. It is true when that is ``confirmed``."""

    id: str
    status: Verdict
    examples: int
    nontrivial: int
    seconds: float
    """The time of its shards, added up."""
    counterexample: Mapping[str, Any] | None
    """A ``tree``, ``model`` or ``formula`` is the object itself. Other parts are plain data."""
    reason: str | None
    """Why the claim is refuted or undecided."""
    evidence: str
    """``sampled``, ``proved per example`` or ``exhaustive``."""
    covered: tuple[str, ...]
    """What an exhaustive run went through, in words."""
    observed: Mapping[str, Mapping[str, int]]
    """What the examples looked like: for each feature, how often it had each value."""
    source: str
    statement: str
    nontrivial_when: str

    def __bool__(self) -> bool:
        return self.status == "confirmed"

    def to_dict(self) -> dict[str, Any]:
        """The claim's entry in the output of ``mdt verify --json``."""
        entry: dict[str, Any] = as_json(vars(self))
        return entry


@dataclass(frozen=True, kw_only=True, repr=False)
class Verification:
    """The verdicts of one run. It is true when all are confirmed, and ``["lemma-1"]`` gives one."""

    seed: int
    reading: str
    claims: tuple[ClaimResult, ...]
    stopped: str | None = None
    """Why the run ended early, if it did."""
    unreachable_leaves: tuple[str, ...] | None = None
    """For a run on one tree: the leaves that no model reaches."""

    @property
    def status(self) -> Verdict:
        """The worst verdict, where refuted is worse than undecided."""
        verdicts = {claim.status for claim in self.claims}
        if "refuted" in verdicts:
            return "refuted"
        return "undecided" if self.stopped or "undecided" in verdicts else "confirmed"

    def __bool__(self) -> bool:
        return self.status == "confirmed"

    def __getitem__(self, name: str) -> ClaimResult:
        for claim in self.claims:
            if claim.id == name:
                return claim
        hint = suggestion(name, (claim.id for claim in self.claims))
        raise InputError(f"this run has no claim {brief(name)}{hint}")

    def __iter__(self) -> Iterator[ClaimResult]:
        return iter(self.claims)

    def to_dict(self) -> dict[str, Any]:
        """The output of ``mdt verify --json``."""
        return {"status": self.status, **as_json(vars(self))}

    def save_report(self, path: PathLike) -> None:
        """Write the page of ``mdt verify --report``."""
        write_text(path, report.page(self))

    def __repr__(self) -> str:
        return "\n".join(text.lines(self))


def judge(
    claim: Claim, tally: Tally, *, unfinished: str | None, sampled: bool, covered: tuple[str, ...]
) -> ClaimResult:
    """The verdict that a claim's tally supports. ``unfinished`` says why it is not all there."""
    status: Verdict = "undecided"
    reason: str | None
    if tally.failure is not None:
        status, reason = "refuted", tally.failure.reason()
    elif tally.doubt is not None:
        reason = tally.doubt
    elif unfinished is not None:
        reason = unfinished
    elif not tally.examples:
        reason = "there was no example to try"
    elif sampled and 3 * tally.nontrivial < tally.examples:
        reason = "fewer than a third of the examples were non-trivial"
    elif covered and not tally.nontrivial:
        reason = "no example within these bounds was non-trivial"
    else:
        status, reason = "confirmed", None
    proved = tally.proved > 0 and not tally.unproved
    observed: dict[str, dict[str, int]] = {what: {} for what, _ in tally.observed}
    for what, value in sorted(tally.observed, key=lambda pair: _natural(pair[1])):
        observed[what][value] = tally.observed[what, value]
    return ClaimResult(
        id=claim.id,
        status=status,
        examples=tally.examples,
        nontrivial=tally.nontrivial,
        seconds=round(tally.seconds, 3),
        counterexample=tally.counterexample,
        reason=reason,
        evidence="exhaustive" if covered else "proved per example" if proved else "sampled",
        covered=covered,
        observed=observed,
        source=claim.source,
        statement=claim.statement,
        nontrivial_when=claim.nontrivial,
    )


def _natural(text: str) -> tuple[float, str]:
    number = re.match(r"\d+", text)
    return (int(number[0]) if number else float("inf")), text
