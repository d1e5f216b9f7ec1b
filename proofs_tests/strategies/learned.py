"""Small learning problems on series and images, for the claims about learned trees."""

import warnings
from typing import Any, NamedTuple

import numpy as np
from hypothesis import strategies as st
from numpy.typing import NDArray

from trees.learning import ModalTreeClassifier

_DRAWN_FEATURES = ("min", "max", "mean", "change", "range", "q20", "q80")
_OF_SERIES = ("max_slope", "mean_slope_3", "min_curvature")
_DRAWN_RELATIONS: dict[int, tuple[str, ...]] = {
    1: ("A", "L", "B", "E", "D", "O", "Ai", "Li", "Bi", "Ei", "Di", "Oi", "=", "@2/3")
}
_DRAWN_RELATIONS[2] = (
    "DC",
    "EC",
    "PO",
    "TPP",
    "TPPi",
    "NTPP",
    "DR",
    "PP",
    "PPi",
    "EQ",
    "Ai,=",
    "@1/2,2/2",
)


class LearningProblem(NamedTuple):
    """A fitted tree, and instances of which it has seen only some."""

    learned: ModalTreeClassifier
    instances: list[NDArray[np.float64]]


@st.composite
def problems(
    draw: st.DrawFn, *, one_shape: bool = False, max_depth: int | None = None, small: bool = False
) -> LearningProblem:
    """Trees fitted to noise, which makes them deep, under options of every kind."""
    axes, count = draw(st.sampled_from([1, 1, 2])), draw(st.sampled_from([4, 6]))
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    largest = random.integers(3, 6, 1) if axes == 1 else random.integers(2, 4, 2)
    if small:
        largest, count = np.minimum(largest, 4 if axes == 1 else 2), 4
    shapes = largest - (not one_shape) * (axes == 1) * random.integers(2, size=(count + 1, 1))
    channels = int(random.integers(1, 3))
    # Tenths tie often, and their sums round.
    instances = [random.integers(10, size=(channels, *shape)) / 10 for shape in shapes]
    options: dict[str, Any] = {
        "features": [str(random.choice(_DRAWN_FEATURES + _OF_SERIES * (axes == 1)))],
        "relations": random.choice(_DRAWN_RELATIONS[axes], 3).tolist()
        + ["G"] * (random.random() < 0.2),
        "start": "any" if axes == 1 and random.random() < 0.7 else "initial",
        "max_depth": max_depth,
        "resolution": 3 if random.random() < 0.2 else None,
    }
    tree = ModalTreeClassifier(**options, min_samples_leaf=1, smoothing=0)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "the class.* never predicted")
        return LearningProblem(tree.fit(instances[:count], np.arange(count) % 4), instances)
