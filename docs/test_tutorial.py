"""The tutorial notebook runs in a real kernel, and its objects display themselves."""

from pathlib import Path

import pytest

nbclient = pytest.importorskip("nbclient")
nbformat = pytest.importorskip("nbformat")
jupyter_client = pytest.importorskip("jupyter_client")


@pytest.fixture
def notebook():
    return nbformat.read(Path(__file__).with_name("tutorial.ipynb"), as_version=4)


def test_the_notebook_is_stored_without_outputs(notebook):
    nbformat.validate(notebook)
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in notebook.cells)


def test_the_notebook_runs_and_shows_what_it_says(notebook, tmp_path, monkeypatch):
    for folder in ("IPYTHONDIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"):
        monkeypatch.setenv(folder, str(tmp_path / folder))
    kernel = jupyter_client.AsyncKernelManager(ip="127.0.0.1")
    client = nbclient.NotebookClient(notebook, km=kernel, timeout=300, startup_timeout=300)
    client.execute(cwd=tmp_path, cleanup_kc=True)

    outputs = {c.source.split("\n")[-1]: c.outputs for c in notebook.cells if "outputs" in c}
    assert all(len(shown) == 1 for shown in outputs.values()), "a cell is silent, or warns"

    def shown(start, kind="text/plain"):
        return next(out[0].data[kind] for line, out in outputs.items() if line.startswith(start))

    assert shown("conjecture", "text/latex").startswith(r"$\Diamond p \land")
    assert (shown("is_valid"), shown("equivalent")) == ("False", "True")
    assert ">w0<" in shown("countermodel", "image/svg+xml")
    assert "points back to the root" in shown("picture", "image/svg+xml")
    assert "stroke-dasharray" in shown("tree", "image/svg+xml")
    assert shown("verify").count("confirmed") >= 2
    assert "<table" in shown("certify", "text/html")
    assert "2 of 2 right" in shown("learned.rules", "text/html")
    assert "dip first, because" in shown("learned.explain", "text/html")
