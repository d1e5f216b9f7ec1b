"""SVG without ids, styles or scripts, so that any number of pictures can share one web page."""

from html import escape

from logic.drawing.diagram import Pen
from logic.drawing.layout import Layout
from logic.drawing.marks import Arrowhead, Mark, Shape, Stroke, Writing, marks

_ANCHORS = ("middle", "start", "end")


def svg(layout: Layout) -> str:
    """One ``<svg>`` element, which is also a whole file."""
    page = layout.page()
    origin, width, height = page.corners[0], f"{page.size.real:.1f}", f"{page.size.imag:.1f}"
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="Helvetica, Arial, sans-serif" '
        f'xml:space="preserve">'
    )
    return "\n".join([opening, *(_element(mark, origin) for mark in marks(layout)), "</svg>\n"])


def _element(mark: Mark, origin: complex) -> str:
    def pairs(*points: complex) -> str:
        return " ".join(f"{(p - origin).real:.1f},{(p - origin).imag:.1f}" for p in points)

    def place(point: complex) -> str:
        return f'x="{(point - origin).real:.1f}" y="{(point - origin).imag:.1f}"'

    match mark:
        case Shape(outline, fill, pen, dashes):
            size = f'width="{outline.size.real:.1f}" height="{outline.size.imag:.1f}"'
            paint = f'fill="{fill}" {_stroke(pen, dashes)}'
            return f'<rect {place(outline.corners[0])} {size} rx="{outline.radius:g}" {paint}/>'
        case Stroke(curve, pen, dashes):
            path = f"M{pairs(curve.start)} C{pairs(*curve[1:])}"
            return f'<path d="{path}" fill="none" {_stroke(pen, dashes)}/>'
        case Arrowhead(points, colour):
            return f'<polygon points="{pairs(*points)}" fill="{colour}"/>'
        case Writing(text, at, font_size, colour, side):
            font = f'font-size="{font_size:g}" fill="{colour}" text-anchor="{_ANCHORS[side]}"'
            return f"<text {place(at)} {font}>{escape(text, quote=False)}</text>"


def _stroke(pen: Pen, dashes: tuple[float, ...]) -> str:
    pattern = f' stroke-dasharray="{dashes[0]:g} {dashes[1]:g}"' if dashes else ""
    return f'stroke="{pen.colour}" stroke-width="{pen.width:g}"{pattern}'
