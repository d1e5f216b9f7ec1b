"""What ``explain`` returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from html import escape
from textwrap import indent
from typing import Any, Protocol

from logic.errors import MissingToolError, TooLargeError, printable
from logic.formats.text import PathLike
from trees.learning.rules import Rule, figures


class Ground(Protocol):
    """Why one part of a rule holds of one instance. It prints as some lines of plain words."""

    def to_dict(self) -> dict[str, Any]: ...


class Artist(Protocol):
    """Draws a justification."""

    def __call__(self, path: PathLike | None, /) -> Any:
        """The figure or picture, which is also saved if there is a path."""

    def svg(self) -> str:
        """The same as an ``<svg>`` element."""


@dataclass(frozen=True, repr=False)
class Justification:
    """The ``rule`` that gave an instance its class, and the ``reasons`` for which it holds.

    ``print`` gives it in words, and a notebook adds the picture.
    """

    rule: Rule
    reasons: Sequence[Ground]
    _artist: Artist = field(compare=False)
    remark: str = ""

    @property
    def label(self) -> Any:
        """The class that was predicted."""
        return self.rule.label

    def draw(self, path: PathLike | None = None) -> Any:
        """The instance with the rule's worlds marked on it, saved if there is a path."""
        return self._artist(path)

    def to_dict(self) -> dict[str, Any]:
        """The same, for JSON."""
        reasons = [reason.to_dict() for reason in self.reasons]
        return {**self.rule.to_dict(), "reasons": reasons, "text": str(self)}

    def __str__(self) -> str:
        head = f"{self.label}, because" if self.reasons else f"{self.label}, as is every instance"
        lines = [head]
        for number, reason in enumerate(self.reasons, 1):
            lines += f"{number}. {indent(str(reason), '   ').lstrip()}".split("\n")
        lines += [self.remark] * bool(self.remark)
        lines.append(f"The rule in training: {figures(self.rule)}.")
        return "\n".join(map(printable, lines))

    __repr__ = __str__

    def _repr_html_(self) -> str:
        words = f'<pre style="white-space: pre-wrap">{escape(str(self))}</pre>'
        try:
            return words + self._artist.svg()
        except (MissingToolError, TooLargeError):
            return words
