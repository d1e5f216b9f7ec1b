"""What a picture shows, before anything has a place. Lengths are in CSS pixels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from logic.drawing.words import Words, width

FONT, SMALL_FONT, LINE = 14, 11, 16

INK, GREY, WHITE = "#1f2328", "#59636e", "#ffffff"
# Tints of Okabe and Ito's colours, which colour-blind readers tell apart, and then some more.
FILLS = (
    *("#bfe1f6", "#f8dca0", "#b0e2d2", "#eccbde", "#f9f3ae", "#f2c3a5"),
    *("#c9c6ee", "#d9d9d9", "#d3e8a8", "#a8e6ea", "#f6b8bd", "#dccbb0"),
)


class Pen(NamedTuple):
    """How a line is drawn. Emphasis is in the width too, so that it survives printing in grey."""

    colour: str
    width: float


PLAIN, HIGHLIGHT, FAULT = Pen(INK, 1.2), Pen("#0b62c4", 2.8), Pen("#cf222e", 2.4)


@dataclass(frozen=True)
class Node:
    """A circle that stretches to hold its words, or a box."""

    title: Words
    detail: Words | None = None
    """A second line, in small type."""
    tall: bool = False
    """Whether to be as high as a node with a detail, to match its neighbours."""
    boxed: bool = False
    fill: str = WHITE
    pen: Pen = PLAIN
    partial: bool = False
    """Whether some of what follows the node is left out. Its outline is then dotted."""

    @property
    def size(self) -> complex:
        """The width and the height."""
        title = width(self.title.plain, FONT)
        wide = max(title, width(self.detail.plain, SMALL_FONT) if self.detail else 0)
        if self.boxed:
            return complex(max(wide + 14, 34), 38 if self.detail else 26)
        high = 46 if self.detail or self.tall else 36
        return complex(high if wide < high - 8 else wide + 22, high)


@dataclass(frozen=True)
class Link:
    """A line between two nodes, which go by their positions in the diagram."""

    source: int | None
    """``None`` for the arrow that marks the initial world."""
    target: int
    label: Words | None = None
    heads: int = 1
    """The number of arrowheads: none, one at the target, or one at each end."""
    dashed: bool = False
    pen: Pen = PLAIN


Edge = Link  # only for the pickles of release 0.1.0


class Note(NamedTuple):
    """A line under the picture, with a swatch if it explains a fill."""

    words: Words
    fill: str | None = None
    colour: str = GREY


@dataclass(frozen=True)
class Diagram:
    """In a tree, the edges without heads form the tree, and a node's left one comes first."""

    nodes: Sequence[Node]
    edges: Sequence[Link]
    notes: Sequence[Note]
    is_tree: bool = False
