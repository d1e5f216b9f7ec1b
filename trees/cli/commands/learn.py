"""``mdt learn`` and ``mdt predict``."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from logic.errors import InputError, brief, counted, located, printable
from trees.cli.app import Json, mdt
from trees.cli.output import progress, say, say_json, say_table, warn

_BATCH = 500
_DATA = "An .arff, .ts, .npz or .mat file of series or images, or a folder of Kripke models."

Data = Annotated[Path, typer.Argument(metavar="DATA", help=_DATA)]


@mdt.command()
def learn(
    data: Data,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="Where to store the classifier.")
    ],
    forest: Annotated[
        int | None, typer.Option(min=1, max=10**6, metavar="N", help="Learn a forest of N trees.")
    ] = None,
    max_depth: Annotated[
        int | None, typer.Option(min=0, help="The most steps on a branch.")
    ] = None,
    min_samples_leaf: Annotated[
        int | None, typer.Option(min=1, help="The fewest instances in a leaf.")
    ] = None,
    feature: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Such as mean or q80. May be repeated.")
    ] = None,
    relation: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Such as allen or G. May be repeated.")
    ] = None,
    resolution: Annotated[
        int | None, typer.Option(min=1, help="The most segments along an axis.")
    ] = None,
    channel: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Give it once for each channel.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, help="The forest's seed.")] = 0,
    jobs: Annotated[int | None, typer.Option(min=1, max=1024, help="How many threads.")] = None,
    json: Json = False,
) -> None:
    """Learn a modal decision tree or a forest from labelled data, and store it as JSON."""
    from trees import learning

    with located(output):
        if output.is_dir() or not output.parent.is_dir():
            raise InputError("cannot be written: it must be a file in a folder that exists")
        if data.exists() and output.exists() and output.samefile(data):
            raise InputError("is the data: choose another file for the classifier")
        if data.is_dir() and any(map(data.samefile, output.resolve().parents)):
            raise InputError("is among the models: store the classifier outside their folder")
    options = _given(max_depth=max_depth, min_samples_leaf=min_samples_leaf)
    for_series = _given(
        features=feature, relations=relation, resolution=resolution, channel_names=channel
    )
    classifier: Any
    if data.is_dir():
        if for_series or forest:
            raise InputError(
                "--forest, --feature, --relation, --resolution and --channel "
                "are for series and images, not for a folder of models"
            )
        classifier = learning.KripkeTreeClassifier(**options)
    elif forest:
        classifier = learning.ModalForestClassifier(forest, **options, **for_series)
        classifier.set_params(random_state=seed, n_jobs=jobs)
    else:
        classifier = learning.ModalTreeClassifier(**options, **for_series, n_jobs=jobs)
    _, X, y = _read(data)
    if y is None:
        with located(data):
            hint = ": put each class's models in a folder of its own" if data.is_dir() else ""
            raise InputError(f"has no labels to learn from{hint}")
    with progress("Learning", forest or len(X)) as advance:
        classifier.fit(X, y, progress=advance)
    learning.save_classifier(classifier, output)
    classes = classifier.classes_
    accuracy = _accuracy(classifier.predict(X).tolist(), y, classes.tolist())
    if json:
        figures = {"instances": len(X), "classes": classes, "training_accuracy": accuracy}
        say_json({"output": str(output), **figures, "text": str(classifier)})
        return
    say(f"{classifier}\n")
    say(
        f"Learned from {counted(len(X), 'instance')} in {counted(len(classes), 'class')}, "
        f"of which it gets {accuracy:.1%} right. Stored in {printable(str(output))}."
    )


@mdt.command()
def predict(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="What mdt learn has stored.")],
    data: Data,
    json: Json = False,
) -> None:
    """Print each instance's class by a stored classifier, and the accuracy if DATA has labels."""
    from trees import learning

    classifier = learning.load_classifier(file)
    models = isinstance(classifier, learning.KripkeTreeClassifier)
    if data.exists() and data.is_dir() != models:
        needed = "a folder of Kripke models" if models else "a file of series or images"
        with located(data):
            raise InputError(f"the classifier in {printable(str(file))} needs {needed}")
    names, X, y = _read(data)
    predictions: list[Any] = []
    with located(data), progress("Predicting", len(X)) as advance:
        for start in range(0, len(X), _BATCH):
            predictions += classifier.predict(batch := X[start : start + _BATCH]).tolist()
            advance(len(batch))
    accuracy = None if y is None else _accuracy(predictions, y, classifier.classes_.tolist())
    if json:
        say_json({"instances": names, "predictions": predictions, "accuracy": accuracy})
        return
    say_table(zip(names, predictions, strict=True))
    if accuracy is not None:
        warn(f"accuracy: {accuracy:.1%} of {counted(len(X), 'instance')}")


def _read(data: Path) -> tuple[Sequence[object], Any, Any]:
    """Each instance's name or number, the instances, and their labels if there are any."""
    from trees.learning import load_folder, load_series

    if not data.exists():
        with located(data):
            raise InputError("there is no such file or folder")
    if data.is_dir():
        return load_folder(data)
    X, y = load_series(data)
    return list(range(1, len(X) + 1)), X, y


def _accuracy(predictions: Sequence[object], y: Any, classes: Sequence[object]) -> float:
    # One file has the label "1" or "1.0" where another has 1.
    known = {spelling(c): c for spelling in (_as_number, str) for c in classes}
    truth = [known.get(str(label), known.get(_as_number(label))) for label in y]
    if None in truth:
        warn(f"warning: {brief(str(y[truth.index(None)]))} is none of the classifier's classes")
    return sum(a == b for a, b in zip(predictions, truth, strict=True)) / len(y)


def _as_number(label: object) -> object:
    try:
        return float(str(label))
    except ValueError:
        return str(label)


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}
