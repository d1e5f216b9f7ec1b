"""The command when its output goes somewhere awkward."""

import os
import subprocess
import sys

import pytest


def mdt(*arguments, stdout=subprocess.PIPE, **environment):
    command = [sys.executable, "-c", "from trees.cli.main import main; main()", *arguments]
    environment = os.environ | {"PYTHONUNBUFFERED": ""} | environment
    return subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, env=environment)


def test_a_closed_pipe_is_not_a_no():
    read, write = os.pipe()
    os.close(read)
    result = mdt("prove", "true", stdout=write)
    os.close(write)
    assert (result.returncode, result.stderr) == (141, b"")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_full_disk_is_one_message():
    with open("/dev/full", "w") as full:
        result = mdt("prove", "true", stdout=full)
    assert result.returncode == 2
    assert result.stderr == b"error: standard output cannot be written: No space left on device\n"


def test_redirected_output_is_utf_8_in_any_locale():
    assert (
        mdt("convert", "[]p", "--to", "unicode", PYTHONIOENCODING="ascii").stdout.decode() == "□p\n"
    )


def test_a_file_in_place_of_a_formula_is_recognised():
    assert b"write --file" in mdt("prove", __file__).stderr
