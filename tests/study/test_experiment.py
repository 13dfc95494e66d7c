"""The full group experiment: its balance, its people and its tables."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import socialddm
from socialddm import InputError, plots
from socialddm.bandit.latin import schedule
from tests.toy import assert_same

PARAMETERS = ["learning_rate", "inverse_temperature", "choice_bias", "reward_bias"]
FACTORS = [("game", "feedback"), ("game", "block"), ("feedback", "block")]


@pytest.fixture(scope="module")
def result():
    return socialddm.run("full_experiment")


def test_any_number_of_groups_is_as_balanced_as_it_can_be():
    for groups in range(1, 40):
        counts = np.zeros((4, 4, 4), int)
        np.add.at(counts, (*schedule(np.arange(groups)), np.arange(4)), 1)
        assert max(np.ptp(table) for table in [counts, *map(counts.sum, range(3))]) <= 1


def test_the_shipped_groups_meet_every_game_and_feedback_evenly(result):
    played = result.trials[["group", "block", "game", "feedback"]].drop_duplicates()
    assert len(played) == 23 * 4
    assert (played.groupby("group").nunique() == 4).all(axis=None)
    for one, other in FACTORS:
        assert set(pd.crosstab(played[one], played[other]).to_numpy().flat) == {5, 6}
    assert played.groupby(["block", "game", "feedback"], observed=True).ngroups == 64


def test_people_keep_their_own_parameters_through_the_games(result):
    people = result.agents.groupby(["group", "participant"])
    assert people.ngroups == 115
    assert (people.size() == 4).all()
    assert (people[PARAMETERS].nunique() == 1).all(axis=None)
    assert (result.agents[PARAMETERS].nunique() == 115).all()


def test_a_block_is_the_bandit_scenario_of_that_game(result):
    rows = result.trials.query("group == 21 and game == 'simple_rising_optimum'")
    keys = {"game": "simple_rising_optimum", "initial_allocation": 0.25, "groups": 22}
    keys |= {"block": int(rows.block.iloc[0]), "feedback": rows.feedback.iloc[0]}
    alone = socialddm.run({"agents": result.conditions[0].kind.agents, **keys}).trials
    assert alone.query("group == 21").choice.tolist() == rows.choice.tolist()


def test_the_summary_is_that_of_the_trials(result):
    groups = result.trials.groupby(["game", "feedback", "group"], observed=True).reward.mean()
    cells = groups.groupby(["game", "feedback"], observed=True).agg(["mean", "size"])
    both = result.summary.merge(cells.reset_index())
    assert len(both) == 16
    np.testing.assert_allclose(both.mean_reward, both["mean"])
    assert both.groups.tolist() == both["size"].tolist()
    assert "diverging_gaussians" in repr(result)


def test_the_engines_agree():
    ensemble, mesa = (
        socialddm.run("full_experiment", groups=2, trials=25, engine=engine).trials
        for engine in ("ensemble", "mesa")
    )
    pd.testing.assert_frame_equal(ensemble, mesa)


def test_a_figure_can_pick_a_game(result):
    ax = plots.reward_over_time(result, ax=Figure().add_subplot(), game="diverging_gaussians")
    assert [line.get_label() for line in ax.lines] == [
        f"feedback={name}" for name in ("none", "choice", "reward", "both")
    ]
    rows = result.trials.query("game == 'diverging_gaussians' and feedback == 'both'")
    np.testing.assert_allclose(ax.lines[3].get_ydata(), rows.groupby("trial").reward.mean())
    with pytest.raises(InputError, match="Did you mean 'diverging_gaussians'"):
        plots.allocations(result, ax=Figure().add_subplot(), game="diverging_gaussian")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"games": ["matching_shoulders"]}, "games: give a list of 4"),
        ({"games": ["matching_shoulders"] * 4}, "two have one name"),
        ({"initial_allocation": [0.5, 0.5, 0.5, 2]}, "initial_allocation"),
        ({"feedback": "both"}, "Did you mean 'feedbacks'"),
        ({"agents.count": 4}, "the network has 5 seats"),
    ],
)
def test_a_wrong_key_is_named(keys, message):
    with pytest.raises(InputError, match=message):
        socialddm.run("full_experiment", **keys)


@pytest.mark.slow
def test_a_sweep_of_other_games_saves_and_reports(tmp_path):
    coin = {"kind": "bernoulli", "means": [0.7, 0.3], "labels": ["left", "right"]}
    keys = {"games.1": coin, "groups": 3, "trials": 30, "feedbacks": ["none", "both"] * 2}
    keys["sweep"] = {"network.size": [2, 3]}
    socialddm.run("full_experiment", out=tmp_path, **keys)
    saved = socialddm.load(tmp_path)
    assert_same(saved, socialddm.run("full_experiment", **keys))
    assert set(saved.trials.choice) == {"A", "B", "left", "right"}
    assert "Mean reward by network size and feedback" in saved.report()


@pytest.mark.slow
def test_the_trial_table_fits_as_it_is(result):
    model = "td+choice_feedback+reward_feedback"
    fit = socialddm.fit(result.trials, model, pooling="none", fixed={"initial_value": 0.5})
    both = fit.estimates.merge(
        result.agents.query("block == 1"), on=["group", "participant"], suffixes=("", "_true")
    )
    assert both.n.tolist() == [600] * 115
    assert both.inverse_temperature.corr(both.inverse_temperature_true, method="spearman") > 0.8
