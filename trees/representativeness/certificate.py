"""What Theorem 1 and its extensions say of one tree and two sets."""

import html
import math
import textwrap
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from logic.errors import printable
from logic.formats.documents import as_json, write_json
from logic.formats.text import PathLike
from trees.representativeness.distances import Exact
from trees.representativeness.inputs import Indices

CERTIFICATE_FORMAT = "certificate/1"


@dataclass(frozen=True, eq=False, repr=False)
class Certificate:
    """The result of ``certify``. Rows count from 0, and accuracies are exact fractions."""

    holds: bool
    """Whether Theorem 1 applies, so that the two accuracies are equal."""
    reason: str
    """Why it applies, or else which hypothesis fails, by how much and where."""
    epsilon: float
    """The least ε at which the subset is balanced, or infinity if there is none."""
    margin: float
    """M, the least distance from a point to a threshold on its way."""
    gamma: int | None
    """How many points each representative stands for, if the subset is balanced."""
    assignment: Indices | None
    """The balanced assignment: a row of the subset for each row of the full set."""
    full_accuracy: Fraction
    subset_accuracy: Fraction
    gap_bound: Fraction | None
    """With balance, the most by which the two accuracies can differ."""
    representative_epsilon: float
    """The least ε at which the subset is representative, balanced or not."""
    nearest: Indices | None
    """The nearest representative of each row of the full set, unless a class is missing."""
    weights: Indices | None
    """For each row of the subset, how many points it is the nearest representative of."""
    weighted_accuracy: Fraction | None
    """The accuracy on the subset under those weights."""
    weighted_holds: bool
    """Whether ``representative_epsilon < margin``, so that this equals the full accuracy."""
    weighted_gap_bound: Fraction | None
    """The most by which the weighted accuracy can differ from the full one."""
    _options: Mapping[str, str]
    _exact: Mapping[str, Exact]
    _hashes: Mapping[str, str]
    _classes: Sequence[Hashable]
    _leaves: Sequence[Mapping[str, Any]]

    def to_dict(self) -> dict[str, Any]:
        """The certificate as a ``certificate/1`` document."""
        public = {key: value for key, value in vars(self).items() if not key.startswith("_")}
        return {
            "format": CERTIFICATE_FORMAT,
            "options": dict(self._options),
            "sha256": dict(self._hashes),
            **as_json(public),
            "exact": {key: str(value) for key, value in self._exact.items()},
            "classes": [stored_label(label) for label in self._classes],
            "leaves": [dict(leaf) for leaf in self._leaves],
        }

    def save(self, path: PathLike) -> None:
        """Write the certificate to a JSON file, whole or not at all."""
        write_json(path, self.to_dict())

    def __bool__(self) -> bool:
        return self.holds

    def __repr__(self) -> str:
        return (
            f"Certificate(holds={self.holds}, epsilon={self.epsilon!r}, margin={self.margin!r}, "
            f"gamma={self.gamma})"
        )

    def __str__(self) -> str:
        rows = self._rows()
        width = max(len(name) for name, _ in rows)
        lines = [self._verdict()]
        for name, value in rows:
            start = f"  {name:{width}}  "
            lines += textwrap.wrap(
                printable(value), 100, initial_indent=start, subsequent_indent=" " * len(start)
            )
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        def cell(tag: str, text: str) -> str:
            return f'<{tag} style="text-align: left">{html.escape(printable(text))}</{tag}>'

        rows = (f"<tr>{cell('th', name)}{cell('td', value)}</tr>" for name, value in self._rows())
        # The classes keep Jupyter from reading a name such as $x_1$ as mathematics.
        return (
            '<table class="tex2jax_ignore mathjax_ignore">'
            f"{cell('caption', self._verdict())}{''.join(rows)}</table>"
        ).replace("$", "<span>$</span>")

    def _verdict(self) -> str:
        if self.holds:
            return "Theorem 1 applies: the tree has the same accuracy on both sets."
        return "Theorem 1 does not apply."

    def _rows(self) -> list[tuple[str, str]]:
        balanced = f"{self.epsilon:.6g}, with γ = {self.gamma}" if self.gamma else "none"
        rows = [
            ("reason", self.reason),
            ("representative at ε", f"{self.representative_epsilon:.6g}"),
            ("balanced at ε", balanced),
            (f"margin M ({self._options['margin']})", f"{self.margin:.6g}"),
            ("accuracy, full set", _share(self.full_accuracy)),
            ("accuracy, subset", _share(self.subset_accuracy)),
        ]
        if self.holds:
            return rows
        if self.gap_bound is not None:
            rows.append(("gap between them", _bound(self.gap_bound)))
        if self.weighted_accuracy is not None and self.weighted_gap_bound is not None:
            rows.append(("accuracy, weighted subset", _share(self.weighted_accuracy)))
            equal = "none, since the representative ε is less than M"
            gap = equal if self.weighted_holds else _bound(self.weighted_gap_bound)
            rows.append(("its gap to the full set", gap))
        return rows


def stored_label(label: Hashable) -> Any:
    """A label as JSON holds it."""
    finite = isinstance(label, float) and math.isfinite(label)
    return label if finite or isinstance(label, str | int) else str(label)


def _share(share: Fraction) -> str:
    return f"{share}" if share.denominator == 1 else f"{share} = {float(share):.4f}"


def _bound(bound: Fraction) -> str:
    return {Fraction(0): "none", Fraction(1): "at most 1, which says nothing"}.get(
        bound, f"at most {_share(bound)}"
    )
