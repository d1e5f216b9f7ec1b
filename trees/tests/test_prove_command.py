"""What ``mdt prove`` lists and saves."""


def test_a_list_shows_the_start_of_each_formula_as_it_is(mdt, tmp_path):
    (file := tmp_path / "f.txt").write_text("~" * 300 + 'p\n"a   b"\n')
    assert mdt("prove", "--file", file)[1].splitlines() == [
        "1  not valid      " + "~" * 56 + " ...",
        '2  not valid      "a   b"',
    ]


def test_a_wrong_suffix_is_refused_before_the_proof(mdt, tmp_path):
    status, out, err = mdt("prove", "p -> p", "-o", tmp_path / "model.pdf")
    assert (status, out) == (2, "")
    assert "not as '.pdf'" in err


def test_no_json_is_printed_if_the_model_cannot_be_saved(mdt, tmp_path):
    assert mdt("prove", "p", "--json", "-o", tmp_path / "absent" / "m.json")[:2] == (2, "")
