"""Random examples of a claim, drawn and shrunk by Hypothesis.

A shard's examples depend on the seed, the claim's name and the shard's number, and on nothing else.
"""

import secrets
import shutil
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from unittest.mock import patch

import hypothesis
from hypothesis import HealthCheck, Phase, Verbosity, configuration
from hypothesis.errors import UnsatisfiedAssumption
from hypothesis.internal.conjecture import providers
from hypothesis.internal.conjecture.engine import ConjectureRunner
from hypothesis.internal.constants_ast import Constants

from proofs_tests.claims.registry import Claim
from proofs_tests.running.features import observe_argument
from proofs_tests.running.shards import Shard
from proofs_tests.running.tally import Tally, describe

SHARD_SIZE = 100


class _Found(Exception):
    """One kind of failure for all of a claim's assertions, so that shrinking moves among them."""


def sampling_shards(claim: Claim, examples: int, seed: int) -> Iterator[Shard]:
    """The work of trying a claim on so many examples."""
    for number, start in enumerate(range(0, examples, SHARD_SIZE)):
        size = min(SHARD_SIZE, examples - start)
        yield Shard(claim.id, partial(sample, claim, size, seed, number))


def sample(claim: Claim, size: int, seed: int, number: int) -> Tally:
    """Try one shard of examples, and shrink the first that refutes the claim."""
    tally = Tally()

    def observed(**arguments: object) -> object:
        for name, value in arguments.items():
            observe_argument(name, value)
        return claim.body(**arguments)

    attempt = partial(tally.attempt, observed, trivial=bool(claim.nontrivial))
    for arguments in claim.explicit if number == 0 else ():
        with suppress(UnsatisfiedAssumption):
            if attempt(arguments):
                return tally

    @hypothesis.seed(f"{seed} {claim.id} {number}")
    @_settings(size)
    @hypothesis.given(**claim.strategies)
    def test(**arguments: object) -> None:
        # One timeout settles that the shard is undecided, and a hundred would take an hour.
        if (tally.counterexample is not None or not tally.timed_out) and attempt(arguments):
            raise _Found

    try:
        with _isolated():
            test()
    except _Found:
        pass  # Hypothesis ends by replaying the smallest failure, so the tally holds that one
    except Exception as error:  # a strategy failed, or a failure did not repeat
        tally.counterexample, tally.failure, tally.doubt = None, None, describe(error)
    return tally


def _settings(size: int) -> hypothesis.settings:
    """Each setting that matters is given, since the loaded profile differs between processes."""
    return hypothesis.settings(
        max_examples=size,
        backend="hypothesis",
        database=None,
        deadline=None,
        derandomize=False,
        phases=(Phase.generate, Phase.shrink),
        print_blob=False,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )


@contextmanager
def _isolated() -> Iterator[None]:
    """Change three habits of Hypothesis for which it has no setting. A test pins each one.

    It writes to the current folder. It mixes the constants of all modules outside ``site-packages``
    into its draws, so that one more import changes the examples. And it follows each fresh example
    with about four near copies, which would be counted as evidence and add little to it.
    """
    # Hypothesis makes this folder only to write in it, so a killed worker seldom leaves one.
    home = Path(tempfile.gettempdir(), f"mdt-verify-{secrets.token_hex()}")
    with (
        patch.object(configuration, "__hypothesis_home_directory", home, create=True),
        patch.object(providers, "_get_local_constants", Constants, create=True),
        patch.object(ConjectureRunner, "generate_mutations_from", lambda *_: None, create=True),
        warnings.catch_warnings(),
    ):
        # Other threads of a Dask worker use that module, and Hypothesis would blame a strategy.
        warnings.filterwarnings("ignore", "Do not use the `random` module")
        providers.CONSTANTS_CACHE.cache.clear()
        try:
            yield
        finally:
            providers.CONSTANTS_CACHE.cache.clear()
            shutil.rmtree(home, ignore_errors=True)
