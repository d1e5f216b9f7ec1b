"""Where pickles of release 0.1.0 look for the result of ``load_series``."""

from trees.files.series import Data

__all__ = ["Data"]
