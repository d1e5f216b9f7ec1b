"""Claims: how a file declares one, and how one is found by its name."""

from __future__ import annotations

import importlib
import inspect
import pkgutil
import sys
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial, wraps
from typing import Any
from unittest.mock import patch

from hypothesis import __version__, example, is_hypothesis_test
from hypothesis.strategies import SearchStrategy

from logic.errors import InputError, WrongTypeError, brief, suggestion
from proofs_tests import claims
from proofs_tests.loading import load_object

# The papers' claims come first, in the papers' order. Any others follow by name.
_FIRST = (
    "efficiency",
    "lemma-1",
    "correctness",
    "lemma-2",
    "weak-completeness",
    "propositional-completeness",
    "representativeness",
)


@dataclass(frozen=True, kw_only=True)
class Claim:
    """A property, the strategies for its arguments, and the words that describe it."""

    id: str
    statement: str
    body: Callable[..., object]
    strategies: Mapping[str, SearchStrategy[Any]]
    explicit: Callable[[], list[dict[str, object]]]
    """Lists the arguments given with Hypothesis's ``@example``."""
    source: str = "conjecture"
    nontrivial: str = ""
    each_tree: bool = False
    lean: tuple[str, ...] = ()
    needs: tuple[str, str] | None = None

    def __reduce_ex__(self, protocol: Any) -> Any:
        # A worker has the suite's own claims already.
        if self.body.__module__.startswith(f"{claims.__name__}."):
            return as_claim, (self.id,)
        return super().__reduce_ex__(protocol)


def claim(
    *,
    source: str,
    nontrivial: str,
    each_tree: bool = False,
    lean: str = "",
    needs: tuple[str, str] | None = None,
) -> Callable[[Callable[..., None]], Claim]:
    """Declare the claim of a file in ``claims/``, whose docstring states it. Goes above ``@given``.

    ``source`` is the place in a paper, or ``"ours"``. ``nontrivial`` ends the sentence "An example
    is non-trivial when". With ``each_tree``, the body takes ``(tree, model)`` and settles the claim
    for that tree, so that ``--tree`` can use it. ``lean`` names its theorems in
    ``lean/Theorems.lean``. ``needs`` is a module and its extra, without which it is skipped.
    """

    def declare(given: Callable[..., None]) -> Claim:
        module = sys.modules[given.__module__]
        return replace(
            _from_given(given),
            id=_id_of(module.__name__.rpartition(".")[2]),
            statement=_one_line(module),
            source=source,
            nontrivial=nontrivial,
            each_tree=each_tree,
            lean=tuple(lean.split()),
            needs=needs,
        )

    return declare


def claim_ids() -> list[str]:
    """The names of the suite's claims. Imports none of them."""
    files = [module.name for module in pkgutil.iter_modules(claims.__path__)]
    ids = sorted(_id_of(file) for file in files if file.startswith("test_"))
    return [name for name in _FIRST if name in ids] + [name for name in ids if name not in _FIRST]


def as_claim(value: object) -> Claim:
    """The claim that a name, ``module:object`` or a function under ``@given`` stands for."""
    if isinstance(value, str):
        value = load_object(value) if ":" in value else _declared_in_file(value)
    return value if isinstance(value, Claim) else _from_given(value)


def _declared_in_file(name: str) -> Claim:
    if name not in (known := claim_ids()):
        hint = suggestion(name, known) or "."
        raise InputError(f"there is no claim {brief(name)}{hint} The claims: {', '.join(known)}")
    module = importlib.import_module(f"{claims.__name__}.test_{name.replace('-', '_')}")
    own = [each for each in vars(module).values() if isinstance(each, Claim) and each.id == name]
    if len(own) != 1:
        raise InputError(f"{module.__name__} must declare one claim, not {len(own)}")
    return own[0]


def _one_line(documented: object) -> str:
    return " ".join((documented.__doc__ or "").split())


def _id_of(file: str) -> str:
    return file.removeprefix("test_").replace("_", "-")


def _from_given(test: Any) -> Claim:
    if not callable(test) or not is_hypothesis_test(test) or not hasattr(test, "hypothesis"):
        raise WrongTypeError(
            f"a claim is a name such as 'lemma-1' or a function under @given, not {brief(test)}"
        )
    if unfilled := list(inspect.signature(test).parameters):
        raise InputError(f"@given has no strategy for {brief(unfilled)} of {test.__name__}")
    body = test.hypothesis.inner_test
    # Hypothesis has no public name for the strategies, so they are known by their type.
    strategies = [
        part
        for part in vars(test.hypothesis).values()
        if isinstance(part, Mapping) and any(isinstance(s, SearchStrategy) for s in part.values())
    ]
    if not strategies:
        raise InputError(f"Hypothesis {__version__} hides the strategies of {test.__name__}")
    if _explicit(example(1)(lambda x: None), ["x"]) == [{"x": 1}]:
        explicit = _explicit(test, list(inspect.signature(body).parameters)).copy
    else:
        explicit = partial(_tried_by, test)
    return Claim(
        id=_id_of(test.__name__),
        statement=_one_line(test),
        body=body,
        strategies=strategies[0],
        explicit=explicit,
    )


def _explicit(test: Any, names: list[str]) -> list[dict[str, object]]:
    """The arguments of each ``@example``, from where Hypothesis keeps them today."""
    try:
        return [
            dict(zip(names, each.args, strict=False), **each.kwargs)
            for each in reversed(test.hypothesis_explicit_examples)
            if not each.raises
        ]
    except AttributeError:
        return []


def _tried_by(test: Any) -> list[dict[str, object]]:
    """The slow and public way to them: all that the test tries when it is called."""
    warnings.warn(
        f"Hypothesis {__version__} hides @example, so a seed may not repeat a run", stacklevel=1
    )
    tried: list[dict[str, object]] = []
    body = test.hypothesis.inner_test

    @wraps(body)
    def record(*arguments: object, **named: object) -> None:
        tried.append(inspect.signature(body).bind(*arguments, **named).arguments)

    with patch.object(test.hypothesis, "inner_test", record):
        test()
    return tried
