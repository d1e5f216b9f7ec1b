"""``mdt reproduce figure3`` and ``mdt reproduce correlation``."""

import math
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from logic.errors import InputError
from logic.formats.overwriting import plan_outputs
from trees.cli.app import Json, reproduce
from trees.cli.commands.represent import Ignore, Plot
from trees.cli.output import progress, say, say_json, say_table, warn

Model = StrEnum("Model", ["tree", "boosting", "both"])


@reproduce.command()
def figure3(plot: Plot = None, json: Json = False) -> None:
    """The poster's Figure 3: ε and test accuracy for two random subsets."""
    from trees.experiments import figure3 as experiment

    panels = experiment.figure3()
    if plot is not None:
        experiment.draw_figure3(panels, plot)
    if json:
        say_json({"panels": [panel.to_dict() for panel in panels]})
        return
    rows: list[tuple[object, ...]] = [("trained on", "ε", "authors'", "test accuracy", "authors'")]
    for panel in panels:
        epsilon, accuracy = experiment.PUBLISHED[panel.name]
        rows.append((panel.name, panel.epsilon or "", epsilon or "", panel.test_accuracy, accuracy))
    say_table(rows)
    say()
    for panel in panels:
        if (certificate := panel.certificate) is not None:
            verdict = "applies to" if certificate.holds else "says nothing of"
            balanced = "balanced" if certificate.gamma else "not balanced"
            say(
                f"Theorem 1 {verdict} {panel.name}: it is {balanced}, and its tree's margin is "
                f"{certificate.margin:.2g}, against ε = {panel.epsilon:.3f}."
            )
    _say_picture(plot)


@reproduce.command()
def correlation(
    data: Annotated[
        Path | None,
        typer.Option(
            metavar="PATH", help="A CSV or TSV table [default: scikit-learn's breast cancer]."
        ),
    ] = None,
    label: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Its classes [default: the last column].")
    ] = None,
    ignore: Ignore = None,
    model: Annotated[Model, typer.Option(help="What to fit to each subset.")] = Model.both,
    subsets: Annotated[int, typer.Option(min=4, max=10**6, help="Subsets in each run.")] = 100,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, help="Repeats a run.")] = 0,
    plot: Plot = None,
    json: Json = False,
) -> None:
    """The poster's correlation between ε and the change in feature importances."""
    from trees.drawing.figures import figure_format
    from trees.experiments import correlation as experiment
    from trees.files.tables import check_ignored, read_table

    if plot is not None:
        figure_format(plot)
    plan_outputs(plot)
    if data is None:
        if label is not None or ignore:
            raise InputError("--label and --ignore name columns of a table: give it with --data")
        name, (X, y) = "scikit-learn's breast cancer table", experiment.bundled_table()
    else:
        table = read_table(data, label, ignore or ())
        check_ignored(ignore or (), [table])
        for text in table.remarks:
            warn(f"warning: {data}: {text}")
        name, X, y = f"{data}, with the label {table.label}", table.points, table.labels
    models = list(experiment.PUBLISHED) if model == Model.both else [model.value]
    with progress("fitting", 2 * subsets * len(models)) as advance:
        results = [
            experiment.correlation(X, y, model=kind, subsets=subsets, seed=seed, advance=advance)
            for kind in models
        ]
    if plot is not None:
        experiment.draw_correlation(results, plot)
    if json:
        say_json({"data": name, "seed": seed, "models": [result.to_dict() for result in results]})
        return
    say(f"{name}: {X.shape[0]:,} rows, {X.shape[1]} features; {subsets} subsets, seed {seed}")
    say("Spearman's correlation between ε and the rank distance of the importances:\n")
    rows = [["model", "authors'", "plain", "given the size", f"all of size {experiment.FIXED:.0%}"]]
    for result in results:
        ours = (_coefficient(found.rho, found.p) for found in result.statistics.values())
        rows.append([result.model, _coefficient(*experiment.PUBLISHED[result.model]), *ours])
    say_table(rows)
    say("\nThe authors' figures are plain ones, on their own vehicle table of 107,210 rows.")
    _say_picture(plot)


def _coefficient(rho: float, p: float | None) -> str:
    if math.isnan(rho):
        return "undefined (no variation)"
    return f"{rho}" if p is None else f"{rho:.2f} (p = {p:.2g})"


def _say_picture(plot: Path | None) -> None:
    say(f"The picture is in {plot}." if plot else "For the picture, add --plot FILE.png.")
