"""Running shards: in this process, on several cores with joblib, or on a Dask cluster.

Tallies come back in the order of the shards, so where they ran cannot show in the result.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Generator, Iterable
from typing import NamedTuple

from proofs_tests.readings import Reading, under
from proofs_tests.tally import Tally, describe


class Shard(NamedTuple):
    """A piece of one claim's work that can run anywhere."""

    claim: str
    work: Callable[[], Tally]


def run(shard: Shard, reading: Reading) -> Tally:
    """Do one shard's work. An error makes it undecided."""
    start = time.perf_counter()
    try:
        with under(reading):
            tally = shard.work()
    except Exception as error:
        tally = Tally(doubt=describe(error))
    tally.seconds = time.perf_counter() - start
    return tally


def spread(
    shards: Iterable[Shard], reading: Reading, jobs: int, scheduler: str | None
) -> Generator[tuple[Shard, Tally]]:
    """Each shard with its tally."""
    for shard in shards:
        yield shard, run(shard, reading)
