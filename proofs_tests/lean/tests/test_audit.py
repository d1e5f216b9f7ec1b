"""The audit refuses each way to cheat, and the entry point says what it needs."""

import re

import pytest

from proofs_tests.lean import PROJECT
from proofs_tests.lean.__main__ import main
from proofs_tests.lean.tests.sources import lean, replaced, source

CHEATS = {
    "unproved": ("theorem unproved : False := sorry", "sorryAx"),
    "assumed": ("axiom magic : False\ntheorem assumed : False := magic", "magic"),
    "computed": ("theorem computed : 2 ^ 10 = 1024 := by native_decide", "native_decide"),
    "swapped": ("def yes := true\n@[implemented_by yes] def swapped := false", "other code"),
}
HONEST = "theorem honest (p : Prop) : p ∨ ¬ p := Classical.em p"


@pytest.fixture(scope="module")
def audit(tmp_path_factory):
    """The audit of a module that has all the cheats."""
    folder = tmp_path_factory.mktemp("audit")
    cheats, auditor = folder / "Cheats.lean", folder / "Audit.lean"
    cheats.write_text("\n".join([HONEST, *(text for text, _ in CHEATS.values())]), "utf-8")
    auditor.write_text(replaced(source("Audit"), "import Theorems", "import Cheats"), "utf-8")
    assert lean("--root", folder, "-o", folder / "Cheats.olean", cheats).returncode == 0
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LEAN_PATH", str(folder))
        return lean(auditor)


@pytest.mark.parametrize("name", CHEATS)
def test_the_audit_names_the_cheat(name, audit):
    assert audit.returncode != 0
    assert re.search(f"error: {name} .*{CHEATS[name][1]}", audit.stdout)
    assert "honest" not in audit.stdout


def test_the_audit_sees_every_file_of_proofs():
    reached, waiting = set(), ["Audit"]
    while waiting:
        reached.add(file := waiting.pop())
        for module in re.findall(r"^import (Theorems|Proofs\.\w+)$", source(file), re.MULTILINE):
            waiting += {module.replace(".", "/")} - reached
    assert reached >= {f"Proofs/{path.stem}" for path in PROJECT.glob("Proofs/*.lean")}


def test_without_lake_it_says_how_to_install_it(monkeypatch, tmp_path, capsys):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert main([]) == 2
    assert "lean4=4.33.0" in capsys.readouterr().err
