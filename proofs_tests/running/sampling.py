"""Random examples of a claim, drawn and shrunk by Hypothesis.

A shard's examples depend on the seed, the claim's name and the shard's number, and on nothing else.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import hypothesis
from hypothesis.errors import UnsatisfiedAssumption

from proofs_tests.claims.registry import Claim
from proofs_tests.running.features import observe_argument
from proofs_tests.running.isolation import isolated, settings
from proofs_tests.running.plans import Plan
from proofs_tests.running.shards import Shard
from proofs_tests.running.tally import Tally, describe
from proofs_tests.strategies.decisions import logging_decisions

SHARD_SIZE = 100


class _Found(Exception):
    """One kind of failure for all of a claim's assertions, so that shrinking moves among them."""


@dataclass(kw_only=True)
class Sampling(Plan):
    """The work of trying a claim on ``total`` random examples."""

    is_sample = True
    total: int
    seed: int

    def shards(self) -> Iterator[Shard]:
        for number, start in enumerate(range(0, self.total, SHARD_SIZE)):
            size = min(SHARD_SIZE, self.total - start)
            yield Shard(self.claim.id, partial(sample, self.claim, size, self.seed, number))


def sample(claim: Claim, size: int, seed: int, number: int) -> Tally:
    """Try one shard of examples, and shrink the first that refutes the claim."""
    tally = Tally()

    def observed(**arguments: object) -> object:
        for name, value in arguments.items():
            observe_argument(name, value)
        return claim.body(**arguments)

    attempt = partial(tally.attempt, observed, trivial=bool(claim.nontrivial))

    @hypothesis.seed(f"{seed} {claim.id} {number}")
    @settings(size)
    @hypothesis.given(**claim.strategies)
    def test(**arguments: object) -> None:
        # One timeout settles that the shard is undecided, and a hundred would take an hour.
        if (tally.counterexample is not None or not tally.timed_out) and attempt(arguments):
            raise _Found

    try:
        with isolated(), logging_decisions(tally.decisions):
            for arguments in claim.explicit() if number == 0 else ():
                with suppress(UnsatisfiedAssumption):
                    if attempt(arguments):
                        return tally
            test()
    except _Found:
        pass  # Hypothesis ends by replaying the smallest failure, so the tally holds that one
    except Exception as error:  # a strategy failed, or a failure did not repeat
        tally.counterexample, tally.failure, tally.doubt = None, None, describe(error)
    return tally
