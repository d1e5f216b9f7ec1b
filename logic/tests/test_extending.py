"""The manual's new modality, added to a copy of the package."""

import re
import shutil
import subprocess
import sys
from pathlib import Path
from textwrap import indent

PACKAGE = Path(__file__).parents[1]
USE = r"""
import pickle, unittest
from logic import *
from logic.explanation import explain

m = KripkeModel({0: [], 1: ["p"], 2: ["p"]}, [(0, 1, "a"), (1, 2, "a"), (0, 2)], 0)
f = parse("<<a*>>p & ~<<>>~~p")
assert f.left is One(Atom("p"), star("a"))
assert extension(m, f) == extension(m, nnf(f)) == extension(m, simplify(f)) == {2}
assert parse(f"{f:unicode}") is parse(latex(f)) is pickle.loads(pickle.dumps(f)) is f
assert nnf(f) is parse("<<a*>>p & ~<<>>p")
assert "no rule to explain One" in str(explain(m, f))
for refuses in (is_valid, to_intohylo, lambda g: filtrate(m, g)):
    with unittest.TestCase().assertRaisesRegex(LogicError, "One"):
        refuses(f.right)
"""


def test_a_new_modality_touches_three_files(tmp_path):
    page = (PACKAGE.parent / "docs" / "extending.md").read_text("utf-8")
    new_class, row = re.findall(r"```py\n(.*?)```", page, re.DOTALL)
    copy = shutil.copytree(PACKAGE, tmp_path / "logic", ignore=shutil.ignore_patterns("tests"))

    def insert(file, before, text):
        source = (copy / file).read_text("utf-8")
        assert before in source
        (copy / file).write_text(source.replace(before, text + before, 1), "utf-8")

    insert("formula.py", "TOP = ", new_class)
    insert("connectives.py", "    Diamond: ", indent(row, "    "))
    for file in ("connectives.py", "__init__.py"):
        insert(file, "    Or,\n", "    One,\n")
    insert("__init__.py", '    "Or",\n', '    "One",\n')
    subprocess.run([sys.executable, "-c", USE], cwd=tmp_path, check=True, timeout=120)
