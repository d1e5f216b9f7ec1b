"""Questions about a fixed number of worlds, each put to the SAT solver whole.

This serves every connective and every property. It finds the smallest model, but never shows that
there is none, unless the frame is given.
"""

from logic.prover.finder.given_frame import valid_on_frame
from logic.prover.finder.smallest import smallest_model

__all__ = ["smallest_model", "valid_on_frame"]
