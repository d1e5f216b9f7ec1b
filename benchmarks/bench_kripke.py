"""``KripkeTreeClassifier``: hidden formulas, MUTAG, its cost, and its sizes against the optimum."""

import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from statistics import mean

import numpy as np
from sklearn.model_selection import StratifiedKFold, cross_validate
from sklearn.tree import DecisionTreeClassifier

from benchmarks.harness import Options, agree, duration, table, timed
from logic import And, Atom, Box, Diamond, Formula, Iff, Implies, KripkeModel, Not, Or, parse
from logic.checker import side_by_side, truth_values
from trees.construction import all_trees
from trees.learning import load_folder
from trees.learning.kripke import KripkeTreeClassifier
from trees.learning.kripke.batches import Checker

NAMED = ("<>(<>p & <>q)", "<>[]p", "[](p -> <>q)", "<>(p <-> []q)")
Row = Sequence[object]


def run(options: Options) -> None:
    """Print the four tables."""
    header: Sequence[str] = ("hidden formula", "accuracy", "worst", "nodes of tree_", "fit")
    table(header, _hidden_rows(3 if options.quick else 40))
    table(("models", "worlds", "fit"), _cost_rows((100, 300) if options.quick else (500, 5_000)))
    header = "optimal splits", "data sets", "ours is optimal", "mean splits of ours", "most"
    table(header, _optimum_rows(*((10, 2) if options.quick else (100, 4))))
    if (folder := options.file("graphs/MUTAG")) is not None:
        _, models, labels = load_folder(folder)
        header = "MUTAG", "accuracy", "standard error", "fit"
        table(header, _mutag_rows(models, np.array(labels), 2 if options.quick else 10))
        for X in () if options.quick else (models, list(map(_with_degrees, models))):
            print(fitted := KripkeTreeClassifier().fit(X, labels), repr(fitted.tree_), sep="\n")


def random_models(rng: random.Random, number: int, letters: str = "pqr") -> list[KripkeModel]:
    """Models of 2 to 8 worlds, each with 0 to 3 successors and each letter true half the time."""
    models = []
    for _ in range(number):
        worlds = range(rng.randint(2, 8))
        edges = [(w, rng.choice(worlds)) for w in worlds for _ in range(rng.randint(0, 3))]
        valuation = {w: [p for p in letters if rng.random() < 0.5] for w in worlds}
        models.append(KripkeModel(valuation, edges, 0))
    return models


def random_formula(rng: random.Random, size: int, letters: str = "pqr") -> Formula:
    """A formula of exactly that size, with any of the connectives."""
    if size == 1:
        return Atom(rng.choice(letters))
    if size == 2 or rng.random() < 0.55:
        unary: list[Callable[[Formula], Formula]] = [Not, Diamond, Box, Diamond, Box]
        return rng.choice(unary)(random_formula(rng, size - 1, letters))
    left = rng.randint(1, size - 2)
    connective = rng.choice([And, Or, Implies, Iff])
    return connective(*(random_formula(rng, n, letters) for n in (left, size - 1 - left)))


def _hidden_rows(number: int) -> Iterator[Row]:
    rng = random.Random(0)
    fresh = random_models(rng, 2_000)
    drawn: list[Formula] = []
    while len(drawn) < number:
        f = random_formula(rng, rng.randint(5, 8))
        # Guessing the larger class must not be enough.
        if f.modal_depth == 2 and 0.1 < truth_values(fresh, f).mean() < 0.9:
            drawn.append(f)
    groups = {f"`{text}`": [parse(text)] for text in NAMED} | {f"{number} random ones": drawn}
    for name, formulas in groups.items():
        scores, nodes, seconds = [], [], []
        for f in formulas:
            models = random_models(rng, 500)
            fitted, took = _fit(models, truth_values(models, f))
            scores.append(fitted.score(fresh, truth_values(fresh, f)))
            nodes.append(len(fitted.tree_.nodes))
            seconds.append(took)
        accuracy = f"{mean(scores):.2%}", f"{min(scores):.2%}"
        yield name, *accuracy, f"{mean(nodes):.0f}", duration(mean(seconds))


def _fit(X: object, y: object, **options: float) -> tuple[KripkeTreeClassifier, float]:
    measured = timed(lambda: KripkeTreeClassifier().set_params(**options).fit(X, y))
    return measured.result, measured.seconds


def _cost_rows(numbers: Sequence[int]) -> Iterator[Row]:
    for number in numbers:
        models = random_models(random.Random(1), number)
        seconds = _fit(models, truth_values(models, parse(NAMED[0])))[1]
        yield f"{number:,}", f"{sum(len(m.worlds) for m in models):,}", duration(seconds)


def _optimum_rows(number: int, most_splits: int) -> Iterator[Row]:
    """Sets of six models over one letter with random labels, which both trees must fit exactly."""
    rng = random.Random(2)
    models = random_models(rng, 6 * number, "p")
    labels = np.array([rng.sample([0, 0, 0, 1, 1, 1], 6) for _ in range(number)])
    optimum = _optimal_splits(models, labels, most_splits)
    ours: dict[int, list[int]] = {}
    for i in np.flatnonzero(optimum >= 0):
        X = models[6 * i : 6 * i + 6]
        fitted = KripkeTreeClassifier(size_penalty=0).fit(X, labels[i])
        agree(fitted.predict(X).tolist(), labels[i].tolist(), "the classes of the training set")
        ours.setdefault(int(optimum[i]), []).append(len(fitted.tree_.nodes) // 2)
    for splits, sizes in sorted(ours.items()):
        yield splits, len(sizes), sizes.count(splits), f"{mean(sizes):.2f}", max(sizes)
    yield f"over {most_splits}, or no tree", int((optimum < 0).sum()), "", "", ""


def _optimal_splits(models: list[KripkeModel], labels: np.ndarray, most: int) -> np.ndarray:
    """For each row of labels, the fewest splits of a tree with no mixed leaf, or -1."""
    union, initials = side_by_side(models)
    check, optimum = Checker(union), np.full(len(labels), -1)
    differ = labels[:, :, None] != labels[:, None, :]
    for splits in range(most + 1):
        for number, tree in enumerate(all_trees(splits, "p")):
            if number % 1_000 == 0:
                check.forget()
            reached = [check(tree.leaf_formula(leaf))[initials] for leaf in tree.leaves]
            leaves = np.argmax(reached, axis=0).reshape(labels.shape)
            mixed = (differ & (leaves[:, :, None] == leaves[:, None, :])).any(axis=(1, 2))
            optimum[(optimum < 0) & ~mixed] = splits
    return optimum


def _mutag_rows(models: list[KripkeModel], labels: np.ndarray, folds: int) -> Iterator[Row]:
    elements = sorted({p for m in models for letters in m.worlds.values() for p in letters})
    counts = [[sum(p in ps for ps in m.worlds.values()) for p in elements] for m in models]
    for name, estimator, X in (
        ("ours", KripkeTreeClassifier(), models),
        ("ours, with degrees as letters", KripkeTreeClassifier(), list(map(_with_degrees, models))),
        ("CART on the counts of the elements", DecisionTreeClassifier(random_state=0), counts),
    ):
        splitter = StratifiedKFold(folds, shuffle=True, random_state=0)
        result = cross_validate(estimator, X, labels, cv=splitter, error_score="raise")
        scores = result["test_score"]
        error = scores.std(ddof=1) / folds**0.5
        yield name, f"{scores.mean():.1%}", f"{error:.1%}", duration(result["fit_time"].mean())


def _with_degrees(model: KripkeModel) -> KripkeModel:
    """Modal logic cannot count an atom's neighbours, so a letter such as ``degree3`` tells it."""
    degree = Counter(edge[0] for edge in model.edges if edge[0] != model.initial)
    worlds = {w: [*ps, f"degree{degree[w]}"] if degree[w] else ps for w, ps in model.worlds.items()}
    return KripkeModel(worlds, model.edges, model.initial)
