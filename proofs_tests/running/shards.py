"""Shards: pieces of work that run anywhere, and how they travel to a worker and back."""

from __future__ import annotations

import multiprocessing
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

import cloudpickle

from proofs_tests.readings import Reading, under
from proofs_tests.running.tally import Tally, describe

# A shard changes settings that belong to the whole process, and Dask runs shards in threads.
_one_at_a_time = threading.RLock()


class Shard(NamedTuple):
    """A piece of one claim's work. Whether it is the ``last`` is filled in as it is handed out."""

    claim: str
    work: Callable[[], Tally]
    stage: tuple[str, int] | None = None
    last: bool = False


def ending_in_doubt(claim: str, shards: Iterable[Shard]) -> Iterator[Shard]:
    """The shards, and one that is undecided if making them fails, as a family's rules can."""
    try:
        yield from shards
    except (Exception, SystemExit) as error:
        yield Shard(claim, partial(Tally, doubt=describe(error)))


def run(shard: Shard, reading: Reading) -> Tally:
    """Do one shard's work. An error makes it undecided, and so does ``sys.exit``."""
    with _one_at_a_time, under(reading):
        start = time.perf_counter()
        try:
            tally = shard.work()
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            tally = Tally(doubt=describe(error))
        tally.seconds = time.perf_counter() - start
    return tally


def pack(shard: Shard, reading: Reading) -> bytes | None:
    """The message for a worker, or ``None`` for a shard that cannot leave this process."""
    try:
        message: bytes = cloudpickle.dumps((shard, reading))
    except Exception:  # a conjecture may hold anything, such as a lock
        return None
    return message


def run_packed(message: bytes | None) -> bytes | None:
    """What a worker does with a message."""
    if message is None:
        return None
    if multiprocessing.parent_process() and threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
        sys.stdout = sys.stderr  # what a conjecture prints must not mix with the parent's result
    try:
        answer: bytes = cloudpickle.dumps(run(*pickle.loads(message)))
    except Exception as error:
        return pickle.dumps(Tally(doubt=f"a worker failed: {describe(error)}"))
    return answer


def unpack(answer: bytes | None, shard: Shard, reading: Reading) -> Tally:
    """The tally in a worker's answer. A shard that could not be sent is run here."""
    return run(shard, reading) if answer is None else pickle.loads(answer)


@contextmanager
def sent_by_value(functions: Iterable[object]) -> Iterator[None]:
    """Pack the code of a researcher's own functions too, since a worker may lack their files."""
    names = {getattr(getattr(f, "func", f), "__module__", None) or "builtins" for f in functions}
    known = {"logic", "trees", "proofs_tests", *sys.stdlib_module_names}
    own = {name for name in names if name.partition(".")[0] not in known and name in sys.modules}
    modules = [sys.modules[name] for name in own - cloudpickle.list_registry_pickle_by_value()]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        yield
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)
