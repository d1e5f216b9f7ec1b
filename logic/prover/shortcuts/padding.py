"""Asking a world for more than is needed.

Requests are often different subsets of literals that can all hold together. Then one world for
their union replaces exponentially many.
"""

from collections.abc import Sequence

# How many requests are left as they are: at first, and after each padded one that failed.
UNPADDED_AT_FIRST = 2
UNPADDED_AFTER_FAILURE = 8
# Padding piles up from world to world, so it starts afresh beyond this many literals.
MAX_PADDING = 256


class Padding:
    """The history of one layer's requests."""

    __slots__ = ("_unpadded", "last_satisfied")

    def __init__(self) -> None:
        self.last_satisfied: Sequence[int] = ()
        self._unpadded = UNPADDED_AT_FIRST

    def of(self, request: list[int]) -> list[int]:
        """What the last world satisfied beyond this request, if that is worth trying to keep."""
        self._unpadded -= 1
        if self._unpadded >= 0 or len(self.last_satisfied) > len(request) + MAX_PADDING:
            return []
        decided = set(map(abs, request))
        return [literal for literal in self.last_satisfied if abs(literal) not in decided]

    def failed(self) -> None:
        """Keep the work that padding wastes to a small share."""
        self._unpadded = UNPADDED_AFTER_FAILURE
