"""Files of formulas, and what all text files share."""

import os

import pytest

from logic import LogicError, load_formulas, parse
from logic.formats.text import write_text, writing

OURS = '# axioms\n[]p -> p  # T\n\n"#1" & größe\n'
LWB = "benchmark formulas k_mine.txt\nbegin\n1: (box p0) v (dia(~p0))\n2: true -> box false\nend\n"
INTOHYLO = "begin\n[r1](p1 | ~p2)\n  & <r2>true\nend\n"
SAMPLES = {
    OURS: ["[]p -> p", '"#1" & größe'],
    LWB: ["[]p0 | <>~p0", "true -> []false"],
    INTOHYLO: ["[r1](p1 | ~p2) & <r2>true"],
    "begin <r1>p1 end": ["<r1>p1"],
    "begin -> end\nend": ["begin -> end", "end"],
    "# nothing\n": [],
}


@pytest.fixture
def load(tmp_path):
    def saved(text, encoding="utf-8"):
        (tmp_path / "formulas.txt").write_bytes(text.encode(encoding))
        return load_formulas(tmp_path / "formulas.txt")

    return saved


@pytest.mark.parametrize("text", SAMPLES)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("line_end", ["\n", " \r\n\r\n", "\r"])
def test_each_kind_is_recognised_however_it_was_saved(load, text, encoding, line_end):
    saved = text.replace("\n", line_end).replace(" ", "\u00a0")
    assert load(saved, encoding) == list(map(parse, SAMPLES[text]))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (OURS + "p &\n", "line 5, column 4"),
        (LWB.replace("true ->", "true -> ->"), "line 4, column 12"),
        (LWB.replace("2:", ""), "line 4: expected a number"),
        (LWB.replace("end", ""), "cut short"),
        (INTOHYLO.replace("end", ""), "cut short"),
        ("begin\np1 & friend\n", "cut short"),
        (INTOHYLO.replace("& <", "& & <"), "line 3, column 5"),
    ],
)
def test_a_fault_is_placed_in_its_file(load, text, message):
    with pytest.raises(LogicError, match=f"formulas.txt: .*{message}"):
        load(text)


def test_a_file_that_cannot_be_read_is_named_with_the_cause(load, tmp_path):
    with pytest.raises(LogicError, match="line 4 is not UTF-8 text"):
        load(OURS, "cp1252")
    with pytest.raises(LogicError, match=r"line 5, column 1: .*x00"):
        load(OURS + "p\0\n")
    with pytest.raises(LogicError, match="archive"):
        load("PK\x03\x04")
    for path, cause in [
        (tmp_path / "absent", "no such file"),
        (tmp_path, "directory"),
        (3, "path"),
        ("a\0", "path"),
        ("\ud800", "path"),
    ]:
        with pytest.raises(LogicError, match=cause):
            load_formulas(path)


def test_a_file_is_written_whole_or_not_at_all(tmp_path):
    file = tmp_path / "kept.txt"
    write_text(file, "old")

    def interrupted():
        with writing(file) as stream:
            stream.write(b"half")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert (os.listdir(tmp_path), file.read_text()) == (["kept.txt"], "old")
    with pytest.raises(LogicError, match=r"x\.txt: cannot be written: no such file"):
        write_text(tmp_path / "absent" / "x.txt", "new")


def test_writing_keeps_a_link_and_the_permissions(tmp_path):
    file, link = tmp_path / "file", tmp_path / "link"
    file.touch(0o600)
    link.symlink_to(file)
    write_text(link, "new")
    assert (link.is_symlink(), file.read_text(), file.stat().st_mode & 0o777) == (
        True,
        "new",
        0o600,
    )


def test_writing_to_redirected_output_keeps_what_is_there(capfd):
    os.write(1, b"before ")
    write_text("/dev/stdout", "text")
    os.write(1, b" after")
    assert capfd.readouterr().out == "before text after"
