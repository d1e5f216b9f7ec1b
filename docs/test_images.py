"""The manual's pictures are what the code draws today. ``python test_images.py`` redraws them."""

from pathlib import Path

import pytest

from logic import draw_model, load_model, parse
from trees import InvalidTreeError, draw_tree, load_tree

DOCS = Path(__file__).parent


def pictures():
    tree, model = load_tree(DOCS / "examples/tree.json"), load_model(DOCS / "examples/model.json")
    with pytest.raises(InvalidTreeError) as illegal:
        load_tree(DOCS / "examples/illegal-tree.json")
    return {
        "tree.svg": draw_tree(tree),
        "run.svg": draw_tree(tree, run=model),
        "faults.svg": draw_tree(illegal.value),
        "extension.svg": draw_model(model, formula=parse("<>p")),
    }


def test_the_pictures_are_current():
    for name, picture in pictures().items():
        assert (DOCS / "images" / name).read_text("utf-8") == picture.to_svg(), f"redraw {name}"


if __name__ == "__main__":
    for name, picture in pictures().items():
        picture.save(DOCS / "images" / name)
