"""Learning speed: one tree against scikit-learn's CART, and long series."""

from functools import partial

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from benchmarks.harness import Options, duration, isolated, table, timed
from trees.experiments import table1_data
from trees.learning import ModalTreeClassifier


def run(options: Options) -> None:
    """The two learners fit different trees, so their accuracies stand beside their times."""
    if (file := options.file("series/NATOPS_TRAIN.arff")) is not None:
        natops = table1_data.load_natops(table1_data.data_files([file]))
        if natops is not None:
            _against_cart(table1_data.stratified(*natops, seed=1), 1 if options.quick else 5)
    count, length = (20, 200) if options.quick else (200, 1_000)
    rows = []
    for channels, resolution in ((1, 16), (10, 16), (1, 250)):
        (seconds, accuracy), peak = isolated(_long_series, count, channels, length, resolution)
        shape = f"{count} × {channels} × {length:,}"
        rows.append((shape, resolution, duration(seconds), f"{peak:,.0f} MB", f"{accuracy:.1%}"))
    table(["series", "resolution", "first fit", "peak memory", "test accuracy"], rows)


def _against_cart(parts: table1_data.Parts, repeat: int) -> None:
    X, X_test, y, y_test = parts
    flat, flat_test = X.reshape(len(X), -1), X_test.reshape(len(X_test), -1)
    cold = timed(lambda: ModalTreeClassifier().fit(X[:12], y[:12]))
    cart = timed(lambda: DecisionTreeClassifier(random_state=0).fit(flat, y), repeat=repeat)
    rows = [("CART, flattened", duration(cart.seconds), "1×", cart.result.score(flat_test, y_test))]
    for name, resolution in (("our tree", "auto"), ("our tree, all 1,326 intervals", None)):
        ours = timed(partial(ModalTreeClassifier(resolution=resolution).fit, X, y), repeat=repeat)
        times = f"{ours.seconds / cart.seconds:.1f}×"
        rows.append((name, duration(ours.seconds), times, ours.result.score(X_test, y_test)))
    header = ["NATOPS, 288 series", "fit", "of CART's time", "test accuracy"]
    table(header, [(*row, f"{accuracy:.1%}") for *row, accuracy in rows])
    print(f"Loading or compiling the kernels, once for each process: {duration(cold.seconds)}")


def _long_series(count: int, channels: int, length: int, resolution: int) -> tuple[float, float]:
    """In noise, a bump and then a dip or the reverse, each anywhere in its half."""
    random = np.random.default_rng(0)
    X, y = random.normal(size=(2 * count, channels, length)), np.arange(2 * count) % 2
    width = length // 20
    for x, label in zip(X, y, strict=True):
        for half in (0, 1):
            start = half * length // 2 + random.integers(length // 2 - width)
            x[0, start : start + width] += 1 if half == label else -1
    fit = timed(lambda: ModalTreeClassifier(resolution=resolution).fit(X[:count], y[:count]))
    return fit.seconds, fit.result.score(X[count:], y[count:])
