import logging
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import socialddm
from socialddm.app import server
from socialddm.cli import console, options
from socialddm.plots import report
from socialddm.study import scenario
from socialddm.study.shipped import shipped
from tests.toy import Toy, assert_same


@pytest.fixture
def toy(command, monkeypatch):
    """`socialddm run toy.toml`, with further arguments."""
    monkeypatch.setattr(scenario, "find_kind", lambda kind: Toy)
    monkeypatch.setattr(report, "_picture", lambda panel: "")
    Path("toy.toml").write_text("[sweep]\nscale = [1, 2]")
    return lambda *arguments: command("run", "toy.toml", *arguments)


def test_help_imports_nothing_slow():
    arguments = [sys.executable, "-X", "importtime", "-m", "socialddm", "--help"]
    done = subprocess.run(arguments, capture_output=True, text=True, cwd=Path(__file__).parents[2])
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "Run a scenario" in done.stdout
    assert "typer" in imported
    assert not imported & {"numpy", "pandas", "numba", "matplotlib", "mesa", "pydantic"}


def test_set_reads_numbers_words_lists_and_tables(toy):
    changes = ["runs=1_0", "tag=a b", "coin={shift=0.5}", "sweep.seed=[3, 4]", "scale=3"]
    done = toy(*(f"--set={change}" for change in changes))
    keys = {"runs": 10, "tag": "a b", "coin.shift": 0.5, "scale": 3, "sweep": {"seed": [3, 4]}}
    assert_same(socialddm.load("results/toy"), socialddm.run("toy.toml", **keys))
    assert done.status == 0
    assert "seed=4" in done.out
    assert str(Path("results/toy/report.html")) in done.out


def test_a_second_run_gets_a_folder_of_its_own(toy):
    assert [toy("--set", f"runs={runs}").status for runs in (3, 4)] == [0, 0]
    assert [len(socialddm.load(f"results/{name}").agents) for name in ("toy", "toy-2")] == [6, 8]
    assert "--overwrite" in toy("--out", "results/toy").err
    assert toy("--out", "results/toy", "--overwrite").status == 0
    assert len(socialddm.load("results/toy").agents) == 40


def test_ctrl_c_says_how_to_go_on_and_resume_finds_the_folder(toy, monkeypatch):
    simulate = Toy.simulate

    def interrupted(self, units, engine):
        if self.scale == 2:
            raise KeyboardInterrupt
        return simulate(self, units, engine)

    with monkeypatch.context() as patch:
        patch.setattr(Toy, "simulate", interrupted)
        stopped = toy()
    assert stopped.status == 130
    assert "--resume" in stopped.err
    toy("--set", "seed=5")
    assert "changes to seed" in toy("--set", "seed=6", "--resume").err
    assert toy("--resume").status == 0
    assert_same(socialddm.load("results/toy"), socialddm.run("toy.toml"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--set", "runs"], "NAME=VALUE"),
        (["--set", "rusn=3"], "toy.toml: Unknown key 'rusn'"),
        (["--set", "runs=[bold]"], "runs=[bold]: this is not a TOML list"),
        (["--set", "workers=3"], "Unknown key 'workers'"),
        (["--engine", "messa"], "Did you mean 'mesa'"),
        (["--workers", "0"], "workers must be"),
        (["--workers", "1", "--cluster", "unused"], "not both"),
        (["--resume", "--overwrite"], "To resume"),
        (["--out", "toy.toml"], "Cannot write to toy.toml"),
        (["--parts", "absent.py"], "absent.py"),
    ],
)
def test_a_mistake_gets_a_message_and_writes_nothing(toy, arguments, message):
    done = toy(*arguments)
    assert (done.status, done.out) == (2, "")
    assert message in done.err
    assert [path.name for path in Path().iterdir()] == ["toy.toml"]


def test_list_names_every_shipped_scenario(command):
    listed = command("list").out
    assert "perils_of_feedback" in shipped()
    assert all(name in listed for name in shipped())


def test_new_copies_a_scenario_and_replaces_nothing(command):
    assert command("new", "mine").status == 0
    assert Path("mine.toml").read_bytes() == shipped()["perils_of_feedback"].read_bytes()
    Path("mine.toml").write_text("edited")
    assert command("new", "mine.toml").status == 2
    assert Path("mine.toml").read_text() == "edited"
    assert "Did you mean" in command("new", "other", "--from", "perils_of_feedbak").err


@pytest.mark.parametrize(
    ("name", "file", "source"),
    [
        ("random_search", "random_search.toml", "random_search"),
        (".", "scenario.toml", "perils_of_feedback"),
        ("course/", "course/scenario.toml", "perils_of_feedback"),
    ],
)
def test_new_understands_a_shipped_name_or_a_folder(command, name, file, source):
    assert command("new", name).status == 0
    assert Path(file).read_bytes() == shipped()[source].read_bytes()


def test_a_name_that_the_system_refuses_gets_a_message(command):
    done = command("run", "x" * 300)
    assert done.status == 2
    assert "x" * 300 in done.err


def test_an_empty_host_does_not_open_the_app_to_the_network(monkeypatch):
    monkeypatch.setattr("socket.create_server", lambda *_, **__: pytest.fail("It listened."))
    with pytest.raises(socialddm.InputError, match="--host is empty"):
        server.listen("", 0)


def test_compiling_is_announced_once(capsys):
    with console.notices():
        for message in ("Compiling. One.", "Compiling. Two."):
            logging.getLogger("socialddm").info(message)
    assert capsys.readouterr().err == "Compiling. One.\n"


def test_a_wide_table_loses_no_digits(capsys):
    console.show_table(pd.DataFrame({f"[column {i}]": [-4262.93 - i] for i in range(30)}))
    printed = capsys.readouterr().out
    assert all(f"[column {i}]" in printed and f"-{4262 + i}.93" in printed for i in range(30))


def test_runs_that_start_at_once_get_different_folders(command):
    with options.out_folder(None, "a", False) as one, options.out_folder(None, "a", False) as two:
        assert (one.name, two.name) == ("a", "a-2")


def test_a_table_too_wide_repeats_all_its_keys(capsys):
    wide = {"a" * 40: [1.0], "b" * 40: [2.0], "c" * 40: [3.0]}
    console.show_table(pd.DataFrame({"game": ["easy"], "feedback": ["both"], **wide}), keys=2)
    shown = capsys.readouterr().out
    assert shown.count("both") == shown.count("easy") > 1
