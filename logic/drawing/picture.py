"""A picture, in each of its formats."""

from collections.abc import Callable
from pathlib import Path

from logic.drawing.diagram import Diagram
from logic.drawing.dot import dot
from logic.drawing.layout import Layout
from logic.drawing.png import png
from logic.drawing.svg import svg
from logic.drawing.tikz import as_typeset, tikz
from logic.errors import InputError, TooLargeError, located
from logic.formats.text import PathLike, as_path, writing

_SUFFIXES = {
    ".svg": "svg",
    ".png": "png",
    ".tex": "tikz",
    ".tikz": "tikz",
    ".dot": "dot",
    ".gv": "dot",
    ".txt": "text",
}


class Picture:
    """What ``draw_model`` and ``draw_tree`` return. A notebook shows it, and so does ``print``."""

    def __init__(self, text: str, diagram: Diagram, place: Callable[[Diagram], Layout]) -> None:
        self._text, self._diagram, self._place = text, diagram, place

    def to_svg(self) -> str:
        """An ``<svg>`` element, to save as a file or to put in a web page."""
        return svg(self._placed(self._diagram))

    def to_tikz(self) -> str:
        """A ``tikzpicture``, for a document that loads ``amsmath``, ``amssymb`` and ``tikz``."""
        return tikz(self._placed(as_typeset(self._diagram)))

    def to_dot(self) -> str:
        """A graph for Graphviz."""
        return dot(self._diagram)

    def save(self, path: PathLike) -> None:
        """Write a ``.svg``, ``.png``, ``.tex``, ``.dot`` or ``.txt`` file, whole or not at all."""
        with located(file := as_path(path)):
            if (kind := kind_of(file)) == "png":
                content = png(self._placed(self._diagram))
            else:
                content = as_text(self, kind).encode()
        with writing(file) as stream:
            stream.write(content)

    def __str__(self) -> str:
        return self._text

    __repr__ = __str__

    def _repr_svg_(self) -> str | None:
        try:
            return self.to_svg()
        except TooLargeError:
            return None

    def _placed(self, diagram: Diagram) -> Layout:
        try:
            return self._place(diagram)
        except TooLargeError as error:
            raise TooLargeError(f"{error}; show fewer, or write DOT for Graphviz") from None


def kind_of(file: Path) -> str:
    """The format that the name of a file asks for."""
    if file.suffix.lower() not in _SUFFIXES:
        raise InputError(f"the name of a picture ends in one of {', '.join(_SUFFIXES)}")
    return _SUFFIXES[file.suffix.lower()]


def as_text(picture: Picture, kind: str) -> str:
    """The content of a file of the kind ``svg``, ``tikz``, ``dot`` or ``text``."""
    writers = {"svg": picture.to_svg, "tikz": picture.to_tikz, "dot": picture.to_dot}
    return f"{picture}\n" if kind == "text" else writers[kind]()
