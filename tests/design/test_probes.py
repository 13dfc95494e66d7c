import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import stats
from scipy.special import entr, softmax

import socialddm
from socialddm import InputError, rules
from socialddm.design import SocialProbes, read_session, simulate
from socialddm.plots import design as plots

MODEL = "td+choice_feedback+reward_feedback"
KNOWN = {"learning_rate": 0.3, "inverse_temperature": 5.0, "initial_value": 0.5}


def play(probes, trials, start=0):
    """Mostly follow the first other, miss one trial in seven, and be paid by a fixed pattern."""
    for trial in range(start, start + trials):
        display, arms = probes.next_design(), probes.responses
        choice = display.get("seen_choice_1", arms[0]) if trial % 3 else arms[trial % len(arms)]
        reward, rt = trial * 7 % 5 / 4, 0.5 + trial % 4 / 5
        probes.record(display, None if trial % 7 == 6 else choice, reward=reward, rt=rt)
    return probes


def assert_agrees_with_the_likelihood(probes, model, name, grid, prior, fixed):
    logs = socialddm.log_likelihood(probes.trials, model, **fixed, **{name: grid})
    weights = softmax(logs + prior.logpdf(grid))
    mean = weights @ grid
    sd = np.sqrt(weights @ (grid - mean) ** 2)
    assert sd < 0.97 * prior.std()
    assert list(probes.summary().loc[name, ["mean", "sd"]]) == pytest.approx(
        [mean, sd], abs=0.08 * sd
    )


@pytest.mark.parametrize(
    ("model", "name", "others", "arms"),
    [
        (MODEL, "choice_bias", {"reward_bias": 0.4}, "AB"),
        (MODEL, "reward_bias", {"choice_bias": 0.6}, "BA"),
        pytest.param(
            "td+held_reward_feedback+observation",
            "reward_bias",
            {"observation_rate": 0.5},
            [3, 1, 2],
            marks=pytest.mark.slow,
        ),
        pytest.param(
            "td+value_shaping+copy_best",
            "shaping_rate",
            {"best_bias": 0.1},
            "AB",
            marks=pytest.mark.slow,
        ),
    ],
)
def test_the_posterior_is_that_of_the_fits_likelihood(model, name, others, arms):
    prior, fixed = stats.uniform(), KNOWN | others
    probes = play(SocialProbes(model, arms=arms, priors={name: prior}, fixed=fixed, seed=0), 30)
    assert_agrees_with_the_likelihood(probes, model, name, np.linspace(0, 1, 501), prior, fixed)


@pytest.mark.slow
def test_a_timed_model_learns_from_times():
    model, prior = "td+ddm+choice_feedback_start", stats.norm()
    fixed = {
        "learning_rate": 0.3,
        "initial_value": 0.5,
        "drift_scale": 2,
        "a": 1.5,
        "t0": 0.3,
        "lapse": 0,
    }
    probes = SocialProbes(model, priors={"start_bias": prior}, fixed=fixed, seed=0)
    with pytest.raises(InputError, match="in seconds"):
        probes.record(probes.next_design(), "A", reward=1)
    play(probes, 30)
    assert_agrees_with_the_likelihood(
        probes, model, "start_bias", np.linspace(-3, 3, 601), prior, fixed
    )
    assert (probes.trials.filter(like="seen") == "A").sum(axis=1).ne(2).all()  # a tie tells nothing


def test_a_users_own_part_is_probed():
    @rules.bias(awe=rules.Bias())
    def unanimity(p, arm, me):
        return p.awe * (arm.share == 1)

    probes = play(SocialProbes("td+unanimity", fixed=KNOWN, seed=0), 12)
    assert (probes.trials.filter(like="seen").astype(str).nunique(axis=1) == 1).all()
    prior = stats.norm(0, 0.3)
    assert_agrees_with_the_likelihood(
        probes, "td+unanimity", "awe", np.linspace(-2, 2, 801), prior, KNOWN
    )


def test_the_display_chosen_is_the_most_informative():
    probes = play(SocialProbes(others=1, fixed=KNOWN, seed=0), 5)
    draws = probes.posterior.to_dict("series") | KNOWN
    past = probes.trials
    before = socialddm.log_likelihood(past, MODEL, **draws)
    gains = {}
    for display in probes.designs.to_dict("records"):
        row = pd.DataFrame([display | {"participant": 1, "trial": 6, "choice": "A", "reward": 1}])
        p = np.exp(
            socialddm.log_likelihood(pd.concat([past, row], ignore_index=True), MODEL, **draws)
            - before
        )
        gains[*display.values()] = (
            entr(p.mean()) + entr(1 - p.mean()) - np.mean(entr(p) + entr(1 - p))
        )
    assert min(gains.values()) < 0.8 * max(gains.values())
    assert gains[*probes.next_design().values()] > 0.95 * max(gains.values())


def test_a_session_resumes_and_its_record_is_a_trial_table(tmp_path):
    def probes(**options):
        return SocialProbes(arms=["left", "right"], participant="p7", seed=3, **options)

    path = tmp_path / "p7.jsonl"
    play(probes(session=path), 8)
    resumed, whole = play(probes(session=path), 8, start=8), play(probes(), 16)
    assert resumed.history.equals(whole.history)
    whole.trials.to_csv(tmp_path / "p7.csv", index=False)
    values = KNOWN | {"choice_bias": 0.3, "reward_bias": 0.5}
    records = whole.trials, read_session(path), tmp_path / "p7.csv"
    scores = [socialddm.log_likelihood(record, MODEL, **values) for record in records]
    assert scores == pytest.approx([scores[0]] * 3)
    assert list(socialddm.fit(whole.trials, MODEL, fixed=KNOWN).estimates.n) == [14]
    with pytest.raises(InputError, match="differs in its participant"):
        SocialProbes(arms=["left", "right"], participant="p8", session=path)


def test_the_figure_counts_the_others_shown():
    probes = SocialProbes(displays={"seen_choice_1": ["A"], "seen_choice_2": ["B"]})
    dots = plots.designs(play(probes, 3), ax=Figure().subplots()).collections[0].get_offsets()
    assert dots.tolist() == [[1, 1], [2, 1], [3, 1]]


def test_a_file_of_format_1_opens_whole(tmp_path):
    """Never rewrite this fixture."""
    path = shutil.copy(Path(__file__).parents[1] / "fixtures" / "probes_format_1.jsonl", tmp_path)
    trials = SocialProbes(others=1, participant="p7", session=path).trials
    assert trials.astype(object).fillna("").to_numpy().tolist() == [
        ["p7", 1, "", "", "A", 1],
        ["p7", 2, "B", 1, "B", 0],
        ["p7", 3, "A", 0.25, "", ""],
        ["p7", 4, "A", 1, "A", 0.5],
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "td"}, "ignores other people"),
        ({"others": 0}, "others"),
        ({"others": 500}, "limit is 5,000"),
        ({"rewards": [1]}, "lowest and highest"),
        ({"priors": {"reward_bias": stats.norm()}}, "prior of reward_bias must be 0 or more"),
        ({"fixed": {"choicebias": 1}}, "Did you mean 'choice_bias'"),
        ({"fixed": {"learning_rate": 2}}, "between 0 and 1"),
        ({"displays": {"seen_choice_1": ["A", "C"]}}, "not 'C'"),
        ({"displays": {"shown": ["A"]}}, "not 'shown'"),
        ({"game": "matching_shoulders", "arms": "ABC"}, "3 arms"),
    ],
)
def test_bad_set_ups_are_explained(options, message):
    with pytest.raises(InputError, match=message):
        SocialProbes(**options)


@pytest.mark.parametrize(
    ("choice", "notes", "message"),
    [
        ("A", {}, "needs the reward"),
        ("A", {"reward": "1"}, "needs the reward"),
        ("C", {"reward": 1}, "'A' or 'B'"),
        ("A", {"reward": 1, "block": 2}, "one block"),
    ],
)
def test_bad_trials_are_explained(choice, notes, message):
    probes = SocialProbes()
    with pytest.raises(InputError, match=message):
        probes.record(probes.next_design(), choice, **notes)
    assert probes.trials.empty


@pytest.mark.slow
def test_probes_save_trials():
    game = {"kind": "bernoulli", "means": [0.7, 0.3]}
    probes = SocialProbes(
        game=game, targets="choice_bias", stop_at_sd={"choice_bias": 0.12}, max_trials=100
    )
    simulation = simulate(probes, 40)
    assert simulation.trials_saved().loc["random", "low"] > 0
    assert (
        simulation.summary().loc["choice_bias", "coverage"].min()
        >= stats.binom(40, 0.95).ppf(0.001) / 40
    )
