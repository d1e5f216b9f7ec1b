"""The accuracy that no formula can pass, because bisimilar instances have different classes."""

import warnings
from collections.abc import Callable, Sequence

import numpy as np

from logic.bisimulation.refinement import blocks
from logic.checker import side_by_side
from logic.model import KripkeModel
from logic.models.flat import Indices
from trees.learning.kripke.pool import Language


class BisimilarWarning(UserWarning):
    """Its arguments: two such instances, the ceiling, the options that raise it, and to what."""

    def worded(self, name: Callable[[int], object], option: str) -> str:
        """With the caller's names for instances, and its pattern for an option."""
        pair, ceiling, options, raised = self.args
        advice = (
            f"With {' and '.join(map(option.format, options))} it is {raised}"
            if options
            else "No option helps: they need more letters, or their classes are noise"
        )
        return (
            f"instances of different classes are bisimilar, such as {name(pair[0])} and "
            f"{name(pair[1])}, so no formula tells them apart. The best possible accuracy on the "
            f"training set is {ceiling}. {advice}"
        )

    def __str__(self) -> str:
        return self.worded("X[{}]".format, "{}=True")


def warn_of_bisimilar_instances(
    models: Sequence[KripkeModel],
    codes: Indices,
    used: Indices,
    groups: Indices,
    language: Language,
) -> bool:
    """Warn if the ceiling of the instances ``used`` is below 100%, and return whether it is.

    Bisimilar ones must share their number in ``groups``. Only mixed groups then need a look.
    """
    groups = np.unique(groups, return_inverse=True)[1]
    suspects = used[np.bincount(np.unique([groups, codes[used]], axis=1)[0])[groups] > 1]
    if not len(suspects):
        return False
    union, initials = side_by_side(models[i] for i in suspects)
    codes = codes[suspects]

    def kinds(language: Language) -> Indices:
        return blocks(union, **language._asdict())[initials]

    def accuracy(errors: int) -> str:
        return f"{1000 * (len(used) - errors) // len(used) / 10:g}%"

    if not (errors := _errors(own := kinds(language), codes)):
        return False
    # Of languages that do equally well, the one with the fewest options comes first.
    wider = [
        Language(True, language.converse),
        Language(language.counting, True),
        Language(True, True),
    ]
    tried = {language: errors} | {
        other: _errors(kinds(other), codes) for other in dict.fromkeys(wider) if other != language
    }
    best = min(tried, key=tried.__getitem__)
    options = [n for n, new, old in zip(best._fields, best, language, strict=True) if new != old]
    _, first, kind = np.unique(own, return_index=True, return_inverse=True)
    second = np.flatnonzero(codes != codes[first[kind]])[0]
    pair = suspects[[first[kind[second]], second]].tolist()
    warning = BisimilarWarning(pair, accuracy(errors), options, accuracy(tried[best]))
    warnings.warn(warning, stacklevel=3)
    return True


def _errors(kinds: Indices, codes: Indices) -> int:
    """How many instances lack the commonest class of their kind."""
    (of_pair, _), counts = np.unique([kinds, codes], axis=1, return_counts=True)
    starts = np.flatnonzero(np.diff(of_pair, prepend=-1))
    return len(codes) - int(np.maximum.reduceat(counts, starts).sum())
