"""What only a new process shows: imports, the cache of machine code, and Ctrl-C."""

import os
import subprocess
import sys

import pytest


def python(code, folder, **environment):
    inherited = {name: value for name, value in os.environ.items() if "NUMBA" not in name}
    command = [sys.executable, "-B", "-c", code]
    options = {"cwd": folder, "env": inherited | environment, "text": True, "timeout": 120}
    return subprocess.check_output(command, **options).split()


def test_small_models_never_import_numba(tmp_path):
    code = """
import sys
from logic import *
m = KripkeModel.from_arrays(1000, range(999), range(1, 1000), {})
print(bisimilar(m, minimize(m)), holds(m, Diamond(TOP)), "numba" in sys.modules)
"""
    assert python(code, tmp_path) == ["True", "True", "False"]


@pytest.mark.parametrize("has_a_cache_folder", [True, False])
def test_a_read_only_install_works_and_leaves_no_files(tmp_path, has_a_cache_folder):
    install, current, cache = tmp_path / "install", tmp_path / "current", tmp_path / "cache"
    install.mkdir()
    current.mkdir()
    (install / "kernels.py").write_text("def double(x):\n    return 2 * x\n")
    # A file in a folder's place cannot be written into, even by root.
    (install / "__pycache__").touch()
    (cache.mkdir if has_a_cache_folder else cache.touch)()
    code = f"""
import sys
sys.path.append({str(install)!r})
import kernels, logic.compiled
print(logic.compiled.compiled(kernels.double)(21), "numba" in sys.modules)
"""
    assert python(code, current, XDG_CACHE_HOME=str(cache), HOME=str(cache)) == ["42", "True"]
    assert not list(current.iterdir())
    assert any(cache.rglob("*.nbc")) is has_a_cache_folder


def test_a_damaged_cache_or_a_full_disk_costs_only_time(tmp_path):
    (tmp_path / "kernels.py").write_text("def double(x):\n    return 2 * x\n")
    code = """
import pathlib, resource, shutil, kernels
from logic import compiled

def answers():
    compiled._compiled.clear()
    double = compiled.compiled(kernels.double)
    print(double(21), double(0.5))

def damage(pattern, content):
    assert [file.write_bytes(content) for file in pathlib.Path().rglob(pattern)]

answers()
damage("*.nbi", b"")
answers(), answers()
print(all(file.stat().st_size for file in pathlib.Path().rglob("*.nbi")))
damage("*.nbc", b"cos\\nabsent\\n.")
answers()
shutil.rmtree("__pycache__")
resource.setrlimit(resource.RLIMIT_FSIZE, (16, 16))
answers()
"""
    assert python(code, tmp_path) == ["42", "1.0"] * 3 + ["True"] + ["42", "1.0"] * 2


def test_ctrl_c_while_numba_loads_or_refines_does_not_affect_the_next_call(tmp_path):
    code = """
import signal, sys, threading, time
import numpy as np
from logic import KripkeModel, bisimulation_classes
from logic.bisimulation import refinement

def interrupted(is_time, n):
    def press():
        while not is_time():
            time.sleep(0.001)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    threading.Thread(target=press, daemon=True).start()
    try:
        classes(n)
    except KeyboardInterrupt:
        return True

def classes(n):
    chain = KripkeModel.from_arrays(n, np.arange(n - 1), np.arange(1, n), {})
    return len(bisimulation_classes(chain))

def is_refining():
    frame = sys._current_frames()[threading.main_thread().ident]
    return any("take_splitters" in f.f_locals for f in (frame, frame.f_back) if f)

signal.signal(signal.SIGINT, signal.default_int_handler)
print(interrupted(lambda: "numba.core" in sys.modules, 20_000), classes(20_000))
refinement._STEPS_PER_CALL = 2
print(interrupted(is_refining, 1_000_000), classes(20_000))
"""
    assert python(code, tmp_path) == ["True", "20000"] * 2
