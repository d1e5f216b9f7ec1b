"""A layout as the four kinds of mark that SVG and PNG are painted with, from back to front."""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from logic.drawing.diagram import FONT, GREY, INK, SMALL_FONT, WHITE, Link, Node, Pen
from logic.drawing.geometry import Curve, Outline, unit
from logic.drawing.layout import SWATCH, Layout, anchor

_DASHES, _DOTS = (5.0, 3.5), (1.5, 2.5)


class Shape(NamedTuple):
    """A filled outline."""

    outline: Outline
    fill: str
    pen: Pen
    dashes: tuple[float, ...] = ()


class Stroke(NamedTuple):
    """A line."""

    curve: Curve
    pen: Pen
    dashes: tuple[float, ...]


class Arrowhead(NamedTuple):
    """A filled polygon."""

    points: tuple[complex, ...]
    colour: str


class Writing(NamedTuple):
    """A line of text. ``at`` is on its baseline: in the middle, or at the left (1) or right end."""

    text: str
    at: complex
    size: float
    colour: str
    side: int = 0


Mark: TypeAlias = Shape | Stroke | Arrowhead | Writing


def marks(layout: Layout) -> Iterator[Mark]:
    """The first mark is a white sheet, which keeps the picture readable on a dark page."""
    yield Shape(layout.page(), WHITE, Pen(WHITE, 0))
    for edge, curve in zip(layout.diagram.edges, layout.curves, strict=True):
        yield from _edge(edge, curve)
    for node, outline in zip(layout.diagram.nodes, layout.outlines, strict=True):
        yield from _node(node, outline)
    for edge, curve, label in zip(layout.diagram.edges, layout.curves, layout.labels, strict=True):
        if edge.label and label:
            at, side = anchor(label, curve)
            yield Writing(edge.label.plain, at + 4.5j, FONT, edge.pen.colour, side)
    for note, start in layout.notes():
        if note.fill:
            yield Shape(Outline(start + 5.5, 11 + 11j, 2), note.fill, Pen(GREY, 0.8))
        at = start + SWATCH * bool(note.fill) + 4j
        yield Writing(note.words.plain, at, SMALL_FONT, note.colour, side=1)


def _edge(edge: Link, curve: Curve) -> Iterator[Mark]:
    for _ in range(edge.heads):
        back = unit(curve.at(0.95) - curve.end) * (7 + 1.5 * edge.pen.width)
        barbs = back * (1 + 0.4j), back * 0.75, back * (1 - 0.4j)
        yield Arrowhead((curve.end, *(curve.end + barb for barb in barbs)), edge.pen.colour)
        # The line stops inside the head. Reversed, it is ready for a head at its other end.
        curve = Curve(curve.end + 0.7 * back, curve.second + 0.3 * back, curve.first, curve.start)
    yield Stroke(curve, edge.pen, _DASHES if edge.dashed else ())


def _node(node: Node, outline: Outline) -> Iterator[Mark]:
    yield Shape(outline, node.fill, node.pen, _DOTS if node.partial else ())
    yield Writing(node.title.plain, outline.centre + (-2j if node.detail else 4.5j), FONT, INK)
    if node.detail:
        colour = GREY if node.boxed else INK
        yield Writing(node.detail.plain, outline.centre + 12.5j, SMALL_FONT, colour)
