"""PNG, painted by matplotlib without pyplot, so that no window opens and no setting changes."""

import cmath
import io
import math
import warnings
from typing import Any

from logic.drawing.geometry import Outline
from logic.drawing.layout import Layout
from logic.drawing.marks import Arrowhead, Mark, Shape, Stroke, Writing, marks
from logic.errors import import_extra

_MAX_PIXELS, _MAX_SIDE = 30_000_000, 30_000


def png(layout: Layout) -> bytes:
    """Three pixels to each of the layout's, or fewer in a large picture."""
    style = import_extra("matplotlib.style", "plot")
    from matplotlib.figure import Figure

    page = layout.page()
    (low, high), width, height = page.corners, page.size.real, page.size.imag
    zoom = min(3, math.sqrt(_MAX_PIXELS / (width * height)), _MAX_SIDE / max(width, height))
    with style.context("default"), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # it is drawn as a box
        # At 72 units to the inch, a unit of the layout is one of matplotlib's points.
        figure = Figure(figsize=(width / 72, height / 72), dpi=72 * zoom)
        axes = figure.add_axes((0, 0, 1, 1), xlim=(low.real, high.real), ylim=(high.imag, low.imag))
        axes.set_axis_off()
        for mark in marks(layout):
            axes.add_artist(_artist(mark))
        stream = io.BytesIO()
        figure.savefig(stream, format="png", metadata={"Software": None})
    return stream.getvalue()


def _artist(mark: Mark) -> Any:
    from matplotlib.patches import PathPatch, Polygon
    from matplotlib.path import Path
    from matplotlib.text import Text

    match mark:
        case Shape(outline, fill, _, _):
            return PathPatch(_rounded(outline), fc=fill, **_stroke(mark))
        case Stroke(curve, _, _):
            path = Path(list(map(_xy, curve)), [Path.MOVETO, *[Path.CURVE4] * 3])
            return PathPatch(path, fill=False, **_stroke(mark))
        case Arrowhead(points, colour):
            return Polygon(list(map(_xy, points)), fc=colour, lw=0)
        case Writing(text, at, size, colour, side):
            align = ("center", "left", "right")[side]
            # matplotlib's own font runs wide.
            return Text(*_xy(at), text, size=0.93 * size, color=colour, ha=align, parse_math=False)


def _rounded(outline: Outline) -> Any:
    """Four true arcs. The corners of matplotlib's round box are parabolas, and make no circle."""
    from matplotlib.path import Path

    reach, points = outline.size / 2 - outline.radius * (1 + 1j), []
    for quarter, (x, y) in enumerate([(1, 1), (-1, 1), (-1, -1), (1, -1)]):
        centre = outline.centre + complex(x * reach.real, y * reach.imag)
        turns = (math.pi / 2 * (quarter + step / 16) for step in range(17))
        points += [_xy(centre + cmath.rect(outline.radius, turn)) for turn in turns]
    return Path([*points, points[0]], closed=True)


def _stroke(mark: Shape | Stroke) -> dict[str, Any]:
    dashes = (0, [length / mark.pen.width for length in mark.dashes]) if mark.dashes else "solid"
    return {"ec": mark.pen.colour, "lw": mark.pen.width, "ls": dashes}


def _xy(point: complex) -> tuple[float, float]:
    return point.real, point.imag
