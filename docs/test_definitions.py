"""The table from the papers to the code names things that exist, and leaves out no claim."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
PLACES = re.findall(
    r"`([\w/]+\.py)(?:::(\w+))?`", (ROOT / "docs/definitions.md").read_text("utf-8")
)


def test_every_place_exists():
    for file, name in PLACES:
        assert re.search(rf"(def|class) {name}\b", (ROOT / file).read_text("utf-8")), (file, name)


def test_every_claim_is_listed():
    claims = set((ROOT / "proofs_tests/claims").glob("test_*.py"))
    assert claims
    assert claims <= {ROOT / file for file, _ in PLACES}
