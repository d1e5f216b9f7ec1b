"""``KripkeTreeClassifier``: hidden formulas, its cost, MUTAG and Cuneiform."""

import random
import warnings
from collections.abc import Callable, Iterator, Sequence
from statistics import mean
from time import process_time

import numpy as np
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.tree import DecisionTreeClassifier

from benchmarks.harness import Options, duration, table
from logic import And, Atom, Box, Diamond, Formula, Iff, Implies, KripkeModel, Not, Or, parse
from logic.checker import truth_values
from trees.learning import KripkeTreeClassifier, load_folder

PLAIN = ("<>(<>p & <>q)", "<>[]p", "[](p -> <>q)", "<>(p <-> []q)")
COUNTING = ("<>{2}(p & <>{2}q)", "<>[^-1]p", "[]{2}(p -> <^-1>{2}q)")
Row = Sequence[object]


def run(options: Options) -> None:
    """Print the tables."""
    warnings.filterwarnings("ignore", "instances of different classes|the class")
    header: Sequence[str] = ("hidden formula", "accuracy", "worst", "nodes of tree_")
    table(header, _hidden_rows(3 if options.quick else 40))
    header = "models", "worlds", "fit", "with counting and converse"
    table(header, _cost_rows((100, 300) if options.quick else (500, 5_000)))
    # Cuneiform has at most nine signs of a class.
    for name, folds in ("MUTAG", 10), ("Cuneiform", 5):
        if (folder := options.file(f"graphs/{name}")) is not None:
            _, models, labels = load_folder(folder)
            sizes = (2, 1) if options.quick else (folds, 5)
            header = name, "accuracy", "worst repeat", "best repeat", "fit"
            table(header, _accuracy_rows(models, np.array(labels), *sizes))
            print(_learner(True).fit(models, labels))


def random_models(
    rng: random.Random, number: int, letters: str = "pqr", edges: int = 3
) -> list[KripkeModel]:
    """Models of 2 to 8 worlds, each with up to so many edges and each letter true half the time."""
    models = []
    for _ in range(number):
        worlds = range(rng.randint(2, 8))
        pairs = [(w, rng.choice(worlds)) for w in worlds for _ in range(rng.randint(0, edges))]
        valuation = {w: [p for p in letters if rng.random() < 0.5] for w in worlds}
        models.append(KripkeModel(valuation, pairs, 0))
    return models


def random_formula(rng: random.Random, size: int, letters: str = "pqr") -> Formula:
    """A formula of exactly that size, with any of the connectives."""
    if size == 1:
        return Atom(rng.choice(letters))
    if size == 2 or rng.random() < 0.55:
        unary: list[Callable[[Formula], Formula]] = [Not, Diamond, Box, Diamond, Box]
        return rng.choice(unary)(random_formula(rng, size - 1, letters))
    left = rng.randint(1, size - 2)
    connective: Callable[..., Formula] = rng.choice([And, Or, Implies, Iff])
    return connective(*(random_formula(rng, n, letters) for n in (left, size - 1 - left)))


def _learner(counting: bool) -> KripkeTreeClassifier:
    return KripkeTreeClassifier(counting=counting, converse=counting)


def _hidden_rows(number: int) -> Iterator[Row]:
    rng = random.Random(0)
    fresh = random_models(rng, 2_000)
    drawn: list[Formula] = []
    while len(drawn) < number:
        f = random_formula(rng, rng.randint(5, 8))
        # Guessing the larger class must not be enough.
        if f.modal_depth == 2 and 0.1 < truth_values(fresh, f).mean() < 0.9:
            drawn.append(f)
    for text in PLAIN:
        yield f"`{text}`", *_recovered([parse(text)], rng, counting=False)
    yield f"{number} random ones", *_recovered(drawn, rng, counting=False)
    for text in COUNTING:
        yield f"`{text}`", *_recovered([parse(text)], rng, counting=True)


def _recovered(formulas: list[Formula], rng: random.Random, *, counting: bool) -> Row:
    edges = 8 if counting else 3  # with few edges, a count is nearly always false
    fresh, scores, nodes = random_models(rng, 2_000, edges=edges), [], []
    for f in formulas:
        models = random_models(rng, 500, edges=edges)
        fitted = _learner(counting).fit(models, truth_values(models, f))
        scores.append(fitted.score(fresh, truth_values(fresh, f)))
        nodes.append(len(fitted.tree_.nodes))
    return f"{mean(scores):.2%}", f"{min(scores):.2%}", f"{mean(nodes):.0f}"


def _cost_rows(numbers: Sequence[int]) -> Iterator[Row]:
    for number in numbers:
        models = random_models(random.Random(1), number)
        labels = truth_values(models, parse(PLAIN[0]))
        times = (duration(_seconds(_learner(c), models, labels)) for c in (False, True))
        yield f"{number:,}", f"{sum(len(m.worlds) for m in models):,}", *times


def _seconds(learner: KripkeTreeClassifier, X: object, y: object) -> float:
    start = process_time()
    learner.fit(X, y)
    return process_time() - start


def _accuracy_rows(
    models: list[KripkeModel], labels: np.ndarray, folds: int, repeats: int
) -> Iterator[Row]:
    letters = sorted({p for model in models for p in model.letters})
    counts = [[sum(p in ps for ps in m.worlds.values()) for p in letters] for m in models]
    splitter = RepeatedStratifiedKFold(n_splits=folds, n_repeats=repeats, random_state=0)
    for name, learner, X in (
        ("ours, with counting and converse", _learner(True), np.array(models)),
        ("ours", _learner(False), np.array(models)),
        (
            "CART on the counts of the letters",
            DecisionTreeClassifier(random_state=0),
            np.array(counts),
        ),
    ):
        scores, seconds = [], []
        for train, test in splitter.split(X, labels):
            seconds.append(_seconds(learner, X[train], labels[train]))
            scores.append(learner.score(X[test], labels[test]))
        means = np.reshape(scores, (repeats, folds)).mean(axis=1)
        yield name, *(f"{f(means):.1%}" for f in (mean, min, max)), duration(mean(seconds))
