"""Edges and labels between nodes that have their places.

Each takes the cheapest of a few candidates on a grid, whose cells cost more where something has
been drawn. This is greedy, and about linear in the number of lines.
"""

import cmath
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import product, takewhile

from logic.drawing.diagram import FONT, LINE, Link
from logic.drawing.geometry import Curve, Outline, beside, connecting, steered, straight, unit
from logic.drawing.words import Words, width

_CELL, _LONG_LINES = 4, 12_000
_ON_NODE, _ON_LABEL, _ON_LINE = 40, 30, 4
_BENDS = (16, 28, 42, 60, 85, 120, 170, 240, 340)
_SHAPES = (
    (0, (0.33, 1), (0.67, 1)),
    (1, (0.12, 1), (0.88, 1)),
    (4, (0.4, 0.3), (0.9, 1.3)),
    (4, (0.1, 1.3), (0.6, 0.3)),
    (6, (-0.05, 1), (0.9, 1)),
)
# Up, and then ever further round on both sides.
_DIRECTIONS = [cmath.rect(1, math.pi * (i / 4 - 0.5)) for i in (0, 4, 2, 6, 1, 7, 3, 5)]


class Canvas:
    """What has been drawn so far. ``clutter`` adds up what each choice had to cross."""

    def __init__(self, outlines: Sequence[Outline], edges: Iterable[Link]) -> None:
        # With many or long lines to route, each gets fewer candidates.
        chords = (outlines[e.source or 0].centre - outlines[e.target].centre for e in edges)
        self._hasty = sum(map(abs, chords)) > _LONG_LINES
        self.clutter = 0.0
        self._outlines = outlines
        self._cost: Counter[tuple[int, int]] = Counter()
        for outline in outlines:
            self._cover(_cells_of(outline, margin=5), _ON_NODE)

    def route(self, edge: Link, *, bent: bool = False) -> Curve:
        """Draw an edge where it crosses least. ``bent`` leaves room for an edge the other way."""
        target = self._outlines[edge.target]
        source = target if edge.source is None else self._outlines[edge.source]
        if edge.source is None:
            candidates = _entries(target)
        elif edge.source == edge.target:
            candidates = _loops(target)
        else:
            candidates = _arcs(source, target, bent, self._hasty)
        least, detour, best = math.inf, 0.0, connecting(source, target)
        for handicap, curve in candidates:
            cost = handicap + self._crossing(curve, source, target, enough=least - handicap)
            if cost < least:
                least, detour, best = cost, handicap, curve
            if not least:
                break
        # Over a whole picture, many bends read worse than a few straight lines that cross.
        self.clutter += least + 4 * detour
        return self.add_curve(best)

    def label(self, curve: Curve, words: Words) -> Outline:
        """Write beside a curve, near its middle and on its outside if there is room."""
        size, own, options = label_size(words), _cells_near(curve), []
        for t in (0.5, 0.4, 0.6, 0.3, 0.7, 0.2):
            point, normal = curve.at(t), unit(curve.at(t + 0.01) - curve.at(t - 0.01)) * -1j
            bulge = curve.at(0.5) - (curve.start + curve.end) / 2
            if (bulge / normal).real < -1:
                normal = -normal
            for side in (1, -1):
                outline = beside(point + 2 * side * normal, side * normal, size)
                cells = _cells_of(outline, margin=2)
                covered = sum(self._cost[cell] - _ON_LINE * (cell in own) for cell in cells)
                options.append((covered / 10 + 20 * abs(t - 0.5) + (side < 0), outline))
        cost, best = min(options, key=lambda option: option[0])
        self.clutter += cost
        return self.add_label(best)

    def add_curve(self, curve: Curve) -> Curve:
        """Draw a curve as it is."""
        self._cover(_cells_near(curve), _ON_LINE)
        return curve

    def add_label(self, outline: Outline) -> Outline:
        """Write in an outline as it is."""
        self._cover(_cells_of(outline, margin=2), _ON_LABEL)
        return outline

    def _cover(self, cells: Iterable[tuple[int, int]], cost: int) -> None:
        self._cost.update(dict.fromkeys(cells, cost))

    def _crossing(self, curve: Curve, source: Outline, target: Outline, enough: float) -> float:
        """The cost of the cells under a curve, but no more of it than is ``enough`` to lose."""
        total = 0
        for point in curve.points(_CELL):
            if total >= enough:
                break
            cost = self._cost.get(_cell(point), 0)
            if cost >= _ON_NODE and min(source.distance(point), target.distance(point)) < 9:
                cost -= _ON_NODE
            total += cost
        return total


def label_size(words: Words) -> complex:
    """The width and the height of an edge's label."""
    return complex(width(words.plain, FONT) + 2, LINE)


def _arcs(
    source: Outline, target: Outline, bent: bool, hasty: bool
) -> Iterator[tuple[float, Curve]]:
    if not bent:
        yield 0, connecting(source, target)
    chord = target.centre - source.centre
    stretch = unit(chord) * max(abs(chord) / 800, 1)  # a very long arc needs wider bends
    for bend in takewhile(lambda bend: bend < abs(chord), _BENDS[:: 3 if hasty else 1]):
        shapes = _SHAPES[:1] if hasty or bend < 30 else _SHAPES
        for side, (oddity, first, second) in product((-1j, 1j), shapes):
            # A control point is so far along the chord, and so far out in units of the bend.
            controls = (
                source.centre + along * chord + out * bend * side * stretch
                for along, out in (first, second)
            )
            handicap = 6 + bend / 5 + (side == 1j) + oddity
            yield handicap, steered(source, next(controls), next(controls), target)


def _loops(outline: Outline) -> Iterator[tuple[float, Curve]]:
    for rank, direction in enumerate(_DIRECTIONS):
        tip = outline.border(direction) + 34 * direction
        yield rank, steered(outline, tip - 24j * direction, tip + 24j * direction, outline)


def _entries(outline: Outline) -> Iterator[tuple[float, Curve]]:
    for rank, direction in enumerate(_DIRECTIONS):
        end = outline.border(direction * -1j)
        yield 3 * rank, straight(end + 26 * direction * -1j, end)


def _cell(point: complex) -> tuple[int, int]:
    return int(point.real // _CELL), int(point.imag // _CELL)


def _cells_near(curve: Curve) -> set[tuple[int, int]]:
    cells = map(_cell, curve.points(_CELL))
    return {(x + i, y + j) for x, y in cells for i in (-1, 0, 1) for j in (-1, 0, 1)}


def _cells_of(outline: Outline, margin: float) -> Iterator[tuple[int, int]]:
    low, high = outline.corners
    (left, top), (right, bottom) = _cell(low - margin * (1 + 1j)), _cell(high + margin * (1 + 1j))
    for x in range(left, right + 1):
        for y in range(top, bottom + 1):
            if not outline.radius or outline.distance(complex(x + 0.5, y + 0.5) * _CELL) <= margin:
                yield x, y
