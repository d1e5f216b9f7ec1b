"""Every example in the manual runs, and prints what the manual says.

``python`` blocks are run, ``pycon`` blocks are doctests, and ``console`` blocks are ``mdt``
commands with their output. A page has one namespace and its own copy of ``examples/``.
"""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import pytest

DOCS = Path(__file__).parent
BLOCK = re.compile(r"^( *)```(python|pycon|console)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
PAGES = [DOCS.parent / "README.md", *sorted(DOCS.glob("*.md"))]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=lambda p: p.name
)
def test_examples(page, tmp_path, monkeypatch, mdt, capsys):
    shutil.copytree(DOCS / "examples", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    text = page.read_text("utf-8")
    namespace = {"__name__": "__main__"}
    for block in BLOCK.finditer(text):
        indent, kind, code = block.groups()
        code = re.sub(f"(?m)^{indent}", "", code)
        line = text.count("\n", 0, block.start(3))
        if kind == "python":
            exec(compile("\n" * line + code, str(page), "exec"), namespace)
        elif kind == "pycon":
            run_doctest(code, namespace, page, line)
        else:
            capsys.readouterr()
            run_commands(code, mdt)


def run_doctest(code, namespace, page, line):
    test = doctest.DocTestParser().get_doctest(code, {}, page.name, str(page), line)
    test.globs = namespace
    report = []
    runner = doctest.DocTestRunner(optionflags=FLAGS, verbose=False)
    result = runner.run(test, out=report.append, clear_globs=False)
    assert result.attempted
    assert not result.failed, "".join(report)


def run_commands(code, mdt):
    status = None
    for entry in re.split(r"(?m)^\$ ", code)[1:]:
        command, _, expected = entry.partition("\n")
        match shlex.split(command, comments=True):
            case ["mdt", *arguments]:
                status, out, err = mdt(*arguments)
                # A page may leave out progress and remarks, but not an error.
                outputs = [err + out, out + err, *([out] if status in (0, 1, 3) else [])]
            case ["cat", name]:
                outputs = [Path(name).read_text("utf-8")]
            case ["echo", "$?"]:
                outputs = [f"{status}\n"]
            case _:
                pytest.fail(f"only mdt, cat and echo $? can be run: {command}")
        checker = doctest.OutputChecker()
        assert any(checker.check_output(expected, output, FLAGS) for output in outputs), (
            f"$ {command}\nexpected:\n{expected}\ngot:\n{outputs[0]}"
        )
