import sys

import pytest


@pytest.fixture
def quick_shrinking(monkeypatch):
    """For tests that need a refutation, but not a small one."""
    monkeypatch.setattr("hypothesis.internal.conjecture.engine.MAX_SHRINKS", 3)


@pytest.fixture
def module(tmp_path, monkeypatch):
    """Write a researcher's module into a fresh current folder: ``module("mine", source)``."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    names = []

    def write(name, source):
        names.append(name)
        (tmp_path / f"{name}.py").write_text(source)

    yield write
    for name in names:
        sys.modules.pop(name, None)
