"""Where pickles of release 0.1.0 look for the result of ``load_folder``."""

from trees.files.folders import Folder

__all__ = ["Folder"]
