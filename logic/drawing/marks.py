"""A scene as the four kinds of mark that SVG and PNG are painted with, from back to front."""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from logic.drawing.diagram import FONT, GREY, INK, SMALL_FONT, WHITE, Edge, Node, Pen
from logic.drawing.geometry import Curve, Frame, unit
from logic.drawing.scene import SWATCH, Scene, anchor

_DASHES, _DOTS = (5.0, 3.5), (1.5, 2.5)


class Shape(NamedTuple):
    """A filled frame."""

    frame: Frame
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


def marks(scene: Scene) -> Iterator[Mark]:
    """The first mark is a white sheet, which keeps the picture readable on a dark page."""
    yield Shape(scene.page(), WHITE, Pen(WHITE, 0))
    for edge, curve in zip(scene.diagram.edges, scene.curves, strict=True):
        yield from _edge(edge, curve)
    for node, frame in zip(scene.diagram.nodes, scene.frames, strict=True):
        yield from _node(node, frame)
    for edge, curve, label in zip(scene.diagram.edges, scene.curves, scene.labels, strict=True):
        if edge.label and label:
            at, side = anchor(label, curve)
            yield Writing(edge.label.plain, at + 4.5j, FONT, edge.pen.colour, side)
    for note, start in scene.notes():
        if note.fill:
            yield Shape(Frame(start + 5.5, 11 + 11j, 2), note.fill, Pen(GREY, 0.8))
        at = start + SWATCH * bool(note.fill) + 4j
        yield Writing(note.words.plain, at, SMALL_FONT, note.colour, side=1)


def _edge(edge: Edge, curve: Curve) -> Iterator[Mark]:
    for _ in range(edge.heads):
        back = unit(curve.at(0.95) - curve.end) * (7 + 1.5 * edge.pen.width)
        barbs = back * (1 + 0.4j), back * 0.75, back * (1 - 0.4j)
        yield Arrowhead((curve.end, *(curve.end + barb for barb in barbs)), edge.pen.colour)
        # The line stops inside the head. Reversed, it is ready for a head at its other end.
        curve = Curve(curve.end + 0.7 * back, curve.second + 0.3 * back, curve.first, curve.start)
    yield Stroke(curve, edge.pen, _DASHES if edge.dashed else ())


def _node(node: Node, frame: Frame) -> Iterator[Mark]:
    yield Shape(frame, node.fill, node.pen, _DOTS if node.partial else ())
    yield Writing(node.title.plain, frame.centre + (-2j if node.detail else 4.5j), FONT, INK)
    if node.detail:
        colour = GREY if node.boxed else INK
        yield Writing(node.detail.plain, frame.centre + 12.5j, SMALL_FONT, colour)
