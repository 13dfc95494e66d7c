"""The particles against closed forms and fine grids."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import ndtr, softmax

from socialddm.design import Experiment, delay_discounting, risky_choice, simulate


def later(offer, logk, noise):
    return 0.01 + 0.98 * ndtr((100 / (1 + np.exp(logk) * offer["delay"]) - offer["now"]) / noise)


def assert_agrees(estimate, values, weights):
    mean = (weights * values).sum()
    sd = np.sqrt((weights * (values - mean) ** 2).sum())
    assert estimate["mean"] == pytest.approx(mean, abs=0.12 * sd)
    assert estimate["sd"] == pytest.approx(sd, rel=0.12)


def assert_agrees_with_grid(experiment, truth):
    # Finest near the truth and at low noise, where a consistent person's posterior is a needle.
    u, noise = np.linspace(-7.5, 7.5, 1501)[:, None], np.geomspace(1e-3, 12, 120)
    logk = truth + 0.01 * np.sinh(u)
    density = stats.norm(-4.5, 1).logpdf(logk) + stats.halfnorm(0, 2).logpdf(noise)
    density += np.log(np.cosh(u) * noise)
    for trial in experiment.trials.to_dict("records"):
        chance = later(trial, logk, noise)
        density += np.log(chance if trial["response"] else 1 - chance)
    for name, values in {"logk": logk, "noise": noise}.items():
        assert_agrees(experiment.summary().loc[name], values, softmax(density))


@pytest.mark.parametrize("logk", [-8.5, -5.2, -4.0, -0.5])
@pytest.mark.parametrize("seed", range(2))
def test_agrees_with_a_grid_even_four_prior_sd_out(logk, seed):
    experiment, rng = delay_discounting(max_trials=20, seed=seed), np.random.default_rng(seed)
    while offer := experiment.next_design():
        experiment.record(offer, rng.random() < later(offer, logk, 1.5))
    assert_agrees_with_grid(experiment, logk)


@pytest.mark.parametrize("slips", [{0}, {0, 1}, {2, 5}])
def test_recovers_from_early_slips(slips):
    experiment = delay_discounting(seed=0)
    for trial in range(30):
        offer = experiment.next_design()
        experiment.record(offer, (later(offer, -3, 1) > 0.5) != (trial in slips))
    assert_agrees_with_grid(experiment, -3)


def test_agrees_with_a_grid_on_designs_that_it_did_not_choose():
    experiment, rng = delay_discounting(seed=0), np.random.default_rng(0)
    for offer in experiment.designs.sample(60, random_state=0).to_dict("records"):
        experiment.record(offer, rng.random() < later(offer, -0.5, 2))
    assert_agrees_with_grid(experiment, -0.5)


@pytest.mark.parametrize("prior", [stats.beta(2, 3), stats.make_distribution(stats.beta)(a=2, b=3)])
def test_a_coin_has_the_conjugate_posterior(prior):
    experiment = Experiment({"toss": [1]}, lambda design, p: p.heads, {"heads": prior}, seed=0)
    for response in [1] * 90 + [0] * 10:
        experiment.record({"toss": 1}, response)
    exact = stats.beta(92, 13)
    expected = [exact.mean(), exact.std(), *exact.ppf([0.025, 0.5, 0.975])]
    assert list(experiment.summary().loc["heads"]) == pytest.approx(
        expected, abs=0.15 * exact.std()
    )
    assert stats.kstest(experiment.posterior.heads, exact.cdf).statistic < 0.04


@pytest.mark.parametrize("pack", [list, np.stack, lambda planes: np.stack(planes, axis=-1)])
def test_three_responses_have_the_conjugate_posterior(pack):
    experiment = Experiment(
        {"x": [1, 2, 3]},
        lambda design, p: pack(
            [c + 0 * design.x for c in (p.a, (1 - p.a) * p.b, (1 - p.a) * (1 - p.b))]
        ),
        {"a": stats.uniform(), "b": stats.uniform()},
        responses=["red", "green", "blue"],
        seed=0,
    )
    for response in ["red"] * 3 + ["green"] * 9 + ["blue"] * 2:
        experiment.record(experiment.next_design(), response)
    assert list(experiment.summary()["mean"]) == pytest.approx([4 / 16, 10 / 13], abs=0.01)


def test_both_modes_survive():
    def predict(design, p):
        return ndtr(4 * (design.level - np.abs(p.x)))

    experiment = Experiment(
        {"level": np.arange(0, 4, 0.02)}, predict, {"x": stats.norm(0.3, 1)}, seed=0
    )
    rng, x = np.random.default_rng(0), np.linspace(-5, 5, 5001)
    density = stats.norm(0.3, 1).logpdf(x)
    for _ in range(40):
        design = experiment.next_design()
        response = rng.random() < ndtr(4 * (design.level - 1.5))
        experiment.record(design, response)
        density += stats.norm.logcdf((8 if response else -8) / 2 * (design.level - np.abs(x)))
    assert (experiment.posterior.x > 0).mean() == pytest.approx(
        softmax(density)[x > 0].sum(), abs=0.04
    )


def test_one_astonishing_response_is_taken_in_whole():
    def predict(design, p):
        return ndtr(2 * (p.x - design.level))

    experiment = Experiment({"level": [0.0]}, predict, {"x": stats.norm()}, seed=0)
    experiment.record({"level": 9.0}, 1)
    x = np.linspace(0, 12, 2401)
    assert_agrees(
        experiment.summary().loc["x"], x, softmax(stats.norm.logcdf(2 * (x - 9)) - x**2 / 2)
    )


def test_a_noiseless_answerer_is_bisected_among_whole_numbers():
    experiment = Experiment(
        {"guess": range(64)},
        lambda design, p: p.secret > design.guess,
        {"secret": stats.randint(0, 64)},
        stop_at_sd={"secret": 1e-6},
        seed=0,
    )
    while design := experiment.next_design():
        experiment.record(design, design.guess < 41)
    assert set(experiment.posterior.secret) == {41}
    assert len(experiment.trials) <= 7


@pytest.mark.slow
@pytest.mark.parametrize(("penalty", "most"), [(0, 0.034), (2, 0.044)])
def test_precision_and_calibration_on_the_benchmark_task(penalty, most):
    estimates = simulate(delay_discounting(max_trials=20, repeat_penalty=penalty), 500).estimates
    rows = estimates.query("parameter == 'logk' and method == 'adaptive'")
    error = rows["mean"] - rows.truth
    assert np.sqrt((error**2).mean()) <= most
    assert (error.abs() < 2 * rows.sd).mean() >= 0.92


@pytest.mark.slow
def test_intervals_are_calibrated_with_three_parameters():
    coverage = simulate(risky_choice(max_trials=30), 100).summary().coverage
    assert (coverage >= stats.binom(100, 0.95).ppf(0.001) / 100).all()
