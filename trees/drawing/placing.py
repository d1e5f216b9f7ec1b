"""Where the nodes of a tree go: subtrees are pushed together until their contours meet, with the
parent in the middle (Reingold and Tilford, 1981). So a left child is always left of its parent.
"""

from collections import defaultdict
from itertools import zip_longest
from typing import TypeAlias

from logic.drawing.diagram import Diagram, Link
from logic.drawing.geometry import Curve, Outline, beside, connecting, unit
from logic.drawing.layout import Layout, outline_of
from logic.drawing.routing import Canvas, label_size
from logic.limits import check_limit

MAX_PLACED_NODES = 2_000
_LEVEL, _GAP, _LEAST_OFFSET = 72, 14, 40

# A subtree's least and greatest x, on each row of nodes and on each row of edges between them.
Contour: TypeAlias = list[tuple[float, float]]


def place_tree(diagram: Diagram) -> Layout:
    """Lay out a tree whose nodes are in preorder, in time O(nodes × height)."""
    check_limit(len(diagram.nodes), MAX_PLACED_NODES, "nodes in one picture")
    below: dict[int | None, list[Link]] = defaultdict(list)
    for edge in diagram.edges:
        if not edge.heads:
            below[edge.source].append(edge)
    outlines = list(map(outline_of, diagram.nodes, _centres(diagram, below)))
    back_edges = [edge for edge in diagram.edges if edge.heads]
    canvas = Canvas(outlines, back_edges)
    curves: dict[Link, Curve] = {}
    labels: dict[Link, Outline] = {}
    for edge in diagram.edges:
        if not edge.heads and edge.source is not None:
            curves[edge] = canvas.add_curve(
                connecting(outlines[edge.source], outlines[edge.target])
            )
            labels[edge] = canvas.add_label(
                _label(edge, outlines[edge.source], outlines[edge.target])
            )
    # Back-edges nest, so the short ones go first and the long ones around them.
    back_edges.sort(key=lambda e: abs(outlines[e.source or 0].centre - outlines[e.target].centre))
    curves |= {edge: canvas.route(edge, bent=True) for edge in back_edges}
    edges = diagram.edges
    return Layout(diagram, outlines, [curves[e] for e in edges], [labels.get(e) for e in edges])


def _centres(diagram: Diagram, below: dict[int | None, list[Link]]) -> list[complex]:
    offsets: dict[int, float] = {}
    contours: dict[int, Contour] = {}
    for node in reversed(range(len(diagram.nodes))):
        half = diagram.nodes[node].size.real / 2
        contours[node] = [(-half, half)]
        if node in below:
            left, right = (contours.pop(edge.target) for edge in below[node])
            overlap = max(a[1] - b[0] for a, b in zip(left, right, strict=False))
            offsets[node] = offset = max((overlap + _GAP) / 2, _LEAST_OFFSET)
            first, second = (max(offset, offset / 2 + _label_width(e) + 5) for e in below[node])
            contours[node] += [(-first, second), *_side_by_side(left, right, offset)]
    # A level is higher where an edge would lie flat, or a long label run close under a node.
    depth, steps = [0] * len(diagram.nodes), defaultdict[int, float](lambda: _LEVEL)
    for node in sorted(offsets):
        wordy = any(_label_width(edge) > _LEVEL for edge in below[node])
        needed = max(min(offsets[node] / 3, 2.5 * _LEVEL), 1.25 * _LEVEL * wordy)
        steps[depth[node]] = max(steps[depth[node]], needed)
        for edge in below[node]:
            depth[edge.target] = depth[node] + 1
    centres = [0j] * len(diagram.nodes)
    for node in sorted(offsets):
        for side, edge in zip((-1, 1), below[node], strict=True):
            centres[edge.target] = centres[node] + complex(side * offsets[node], steps[depth[node]])
    return centres


def _side_by_side(left: Contour, right: Contour, offset: float) -> Contour:
    return [
        (a[0] - offset if a else b[0] + offset, b[1] + offset if b else a[1] - offset)
        for a, b in zip_longest(left, right)
    ]


def _label_width(edge: Link) -> float:
    return label_size(edge.label).real if edge.label else 0


def _label(edge: Link, parent: Outline, child: Outline) -> Outline:
    """A decision stands on the outer side of its edge."""
    assert edge.label is not None
    along = unit(child.centre - parent.centre)
    normal = along * (1j if along.real < 0 else -1j)
    return beside((parent.centre + child.centre) / 2 + 2 * along, normal, label_size(edge.label))
