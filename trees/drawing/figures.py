"""What all matplotlib pictures share. None of it needs pyplot or a display."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from logic.errors import InputError, import_extra, located, printable
from logic.formats.text import PathLike, as_path, writing

# Okabe and Ito's colours, which stay distinct for readers with colour blindness.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#F0E442", "#000000")

# Without dates and random names, the same picture gives the same file.
_METADATA: dict[str, dict[str, None]] = {
    "png": {},
    "svg": {"Date": None},
    "pdf": {"CreationDate": None},
}
_SETTINGS = {
    "text.parse_math": False,
    "text.usetex": False,
    "axes.formatter.use_mathtext": False,
    "svg.hashsalt": "mdt",
}


@contextmanager
def drawing(width: float, height: float) -> Iterator[Any]:
    """A new matplotlib figure, sized in inches. Text added inside is never read as mathematics."""
    matplotlib = import_extra("matplotlib", "plot")
    figures = import_extra("matplotlib.figure", "plot")
    with matplotlib.rc_context(_SETTINGS):
        yield figures.Figure(figsize=(width, height), layout="constrained")


def caption(name: object) -> str:
    """A user's name as the text of a label."""
    text = printable(str(name))
    return f" {text}" if text.startswith("_") else text  # a legend hides "_name"


def figure_format(path: PathLike) -> str:
    """The format that a file's suffix asks for. Call it before slow work, to fail early."""
    import_extra("matplotlib", "plot")
    file = as_path(path)
    with located(file):
        if (kind := file.suffix.lower().removeprefix(".")) not in _METADATA:
            raise InputError("a picture's name must end in .png, .svg or .pdf")
        if not file.parent.is_dir():
            raise InputError("cannot be written: its folder does not exist")
    return kind


def save_figure(figure: Any, path: PathLike) -> None:
    """Write a figure as PNG, SVG or PDF by the file's suffix, whole or not at all."""
    kind = figure_format(path)
    matplotlib = import_extra("matplotlib", "plot")
    with matplotlib.rc_context(_SETTINGS), warnings.catch_warnings(), writing(path) as stream:
        warnings.filterwarnings("ignore", "Glyph .* missing from font")  # it shows as a box
        figure.savefig(stream, format=kind, dpi=150, metadata=_METADATA[kind])
