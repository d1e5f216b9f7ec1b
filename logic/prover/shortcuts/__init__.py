"""Each shortcut removes one cause of exponential time, and none is needed for a right answer."""

from typing import NamedTuple


class Shortcuts(NamedTuple):
    """The switch of each shortcut."""

    merging: bool = True
    """Write ``[]a & []b`` as one box."""
    padding: bool = True
    """Ask a world for what the last one satisfied too, so that it serves many requests."""
    valuations: bool = True
    """Tell the solver at once how the boxes over a few letters interact."""
    mirroring: bool = True
    """Take a successor to be an earlier one with some letters flipped."""
    pigeonhole: bool = True
    """Refute a hard request by matching pigeons to holes."""


SHORTCUTS = Shortcuts()
"""Those that the prover uses."""
