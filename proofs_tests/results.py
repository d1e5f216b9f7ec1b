"""The outcome of a verification, as a value, as JSON and as text."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from logic import Formula, KripkeModel
from proofs_tests.registry import Claim
from proofs_tests.tally import Tally, as_json
from trees import ModalTree

Verdict: TypeAlias = Literal["confirmed", "refuted", "undecided"]


@dataclass(frozen=True, kw_only=True)
class ClaimResult:
    """The verdict on one claim, and the evidence for it."""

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
    interrupted: bool = False
    unreachable_leaves: tuple[str, ...] | None = None
    """For a run on one tree: the leaves that no model reaches."""

    @property
    def status(self) -> Verdict:
        """The worst verdict, where refuted is worse than undecided."""
        verdicts = {claim.status for claim in self.claims}
        if "refuted" in verdicts:
            return "refuted"
        return "undecided" if self.interrupted or "undecided" in verdicts else "confirmed"

    def __bool__(self) -> bool:
        return self.status == "confirmed"

    def __getitem__(self, name: str) -> ClaimResult:
        return {claim.id: claim for claim in self.claims}[name]

    def __iter__(self) -> Iterator[ClaimResult]:
        return iter(self.claims)

    def to_dict(self) -> dict[str, Any]:
        """The output of ``mdt verify --json``."""
        return {"status": self.status, **as_json(vars(self))}

    def __repr__(self) -> str:
        return "\n".join(_lines(self))


def judge(
    claim: Claim, tally: Tally, *, finished: bool, sampled: bool, covered: tuple[str, ...] = ()
) -> ClaimResult:
    """The verdict that a claim's tally supports."""
    status: Verdict = "undecided"
    if tally.counterexample is not None:
        status, reason = "refuted", tally.reason
    elif tally.doubt is not None:
        reason = tally.doubt
    elif not finished:
        reason = "the run was interrupted"
    elif not tally.examples:
        reason = "there was no example to try"
    elif sampled and 3 * tally.nontrivial < tally.examples:
        reason = "fewer than a third of the examples were non-trivial"
    else:
        status, reason = "confirmed", None
    proved = 0 < tally.examples <= tally.proved + (status == "refuted") and tally.proved > 0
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


def _lines(verification: Verification) -> Iterator[str]:
    claims = verification.claims
    names = [claim.id + (" (ours)" if claim.source == "ours" else "") for claim in claims]
    width = max(map(len, names))
    digits = max(len(f"{claim.examples:,}") for claim in claims)
    for name, claim in zip(names, claims, strict=True):
        yield (
            f"{name:{width}}  {claim.status:9}  {claim.examples:{digits},} "
            f"{'example, ' if claim.examples == 1 else 'examples,'} "
            f"{claim.nontrivial:{digits},} non-trivial  {claim.evidence}"
        )
    for claim in claims:
        if claim.reason is not None:
            yield f"\n{claim.id} is {claim.status}: {claim.reason}"
        for name, part in (claim.counterexample or {}).items():
            yield f"  {name}:"
            yield from (f"    {line}" for line in part_text(part).split("\n"))
        if claim.covered:
            yield f"\n{claim.id} covered:"
            yield from (f"  {line}" for line in claim.covered)
    if (leaves := verification.unreachable_leaves) is not None:
        yield f"\nunreachable leaves: {', '.join(leaves) or 'none'}"
    reading = "" if verification.reading == "standard" else f", reading {verification.reading}"
    yield f"\nseed {verification.seed}{reading}"


def part_text(part: object) -> str:
    """One part of a counterexample, for a terminal."""
    if isinstance(part, ModalTree | KripkeModel):
        return json.dumps(part.to_dict())
    return str(part) if isinstance(part, Formula | str) else json.dumps(part, ensure_ascii=False)
