"""How time and memory grow with a model, what small models cost, and what starting numba costs."""

import os
import random
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.harness import Options, agree, duration, isolated, table, timed
from benchmarks.large_models import chain, deep_formula, random_graph
from logic import KripkeModel, bisimilar, holds, load_model, minimize, save_model, truth_values

_SMALL_MODELS = 10_000


def run(options: Options) -> None:
    """Print the three tables."""
    with tempfile.TemporaryDirectory() as folder:
        table(
            ["input", "worlds", "edges", "load `.aut`", "check", "minimise", "peak memory"],
            _growth(Path(folder, "model.aut"), options.quick),
        )
        if not options.quick:
            table(["first `minimize` of a large model", "time"], _cold(folder))
    table(["on models of 1 to 6 worlds", "each"], _small())


def _growth(path: Path, quick: bool) -> Iterator[list[str]]:
    graph = partial(random_graph, relations="abc")
    inputs: list[tuple[str, Callable[[int], KripkeModel], int]] = [
        *(("random", graph, n) for n in (10**4, 10**5, 10**6)),
        *(("chain", chain, n) for n in (10**5, 10**6, 10**7)),
    ]
    for name, make, n in inputs[:1] if quick else inputs:
        save_model(make(n), path)
        (edges, *seconds), megabytes = isolated(_load_check_minimize, path, name == "random")
        yield [name, f"{n:,}", f"{edges:,}", *map(duration, seconds), f"{megabytes:,.0f} MB"]


def _load_check_minimize(path: Path, is_labelled: bool) -> tuple[int, float, float, float]:
    f = deep_formula(20, relations="abc" if is_labelled else "")
    holds(minimize(chain(300_000)), deep_formula(1))  # starts numba
    model = timed(lambda: load_model(path))
    truth = timed(lambda: holds(model.result, f))
    least = timed(lambda: minimize(model.result))
    agree(truth.result, holds(least.result, f), "the quotient")
    return len(model.result.edges), model.seconds, truth.seconds, least.seconds


def _cold(cache: str) -> Iterator[list[str]]:
    for case in ("ever, which compiles", "in each later process"):
        yield [case, duration(isolated(_first_call, cache)[0])]


def _first_call(cache: str) -> float:
    os.environ["NUMBA_CACHE_DIR"] = cache
    return timed(lambda: minimize(chain(10_000))).seconds


def _small() -> Iterator[list[str]]:
    rng, f = random.Random(0), deep_formula(3)
    parts = []
    for _ in range(_SMALL_MODELS):
        n = rng.randint(1, 6)
        worlds = {world: rng.sample("pqr", rng.randint(0, 3)) for world in range(n)}
        parts.append((worlds, [(rng.randrange(n), rng.randrange(n)) for _ in range(2 * n)], 0))
    models = [KripkeModel(*part) for part in parts]
    jobs: dict[str, Callable[[], object]] = {
        "`KripkeModel`": lambda: [KripkeModel(*part) for part in parts],
        f"`holds`, {f.size} nodes": lambda: [holds(model, f) for model in models],
        f"`truth_values`, {_SMALL_MODELS:,} at once": lambda: truth_values(models, f),
        "`bisimilar`": lambda: list(map(bisimilar, models, reversed(models))),
    }
    for name, job in jobs.items():
        yield [name, f"{timed(job, repeat=2).seconds / _SMALL_MODELS * 1e6:.1f} µs"]
