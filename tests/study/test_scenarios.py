from pathlib import Path

import pytest
from pydantic import field_validator

import socialddm
from socialddm import InputError
from socialddm.study import scenario
from tests.toy import Toy, assert_same

TEXT = 'description = "Café"\nruns = 5\n[sweep]\ncoin.shift = [0, 1]\n'


class FromFile(Toy):
    @field_validator("tag")
    @classmethod
    def _read(cls, name, info):
        return (info.context["folder"] / name).read_text()


@pytest.fixture(autouse=True)
def toy_by_default(monkeypatch, tmp_path):
    monkeypatch.setattr(scenario, "find_kind", lambda kind: Toy if kind == "bandit" else kind)
    monkeypatch.chdir(tmp_path)


def test_a_file_from_a_windows_editor_reads_as_the_clean_one():
    Path("a.toml").write_text(TEXT, encoding="utf-8")
    Path("b.toml").write_text(TEXT, encoding="utf-8-sig", newline="\r\n")
    result = socialddm.run(Path("b.toml"))
    assert_same(socialddm.run("a.toml"), result)
    assert result.about["description"] == "Café"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TEXT.encode("utf-16"), "a.toml is not UTF-8"),
        (b"runs = 5\nsteps = three", "a.toml is not valid TOML.*line 2"),
        (b"rusn = 5", "a.toml: Unknown key 'rusn'. Did you mean 'runs'"),
        (b"coin.shift = 'x'", "a.toml: coin.shift: "),
        (b"description = 3", "a.toml: description"),
    ],
)
def test_errors_name_the_file_and_the_key(content, message):
    Path("a.toml").write_bytes(content)
    with pytest.raises(InputError, match=message):
        socialddm.run("a.toml")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("absent.toml", "no file"),
        (".", "is a folder"),
        ("nonsense", "Unknown scenario"),
        (3, "dict"),
    ],
)
def test_what_is_not_a_scenario_is_refused(source, message):
    with pytest.raises(InputError, match=message):
        socialddm.run(source)


def test_files_are_found_from_where_they_were_named():
    Path("inner").mkdir()
    Path("inner/a.toml").write_text('tag = "word.txt"')
    Path("inner/word.txt").write_text("beside")
    Path("word.txt").write_text("here")
    assert socialddm.run("inner/a.toml", kind=FromFile).trials.tag[0] == "beside"
    assert socialddm.run("inner/a.toml", kind=FromFile, tag="word.txt").trials.tag[0] == "here"


def test_a_run_does_not_resume_once_a_file_it_names_has_changed(no_pictures):
    Path("word.txt").write_text("one")
    socialddm.run({"kind": FromFile, "tag": "word.txt"}, out="out")
    Path("word.txt").write_text("two")
    with pytest.raises(InputError, match=r"changes to word\.txt"):
        socialddm.run({"kind": FromFile, "tag": "word.txt"}, out="out", resume=True)
    with pytest.raises(InputError, match=r"changed or moved: word\.txt"):
        _ = socialddm.load("out").conditions
