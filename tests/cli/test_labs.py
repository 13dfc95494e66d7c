from pathlib import Path

import pytest

from socialddm.study.shipped import labs


def test_list_names_each_lab_with_its_question(command):
    listed = command("list").out
    assert len(labs()) == 8
    assert all(name in listed for name in labs())
    assert "When is it worth stopping to think?" in listed


@pytest.mark.parametrize(
    ("arguments", "file"),
    [
        (["--from", "lab3"], "lab3_following_a_scent.ipynb"),
        (["mine", "--from", "lab3_following_a_scent"], "mine.ipynb"),
        (["week 3/mine.ipynb", "--from", "lab3"], "week 3/mine.ipynb"),
    ],
)
def test_new_copies_a_lab(command, arguments, file):
    assert "jupyter lab" in command("new", *arguments).out
    assert Path(file).read_bytes() == labs()["lab3_following_a_scent"].read_bytes()


def test_new_takes_a_labs_name_without_from(command):
    assert command("new", "lab3").status == 0
    assert Path("lab3.ipynb").read_bytes() == labs()["lab3_following_a_scent"].read_bytes()


def test_new_copies_every_lab_or_none(command):
    assert command("new", "--from", "labs").status == 0
    *others, last = sorted(Path("labs").iterdir())
    assert [path.stem for path in [*others, last]] == list(labs())
    for path in others:
        path.unlink()
    last.write_text("my answers")
    assert "already exists" in command("new", "--from", "labs").err
    assert [path.read_text() for path in Path("labs").iterdir()] == ["my answers"]
