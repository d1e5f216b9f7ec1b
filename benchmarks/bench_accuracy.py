"""Test accuracy on every series set in the data folder, on its publishers' split.

aeon's interval forest runs in the Python given by ``--peer aeon=PATH``, since aeon pins the
versions of numpy and numba.
"""

import json
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from benchmarks.harness import Options, table
from trees.learning import ModalForestClassifier, ModalTreeClassifier, load_series

_AEON = """
import json, sys
import numpy as np
from aeon.classification.interval_based import TimeSeriesForestClassifier
data = np.load(sys.argv[1])
forest = TimeSeriesForestClassifier(n_estimators=int(sys.argv[2]), random_state=0)
print(json.dumps(forest.fit(data["X"], data["y"]).score(data["X_test"], data["y_test"])))
"""


def run(options: Options) -> None:
    """Every learner has its defaults and the seed 0, and every forest 100 trees."""
    if (folder := options.file("series")) is None:
        return
    files = sorted(folder.glob("*_TRAIN.*"), key=lambda file: file.stat().st_size)
    aeon = options.peer("aeon")
    header = ["set", "CART", "our tree", "random forest", "interval forest", "our forest"]
    chosen, size = (files[:1], 5) if options.quick else (sorted(files), 100)
    table(header, (list(_row(file, size, aeon)) for file in chosen))


def _row(file: Path, size: int, aeon: Path | None) -> Iterator[str]:
    X, y = load_series(file)
    X_test, y_test = load_series(file.with_name(file.name.replace("_TRAIN", "_TEST")))
    length = max(x.shape[1] for x in X)
    even, even_test = _stretched(X, length), _stretched(X_test, length)

    def ours(classifier: Any) -> str:
        return f"{100 * classifier.fit(X, y).score(X_test, y_test):.1f}"

    def flattened(classifier: Any) -> str:
        classifier.fit(even.reshape(len(even), -1), y)
        return f"{100 * classifier.score(even_test.reshape(len(even_test), -1), y_test):.1f}"

    yield file.name.partition("_TRAIN")[0]
    yield flattened(DecisionTreeClassifier(random_state=0))
    yield ours(ModalTreeClassifier())
    yield flattened(RandomForestClassifier(size, random_state=0))
    yield _interval_forest(aeon, size, X=even, y=y, X_test=even_test, y_test=y_test)
    yield ours(ModalForestClassifier(size, random_state=0))


def _stretched(X: Any, length: int) -> Any:
    """The peers need one length, so each series is interpolated to it."""
    times = np.linspace(0, 1, length)
    return np.array([[np.interp(times, np.linspace(0, 1, len(c)), c) for c in x] for x in X])


def _interval_forest(python: Path | None, size: int, **arrays: Any) -> str:
    if python is None:
        return "no peer"
    with tempfile.TemporaryDirectory() as folder:
        np.savez(file := Path(folder, "data.npz"), **arrays)
        command = [str(python), "-c", _AEON, str(file), str(size)]
        answer = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True)
    return f"{100 * json.loads(answer.stdout):.1f}"
