"""The richer language on large models, each job against a plainer one in the same run."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.harness import Options, agree, duration, table, timed
from benchmarks.large_models import chain, random_graph
from logic import (
    KripkeModel,
    bisimulation_classes,
    distinguishing_formula,
    extension,
    holds,
    load_model,
    parse,
    save_model,
)


def run(options: Options) -> None:
    """Print the three tables."""
    n = 10**4 if options.quick else 10**6
    table([f"on a chain of {n:,} worlds", "time", "against loading"], _checking(n))
    table(["`bisimulation_classes`", "plain", "counting", "converse", "both"], _classes(n // 10))
    sizes = (500,) if options.quick else (4_000, 8_000, 16_000)
    table(["a root sees a chain of", "formula's nodes", "time"], map(_distinguishing, sizes))


def _checking(n: int) -> Iterator[list[str]]:
    with tempfile.TemporaryDirectory() as folder:
        save_model(chain(n), path := Path(folder, "chain.aut"))
        loaded = timed(lambda: load_model(path), repeat=3)
    yield ["loading `.aut`", duration(loaded.seconds), ""]
    for text, worlds in (("[.*]<.>true", 0), ("<*>{3}true", n - 2), ("[@all]<@all>[]false", n)):
        agree(len(extension(loaded.result, f := parse(text))), worlds, text)
        seconds = timed(partial(holds, loaded.result, f), repeat=3).seconds
        yield [f"`{text}`", duration(seconds), f"{seconds / loaded.seconds:.2f}"]


def _classes(n: int) -> Iterator[list[str]]:
    for name, model in (("chain", chain(n)), ("random", random_graph(n, relations="abc"))):
        jobs = [
            partial(bisimulation_classes, model, counting=counting, converse=converse)
            for converse in (False, True)
            for counting in (False, True)
        ]
        yield [f"{name}, {n:,} worlds", *(duration(timed(job, repeat=3).seconds) for job in jobs)]


def _distinguishing(n: int) -> list[str]:
    """Against the same model less the root's edge to the chain's first world."""
    sources = np.concatenate([np.arange(n - 1), np.full(n, n)])
    targets = np.concatenate([np.arange(1, n), np.arange(n)[::-1]])
    whole = KripkeModel.from_arrays(n + 1, sources, targets, {}, initial=n)
    less = KripkeModel.from_arrays(n + 1, sources[:-1], targets[:-1], {}, initial=n)
    found = timed(lambda: distinguishing_formula(whole, less), repeat=2)
    assert found.result is not None
    agree((holds(whole, found.result), holds(less, found.result)), (True, False), "the formula")
    return [f"{n:,}", f"{found.result.size:,}", duration(found.seconds)]
