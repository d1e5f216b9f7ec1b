"""Running shards: in this process, on several cores with joblib, or on a Dask cluster.

Tallies come back in the order of the shards, so where they ran cannot show in the result. Only a
few shards are under way at a time, so their list may be long, and may skip what becomes needless.
"""

from __future__ import annotations

import os
import threading
import time
import warnings
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import closing, suppress
from functools import partial
from typing import Any, TypeAlias

from logic import Undecided
from logic.errors import InputError, brief, import_extra
from proofs_tests.readings import Reading
from proofs_tests.running.shards import Shard, pack, run, run_packed, unpack
from proofs_tests.running.tally import Tally, describe

FinishedShards: TypeAlias = Generator[tuple[Shard, Tally], None, None]

CONNECT_SECONDS = 10
SECONDS_WITHOUT_WORKERS = 120


def spread(
    shards: Iterator[Shard], reading: Reading, jobs: int, scheduler: str | None
) -> FinishedShards:
    """Each shard with its tally. Raises ``Undecided`` if the cluster is lost."""
    if scheduler is not None:
        return _on_cluster(shards, reading, scheduler)
    if jobs != 1:
        return _on_cores(shards, reading, jobs)
    return ((shard, run(shard, reading)) for shard in shards)


def _on_cores(shards: Iterator[Shard], reading: Reading, jobs: int) -> FinishedShards:
    from joblib import Parallel, cpu_count, delayed

    jobs = min(jobs, 2 * cpu_count())  # each is a process, and more would only use up the memory
    pool = partial(Parallel, jobs, backend="loky", initializer=_end_with, initargs=(os.getpid(),))
    under_way: deque[Shard] = deque()

    def tasks() -> Iterator[object]:
        for shard in shards:
            under_way.append(shard)
            yield delayed(run_packed)(pack(shard, reading))

    while True:
        parallel = pool(batch_size=1, return_as="generator")
        try:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", ".* tasks ", module="joblib")  # if interrupted
                with closing(parallel(tasks())) as answers:
                    for answer in answers:
                        yield (shard := under_way.popleft()), unpack(answer, shard, reading)
            return
        except BrokenExecutor:
            pass
        # A worker died and took the pool with it. Alone, a shard shows whether it was the cause.
        while under_way:
            shard = under_way.popleft()
            try:
                alone = [delayed(run_packed)(pack(shard, reading))]
                tally = unpack(pool()(alone)[0], shard, reading)
            except BrokenExecutor:
                tally = Tally(doubt="a worker crashed on some of the examples")
            yield shard, tally


def _end_with(parent: int) -> None:
    """Make this worker end when it is orphaned, since a killed parent cannot end it."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    if os.name == "posix":  # elsewhere an orphan keeps its parent's number
        threading.Thread(target=watch, daemon=True).start()


def _on_cluster(shards: Iterator[Shard], reading: Reading, address: str) -> FinishedShards:
    """Dask itself reruns the shards of a worker that dies."""
    distributed = import_extra("distributed", "cluster")
    with _connect(distributed.Client, address) as client:
        under_way: deque[tuple[Shard, Any]] = deque()
        window = 8
        while True:
            while len(under_way) < window and (shard := next(shards, None)):
                message = pack(shard, reading)
                under_way.append((shard, _ask(client.submit, run_packed, message, pure=False)))
            if not under_way:
                return
            shard, future = under_way.popleft()
            window = 8 * _wait_for(future, client)
            try:
                answer = future.result()
            except distributed.KilledWorker:
                yield shard, Tally(doubt="several workers crashed on some of the examples")
            except Exception as error:
                raise Undecided(f"the cluster failed: {describe(error)}") from error
            else:
                yield shard, unpack(answer, shard, reading)


def _connect(kind: Any, address: str) -> Any:
    # In two steps, since a client that fails to start must be closed or it holds up the exit.
    client = kind.__new__(kind)
    try:
        client.__init__(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except BaseException as error:
        with suppress(Exception):
            client.close()
        if not isinstance(error, Exception):
            raise
        raise InputError(f"no Dask scheduler answers at {brief(address)}: {error}") from error
    return client


def _wait_for(future: Any, client: Any) -> int:
    """Wait until a shard is done, and give the number of workers, or 1 if none is left."""
    last_seen = time.monotonic()
    while True:
        if workers := len(_ask(client.nthreads)):
            last_seen = time.monotonic()
        if future.done():
            return max(1, workers)
        if time.monotonic() - last_seen > SECONDS_WITHOUT_WORKERS:
            raise Undecided(f"the cluster had no worker for {SECONDS_WITHOUT_WORKERS} s")
        with suppress(Exception):  # the time is up, or the caller meets the error again
            future.exception(timeout=1)


def _ask(call: Any, *arguments: object, **options: object) -> Any:
    try:
        return call(*arguments, **options)
    except Exception as error:
        raise Undecided(f"the cluster failed: {describe(error)}") from error
