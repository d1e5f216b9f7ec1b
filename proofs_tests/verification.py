"""``verify``."""

from __future__ import annotations

import secrets

from proofs_tests.readings import as_reading
from proofs_tests.registry import as_claim, claim_ids
from proofs_tests.results import Verification, judge
from proofs_tests.sampling import sampling_shards
from proofs_tests.spreading import spread
from proofs_tests.tally import Tally
from trees import MODAL, Family


def verify(
    *claims: object,
    family: Family = MODAL,
    reading: object = None,
    examples: int = 500,
    seed: int | None = None,
) -> Verification:
    """Try to refute some claims, by default all of them."""
    chosen = [as_claim(each) for each in claims or claim_ids()]
    under_test = as_reading(family if reading is None else reading)
    seed = secrets.randbelow(10**9) if seed is None else seed
    tallies = {claim.id: Tally() for claim in chosen}
    shards = (
        shard
        for claim in chosen
        for shard in sampling_shards(claim, examples, seed)
        if tallies[claim.id].counterexample is None
    )
    for shard, tally in spread(shards, under_test, 1, None):
        tallies[shard.claim].add(tally)
    results = [judge(claim, tallies[claim.id], finished=True, sampled=True) for claim in chosen]
    return Verification(seed=seed, reading=under_test.name, claims=tuple(results))
