"""A learned rule's worlds, on a series or an image of which it holds."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import fill
from typing import Any, NamedTuple

from logic.errors import InputError, WrongTypeError, brief
from logic.formats.text import PathLike
from trees.drawing.figures import COLOURS, caption, drawing, figure_format, save_figure
from trees.learning.explaining import words
from trees.learning.explaining.findings import Finding, Sighting, findings
from trees.learning.instances import Schema
from trees.learning.rules import Rule, figures
from trees.learning.steps.premises import StepPremise
from trees.structures.features import Derivative, Values, derived


def draw_rule(rule: Rule, series: Any, path: PathLike | None = None) -> Any:
    """A matplotlib figure with a panel for each channel that the rule reads, saved if asked.

    Each step that the series or image can take is shaded on one world that witnesses it. For what
    the rule forbids, a dotted line runs at the threshold wherever it looked, and a bar shows the
    nearest miss. On an image, that is hatched.
    """
    if not isinstance(rule, Rule) or not isinstance(premise := rule._premise, StepPremise):
        raise WrongTypeError(f"expected a Rule for series or images, not {brief(rule)}")
    data = premise.schema.instance(series)
    if not rule.covers([data])[0]:
        raise InputError("the rule does not hold of this series: see rule.covers(X)")
    return RuleArtist(rule, premise.schema, data, findings(premise, data))(path)


class _Spot(NamedTuple):
    """A sighting, as it is drawn."""

    sighting: Sighting
    finding: Finding
    colour: str
    text: str


@dataclass(frozen=True, eq=False)
class RuleArtist:
    """Draws the findings of a rule on one instance. They are numbered as a justification's."""

    rule: Rule
    schema: Schema
    data: Values
    findings: Sequence[Finding]

    def __call__(self, path: PathLike | None, /) -> Any:
        if path is not None:
            figure_format(path)
        spots, notes = self._arranged()
        least = 1.5 if self.schema.axes == 1 else 2.2
        heights = [max(least, 0.2 + 0.42 * len(own)) for own in spots.values()]
        with drawing(10, 1 + sum(heights) + 0.2 * sum(n.count("\n") + 1 for n in notes)) as figure:
            panels = figure.subplots(len(spots), sharex=True, squeeze=False, height_ratios=heights)
            for [panel], ((channel, derivative), own) in zip(panels, spots.items(), strict=True):
                values = derivative.of(self.data[channel]) if derivative else self.data[channel]
                (_series if self.schema.axes == 1 else _image)(panel, values, own)
                name = words.curve(own[0].sighting.step) if own else self.schema.names[channel]
                panel.set_ylabel(fill(caption(name), 18))
                panel.locator_params(axis="x", integer=True)
                if own:
                    panel.legend(
                        loc="center left", bbox_to_anchor=(1, 0.5), frameon=False, fontsize=9
                    )
            panels[-1, 0].set_xlabel("sample" if self.schema.axes == 1 else "column")
            figure.suptitle(f"class {caption(self.rule.label)} ({figures(self.rule)})")
            if notes:
                figure.supxlabel("\n".join(notes), fontsize=9, x=0.02, ha="left")
        if path is not None:
            save_figure(figure, path)
        return figure

    def svg(self) -> str:
        """The figure as an ``<svg>`` element."""
        with TemporaryDirectory() as folder:
            self(file := Path(folder, "rule.svg"))
            return "<svg" + file.read_text("utf-8").partition("<svg")[2]

    def _arranged(self) -> tuple[dict[tuple[int, Derivative | None], list[_Spot]], list[str]]:
        """The spots of each panel, and in words what has no place in one."""
        spots: dict[tuple[int, Derivative | None], list[_Spot]] = defaultdict(list)
        notes: list[str] = []
        drawn: dict[Sighting, str] = {}
        for number, finding in enumerate(self.findings, 1):
            chain, possible = finding.requirement
            if chain[0].is_scalar or not (possible or finding.tried):
                claim, *facts = str(finding).split("\n  ")
                notes.append(fill(f"{number}. {claim}: {facts[-1]}", 150))
            for position, sighting in enumerate(finding.sightings):
                step, spans, value = sighting
                if step.is_scalar or sighting in drawn:
                    continue
                name = f"{number}{f'.{position + 1}' * (len(chain) > 1)}"
                fact = f"{words.number(value, step)} on {words.place(spans)}"
                if not sighting.passed and finding.tried > 1:
                    fact = f"the closest is {fact}"
                text = f"{name}  {'' if sighting.passed else 'not '}{caption(step)}\n{fact}"
                drawn[sighting] = colour = COLOURS[len(drawn) % 6]  # without yellow and black
                spots[step.channel, None] += []  # a derivative comes after its channel
                panel = step.channel, derived(step.letter.feature)[1]
                spots[panel].append(_Spot(sighting, finding, colour, text))
        varying = [i for i in range(len(self.data)) if i not in self.schema.scalars]
        return spots or {((varying or [0])[0], None): []}, notes


def _series(panel: Any, values: Values, spots: Sequence[_Spot]) -> None:
    panel.plot(values, color="0.2", linewidth=1.2, marker="." * (len(values) < 60))
    panel.spines[["top", "right"]].set_visible(False)
    for spot in spots:
        step, [(start, stop)], value = spot.sighting
        passed, colour, base = spot.sighting.passed, spot.colour, derived(step.letter.feature)[0]
        shade = {"color": colour, "alpha": 0.25 if passed else 0.07, "linewidth": 0}
        panel.axvspan(start - 0.5, stop - 0.5, label=spot.text if passed else None, **shade)
        [(first, last)] = spot.sighting.spans if passed else spot.finding.region
        if callable(base):  # it is not on the scale of the values
            if not passed:
                foot = {"transform": panel.get_xaxis_transform(), "label": spot.text}
                panel.plot([first - 0.5, last - 0.5], [0.03] * 2, ":", color=colour, **foot)
            continue
        zero = {"change": values[start], "range": values[start:stop].min()}.get(base, 0)
        needed, reached = zero + step.letter.value, zero + value
        panel.hlines(
            needed, first - 0.5, last - 0.5, color=colour, linestyle="--" if passed else ":"
        )
        if not passed:
            bar = {"color": colour, "linewidth": 3, "solid_capstyle": "butt", "label": spot.text}
            panel.plot([start - 0.5, stop - 0.5], [reached] * 2, **bar)
            panel.plot([(start + stop - 1) / 2] * 2, [reached, needed], color=colour, linewidth=1)


def _image(panel: Any, values: Values, spots: Sequence[_Spot]) -> None:
    from matplotlib.patches import Rectangle

    def outline(spans: Sequence[tuple[int, int]], inset: float, **style: Any) -> None:
        (top, bottom), (left, right) = spans
        size = right - left - 2 * inset, bottom - top - 2 * inset
        panel.add_patch(Rectangle((left - 0.5 + inset, top - 0.5 + inset), *size, **style))

    panel.figure.set_layout_engine("compressed")
    panel.figure.colorbar(panel.imshow(values, cmap="gray"), location="left")
    panel.locator_params(axis="y", integer=True)
    for number, spot in enumerate(spots):
        inset = min(0.4, 0.04 * (number + 1))  # so that equal rectangles both show
        passed, colour = spot.sighting.passed, spot.colour
        style = {"facecolor": (colour, 0.25 * passed), "edgecolor": colour, "linewidth": 2.5}
        outline(spot.sighting.spans, inset, label=spot.text, hatch="" if passed else "/", **style)
        if not passed:
            outline(spot.finding.region, inset / 2, fill=False, color=colour, linestyle=":")
