"""Threshold tests, which are the letters of a model made from data."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from numbers import Real

import numpy as np

from logic import Atom
from logic.errors import InputError, WrongTypeError, brief, located
from logic.models.flat import Mask
from trees.structures.features import Feature, Values, feature_name, features_by_name

_COMPARISONS = {"<=": np.less_equal, ">=": np.greater_equal, "<": np.less, ">": np.greater}
_LETTER = re.compile(r"\s*+(\w++)\s*+\[(.+)\]\s*+(<=|>=|<|>|≤|≥)\s*+([^\s\]]++)\s*+", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Threshold:
    """The letter ``feature[attribute] ⋈ value``.

    The feature is ``"min"``, ``"max"``, ``"mean"``, ``"range"``, ``"change"`` (last minus first), a
    percentile from ``"q1"`` to ``"q99"``, ``"value"`` (in a row), or a function from the values of
    a world to a number. Attributes without names of their own are ``V1``, ``V2``, ….

    >>> letter = Threshold("max", "V11", "<=", 0.0038)
    >>> print(letter.to_atom())
    "max[V11] <= 0.0038"
    >>> Threshold.from_atom(letter.to_atom()) == letter
    True
    """

    feature: Feature
    attribute: str
    comparison: str
    value: float

    def __post_init__(self) -> None:
        feature_name(self.feature)
        if not isinstance(self.attribute, str) or not self.attribute:
            raise WrongTypeError(
                f"an attribute is a name such as 'V1', not {brief(self.attribute)}"
            )
        if not isinstance(self.comparison, str) or self.comparison not in _COMPARISONS:
            raise InputError(f"a comparison is <=, >=, < or >, not {brief(self.comparison)}")
        if not isinstance(self.value, Real) or math.isnan(self.value):
            raise InputError(f"a threshold is a number, not {brief(self.value)}")
        object.__setattr__(self, "value", float(self.value) + 0.0)  # -0.0 is 0.0

    @classmethod
    def from_atom(cls, atom: Atom | str, *, features: Iterable[Feature] = ()) -> Threshold:
        """Read an atom or its name. ``features`` has the functions of your own that it may name."""
        name = atom.name if isinstance(atom, Atom) else atom
        if not isinstance(name, str):
            raise WrongTypeError(f"expected an atom or its name, not {brief(atom)}")
        own = features_by_name(features)
        with located(f"the letter {brief(name)}"):
            if (match := _LETTER.fullmatch(name)) is None:
                raise InputError("it is no threshold test such as 'max[V1] <= 0.5'")
            feature, attribute, comparison, number = match.groups()
            try:
                value = float(number.replace("−", "-"))
            except ValueError:
                raise InputError(f"{brief(number)} is not a number") from None
            comparison = {"≤": "<=", "≥": ">="}.get(comparison, comparison)
            known = {"avg": "mean", **own}  # SoleLogics.jl prints avg
            return cls(known.get(feature, feature), attribute, comparison, value)

    def to_atom(self) -> Atom:
        """The atom that stands for this test in formulas."""
        return Atom(str(self))

    def __str__(self) -> str:
        number = repr(self.value).removesuffix(".0")
        return f"{feature_name(self.feature)}[{self.attribute}] {self.comparison} {number}"


def is_threshold(name: str) -> bool:
    """Whether a letter is spelt as a threshold test, of any feature.

    >>> is_threshold("energy[V1] ≥ 2"), is_threshold("p")
    (True, False)
    """
    return _LETTER.fullmatch(name) is not None


def opposite(letter: Threshold) -> Threshold:
    """The test that holds of just the numbers that fail the given one."""
    comparison = {"<=": ">", ">=": "<", "<": ">=", ">": "<="}[letter.comparison]
    return replace(letter, comparison=comparison)


def passes(letter: Threshold, values: Values) -> Mask:
    """Which values of its feature make a letter true. NaN makes none true."""
    return np.asarray(_COMPARISONS[letter.comparison](values, letter.value))
