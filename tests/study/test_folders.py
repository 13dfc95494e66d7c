import csv
import io
import json

import networkx as nx
import pandas as pd
import pytest

import socialddm
from socialddm import InputError
from socialddm.core.writing import safe_csv
from tests.toy import Toy, assert_same

pytestmark = pytest.mark.usefixtures("no_pictures")

TOY = {"kind": Toy, "sweep": {"tag": ["z", "a"], "scale": [1, 2.5]}}


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "sweep",
    [
        {},
        TOY["sweep"],
        {"extra": [None, 1, 2.5]},  # a column that only some conditions have
        {"extra": [1, "one"]},
        {"extra": [None, True]},
        {"coin": [{"shift": 1}, {"kind": "bent"}]},
    ],
)
def test_saved_and_streamed_results_load_equal(tmp_path, sweep):
    result = socialddm.run(TOY, sweep=sweep)
    assert_same(socialddm.load(result.save(tmp_path / "saved")), result)
    assert_same(socialddm.load(result.save(tmp_path / "built")), result)
    streamed = socialddm.run(TOY, sweep=sweep, out=tmp_path / "streamed")
    assert_same(socialddm.load(streamed.save(tmp_path / "copied")), result)
    for name in result.tables:
        by_pandas = pd.read_parquet(tmp_path / "streamed" / f"{name}.parquet")
        pd.testing.assert_frame_equal(by_pandas, getattr(result, name))


def test_a_column_that_the_user_added_is_saved(out):
    result = socialddm.run(TOY)
    result.trials["double"] = 2 * result.trials.x
    assert_same(socialddm.load(result.save(out)), result)


def test_the_manifest_holds_every_resolved_condition(out, monkeypatch):
    result = socialddm.run(TOY, seed=9, out=out)
    manifest = json.loads((out / "manifest.json").read_text())
    assert (manifest["format"], manifest["run"]["seed"]) == (1, 9)
    assert manifest["versions"]["pandas"] == pd.__version__
    settings = [condition["settings"] for condition in manifest["run"]["conditions"]]
    assert settings == [condition.kind.model_dump() for condition in result.conditions]
    assert {path.name for path in out.iterdir()} == {"manifest.json", *manifest["files"]}
    monkeypatch.setattr("socialddm.study.manifest.find_kind", {"Toy": Toy}.get)
    assert socialddm.load(out).conditions == result.conditions


def test_python_objects_are_saved_as_far_as_they_can_be(out, caplog):
    class WithGraph(Toy):
        graph: nx.Graph

    graphs = [nx.path_graph(3), nx.path_graph(3)]
    result = socialddm.run({"kind": WithGraph, "transform": abs, "sweep": {"graph": graphs}})
    loaded = socialddm.load(result.save(out))
    assert_same(loaded, result)
    assert loaded.summary.condition.is_unique
    assert "cannot record the Python objects given for graph and transform" in caplog.text
    with pytest.raises(InputError, match="cannot be replayed"):
        _ = loaded.conditions


def test_results_are_replaced_only_on_request_and_other_files_never(out):
    socialddm.run(TOY, runs=100, out=out)
    theirs = [out / "notes.txt", out / "mine.csv", out / "trials.parquet" / "_notes.txt"]
    for path in theirs:
        path.write_text("mine")
    before, smaller = contents(out), socialddm.run(TOY, sweep={})
    with pytest.raises(InputError, match="already holds results"):
        smaller.save(out)
    with pytest.raises(InputError, match="Unknown key"):
        socialddm.run(TOY, rusn=3, out=out, overwrite=True)
    with pytest.raises(InputError, match="already saved"):
        socialddm.load(out).save(out, overwrite=True)
    assert contents(out) == before
    stale = socialddm.load(out)
    assert_same(socialddm.load(smaller.save(out, overwrite=True)), smaller)
    assert [path.read_text() for path in theirs] == ["mine"] * 3
    with pytest.raises(InputError, match="changed since"):
        _ = stale.trials


@pytest.mark.parametrize("name", ["trials.csv", "report.html", "manifest.json", "tenths.csv"])
def test_a_users_file_of_one_of_our_names_is_kept(tmp_path, name):
    (tmp_path / name).write_text("{}")
    with pytest.raises(InputError, match=name):
        socialddm.run(TOY, out=tmp_path, overwrite=True)
    assert (tmp_path / name).read_text() == "{}"


def test_damaged_folders_are_named(out, tmp_path):
    with pytest.raises(InputError, match="holds no results"):
        socialddm.load(out)
    socialddm.run(TOY, out=out)
    next((out / "trials.parquet").iterdir()).unlink()
    next((out / "agents.parquet").iterdir()).write_bytes(b"PAR1")
    for table, message in [("trials", "has 11 parts, and should have 12"), ("agents", "damaged")]:
        with pytest.raises(InputError, match=message):
            getattr(socialddm.load(out), table)
    manifest = json.loads((out / "manifest.json").read_text())
    (tmp_path / "outside").write_text("mine")
    for change, message in [({"format": 99}, "newer"), ({"files": ["../outside"]}, "damaged")]:
        (out / "manifest.json").write_text(json.dumps(manifest | change))
        with pytest.raises(InputError, match=message):
            socialddm.run(TOY, out=out, overwrite=True)
    assert (tmp_path / "outside").exists()


def test_csv_keeps_text_from_becoming_a_formula():
    text = ["=1+1", "+x", "-y", "@z", "\t=1", "a\r=1"]
    table = pd.DataFrame({"=a": text, "b": pd.Categorical(text), "n": -1.5})
    rows = list(csv.reader(io.StringIO(safe_csv(table).decode(), newline="")))
    safe = ["'=1+1", "'+x", "'-y", "'@z", "'\t=1", "a\r=1"]
    assert rows == [["'=a", "b", "n"], *([cell, cell, "-1.5"] for cell in safe)]
    assert table["=a"].tolist() == text
