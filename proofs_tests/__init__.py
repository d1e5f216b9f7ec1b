"""The claims of the papers as properties, and the means to confirm or refute them.

::

    command, verification   choose the claims and their work
    running/                samples or exhausts each claim, here, on cores or on a cluster
    results, reporting/     the verdicts as values, JSON, text and a page
    claims/                 one file for each claim
    strategies/             random formulas, models, trees and data
    checks, readings        what a claim may say of an example, and the definitions under test

Each line imports only lines below it.

Every call of ``mdt`` imports this package, so its names are loaded on first use.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from proofs_tests import strategies
    from proofs_tests.checks import nontrivial, prove
    from proofs_tests.readings import Reading
    from proofs_tests.verification import verify

__all__ = ["Reading", "nontrivial", "prove", "strategies", "verify"]

_MODULES = {
    "Reading": "readings",
    "nontrivial": "checks",
    "prove": "checks",
    "verify": "verification",
}


def __getattr__(name: str) -> Any:
    if name == "strategies":
        return importlib.import_module(f"{__name__}.strategies")
    if name in _MODULES:
        return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
