"""Games, networks, populations and measures, against what the trial table shows."""

import networkx as nx
import numpy as np
import pytest
from scipy import stats

import socialddm
from socialddm import InputError, plots
from socialddm.bandit.games import as_game
from socialddm.bandit.networks import Network

AGENT = {"model": "td+choice_feedback+reward_feedback", "learning_rate": 0.9}
AGENT |= {"inverse_temperature": 10, "choice_bias": 0.05, "reward_bias": 1}


def run(agent=None, **keys):
    return socialddm.run({"groups": 50, "agents": [AGENT | (agent or {})]} | keys)


@pytest.mark.parametrize(
    ("name", "optimum", "matching"),
    [
        ("converging_gaussians", 0.5, {0.5: True}),
        ("diverging_gaussians", 0.5, {0.5: False}),
        ("simple_rising_optimum", 1, {0.25: True, 0.6429: False}),
        ("complex_rising_optimum", 0.75, {0.25: True, 0.6667: False, 0.7917: True}),
        ("egelman_rising_optimum", 1, {0.25: True}),
        ("matching_shoulders", 8 / 15, {0.4: True}),
    ],
)
def test_each_games_structure(name, optimum, matching):
    game, mirrored = as_game(name), as_game({"kind": name, "mirrored": True})
    assert game.optima == pytest.approx([optimum])
    assert mirrored.optima == pytest.approx([1 - optimum])
    assert game.matching_points == matching


def test_finding_the_optimum_is_inclusive():
    assert list(np.flatnonzero(as_game("simple_rising_optimum").at_optimum)) == [17, 18, 19, 20]
    assert list(np.flatnonzero(as_game("complex_rising_optimum").at_optimum)) == [14, 15, 16]


@pytest.mark.parametrize("window", [1, 20, 59])
def test_own_curves_pay_by_the_window_with_the_current_choice(window):
    game = {"A": lambda y: 1 - y**2, "B": [[0, 0], [1, 2]], "window": window}
    trials = run(game=game).trials
    chose_a = (trials.choice == "A").to_numpy().reshape(-1, 150)
    recent = np.lib.stride_tricks.sliding_window_view(chose_a, window, axis=1).mean(axis=2)
    y = trials.allocation
    np.testing.assert_allclose(y.to_numpy().reshape(-1, 150)[:, window - 1 :], recent)
    np.testing.assert_allclose(trials.reward, np.where(chose_a.ravel(), 1 - y**2, 2 * y))


def test_the_window_starts_full_and_in_random_order():
    keys = {"agents": [{"script": "B"}], "initial_allocation": 0.25, "groups": 2000, "trials": 20}
    mean = socialddm.run(keys).trials.groupby("trial").allocation.mean()
    np.testing.assert_allclose(mean, 0.25 * (1 - np.arange(1, 21) / 20), atol=0.002)


def test_ordinary_bandits_pay_their_means():
    game = {"kind": "bernoulli", "means": [0.8, 0.1], "reverse_every": 75}
    trials = run({"inverse_temperature": 0}, game=game, groups=200).trials
    paid = trials.groupby([trials.trial > 75, "choice"]).reward.mean()
    np.testing.assert_allclose(paid, [0.8, 0.1, 0.1, 0.8], atol=0.01)
    result = run({"inverse_temperature": 0}, game={"kind": "gaussian", "means": [5, 1], "sd": 2})
    first = result.trials.query("choice == 'A'")
    assert stats.kstest(first.reward, stats.norm(5, 2).cdf).pvalue > 0.001
    assert result.summary.best_arm_share[0] == pytest.approx(len(first) / len(result.trials))


def test_measures_follow_from_the_trial_table():
    result = run(game="simple_rising_optimum", initial_allocation=0.25, groups=45)
    trials, summary = result.trials, result.summary.iloc[0]
    groups = trials.groupby("group").reward.mean()
    interval = stats.ttest_1samp(groups, 0).confidence_interval()
    assert (summary.mean_reward_low, summary.mean_reward_high) == pytest.approx(interval)
    settled = trials.query("trial > 20")
    assert summary.allocation_variance == pytest.approx(settled.allocation.var(ddof=0))
    shares = settled.allocation.value_counts(normalize=True).sort_index()
    np.testing.assert_allclose(
        result.allocations.query("share_of_trials > 0").share_of_trials, shares
    )

    agents = ["group", "participant"]
    found = trials.groupby(agents).allocation.max() >= 0.85
    assert list(result.agents.found_optimum) == list(found)
    explorers = settled.groupby(agents).allocation.mean() > 0.625
    assert list(result.agents.explorer) == list(explorers)
    finders = np.bincount(found.groupby("group").sum(), minlength=6) / 45
    np.testing.assert_allclose(result.finders.share, finders)
    ninth = trials.query("trial == 9")
    interval = stats.ttest_1samp(ninth.groupby("group").reward.mean(), 0).confidence_interval()
    row = result.by_trial.iloc[8]
    assert (row.reward_low, row.reward_high) == pytest.approx(interval)
    assert row.chose_A == pytest.approx((ninth.choice == "A").mean())


def test_demonstrators_follow_their_script_and_stay_out_of_the_summary():
    result = run(agents=[{"count": 1, "script": ["A", "B", "B"]}, AGENT], trials=30)
    assert "".join(result.trials.choice[:30]) == "ABB" * 10
    learners = result.trials.query("not scripted")
    assert set(learners.participant) == {1, 2, 3, 4}
    assert result.summary.mean_reward[0] == pytest.approx(learners.reward.mean())


def test_parameters_follow_their_distribution_within_the_legal_range():
    rate = {"distribution": "norm", "loc": 0.2, "scale": 0.3}
    agents = run({"learning_rate": rate}, groups=1000, trials=1).agents
    truncated = stats.truncnorm(-0.2 / 0.3, 0.8 / 0.3, 0.2, 0.3)
    assert stats.kstest(agents.learning_rate, truncated.cdf).pvalue > 0.001


@pytest.mark.parametrize(
    ("kind", "degrees"),
    [
        ("complete", [4] * 5),
        ("ring", [2] * 5),
        ("star", [4, 1, 1, 1, 1]),
        ("line", [1, 2, 2, 2, 1]),
    ],
)
def test_named_networks(kind, degrees):
    assert [d for _, d in Network.checked({"kind": kind}).graph().degree] == degrees


def test_each_group_draws_its_own_network_unless_it_has_a_seed():
    def layouts(**keys):
        trials = run(network={"kind": "random", "size": 12} | keys, trials=1).trials
        return trials.groupby("group").neighbours.agg(tuple).nunique()

    assert (layouts(), layouts(seed=4)) == (50, 1)


def test_a_network_file_is_found_beside_its_scenario(tmp_path):
    nx.write_graphml(nx.DiGraph([("a", "b"), ("c", "b")]), tmp_path / "who.graphml")
    (tmp_path / "s.toml").write_text(
        'network = "who.graphml"\ntrials = 1\n[[agents]]\nscript = "A"'
    )
    trials = socialddm.run(tmp_path / "s.toml", groups=1).trials
    assert dict(zip(trials.participant, trials.neighbours, strict=True)) == {
        "a": "",
        "b": "a;c",
        "c": "",
    }


@pytest.mark.parametrize(
    ("agent", "keys", "message"),
    [
        ({"learning_rate": 1.5}, {}, "agents.0: learning_rate must be between 0 and 1, not 1.5"),
        ({"learning_rte": 0.5}, {}, "Did you mean 'learning_rate'"),
        ({"learning_rate": "fast"}, {}, "must be a number"),
        ({"learning_rate": {"distribution": "beta", "a": 1}}, {}, "takes legal values for a, b"),
        ({"learning_rate": {"distribution": "gamma", "a": 9}}, {}, "most of its distribution"),
        ({"model": "td+choise_feedback"}, {}, "Did you mean 'choice_feedback'"),
        ({"count": 4}, {}, "add up to 4, but the network has 5"),
        ({}, {"agents": [{"model": "td"}]}, "needs a value for learning_rate and inverse_temp"),
        ({}, {"agents": [{"script": "ABC"}]}, "Unknown arm in the script"),
        ({}, {"game": "converging"}, "Did you mean 'converging_gaussians'"),
        ({}, {"game": {"A": [[0.2, 1], [1, 0]], "B": [[0, 1], [1, 0]]}}, "rising from 0 to 1"),
        ({}, {"game": {"kind": "bernoulli", "means": [70, 30]}}, "are probabilities"),
        ({}, {"network": {"kind": "rign"}}, "Did you mean 'ring'"),
        ({}, {"network": {"size": 100_000}}, "Choose a sparser one"),
    ],
)
def test_mistakes_are_explained(agent, keys, message):
    with pytest.raises(InputError, match=message):
        run(agent, **keys)


def test_figures_draw_the_results_numbers():
    result = socialddm.run("pleasures_of_feedback", groups=20)
    last = result.by_trial.query("feedback == 'both'")
    np.testing.assert_allclose(plots.reward_over_time(result).lines[-1].get_ydata(), last.reward)
    np.testing.assert_allclose(
        plots.found_optimum(result).lines[-1].get_ydata(), last.found_optimum
    )
    assert sum(bar.get_height() for bar in plots.finders(result).patches) == pytest.approx(4)
    assert plots.reward_curves("simple_rising_optimum").lines[-1].get_xydata().tolist() == [[1, 1]]


def test_a_deadline_of_zero_is_not_taken_for_none():
    with pytest.raises(InputError, match="deadline"):
        socialddm.run("diffusion_in_groups", deadline=0)


def test_diverging_traces_do_not_overflow_into_a_fixed_choice():
    agents = {"model": "td_traces", "learning_rate": 0.9, "trace_decay": 0.99}
    keys = {"agents": agents | {"inverse_temperature": 10}, "groups": 1, "trials": 1500}
    late = socialddm.run(keys, engine="mesa").trials.query("trial > 1400")
    assert 0.2 < (late.choice == "A").mean() < 0.8


@pytest.mark.parametrize("groups", [2, 70])
def test_the_best_arm_follows_each_groups_drift(groups):
    game = {"kind": "gaussian", "means": [0.1, 0], "drift": 0.3, "reverse_every": 40}
    result = run(game=game, groups=groups)
    trials, means = result.trials, result.conditions[0].kind.payoffs(np.arange(groups))
    best = means[trials.group, trials.trial - 1, :, 0].argmax(axis=1)
    shares = (trials.choice.cat.codes == best).groupby([trials.group, trials.participant]).mean()
    np.testing.assert_allclose(result.agents.best_arm_share, shares)
