"""Hypothesis, set up so that its examples depend on a seed alone and it leaves no file."""

import pkgutil
import secrets
import shutil
import tempfile
import warnings
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from unittest.mock import patch

import hypothesis
from hypothesis import HealthCheck, Phase, Verbosity

_ENGINE = "hypothesis.internal.conjecture"


def settings(examples: int, backend: str = "hypothesis") -> hypothesis.settings:
    """Each setting that matters is given, since the loaded profile differs between processes."""
    return hypothesis.settings(
        max_examples=examples,
        backend=backend,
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
def isolated() -> Iterator[None]:
    """Change the habits of Hypothesis for which it has no setting. A test pins each one.

    Where a version of Hypothesis does not allow that, the habit stays, with a warning.
    """
    with ExitStack() as stack:
        stack.enter_context(warnings.catch_warnings())
        # Other threads of a Dask worker use that module, and Hypothesis would blame a strategy.
        warnings.filterwarnings("ignore", "Do not use the `random` module")
        for habit, change in _HABITS.items():
            try:
                stack.enter_context(change())
            except (ImportError, AttributeError, TypeError):
                warnings.warn(f"Hypothesis {hypothesis.__version__} {habit}", stacklevel=1)
        yield


@contextmanager
def _elsewhere() -> Iterator[None]:
    from hypothesis.configuration import set_hypothesis_home_dir, storage_directory

    earlier = storage_directory(intent_to_write=False)
    earlier_home = earlier if isinstance(earlier, Path) else earlier.path
    # Hypothesis makes this folder only to write in it, so a killed worker seldom leaves one.
    set_hypothesis_home_dir(home := Path(tempfile.gettempdir(), f"mdt-{secrets.token_hex()}"))
    try:
        yield
    finally:
        set_hypothesis_home_dir(earlier_home)
        shutil.rmtree(home, ignore_errors=True)


@contextmanager
def _without_constants() -> Iterator[None]:
    """It mixes the constants of all modules outside ``site-packages`` into its draws."""
    nothing = pkgutil.resolve_name("hypothesis.internal.constants_ast:Constants")
    remembered = pkgutil.resolve_name(f"{_ENGINE}.providers:CONSTANTS_CACHE.cache")
    with patch(f"{_ENGINE}.providers._get_local_constants", nothing):
        remembered.clear()
        try:
            yield
        finally:
            remembered.clear()


def _without_mutations() -> AbstractContextManager[object]:
    """It follows each fresh example with about four near copies, which add little evidence."""
    return patch(f"{_ENGINE}.engine.ConjectureRunner.generate_mutations_from", lambda *_: None)


_HABITS: dict[str, Callable[[], AbstractContextManager[object]]] = {
    "may write to the folder .hypothesis": _elsewhere,
    "draws by what is imported, so a seed may not repeat a run": _without_constants,
    "draws near copies of examples, so use more of them": _without_mutations,
}
