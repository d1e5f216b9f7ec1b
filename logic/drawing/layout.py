"""A diagram in which everything has its place."""

from collections.abc import Sequence
from dataclasses import dataclass

from logic.drawing.diagram import LINE, SMALL_FONT, Diagram, Node, Note
from logic.drawing.geometry import Curve, Outline
from logic.drawing.words import width

SWATCH = 16
"""How far a note's words are indented after a swatch."""


@dataclass(frozen=True)
class Layout:
    """The lists run parallel to the diagram's nodes and edges."""

    diagram: Diagram
    outlines: Sequence[Outline]
    curves: Sequence[Curve]
    labels: Sequence[Outline | None]

    def notes(self) -> list[tuple[Note, complex]]:
        """Each note, with the middle of its left end."""
        low, high = self._drawn().corners
        first = complex(low.real, high.imag + 1.3 * LINE)
        return [(note, first + 1j * LINE * i) for i, note in enumerate(self.diagram.notes)]

    def page(self) -> Outline:
        """What holds all of it, with a margin."""
        points = list(self._drawn().corners)
        for note, start in self.notes():
            points.append(start + SWATCH + width(note.words.plain, SMALL_FONT) + 0.5j * LINE)
        around = _around(points)
        return Outline(around.centre, around.size + 24 + 24j, 8)

    def _drawn(self) -> Outline:
        outlines = [*self.outlines, *filter(None, self.labels)]
        corners = [corner for outline in outlines for corner in outline.corners]
        return _around(corners + [curve.at(i / 8) for curve in self.curves for i in range(9)])


def anchor(label: Outline, curve: Curve) -> tuple[complex, int]:
    """Where to hold a label, and whether by its left end (1), its middle (0) or its right end (-1).

    Fonts differ in width, so a label is held at the end next to its line.
    """
    nearest = min(curve.points(6), key=lambda p: label.distance(p) + abs(p - label.centre) / 20)
    gap = (label.centre - nearest).real
    side = 0 if abs(gap) < label.size.real / 3 else 1 if gap > 0 else -1
    return label.centre - side * (label.size.real / 2 - 1), side


def outline_of(node: Node, centre: complex) -> Outline:
    """The outline of a node."""
    return Outline(centre, node.size, 4 if node.boxed else node.size.imag / 2)


def _around(points: Sequence[complex]) -> Outline:
    xs, ys = [point.real for point in points], [point.imag for point in points]
    low, high = complex(min(xs), min(ys)), complex(max(xs), max(ys))
    return Outline((low + high) / 2, high - low)
