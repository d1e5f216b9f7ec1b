"""The ``X`` of the learners for series and images."""

from typing import Any, NamedTuple

from trees.structures.arrays import check_instance, check_instances
from trees.structures.features import Values


class Schema(NamedTuple):
    """What a fitted learner knows of its instances."""

    names: tuple[str, ...]
    axes: int
    """1 for series and 2 for images."""
    resolution: int | None
    scalars: tuple[int, ...] = ()
    """The channels that are one number for each instance."""

    @property
    def like(self) -> tuple[int, int]:
        """The numbers of channels and of other axes."""
        return len(self.names), self.axes

    def instance(self, x: Any) -> Values:
        """One series or image of the kind that was learned."""
        return check_instance(x, self.like)

    def instances(self, X: Any) -> list[Values]:
        """Some of them."""
        return check_instances(X, self.like)
