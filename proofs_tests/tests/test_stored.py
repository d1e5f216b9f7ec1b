"""What the release 0.1.0 pickled still loads."""

import pickle
from pathlib import Path

from proofs_tests import verify
from proofs_tests.readings import READINGS


def test_a_verification_a_reading_and_a_subset(tmp_path):
    stored = Path(__file__).with_name("samples") / "verification-0.1.0.pickle"
    verification, reading, case = pickle.loads(stored.read_bytes())
    assert (verification.status, verification.to_dict()["versions"]) == ("refuted", None)
    assert len(verification["correctness"].counterexample["tree"].nodes) == 5
    assert "correctness is refuted" in repr(verification)
    verification.save_report(tmp_path / "page.html")
    assert "<svg" in (tmp_path / "page.html").read_text("utf-8")
    assert reading == READINGS["no-back-edges"]
    assert case.tree.accuracy(case.X, case.y) == case.tree.accuracy(case.S, case.t)


def test_a_verification_of_today():
    verification = verify("lemma-1", examples=5)
    assert pickle.loads(pickle.dumps(verification)) == verification
