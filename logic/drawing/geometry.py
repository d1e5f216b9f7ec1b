"""Boxes and curves. A point is a complex number, with x to the right and y downwards."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

_MOST_POINTS = 400


class Outline(NamedTuple):
    """A rectangle with round corners. With the largest radius, a square is a circle."""

    centre: complex
    size: complex
    radius: float = 0

    @property
    def corners(self) -> tuple[complex, complex]:
        """The top left and the bottom right."""
        return self.centre - self.size / 2, self.centre + self.size / 2

    def distance(self, point: complex) -> float:
        """How far outside a point lies. It is at most 0 inside."""
        offset = point - self.centre
        x = abs(offset.real) - self.size.real / 2 + self.radius
        y = abs(offset.imag) - self.size.imag / 2 + self.radius
        return abs(complex(max(x, 0), max(y, 0))) - self.radius

    def border(self, direction: complex) -> complex:
        """Where a ray from the centre leaves."""
        inside, outside = self.centre, self.centre + unit(direction) * abs(self.size)
        for _ in range(14):
            middle = (inside + outside) / 2
            inside, outside = (inside, middle) if self.distance(middle) > 0 else (middle, outside)
        return outside


class Curve(NamedTuple):
    """A cubic Bézier curve."""

    start: complex
    first: complex
    second: complex
    end: complex

    def at(self, t: float) -> complex:
        """The point at a parameter from 0 to 1."""
        s = 1 - t
        return s * s * (s * self.start + 3 * t * self.first) + t * t * (
            3 * s * self.second + t * self.end
        )

    def points(self, step: float) -> Iterator[complex]:
        """Points along the curve, about ``step`` apart, or further on a very long one."""
        count = min(int(sum(abs(b - a) for a, b in pairwise(self)) / step) + 1, _MOST_POINTS)
        return (self.at(i / count) for i in range(count + 1))

    @property
    def is_straight(self) -> bool:
        """Whether the control points lie on the line between the ends."""
        along = unit(self.end - self.start)
        return all(abs(((p - self.start) / along).imag) < 0.01 for p in (self.first, self.second))


def unit(vector: complex) -> complex:
    """The direction of a vector."""
    return vector / abs(vector) if vector else 1


def straight(start: complex, end: complex) -> Curve:
    """A line as a curve."""
    return Curve(start, (2 * start + end) / 3, (start + 2 * end) / 3, end)


def connecting(source: Outline, target: Outline) -> Curve:
    """The line between two outlines."""
    direction = target.centre - source.centre
    return straight(source.border(direction), target.border(-direction))


def steered(source: Outline, first: complex, second: complex, target: Outline) -> Curve:
    """The curve that leaves each outline towards its control point, as TikZ draws it."""
    start, end = source.border(first - source.centre), target.border(second - target.centre)
    return Curve(start, first, second, end)


def beside(point: complex, normal: complex, size: complex) -> Outline:
    """An outline that just clears a line through ``point``, on the side of the unit ``normal``."""
    # On a slanted line the outline's corner touches the point, and on a level one its middle does.
    x, y = (max(-1.0, min(1.0, 3 * part)) for part in (normal.real, normal.imag))
    shift = complex(x * size.real, y * size.imag) / 2
    reach = (abs(normal.real) * size.real + abs(normal.imag) * size.imag) / 2
    return Outline(point + shift + normal * (reach - (shift / normal).real + 3), size)
