"""Lean's definitions are the library's, and the comparison would notice if they were not."""

from collections import Counter

import pytest

from logic import disjunction
from proofs_tests.lean.tests import oracle
from proofs_tests.lean.tests.oracle import disagreements, lean_answers, python_answer
from proofs_tests.lean.tests.sources import replaced, source, standing_alone
from trees import ModalTree, paths
from trees.conditions import CONDITIONS

REQUESTS = oracle.random_requests(2000, seed=1)
FEW = REQUESTS[:200]
LEGALITY = ["shape", *(f"condition {n}" for n in range(1, 6))]


@pytest.fixture(scope="module")
def in_lean():
    return lean_answers(REQUESTS, "Programs/Oracle.lean")


@pytest.fixture(scope="module")
def in_python():
    return list(map(python_answer, REQUESTS))


def test_the_definitions_agree(in_python, in_lean):
    for request, ours, theirs in zip(REQUESTS, in_python, in_lean, strict=True):
        assert ours == {topic: theirs[topic] for topic in ours}, request


def test_each_condition_is_the_only_broken_one_in_some_trees(in_lean):
    broken = Counter(tuple(topic for topic in LEGALITY if not answer[topic]) for answer in in_lean)
    assert broken[()] > 1000
    assert all(broken[(topic,)] >= 5 for topic in LEGALITY), broken


def lenient(number, excused):
    """The conditions, of which one overlooks the violations at some nodes."""

    def faulty(tree):
        for violation in CONDITIONS[number - 1](tree):
            if not excused(tree, *map(tree.number.get, violation.nodes)):
                yield violation

    return {"conditions": (*CONDITIONS[: number - 1], faulty, *CONDITIONS[number:])}


PYTHON_FAULTS = {
    "condition 1: any earlier node counts as an ancestor": lenient(1, lambda _, v, b: b < v),
    "condition 2: only within a branch": lenient(2, lambda t, u, v, *_: not t.is_above(u, v)),
    "condition 3: a shared target nests": lenient(3, lambda _, *nodes: len(nodes) == 3),
    "condition 4: only for false": lenient(4, lambda t, v: str(t.decision[v]) != "false"),
    "condition 5: only at the root": lenient(5, lambda _, v, *children: v != 0),
    "path formulas: the contributor is off by one": {
        "contributor": lambda path: max(1, paths.contributor(path) - 1)
    },
    "path formulas: agreement is ignored": {
        "path_formula": lambda decision, a, b, agree: paths.table(decision, a, b, True)
    },
    "class formulas: as printed": {
        "class_formula": lambda tree, leaves: disjunction(map(tree.path_formula, leaves))
    },
}


@pytest.mark.parametrize("fault", PYTHON_FAULTS)
def test_a_fault_in_a_family_is_caught(fault, in_lean):
    answers = [python_answer(request, **PYTHON_FAULTS[fault]) for request in FEW]
    assert fault.partition(":")[0] in disagreements(answers, in_lean[: len(FEW)])


@pytest.mark.parametrize(
    ("topic", "owner", "name", "faulty"),
    [
        ("leaf formulas", ModalTree, "leaf_formula", lambda _: ModalTree.path_formula),
        ("runs", ModalTree, "run", lambda run: lambda tree, model: run(tree, model)[:4]),
        ("truth", oracle, "holds", lambda holds: lambda m, f: holds(m, f) and f.modal_depth < 2),
        (
            "witness",
            oracle,
            "witness_tree",
            lambda build: lambda f, family: build(~f, family=family),
        ),
    ],
)
def test_a_fault_in_a_function_is_caught(topic, owner, name, faulty, in_lean, monkeypatch):
    monkeypatch.setattr(owner, name, faulty(getattr(owner, name)))
    assert topic in disagreements(map(python_answer, FEW), in_lean[: len(FEW)])


LEAN_FAULTS = {
    "shape": ("→ v ∈ τ.shape.internal ∧ τ.back v ∈ τ.shape.internal", "→ v ∈ τ.shape.internal"),
    "condition 1": ("internal, τ.back v <+: v", "internal, (τ.back v).length ≤ v.length"),
    "condition 2": ("u ≠ v → τ.back u ≠ u", "u.Above v → τ.back u ≠ u"),
    "condition 3": ("(τ.back v).Above (τ.back u)", "τ.back v <+: τ.back u"),
    "condition 4": ("| bot | boxBot _ => true", "| bot => true"),
    "condition 5": ("∀ v ∈ τ.shape.splits, τ.decision", "∀ v ∈ τ.shape.internal, τ.decision"),
    "path formulas": ("| some (_, depth) => depth", "| some (_, depth) => depth - 1"),
    "leaf formulas": ("List.range (leaf.length + 1)", "List.range leaf.length"),
    "class formulas": ("(τ.leavesOf c).map τ.leafFormula", "(τ.leavesOf c).map τ.formula"),
    "runs": ("answer (τ.formula (v ++ [.left]))", "answer (τ.decision (v ++ [.left])).formula"),
    "truth": ("AtLeast m.grade fun", "AtLeast (m.grade - 1) fun"),
    "witness": ("let (π, e) := f side side", "let (π, e) := f side last"),
}


# Building is slow, so faults share a build where none of them can show in another's topic.
BUILDS = {
    "first": [*LEGALITY, "path formulas", "truth", "witness"],
    "second": ["leaf formulas", "runs"],
    "third": ["class formulas"],
}


@pytest.mark.parametrize("build", BUILDS)
def test_faults_in_lean_are_caught(build, in_python, tmp_path):
    about_trees, *_ = source("Definitions").partition("/-! ## ε-representativeness")
    programs = source("Programs/Draft", "Programs/Oracle")
    text = standing_alone(f"{about_trees}\nend ModalTrees\n{programs}")
    for topic in BUILDS[build]:
        text = replaced(text, *LEAN_FAULTS[topic])
    (program := tmp_path / "Faulty.lean").write_text(text, "utf-8")
    caught = disagreements(in_python[: len(FEW)], lean_answers(FEW, program))
    assert caught.keys() >= set(BUILDS[build])
