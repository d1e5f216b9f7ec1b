"""The verified checker accepts the prover's proofs, and judges damaged ones as Python's does."""

import json
import re
import subprocess
from collections import Counter
from itertools import combinations
from random import Random

import pytest

from benchmarks.cegarbox import archive
from logic import Proof, find_proof, is_valid, parse
from logic.proofs import checker
from logic.tests.prover_problems import framed
from proofs_tests.lean import PROJECT

THEOREMS = [
    ("[]p -> p", "KT"),
    ("[]p -> <>p", "KD"),
    ("[]p -> [][]p", "K4"),
    ("<>p -> []<>p", "K5"),
    ("p -> []<>p", "KB"),
    ("p -> [a]<a^-1>p", "K"),
    ("<>p -> []p", "functional"),
    ("[]([]p -> p) -> []p", "GL"),
    ("[]([](p -> []p) -> p) -> p", "Grz"),
    ("[@all]p -> [a]p", "K"),
    ("[a|b]p <-> [a]p & [b]p", "K"),
    ("[(a;b)^-1]p <-> [b^-1][a^-1]p", "K"),
    ("<>{2}(p & q) & <>{3}(p & ~q) -> <>{5}p", "K"),
    ("<>{3}(p | q) & []{2}~p -> <>{2}q & <>{0}false", "K"),
]
AXIOMS = "T D 4 5 B functional Loeb Grz inclusion decomposition".split()  # noqa: SIM905
RULES = list(checker.ROWS["steps"])
VOCABULARIES = [AXIOMS, checker.WORDS, *map(list, checker.ROWS.values())]


def reports(files, folder):
    """What ``check-proof`` prints for each file."""
    names = [str(number) for number in range(len(files))]
    for name, data in zip(names, files, strict=True):
        (folder / name).write_bytes(data)
    command = [PROJECT / ".lake/build/bin/check-proof", *names]
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
    printed = re.split(r"^\d+: ", done.stdout, flags=re.MULTILINE)[1:]
    assert len(printed) == len(files), done.stderr
    assert done.returncode == max(verdict(report)[0] for report in printed)
    return printed


def verdict(report):
    """The exit status that a report stands for, and the step that it blames."""
    kind, _, reason = report.partition(": ")
    status = ["valid", "wrong proof", "not a proof"].index(kind)
    return status, re.findall(r"^step (\d+)", reason) if status == 1 else []


def python_verdict(data):
    try:
        checker.check(data)
    except checker.WrongProof as error:
        return verdict(f"wrong proof: {error}")
    except checker.NotAProof as error:
        return verdict(f"not a proof: {error}")
    return verdict("valid")


def encoded(document):
    return json.dumps(document).encode()


def three_pigeons():
    """The prover keeps the pigeonhole rule for larger problems, and only hints at definitions."""
    pigeons, holes = [[1, 2], [3, 4], [5, 6]], [[1, 3, 5], [2, 4, 6]]
    clauses = pigeons + [[-a, -b] for hole in holes for a, b in combinations(hole, 2)]
    formulas = [["letter", f"p{n}"] for n in range(6)] + [["or", c] for c in [*clauses, []]]
    assumed, false = list(range(7, len(formulas))), len(formulas)
    hints = [hint for step, row in enumerate(assumed, 1) for hint in (step, -row)]
    steps = [["assumption", [row]] for row in assumed]
    steps += [["definition", [2, -7, 1]], ["definition", [-3, 8]]]
    steps.append(["pigeonhole", [false], hints, pigeons, holes])
    tables = {"relations": [], "formulas": formulas, "steps": steps}
    return Proof.from_dict({"format": "proof/1", "assumptions": assumed, "goal": false, **tables})


@pytest.fixture(scope="module")
def proofs():
    found = [find_proof(parse(text), frame=frame) for text, frame in THEOREMS]
    found.append(three_pigeons())
    rng = Random(1)
    while len(found) < 200:
        f, frame, assumptions = framed(rng)
        if is_valid(~f, frame=frame, assuming=assumptions):
            found.append(find_proof(~f, frame=frame, assuming=assumptions))
    return found


def test_the_proofs_use_every_rule_and_axiom(proofs):
    steps = [step for proof in proofs for step in proof.to_dict()["steps"]]
    assert {step[0] for step in steps} == set(RULES)
    assert {step[2] for step in steps if step[0] == "axiom"} == set(AXIOMS)


def test_it_accepts_them_and_reads_the_same_claims(proofs, tmp_path):
    printed = reports([encoded(proof.to_dict()) for proof in proofs], tmp_path)
    for proof, report in zip(proofs, printed, strict=True):
        goal, *assumptions = re.findall(r"(?:valid|assuming): (.*)", report)
        frame = {r or None: set(p.split(", ")) for r, p in re.findall(r"<(\w*)> is (.*)", report)}
        assert frame == {r: set(listed) for r, listed in proof.frame.items() if listed}
        for text, f in zip([goal, *assumptions], [proof.formula, *proof.assumptions], strict=True):
            # Lean writes <r>{0}f as true, and [r]{0}f as false.
            assert "{0}" in str(f) or parse(text) is f, report


def places(value):
    """Each list or dict within the value, with each of its indices."""
    for index in value if isinstance(value, dict) else range(len(value)):
        yield value, index
        if isinstance(value[index], list):
            yield from places(value[index])


def damaged(document, rng):
    """One small change. Most go to the rarer rules, and leave a file in the format."""
    document = json.loads(json.dumps(document))
    rare = [step for step in document["steps"] if step[0] not in ("propagation", "definition")]
    part = rng.choice([document, document["relations"], document["formulas"], rare, rare])
    holder, index = rng.choice(list(places(part or document)))
    value = holder[index]
    if rng.random() < 0.04:
        holder[index] = rng.choice([0, 1.0, True, None, "", [], {}, [value], 10**30, -(10**30)])
    elif isinstance(value, int):
        holder[index] = rng.choice([-value, value + 1, value - 1, rng.randint(1, abs(value) + 1)])
    elif isinstance(value, list) and value:
        at = rng.randrange(len(value))
        value[at : at + 1] = rng.choice([[], [value[at]] * 2, [rng.choice(value)]])
        if rng.random() < 0.3:
            value.reverse()
    else:
        holder[index] = rng.choice(
            next((kind for kind in VOCABULARIES if value in kind), ["p", "a", None])
        )
    return encoded(document)


@pytest.fixture(scope="module")
def mutants(proofs, tmp_path_factory):
    """Damaged proofs, each with Lean's verdict. The short proofs of one axiom get the most."""
    rng = Random(2)
    documents = [proof.to_dict() for proof in proofs]
    chosen = documents[: len(THEOREMS) + 1] * 400 + documents * 30
    files = list(dict.fromkeys(damaged(document, rng) for document in chosen))
    files += [data[: rng.randrange(len(data))] for data in files[:50]]
    printed = reports(files, tmp_path_factory.mktemp("mutants"))
    return dict(zip(files, map(verdict, printed), strict=True))


def test_the_two_checkers_agree_on_damaged_proofs(mutants):
    for data, in_lean in mutants.items():
        assert python_verdict(data) == in_lean, data
    statuses = Counter(status for status, _ in mutants.values())
    assert all(statuses[status] > 500 for status in (0, 1, 2)), statuses


@pytest.mark.parametrize("rule", RULES)
def test_a_rule_that_accepts_anything_is_caught(rule, mutants, monkeypatch):
    monkeypatch.setattr(checker.Checker, rule, lambda *_: True)
    assert any(python_verdict(data) != lean for data, lean in mutants.items() if lean[0] == 1)


@pytest.mark.parametrize("needed", [*checker.S5, "functional", "gl", "grz"])
def test_a_property_that_is_taken_for_granted_is_caught(needed, mutants, monkeypatch):
    honest = checker.Checker.__init__

    def generous(self, *arguments):
        honest(self, *arguments)
        self.has = {r: {*has, needed} for r, has in self.has.items()}

    monkeypatch.setattr(checker.Checker, "__init__", generous)
    assert any(python_verdict(data) != lean for data, lean in mutants.items() if lean[0] == 1)


def test_files_that_are_no_proofs_are_refused_with_the_cause(proofs, tmp_path):
    text = json.dumps(proofs[0].to_dict())
    files = [b"", text.encode("utf-16"), b"[]", text.encode("utf-8-sig")]
    empty, wide, other, marked = reports(files, tmp_path)
    assert "not JSON" in empty
    assert "not UTF-8" in wide
    assert "not a proof/1 object" in other
    assert marked.startswith("valid: ([]p -> p)")


def test_a_formula_of_exponential_size_is_not_printed(tmp_path):
    formulas = [["letter", "p"], *(["and", [n, n]] for n in range(1, 100))]
    document = {"format": "proof/1", "relations": [], "formulas": formulas, "goal": 100}
    document |= {"assumptions": [100], "steps": [["assumption", [100]]]}
    [report] = reports([encoded(document)], tmp_path)
    assert report.startswith("valid: the formula numbered 100, which is too long to print")


@pytest.mark.parametrize("frame", ["K", "KT", "S4"])
def test_it_accepts_the_proofs_of_lwb(frame, shared, tmp_path):
    families = archive(shared / f"data/formulas/lwb_{frame.lower()}.tar.xz")
    valid = [f for name, formulas in families if name.endswith("_p") for f in formulas]
    files = [encoded(find_proof(f, frame=frame).to_dict()) for f in valid]
    assert [verdict(report)[0] for report in reports(files, tmp_path)] == [0] * 189
