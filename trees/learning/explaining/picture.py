"""A learned rule's intervals, on a series of which it holds."""

from typing import Any

from logic.errors import InputError, WrongTypeError, brief
from logic.formats.text import PathLike
from trees.drawing.figures import COLOURS, caption, drawing, figure_format, save_figure
from trees.learning.explaining.witness import witness
from trees.learning.rules import Rule
from trees.learning.steps.premises import Requirement, StepPremise
from trees.learning.steps.table import FeatureTable
from trees.learning.steps.tree import Step, chain_formula, columns_of
from trees.structures.features import Values
from trees.structures.grid import Span


def draw_rule(rule: Rule, series: Any, path: PathLike | None = None) -> Any:
    """A matplotlib figure with a panel for each channel that the rule reads, saved if asked.

    Each step that the series can take is shaded on one interval that witnesses it. What the rule
    forbids has no witness, so it is listed below.
    """
    if not isinstance(rule, Rule) or not isinstance(premise := rule._premise, StepPremise):
        raise WrongTypeError(f"expected a Rule, not {brief(rule)}")
    if path is not None:
        figure_format(path)
    if premise.schema.axes != 1:
        raise InputError("only a rule for series can be drawn, not one for images")
    data = premise.schema.instance(series)
    if not rule.covers([data])[0]:
        raise InputError("the rule does not hold of this series: see rule.covers(X)")
    steps = [step for chain, _ in premise.requirements for step in chain]
    table = FeatureTable([data], columns_of(steps), premise.schema.resolution)
    marks = [
        (
            step,
            table.grid.worlds[world][0],
            table.values[table.columns.index(step.column), 0, world],
        )
        for chain, possible in premise.requirements
        if possible
        for step, world in zip(chain, witness(chain, table), strict=True)
    ]
    absent = [_absence(condition) for condition in premise.requirements if not condition.possible]
    channels = list(dict.fromkeys(step.channel for step in [m[0] for m in marks] or steps)) or [0]

    with drawing(9, 0.9 + 1.5 * len(channels) + 0.2 * len(absent)) as figure:
        panels = figure.subplots(len(channels), sharex=True, squeeze=False)[:, 0]
        for panel, channel in zip(panels, channels, strict=True):
            panel.plot(data[channel], color="0.2", linewidth=1.2, marker="." * (data.shape[1] < 60))
            panel.set_ylabel(caption(premise.schema.names[channel]))
            panel.spines[["top", "right"]].set_visible(False)
            for number, (step, span, value) in enumerate(marks):
                if step.channel == channel:
                    _shade(panel, number, step, span, value)
            if marks:
                panel.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False, fontsize=9)
        panels[-1].set_xlabel("time")
        figures = f"support {rule.support:.1%}, confidence {rule.confidence:.1%}"
        figure.suptitle(f"class {caption(rule.label)} ({figures})")
        if absent:
            figure.supxlabel("\n".join(absent), fontsize=9, x=0.02, ha="left", wrap=True)
    if path is not None:
        save_figure(figure, path)
    return figure


def _shade(panel: Any, number: int, step: Step, span: Span, value: Values) -> None:
    colour, left, right = COLOURS[number % len(COLOURS)], span[0] - 0.5, span[1] - 0.5
    text = f"{number + 1}. {caption(step)}\nit is {value:.4g} on {span[0]}:{span[1]}"
    panel.axvspan(left, right, color=colour, alpha=0.25, linewidth=0, label=text)
    # Any other feature is not on the scale of the values.
    feature = step.letter.feature
    if isinstance(feature, str) and feature not in ("change", "range"):
        panel.hlines(step.letter.value, left, right, color=colour, linestyle="--")


def _absence(condition: Requirement) -> str:
    return f"and not  {caption(chain_formula(condition.chain))}"
