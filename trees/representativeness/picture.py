"""The picture of a comparison: the points, their distances, and the importances."""

import math
from typing import Any

import numpy as np

from logic.formats.text import PathLike
from trees.drawing.figures import COLOURS, caption, drawing, save_figure
from trees.representativeness.comparison import Comparison

_MOST_DOTS, _MOST_BARS = 20_000, 15
_FULL, _SUBSET, _MARGIN, _WORST = COLOURS[:4]


def draw_comparison(comparison: Comparison, path: PathLike) -> None:
    """Draw the three panels into a PNG, SVG or PDF file."""
    ranking = np.argsort(-comparison.full_importances, kind="stable").tolist()
    with drawing(14, 4.8) as figure:
        left, middle, right = figure.subplots(1, 3)
        _points(left, comparison, ranking[:2])
        _distances(middle, comparison)
        _importances(right, comparison, ranking[:_MOST_BARS])
        for axes in (left, middle, right):
            if axes.get_legend_handles_labels()[0]:
                axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.14), ncols=3, frameon=False)
        save_figure(figure, path)


def _points(axes: Any, comparison: Comparison, columns: list[int]) -> None:
    def plane(points: Any) -> Any:
        shown = points[:: math.ceil(len(points) / _MOST_DOTS)]
        return shown[:, columns[0]], shown[:, columns[1]] if columns[1:] else np.zeros(len(shown))

    full, worst = comparison.full.points, comparison.coverage.worst
    dots = {"linewidths": 0, "rasterized": True}
    axes.scatter(*plane(full), 16, _FULL, alpha=0.4, label="full set", **dots)
    axes.scatter(*plane(comparison.subset.points), 12, _SUBSET, label="subset", **dots)
    ring = {"facecolors": "none", "edgecolors": "black", "linewidths": 2}
    axes.scatter(*plane(full[[worst]]), 140, label="worst represented", **ring)
    names = [_name(comparison, column) for column in columns]
    axes.set(title="The most important features", xlabel=names[0], ylabel="".join(names[1:]))


def _distances(axes: Any, comparison: Comparison) -> None:
    distances, epsilon = comparison.coverage.distances, comparison.coverage.epsilon
    finite = distances[np.isfinite(distances)]
    if len(finite):
        axes.hist(finite, bins=40, range=(0, finite.max() or 1), color=_FULL, log=True)
        # The logarithmic scale's own labels are written as mathematics, which is turned off.
        axes.yaxis.set_major_formatter("{x:,.7g}")
        axes.yaxis.set_minor_formatter("")
    lines = [("ε", epsilon, _WORST, "-")]
    if comparison.one_unit:
        lines.append(("margin M", comparison.certificate.margin, _MARGIN, "--"))
    for name, value, colour, style in lines:
        if math.isfinite(value):
            axes.axvline(value, color=colour, linestyle=style, label=f"{name} = {value:.3g}")
    lost = len(distances) - len(finite)
    title = "Distance to the nearest representative" + (f"\n({lost:,} have none)" if lost else "")
    axes.set(title=title, xlabel="distance", ylabel="rows of the full set")


def _importances(axes: Any, comparison: Comparison, columns: list[int]) -> None:
    places = np.arange(len(columns))
    for name, values, colour, shift in (
        ("full set", comparison.full_importances, _FULL, -0.2),
        ("subset", comparison.subset_importances, _SUBSET, 0.2),
    ):
        shares = values[columns] / (values.sum() or 1)
        axes.barh(places + shift, shares, height=0.4, color=colour, label=name)
    axes.set_yticks(places, [_name(comparison, column) for column in columns])
    axes.invert_yaxis()
    axes.set(title="The tree's feature importances", xlabel="share of the total")


def _name(comparison: Comparison, column: int) -> str:
    name = caption(comparison.full.columns[column])
    return name if len(name) <= 30 else f"{name[:29]}…"
