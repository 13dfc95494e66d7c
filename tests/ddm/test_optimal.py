import math

import numpy as np
import pytest
from scipy import stats
from scipy.optimize import brentq, minimize_scalar

from socialddm import InputError, ddm


def best(objective):
    return minimize_scalar(lambda x: -objective(x), bounds=(1e-3, 6), options={"xatol": 1e-10})


def errors_and_time(theta, eta):
    return 1 / (1 + math.exp(2 * eta * theta)), theta * math.tanh(eta * theta)


def rate(theta, eta, delay):
    errors, time = errors_and_time(theta, eta)
    return (1 - errors) / (time + delay)


def test_the_optimal_threshold_and_the_cost_of_missing_it():
    a = ddm.optimal_threshold(v=1, interval=1.7, t0=0.3)
    rates = ddm.reward_rate(v=1, a=a * np.array([1, 0.75, 1.25]), interval=1.7, t0=0.3)
    assert a / 2 == pytest.approx(0.653279321, abs=1e-9)
    assert rates[0] == pytest.approx(0.331355778, abs=1e-9)
    assert rates[1:] / rates[0] == pytest.approx([0.987295, 0.990216], abs=1e-6)


@pytest.mark.parametrize(("v", "s"), [(0.2, 0.1), (-2, 1), (0.05, 1), (4, 1)])
def test_the_threshold_maximises_reward_rate_with_a_penalty(v, s):
    task = {"v": v, "s": s, "interval": 0.5, "t0": 0.3, "penalty": 1.5}
    found = best(lambda a: ddm.reward_rate(a=a, **task)).x
    assert ddm.optimal_threshold(**task) == pytest.approx(found, rel=1e-4)


def test_the_threshold_at_extreme_drifts():
    found = ddm.optimal_threshold(v=[0, 1e-9, 1e3], interval=2)
    assert found == pytest.approx([0, 2e-9, math.log(4e6) / 1e3], rel=1e-6, abs=0)


@pytest.mark.parametrize(
    ("curve", "parameter", "expected"),
    [
        ("optimal", {}, 0.17237824),
        ("reward_accuracy", {"q": 0.5}, 0.32330776),
        ("reward_accuracy", {"q": 0}, 0.17237824),
        ("modified_reward_rate", {"q": 0.5}, 0.30467048),
        ("maximin_timing", {"alpha": 0.5}, 0.25856737),
        ("robust_timing", {"required_rate": 0.4}, 0.33082416),
        ("maximin_snr", {"alpha": 0.5}, 0.28363982),
    ],
)
def test_curves(curve, parameter, expected):
    found = ddm.performance_curve([0, 0.1, 0.5], curve, **parameter)
    assert found == pytest.approx([0, expected, 0], abs=1e-8)


def test_the_optimal_curve_peaks():
    peak = minimize_scalar(
        lambda p: -ddm.performance_curve(p), bounds=(0, 0.5), options={"xatol": 1e-9}
    )
    assert (peak.x, -peak.fun) == pytest.approx((0.174117, 0.19143825), abs=5e-7)


OBJECTIVES = {
    "reward_accuracy": ("q", lambda x, eta: rate(x, eta, 2) - 0.3 * errors_and_time(x, eta)[0] / 2),
    "modified_reward_rate": (
        "q",
        lambda x, eta: (1 - 1.3 * errors_and_time(x, eta)[0]) / (errors_and_time(x, eta)[1] + 2),
    ),
    "maximin_timing": ("alpha", lambda x, eta: min(rate(x, eta, 2 * f) for f in (0.7, 1.3))),
    "maximin_snr": ("alpha", lambda x, eta: min(rate(x, eta * f, 2) for f in (0.7, 1.3))),
    "robust_timing": (
        "required_rate",
        lambda x, eta: brentq(
            lambda delay: rate(x, eta, delay) - 0.3 / 2, 1e-9 - errors_and_time(x, eta)[1], 50
        ),
    ),
}


@pytest.mark.parametrize("eta", [0.2, 1, 6])
@pytest.mark.parametrize("curve", OBJECTIVES)
def test_each_curve_maximises_its_objective(curve, eta):
    name, objective = OBJECTIVES[curve]
    errors, time = errors_and_time(best(lambda x: objective(x, eta)).x, eta)
    assert ddm.performance_curve(errors, curve, **{name: 0.3}) == pytest.approx(time / 2, rel=1e-5)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"curve": "optimum"}, "Did you mean 'optimal'"),
        ({"curve": "reward_accuracy"}, "one parameter, q"),
        ({"curve": "reward_accuracy", "q": 1.2}, "to 1.096"),
        ({"error_rate": 10}, "from 0 to 0.5"),
    ],
)
def test_mistakes_are_explained(arguments, message):
    with pytest.raises(InputError, match=message):
        ddm.performance_curve(**{"error_rate": 0.1} | arguments)


def test_the_sprt_obeys_walds_identity_and_tends_to_the_diffusion():
    tests = ddm.sprt(20_000, d_prime=0.2, error_rate=0.1, seed=1)
    assert stats.ttest_1samp(tests.log_ratio - 0.02 * tests.samples, 0).pvalue > 1e-3
    # Overshoot acts as if each bound lay 0.5826 steps further out (Siegmund 1985).
    limit = {"v": 0.02, "s": 0.2, "a": 2 * (math.log(9) + 0.5826 * 0.2)}
    assert stats.ttest_1samp(tests.samples, ddm.mean_rt(**limit)).pvalue > 1e-3
    assert (
        stats.binomtest(tests.correct.sum(), 20_000, ddm.choice_probability(**limit)).pvalue > 1e-3
    )


def test_the_sprt_beats_a_fixed_sample_test_of_equal_accuracy():
    table = ddm.sprt_against_fixed(d_prime=0.5, seed=1)
    fixed_errors = stats.norm.sf(0.25 * np.sqrt(table.fixed_samples))
    assert fixed_errors == pytest.approx(table.error_rate.to_numpy())
    errors = (~ddm.sprt(50_000, d_prime=0.5, error_rate=0.2, seed=2).correct).sum()
    assert stats.binomtest(errors, 50_000, table.error_rate[0]).pvalue > 1e-3
    assert (table.error_rate < table.nominal_error_rate).all()
    assert (table.saving > 0.3).all()
