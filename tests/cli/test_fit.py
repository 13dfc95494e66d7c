import re
from pathlib import Path

import pandas as pd
import pytest

import socialddm
from socialddm import ddm
from socialddm.cli import console


@pytest.fixture
def data(tmp_path):
    """Simulated people, one of whom has a name that a browser or a spreadsheet would run."""
    trials = socialddm.run("perils_of_feedback", groups=1, trials=40, feedback="none").trials
    names = ["=1+1", "<script>alert(1)</script>", "$x_$", "d", "e"]
    table = trials[["trial", "choice", "reward"]].assign(
        subject=[names[n] for n in trials.participant]
    )
    table.to_csv(tmp_path / "data.csv", index=False)
    return tmp_path / "data.csv"


def test_the_real_file_as_it_is(command, data_file):
    line = """--model td+arm_bias --model td+arm_bias+choice_feedback --pooling complete
        --fix initial_value=0 --column group=room --column participant=subject
        --column trial=round --column reward=payoff --out fit"""
    done = command("fit", data_file("toyokawa2022.csv"), *line.split())
    assert done.status == 0, done.err
    found = pd.read_csv("fit/estimates.csv").log_likelihood
    assert list(found) == pytest.approx([-4262.932, -4243.555], abs=5e-4)
    for said in ("141 people in 20 groups", "-4262.932", "-4243.555", "gain_shuffled"):
        assert said in done.out


def test_names_stay_text_and_results_are_not_overwritten(command, data):
    arguments = ("fit", data, "--model", "td", "--pooling", "none", "--out", "fit")
    assert command(*arguments).status == 0
    page = (data.parent / "fit/report.html").read_text("utf-8")
    assert "&lt;script&gt;alert" in page and "<script>alert" not in page
    assert not re.search(r"(^|,)=1", (data.parent / "fit/estimates.csv").read_text("utf-8"), re.M)
    assert "=1+1" in set(pd.read_parquet("fit/estimates.parquet").participant)
    again = command(*arguments)
    assert again.status == 2 and "already holds results" in again.err


@pytest.mark.parametrize(
    ("arguments", "figures"),
    [
        ("--model td --pooling none --by feedback", ["learning_rate"]),
        ("--model td --model td+arm_bias --kinds learning_rate --folds 0", ["Ranking", "as two"]),
    ],
)
def test_a_study_of_many_people_has_its_figures(command, arguments, figures):
    socialddm.run("perils_of_feedback", groups=4, trials=30, feedback="none", out="run")
    done = command("fit", "run", *arguments.split(), "--out", "fit")
    assert done.status == 0, done.err
    page = Path("fit/report.html").read_text("utf-8")
    assert all(text in page for text in ["with its standard error", *figures])


def test_a_test_for_kinds_that_cannot_be_made_costs_no_results(command, data):
    done = command("fit", data, "--model", "td", "--kinds", "learning_rate", "--out", "fit")
    assert done.status == 0 and "has no test for two kinds" in done.out
    evidence = pd.read_csv("fit/estimates.csv").log_evidence.sum()
    assert f"{evidence:.3f}" in done.out


def test_levels_stay_apart_in_the_summary_and_the_files(command, data):
    table = pd.read_csv(data)
    table.assign(model=table.trial % 2).to_csv(data, index=False)
    line = "--model td --pooling none --by model --out fit"
    done = command("fit", data, *line.split())
    medians = pd.read_csv("fit/estimates.csv").groupby("model_level").learning_rate.median()
    assert len(medians) == 2
    for level, median in medians.items():
        assert re.search(rf"^{level} +learning_rate +{median:.4g} ", done.out, re.M)


def test_a_part_that_never_acts_does_not_win(data):
    models = ["td+choice_feedback", "td"]
    table = socialddm.compare(data, models, pooling="complete", folds=0).table
    assert list(table.model) == models[::-1]


def test_every_page_of_a_wide_table_names_its_rows(capsys):
    notes = {f"note_{i}": ["x" * 50] for i in range(9)}
    labels = {"feedback": ["both"], "parameter": ["learning_rate"], "people": [20], "sd": [0.1]}
    console.show_table(pd.DataFrame(labels | notes))
    out = capsys.readouterr().out
    assert out.count("learning_rate") == out.count("both") > 1


def test_a_diffusion_fit_has_its_figures(command):
    ddm.simulate(200, v=1, a=1.5, t0=0.3, seed=1).to_csv("times.csv", index=False)
    done = command("fit", "times.csv", "--model", "ddm", "--out", "fit")
    assert done.status == 0, done.err
    assert "over the fitted densities" in Path("fit/report.html").read_text("utf-8")


def test_a_results_folder_is_fitted_and_never_replaced_by_its_fit(command):
    socialddm.run("perils_of_feedback", groups=1, trials=40, out="run")
    arguments = ("fit", "run", "--model", "td", "--pooling", "complete", "--by", "feedback")
    assert command(*arguments).status == 0
    assert list(pd.read_csv("results/run-fit/estimates.csv").n) == [200] * 4
    assert command(*arguments, "--out", "run", "--overwrite").status == 2
    for own in ("run/trials.csv", "run/trials.parquet"):
        assert command("fit", own, "--model", "td", "--out", "run", "--overwrite").status == 2
    assert len(socialddm.load("run").trials) == 800


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--model tdd", "Did you mean 'td'"),
        ("--model td --fix learning_rate=fast", "must be a number"),
        ("--model td --fix learning_rate", "NAME=VALUE"),
        ("--model td --free z", "Unknown parameter 'z'"),
        ("--model td --column choice=key", "key"),
        ("--model td --bounds learning_rate=3", "a pair"),
        ("--model td --kinds learningrate", "Did you mean 'learning_rate'"),
        ("--model td --pooling some", "Unknown pooling"),
        ("--model td --network nowhere.csv", "nowhere.csv"),
        ("--model td --parts nowhere.py", "no such file"),
        ("--model td --folds 1", "folds is"),
        ("--model td --min-trials -1", "min_trials is"),
        ("--model td --deadline 1", "timed models"),
        ("--model ddm", "response times"),
        ("--model td --model td+ddm", "cannot be ranked"),
    ],
)
def test_mistakes_end_in_a_message_and_write_nothing(command, data, arguments, message):
    done = command("fit", data, *arguments.split())
    assert done.status == 2 and message in done.err
    assert [path.name for path in data.parent.iterdir()] == ["data.csv"]


def test_a_wide_table_says_once_what_never_changes(capsys):
    keys = {"model": "td+choice_feedback+reward_feedback", "game": "converging_gaussians"}
    rows = pd.DataFrame(keys | {"feedback": ["none", "both"], "mean_likelihood": 0.5, "gain": 0.1})
    console.show_table(rows)
    out = capsys.readouterr().out
    assert out.count(keys["model"]) == out.count("both") == 1


def test_the_terminal_says_where_the_model_misses_the_data(command):
    agents = {"model": "td+stickiness", "learning_rate": 0.3, "inverse_temperature": 4}
    result = socialddm.run({"groups": 4, "agents": agents | {"stickiness": -0.6}})
    result.trials.to_csv("restless.csv")
    done = command("fit", "restless.csv", "--model", "td", "--fix", "learning_rate=0.01")
    assert "switched" in done.out.partition("Predictive check")[2]


@pytest.mark.parametrize("arguments", ["run perils_of_feedback", "fit x.csv --model td", "recover"])
def test_an_empty_folder_name_is_refused(command, arguments):
    done = command(*arguments.split(), "--out", "")
    assert done.status == 2 and "name is empty" in done.err and not list(Path().iterdir())


def test_blank_cells_make_a_named_level(command):
    trials = socialddm.run("perils_of_feedback", groups=4, feedback="none", trials=30).trials
    trials.assign(dose=trials.group.where(trials.group < 2) // 2).to_csv("doses.csv", index=False)
    out = command("fit", "doses.csv", "--model", "td", "--by", "dose").out
    assert re.search(r"^blank +learning_rate", out, re.M) and "nan" not in out
