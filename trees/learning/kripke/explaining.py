"""Why a model gets its class: the worlds that make its rule hold, in words and in a picture."""

from collections.abc import Sequence
from typing import NamedTuple

from logic.drawing import draw_model
from logic.drawing.picture import Picture
from logic.explanation import explain
from logic.formats.text import PathLike
from logic.formula import Formula, Modality, Not
from logic.model import KripkeModel
from trees.learning.rules import Rule
from trees.learning.shared.justification import Justification


class ModelArtist(NamedTuple):
    """Draws a model, with the worlds coloured where a formula is true."""

    model: KripkeModel
    formula: Formula | None

    def __call__(self, path: PathLike | None) -> Picture:
        picture = draw_model(self.model, formula=self.formula)
        if path is not None:
            picture.save(path)
        return picture

    def svg(self) -> str:
        """The same as an ``<svg>`` element."""
        return self(None).to_svg()


def justify(rule: Rule, facts: Sequence[Formula], model: KripkeModel) -> Justification:
    """A reason for each fact. The picture marks the worlds that the last one looks for."""
    sought = facts[-1] if facts else None
    sought = sought.operand if isinstance(sought, Not) else sought
    sought = sought.operand if isinstance(sought, Modality) else sought
    return Justification(rule, [explain(model, fact) for fact in facts], ModelArtist(model, sought))
