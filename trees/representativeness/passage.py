"""What ``certify`` needs from a tree. Any kind of tree that supplies it can be certified."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

from numpy.typing import NDArray

from logic.errors import InputError
from trees.representativeness.distances import Exact, Gaps, exact
from trees.representativeness.inputs import FULL, Floats


@dataclass(frozen=True, eq=False)
class Passage:
    """How a set of instances passes through a tree, or through each tree of a forest.

    The promise: if two instances' ``points`` differ by less than the clearance of either in
    every column, they reach the same leaves and get the same prediction.
    """

    points: Floats
    """One row for each instance: the numbers that the tree compares, rounded as it rounds them."""
    leaves: Sequence[NDArray[Any]]
    """For each tree, the number of the leaf that each instance reaches."""
    predictions: NDArray[Any]
    """The label that each instance gets."""
    clearances: Gaps
    """For each instance, its least distance to a threshold on its way, or infinity."""
    closest: str
    """The threshold at which the least clearance occurs, in words."""
    shape: tuple[int, ...] = ()
    """The shape of an instance, where equally many numbers can be arranged in several ways."""

    def check_promise(self, rows: NDArray[Any], other: "Passage", partners: NDArray[Any]) -> None:
        """Refuse a model that predicts differently for rows and their close partners."""
        if (broken := self.predictions[rows] != other.predictions[partners]).any():
            raise InputError(
                f"the model is more than its thresholds: row {rows[broken.argmax()]} of {FULL} "
                "passes them all as its representative does, but gets another prediction"
            )

    @property
    def margin(self) -> Exact:
        """The poster's M: the least clearance."""
        return exact(self.clearances.min(initial=float("inf")))


@runtime_checkable
class Certifiable(Protocol):
    """A tree or a forest that ``certify`` takes as it is."""

    def _passage(self, X: Any) -> Passage:
        """How the instances pass. A fault in ``X`` raises a ``LogicError``."""

    def _document(self) -> Mapping[str, Any]:
        """The tree as JSON data, whose hash identifies it in a certificate."""
