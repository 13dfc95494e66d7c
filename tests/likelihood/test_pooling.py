import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit, logsumexp, softmax

import socialddm
from socialddm import InputError, plots
from socialddm.likelihood.comparison.exceedance import exceedance
from socialddm.likelihood.pooling.crowd import _Parcel
from tests.learners import FIXED, log_likelihoods, play, population

NAMES = ["learning_rate", "inverse_temperature"]


def fitted(trials, model="td", **options):
    return socialddm.fit(trials, model, fixed=FIXED, **options)


@pytest.fixture(scope="module")
def study():
    group = np.arange(60)[:, None] // 5
    trials, linked = population(np.random.default_rng(0), 60, group=group)
    return trials, linked, fitted(trials)


def test_evidence_estimates_and_peak_match_quadrature(study):
    trials, _, fit = study
    axes = np.linspace(-8, 7, 90)[:, None], np.linspace(-2.5, 4.5, 90)
    grid = np.stack(np.broadcast_arrays(*axes), -1).reshape(-1, 2)
    heights = log_likelihoods(trials, *grid.T)

    def joint(mean, spread):
        prior = -0.5 * (((grid - mean) / spread) ** 2).sum(axis=1)
        return heights + prior - logsumexp(prior)

    mean, spread, error = fit.population[["mean", "spread", "mean_se"]].to_numpy().T
    exact = joint(mean, spread)
    assert fit.estimates.log_evidence.to_numpy() == pytest.approx(logsumexp(exact, 1), abs=0.05)
    centres = softmax(exact, axis=1) @ grid
    assert logit(fit.estimates.learning_rate.to_numpy()) == pytest.approx(centres[:, 0], abs=0.05)
    assert (abs(centres.mean(axis=0) - mean) < 0.2 * error).all()


def test_pooling_beats_separate_fits(study):
    trials, linked, fit = study
    truth = np.column_stack([expit(linked[:, 0]), np.exp(linked[:, 1])])
    fits = fit, fitted(trials, pooling="none")
    partial, apart = (((f.coefficients[:, :2] - truth) ** 2).mean(axis=0) for f in fits)
    assert fit.pooling == "partial" and fit.converged
    assert (partial < apart).all()


def test_workers_and_units_of_reward_change_nothing(study):
    trials, _, fit = study
    pd.testing.assert_frame_equal(fitted(trials, workers=1).estimates, fit.estimates)
    cents = trials.assign(reward=100 * trials.reward)
    other = socialddm.fit(cents, "td", fixed={"initial_value": 50}).population.estimate
    assert other.to_numpy() * [1, 100] == pytest.approx(fit.population.estimate, rel=1e-3)


def test_rows_travel_packed(study):
    surface, coefficients = study[2].units.surface, study[2].coefficients
    sent, everyone = pickle.dumps(_Parcel(surface)), np.arange(60)
    assert len(sent) < surface.data.rows.nbytes / 5
    arrived = pickle.loads(sent).surface
    assert (arrived(everyone, coefficients) == surface(everyone, coefficients)).all()


def test_published_population_means(data_file):
    trials = socialddm.read_trials(data_file("toyokawa2022.csv"))
    trials["reward"] /= 100
    model = "td_first_for_all+conformity"
    means = socialddm.fit(trials, model, fixed={"initial_value": 0}, min_trials=36).population
    assert means["mean"].between([-2.83, 1.07, -3.12, 0.58], [-1.54, 1.64, -1.8, 2.31]).all()


def test_a_bias_of_zero_is_within_its_interval():
    agents = {"model": "td", "learning_rate": 0.5, "inverse_temperature": 5, **FIXED}
    scenario = {"kind": "bandit", "seed": 1, "groups": 10, "game": "converging_gaussians"}
    result = socialddm.run(scenario | {"agents": [agents], "sweep": {"feedback": ["none", "both"]}})
    fit = fitted(result, "td+reward_feedback")
    row = fit.population.set_index("parameter").loc["reward_bias"]
    assert (row.low, row.people) == (0, 50)
    assert fit.estimates.reward_bias.isna().sum() == 50 and np.isfinite(fit.coefficients).all()


def test_cross_validation_equals_refitting(study):
    trials, total = study[0], 0
    options = {"fixed": FIXED, "pooling": "complete"}
    for fold in range(3):
        out = trials.group % 3 == fold
        values = socialddm.fit(trials[~out], "td", **options).estimates.loc[0, NAMES]
        total += socialddm.log_likelihood(trials[out], "td", **values, **FIXED)
    table = socialddm.compare(trials, ["td"], folds=3, **options).table
    assert table.cv_log_likelihood[0] == pytest.approx(total, abs=0.01)


def test_the_true_model_wins(study):
    trials, _, fit = study
    comparison = socialddm.compare([fitted(trials, pooling="complete"), fit])
    best = comparison.table.iloc[0]
    assert comparison.best is fit and best.cv_difference == 0
    assert best.cv_log_likelihood < best.log_likelihood
    assert plots.ranking(comparison).lines and plots.people(fit, "learning_rate").lines


def test_unlike_likelihoods_are_refused(study):
    trials, _, fit = study
    with pytest.raises(InputError, match="different choices"):
        socialddm.compare([fit, fitted(trials, where="trial > 3", pooling="complete")])
    with pytest.raises(InputError, match="choices and times"):
        socialddm.compare(trials, ["td", "td+ddm"])


def test_exceedance_where_every_person_is_certain():
    """Seven of ten give Beta(8, 4), and the evidence for it is a beta function."""
    frequency, protected = exceedance(np.array([[0, -99.0]] * 7 + [[-99.0, 0]] * 3))
    risk = 2**-10 / (2**-10 + 1 / 1320)
    assert frequency[0] == pytest.approx(2 / 3)
    assert protected[0] == pytest.approx((1 - risk) * (1 - 232 / 2048) + risk / 2, abs=1e-3)


def test_two_kinds_are_found_and_refitted(study):
    rate = np.repeat([0.1, 0.7], 40)
    found = socialddm.two_kinds(
        fitted(play(np.random.default_rng(0), rate, [6] * 80, 150)), NAMES[0]
    )
    assert found.two and ((found.people.kind == "high") == (rate > 0.5)).mean() > 0.9
    assert found.fit.population.estimate[::2].to_numpy() == pytest.approx([0.1, 0.7], abs=0.05)
    assert plots.two_kinds(found).lines
    assert not socialddm.two_kinds(study[2], NAMES[0]).two


@pytest.mark.slow
def test_intervals_cover_and_one_kind_stays_one():
    rng, covered, split = np.random.default_rng(0), [], []
    for _ in range(60):
        fit = fitted(population(rng, 40)[0])
        rows, truth, spreads = fit.population, [expit(-1), np.exp(1.3)], [1, 0.5]
        covered += [*((rows.low < truth) & (rows.high > truth))]
        covered += [*((rows.spread_low < spreads) & (rows.spread_high > spreads))]
        split.append(socialddm.two_kinds(fit, NAMES[0]).two)
    print(np.mean(covered), np.mean(split))
    assert np.mean(covered) > 0.9 and np.mean(split) <= 0.1


@pytest.mark.slow
@pytest.mark.parametrize("within", [True, False])
@pytest.mark.parametrize("how", [{"by": "late"}, {"model": "td+inverse_temperature:late"}])
def test_differences_cover(within, how):
    rng, scores = np.random.default_rng(0), []
    late = np.arange(100) >= 50 if within else np.arange(24)[:, None] >= 12
    for _ in range(40):
        gain = np.exp(rng.normal(1.3, 0.5, (24, 1)) + 0.3 * late)
        trials = play(rng, expit(rng.normal(-1, 0.7, 24)), gain, 100, late=late)
        row = fitted(trials, **how).differences.set_index("parameter").loc[NAMES[1]]
        assert row.paired == 24 * within
        scores.append((row.low < 0.3 < row.high, (row.difference - 0.3) / row.se))
    covered, z = np.array(scores).T
    print(covered.mean(), z.std())
    assert covered.mean() >= 0.85 and 0.65 < z.std() < 1.35
