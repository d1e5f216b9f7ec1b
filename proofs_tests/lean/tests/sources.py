"""Running Lean's source, as it is or with faults planted in it."""

import json
import re
import subprocess

from proofs_tests.lean import PROJECT


def source(*files):
    return "\n".join((PROJECT / f"{file}.lean").read_text("utf-8") for file in files)


def replaced(text, old, new):
    assert text.count(old) == 1, f"{old!r} occurs {text.count(old)} times"
    return text.replace(old, new)


def standing_alone(text):
    """Several of our modules as one file, which imports only Lean's own."""
    imports = re.compile(r"^import .*\n", re.MULTILINE)
    kept = [line for line in imports.findall(text) if line.startswith("import Lean")]
    return "".join(kept) + imports.sub("", text)


def lean(*arguments, stdin=""):
    command = ["lake", "env", "lean", *map(str, arguments)]
    return subprocess.run(command, cwd=PROJECT, input=stdin, capture_output=True, encoding="utf-8")


def ask(program, requests):
    """An oracle's answer to each request."""
    done = lean("--run", program, stdin="".join(json.dumps(one) + "\n" for one in requests))
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr
    return list(map(json.loads, done.stdout.splitlines()))
