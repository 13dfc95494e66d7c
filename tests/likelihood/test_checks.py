import numpy as np
import pandas as pd
import pytest

import socialddm
from socialddm import InputError, plots, predictive_check, signal_test, simulate_fit

MODEL = "td+choice_feedback"
TRUTH = {"learning_rate": 0.6, "inverse_temperature": 5, "choice_bias": 0.1, "initial_value": 0.5}
REVERSING = {"kind": "gaussian", "means": [0.2, 0.8], "sd": 0.1, "reverse_every": 20}


def study(**task):
    return socialddm.run(
        {"groups": 10, "trials": 60, "agents": {"model": MODEL, **TRUTH}} | task
    ).trials


def at_truth(trials, **options):
    return socialddm.fit(trials, MODEL, pooling="complete", fixed=TRUTH, **options)


@pytest.mark.parametrize(
    ("game", "given", "changes"),
    [
        ("simple_rising_optimum", False, {}),
        ("simple_rising_optimum", False, {"game": "ours"}),
        (REVERSING, True, {}),
        ({"kind": "patches", "quality": [2, 1]}, True, {}),
    ],
)
def test_a_replay_behaves_as_the_ensemble_does(game, given, changes):
    task = {"game": game, "network": "ring"}
    fit = at_truth(study(groups=30, **task).assign(**changes))
    check = predictive_check(fit, game=game if given else None)
    predicted, many = check.summary.set_index("measure").predicted, study(groups=3000, **task)
    assert predicted["reward"] == pytest.approx(many.reward.mean(), abs=0.01)
    assert predicted["chose_A"] == pytest.approx((many.choice == "A").mean(), abs=0.01)
    switched = (many.choice != many.choice.shift())[many.trial > 1].mean()
    assert predicted["switched"] == pytest.approx(switched, abs=0.01)


def test_rewards_drawn_from_the_data_keep_a_reversal():
    course = predictive_check(at_truth(study(game=REVERSING))).by_trial
    chose = course[course.measure == "chose_A"].set_index("trial").predicted
    assert chose[15] < 0.15
    assert chose[35] > 0.8


def test_a_check_exposes_a_model_without_the_herding():
    trials = study()
    right, wrong = (socialddm.fit(trials, m, pooling="complete") for m in (MODEL, "td"))
    good, bad = (
        predictive_check(f).summary.set_index("measure").loc["followed"] for f in (right, wrong)
    )
    assert good.low < good.observed < good.high
    assert bad.observed == good.observed > bad.high


def test_a_simulated_table_keeps_the_design():
    trials = study().sample(frac=0.9, random_state=1)
    trials.loc[trials.index[:50], ["choice", "reward"]] = np.nan
    again = simulate_fit(at_truth(trials, where="group > 0"))
    pd.testing.assert_frame_equal(
        again[["group", "trial"]], trials[["group", "trial"]], check_dtype=False
    )
    assert (again.choice.isna() == trials.choice.isna()).all()
    same = again.choice.cat.codes == trials.choice.cat.codes
    assert same[trials.group == 0].all()
    assert same[trials.group > 0].mean() < 0.7


def test_games_that_cannot_be_replayed_say_why():
    fit = at_truth(study(game={"kind": "patches", "quality": [2, 1]}))
    with pytest.raises(InputError, match="quality"):
        predictive_check(fit)
    with pytest.raises(InputError, match="3 arms"):
        predictive_check(fit, game={"kind": "bernoulli", "means": [0.1, 0.2, 0.3]})


def test_conditions_are_checked_and_drawn_apart():
    check = predictive_check(at_truth(study(sweep={"feedback": ["none", "choice"]})))
    followed = check.summary[check.summary.measure == "followed"]
    assert list(followed.feedback) == ["choice"]
    reward = check.by_trial[check.by_trial.measure == "reward"]
    drawn = np.concatenate([line.get_ydata() for line in plots.predicted(check, "reward").lines])
    assert set(reward.observed) | set(reward.predicted) == set(drawn)


def test_the_per_trial_table_follows_the_equations():
    trials = study().sample(frac=1, random_state=1)
    fit = at_truth(trials, where="trial < 40")
    table = fit.by_trial
    assert table.index.equals(trials.index)
    assert table.log_likelihood.sum() == pytest.approx(fit.log_likelihood)
    group = table[table.group == 3].sort_values("trial")
    values, leader = {"A": 0.5, "B": 0.5}, None
    for row in group[group.participant == 2].itertuples():
        others = group[(group.trial == row.trial) & (group.participant != 2)]
        lead = values["A"] - values["B"] + 0.1 * ((leader == "A") - (leader == "B"))
        assert row.probability_A == pytest.approx(1 / (1 + np.exp(-5 * lead)))
        assert row.prediction_error == pytest.approx(row.reward - values[row.choice])
        assert row.alignment == (others.choice == row.choice).mean()
        assert row.reward_rank == 1 + (others.reward > row.reward + 1e-9).sum()
        values[row.choice] += 0.6 * (row.reward - values[row.choice])
        leader = next((arm for arm in "AB" if (others.choice == arm).sum() > 2), None)


def test_previous_takes_a_signal_from_the_trial_before():
    trials = study().assign(insula=np.random.default_rng(1).normal(size=3000))
    by_hand = trials.assign(lag=trials.groupby(["group", "participant"]).insula.shift())
    one = socialddm.log_likelihood(
        by_hand, f"{MODEL}+choice_bias~lag", choice_bias_per_lag=0.2, **TRUTH
    )
    other = socialddm.log_likelihood(
        trials.sample(frac=1, random_state=1),
        f"{MODEL}+choice_bias~previous_insula",
        choice_bias_per_previous_insula=0.2,
        **TRUTH,
    )
    assert one == pytest.approx(other)
    leaky = socialddm.fit(trials, f"{MODEL}+choice_bias~insula", pooling="complete", fixed=TRUTH)
    assert any("choice_bias~previous_insula" in note for note in leaky.notes)


def test_a_signal_counts_only_if_it_foretells_the_next_choice():
    trials, noise = study(), np.random.default_rng(1).normal(size=3000)
    foretells = trials.choice == trials.choice.shift(-1)
    echoes = trials.choice == trials.choice.shift()
    fit = at_truth(trials.assign(early=foretells + noise, late=echoes + noise))
    early, late = (signal_test(fit, name, on="stickiness").iloc[0] for name in ("early", "late"))
    assert early.slope > 0
    assert early.p < 1e-6
    assert late.gain < 5 < early.gain
    # Where the model is right, the sandwich agrees with the likelihood's own curvature.
    assert early.slope / early.slope_se == pytest.approx(np.sqrt(2 * early.gain), rel=0.3)


@pytest.mark.slow
def test_a_diffusion_with_covariates_predicts_its_own_times():
    strength = np.tile([0.5, 2.0], 1000)
    trials = socialddm.ddm.simulate(2000, v=strength, a=1.5, t0=0.3, seed=1).assign(
        strength=strength
    )
    fit = socialddm.fit(trials, "ddm+v~strength", fixed={"lapse": 0})
    summary = predictive_check(fit, by="strength").summary
    assert {"rt_q10", "rt_q90", "chose_upper"} <= set(summary.measure)
    np.testing.assert_allclose(summary.predicted, summary.observed, rtol=0.06, atol=0.04)


@pytest.mark.slow
def test_only_options_on_offer_are_chosen(data_file):
    columns = {
        "offered": ["cor_option", "inc_option"],
        "outcomes": ["f_cor", "f_inc"],
        "chose_first": "accuracy",
    }
    trials = socialddm.read_trials(data_file("fontanesi2019.csv"), columns)
    again = simulate_fit(socialddm.fit(trials, "td", pooling="complete"))
    first = again.choice.astype(int) == again.cor_option
    assert (first | (again.choice.astype(int) == again.inc_option)).all()
    assert (again.reward == np.where(first, again.f_cor, again.f_inc)).all()
    assert first.mean() == pytest.approx(trials.accuracy.mean(), abs=0.05)
