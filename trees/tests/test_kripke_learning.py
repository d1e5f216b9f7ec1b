import json
import pickle
import random
from itertools import chain
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV

from logic import KripkeModel, LogicError, equivalent, nnf, parse, truth_values
from logic.checker import label
from logic.formula import disjunction
from logic.model import flat_of
from logic.tests.strategies import formulas, models
from trees import MODAL
from trees.construction.basic import in_basic_connectives
from trees.learning.kripke import KripkeTreeClassifier
from trees.learning.kripke.batches import Checker, holes, packed, unpacked

SAMPLE = Path(__file__).parent / "samples" / "kripke-classifier-1.json"


def random_models(seed, number):
    rng = random.Random(seed)
    for _ in range(number):
        worlds = {w: [p for p in "pq" if rng.random() < 0.5] for w in range(rng.randint(2, 6))}
        edges = [(w, rng.choice([*worlds])) for w in worlds for _ in range(rng.randint(0, 3))]
        yield KripkeModel(worlds, edges, 0)


X, FRESH = list(random_models(0, 150)), list(random_models(1, 200))


def three_classes(X):
    first, second = truth_values(X, parse("<>[]p")), truth_values(X, parse("<>(q & <>q)"))
    return np.where(first, "a", np.where(second, "b", "c"))


@pytest.fixture(scope="module")
def fitted():
    y = three_classes(X)
    y[::15] = "c"
    return KripkeTreeClassifier().fit(X, y)


@settings(max_examples=60)
@given(formulas(max_size=10), models(max_worlds=6))
def test_a_batch_agrees_with_the_checker(f, model):
    check, fillings = Checker(flat := flat_of(model)), [*map(parse, ["p", "<>q", "true", "~r"])]
    worlds = np.arange(flat.size)[::-1][:4]
    for hole in chain(*(holes(g, worlds, check) for g in (nnf(f), in_basic_connectives(f)))):
        bits = hole.lifted(packed([check(g)[hole.worlds] for g in fillings]), check)
        expected = [label(flat, hole.filled(g))[worlds].tolist() for g in fillings]
        assert unpacked(bits).T[:4].astype(bool).tolist() == expected


@pytest.mark.parametrize("text", ["<>(<>p & <>q)", "<>[]p", "p <-> []q", "<>(p <-> <>q)"])
def test_a_hidden_formula_is_found(text):
    classifier = KripkeTreeClassifier().fit(X, truth_values(X, f := parse(text)))
    assert equivalent(classifier.tree_.class_formula(1), f)
    assert classifier.predict(FRESH).tolist() == truth_values(FRESH, f).tolist()


def test_the_tree_the_rules_and_the_probabilities_agree(fitted):
    predicted = fitted.predict(FRESH).tolist()
    assert fitted.tree_.family is MODAL
    assert predicted == fitted.tree_.classify_all(FRESH)
    assert predicted == fitted.classes_[fitted.predict_proba(FRESH).argmax(axis=1)].tolist()
    assert fitted.predict_proba(FRESH).sum(axis=1) == pytest.approx(1)
    assert fitted.score(FRESH, three_classes(FRESH)) > 0.95
    for name in fitted.classes_:
        rules = [rule.formula for rule in fitted.rules() if rule.label == name]
        assert equivalent(fitted.tree_.class_formula(str(name)), disjunction(rules))
    for rule in fitted.rules():
        assert truth_values(X, rule.formula).mean() == pytest.approx(rule.support)


def test_bounds():
    y = three_classes(X)
    assert len(KripkeTreeClassifier(max_depth=1).fit(X, y).rules()) == 2
    assert (
        min(r.support for r in KripkeTreeClassifier(min_samples_leaf=40).fit(X, y).rules()) > 0.26
    )
    small = KripkeTreeClassifier(max_formula_size=1, size_penalty=0).fit(X, y)
    assert all(rule.formula.modal_depth == 0 for rule in small.rules())
    with pytest.warns(UserWarning, match="only 1 of 2 splits fit"):
        assert len(KripkeTreeClassifier(max_nodes=9).fit(X, y).tree_.nodes) <= 9


def test_scikit_learn_drives_it(fitted):
    search = GridSearchCV(clone(fitted), {"max_depth": [0, 1]}, cv=2, error_score="raise")
    assert search.fit(X[:60], truth_values(X[:60], parse("<>p"))).best_params_ == {"max_depth": 1}
    assert str(pickle.loads(pickle.dumps(fitted))) == str(fitted)


def test_graphs_with_and_without_an_initial_world():
    graphs = [nx.path_graph(3) for _ in range(4)]
    for graph, colours in zip(graphs, ["rrb", "brr", "rbr", "bbr"], strict=True):
        nx.set_node_attributes(graph, dict(enumerate(colours)), "letters")
    classifier = KripkeTreeClassifier(size_penalty=0.1).fit(graphs, [1, 1, 0, 0])
    assert classifier.predict(graphs).tolist() == [1, 1, 0, 0]
    assert str(classifier).startswith(("<node>", "[node]"))
    for graph in graphs:
        graph.graph["initial"] = 1
    assert str(classifier.fit(graphs, [1, 1, 0, 0])).startswith(("r\n", "b\n"))


def test_a_warning_where_only_some_instances_have_an_initial_world():
    graphs = [nx.Graph([(0, 0)]), nx.empty_graph(1)]
    models = [KripkeModel.from_networkx(graph) for graph in graphs]
    for learned, other, has in (graphs, models, "an"), (models, graphs, "no"):
        classifier = KripkeTreeClassifier(size_penalty=0).fit(learned, [0, 1])
        for use in classifier.predict, classifier.predict_proba:
            with pytest.warns(UserWarning, match=f"instance 0 has {has} initial world"):
                use(other)
        with pytest.warns(UserWarning, match=f"instance 2 has {has} initial world"):
            classifier.fit(learned + other, [0, 1, 0, 1])


def test_a_warning_where_labels_are_in_attributes_that_are_not_read():
    graph = nx.path_graph(2)
    graph.add_node(0, element="C", charged=True)
    with pytest.warns(UserWarning, match="node attribute 'element' is not read"):
        KripkeTreeClassifier().fit([graph], [1])
    graph.add_node(0, letters="C")
    graph.add_edge(0, 1, length=1.5, bond=2)
    with pytest.warns(UserWarning, match="edge attribute 'bond' is not read"):
        KripkeTreeClassifier().fit(iter([graph]), [1])


def test_one_class_and_instances_that_no_formula_tells_apart():
    steps = []
    one = KripkeTreeClassifier().fit(X[:3], [7.0] * 3, progress=steps.append)
    assert (one.predict(FRESH[:2]).tolist(), sum(steps)) == ([7.0, 7.0], 3)
    assert (one.predict([]).shape, one.predict_proba([]).shape) == ((0,), (0, 1))
    same = KripkeTreeClassifier().fit([X[0]] * 4, list("abbb"))
    assert same.predict_proba(X[:1]).tolist() == [[0.25, 0.75]]


@pytest.mark.parametrize(
    ("options", "X", "y", "message"),
    [
        ({}, [], [], "no instances"),
        ({}, X[0], [1], "list of models"),
        ({}, [X[0], "p"], [1, 2], "instance 1: expected a KripkeModel"),
        ({}, [nx.Graph()], [1], "no nodes"),
        ({}, X[:2], [1], "one label for each"),
        ({"max_depth": -1}, X[:2], [1, 2], "max_depth"),
        ({"size_penalty": "high"}, X[:2], [1, 2], "size_penalty"),
    ],
)
def test_bad_input(options, X, y, message):
    with pytest.raises(LogicError, match=message):
        KripkeTreeClassifier(**options).fit(X, y)


def test_predicting_before_fitting():
    with pytest.raises(NotFittedError):
        KripkeTreeClassifier().predict(X)


def test_a_round_trip_through_json(fitted):
    loaded = KripkeTreeClassifier.from_dict(json.loads(json.dumps(fitted.to_dict())))
    assert (loaded.tree_, loaded.rules()) == (fitted.tree_, fitted.rules())
    assert loaded.predict_proba(FRESH).tolist() == fitted.predict_proba(FRESH).tolist()


def test_version_1_still_opens():
    loaded = KripkeTreeClassifier.from_dict(json.loads(SAMPLE.read_text()))
    assert loaded.predict(FRESH).tolist() == three_classes(FRESH).tolist()


def test_a_damaged_document_gives_only_our_errors():
    rng, refused = random.Random(0), 0
    for _ in range(400):
        document = part = json.loads(SAMPLE.read_text())
        while True:
            key = rng.choice(list(part) if isinstance(part, dict) else range(len(part)))
            if not (isinstance(part[key], dict | list) and rng.random() < 0.8):
                break
            part = part[key]
        part[key] = rng.choice([None, -1, 10**30, 0.5, "x", "(", [], [[1], 2], {}, {"counts": [1]}])
        try:
            loaded = KripkeTreeClassifier.from_dict(document)
        except LogicError:
            refused += 1
        else:
            assert len(loaded.predict(X[:2])) == len(loaded.predict_proba(X[:2])) == 2
    assert refused > 250
