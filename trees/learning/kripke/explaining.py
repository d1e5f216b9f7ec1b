"""Why a model gets its class: the worlds that make its rule hold, in words and in a picture."""

from collections.abc import Sequence
from dataclasses import replace
from math import inf
from typing import NamedTuple

from logic.checker import extension
from logic.drawing import draw_model
from logic.drawing.picture import Picture
from logic.explanation import Explanation, explain
from logic.formats.text import PathLike
from logic.formula import Formula, Modality, relations_in, subformulas
from logic.model import KripkeModel
from trees.learning.rules import Rule
from trees.learning.shared.justification import Justification
from trees.structures.graphs import NODE, is_seen_from_outside

_LINES = 12


class ModelArtist(NamedTuple):
    """Draws a model, with the worlds coloured where a formula is true."""

    model: KripkeModel
    formula: Formula | None

    def __call__(self, path: PathLike | None) -> Picture:
        picture = draw_model(_graph_alone(self.model, self.formula), formula=self.formula)
        if path is not None:
            picture.save(path)
        return picture

    def svg(self) -> str:
        """The same as an ``<svg>`` element."""
        return self(None).to_svg()


def justify(rule: Rule, facts: Sequence[Formula], model: KripkeModel) -> Justification:
    """A reason for each fact. The picture marks the worlds that the last one looks for."""
    reasons = [_outline(explain(model, fact)) for fact in facts]
    sought = None
    if facts:
        outermost = max(
            subformulas(facts[-1]), key=lambda f: (isinstance(f, Modality), f.modal_depth)
        )
        sought = outermost.operand if isinstance(outermost, Modality) else facts[-1]
    return Justification(rule, reasons, ModelArtist(model, sought))


def _outline(explanation: Explanation) -> Explanation:
    """As many whole levels of reasons as fit in a few lines, but at least the first."""
    depths = sorted(step.depth for step in explanation.steps)
    cut = max(2, depths[_LINES]) if len(depths) > _LINES else inf
    return replace(explanation, steps=[step for step in explanation.steps if step.depth < cut])


def _graph_alone(model: KripkeModel, sought: Formula | None) -> KripkeModel:
    """Without the initial world that a graph was given, whose edges would hide the graph."""
    if not is_seen_from_outside(model) or (sought is not None and NODE in relations_in(sought)):
        return model
    nodes = {w: letters for w, letters in model.worlds.items() if w != model.initial}
    edges = [edge for edge in model.edges if edge[0] != model.initial]
    if not nodes or any(edge[1] == model.initial for edge in edges):
        return model
    marked = set() if sought is None else extension(model, sought)
    return KripkeModel(nodes, edges, max(nodes, key=marked.__contains__))
