"""Lean's accuracy, margin, balance and importances are the library's, on small whole numbers."""

from collections import Counter
from fractions import Fraction
from random import Random

import pytest

from proofs_tests.lean.tests.sources import ask
from trees.representativeness import Cut, ThresholdTree, certify, feature_importances


def random_cut(rng, depth):
    sides = [random_cut(rng, depth - 1) if rng.random() < depth / 3 else c for c in "ab"]
    return [rng.randrange(2), rng.randint(-6, 6), *sides]


def as_cut(node):
    return node if isinstance(node, str) else Cut(*node[:2], *map(as_cut, node[2:]))


def random_request(rng):
    def near(centre, reach):
        return [value + rng.randint(-reach, reach) for value in centre]

    subset = [(near([0, 0], 7), rng.choice("abc")) for _ in range(rng.randint(1, 4))]
    full = [(near(point, 2), label) for point, label in subset * 2]
    full += rng.sample(full, rng.choice([0, 0, 0, 2]))
    return {
        "strict": rng.random() < 0.5,
        "tree": random_cut(rng, 2),
        "subset": subset,
        "full": full,
    }


def test_the_definitions_agree():
    rng = Random(1)
    requests, expected = [random_request(rng) for _ in range(400)], []
    for request in requests:
        comparison = "<" if request["strict"] else "<="
        tree = ThresholdTree(as_cut(request["tree"]), features=2, comparison=comparison)
        full, subset = (list(map(list, zip(*request[k], strict=True))) for k in ("full", "subset"))
        certificate = certify(tree, *full, *subset, balance="unique")
        request["epsilon"] = int(certificate.representative_epsilon)
        expected.append((certificate, feature_importances(tree, *full)))

    answers = ask("Programs/PosterOracle.lean", requests)
    for request, (certificate, importances), answer in zip(
        requests, expected, answers, strict=True
    ):
        assert Fraction(answer["accuracy"]) == certificate.full_accuracy, request
        assert [float(Fraction(x)) for x in answer["importances"]] == pytest.approx(importances)
        assert answer["clears"] == certificate.weighted_holds, request
        assert answer["balanced"] == (certificate.gamma is not None), request
    outcomes = Counter((answer["clears"], answer["balanced"]) for answer in answers)
    assert len(outcomes) == 4
    assert min(outcomes.values()) >= 10
