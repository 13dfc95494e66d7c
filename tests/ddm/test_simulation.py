import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from socialddm import InputError, ddm
from socialddm.core.draws import derive, root
from socialddm.ddm.sampling import draw_response

FULL = {"v": 1.3, "a": 1.4, "z": 0.4, "t0": 0.2, "sv": 1.1, "sz": 0.3, "st0": 0.25, "s": 0.9}
CASES = {
    "plain": {"v": 1, "a": 1.5, "t0": 0.25},
    "no drift": {"v": 0, "a": 1, "z": 0.3},
    "near a bound": {"v": 2, "a": 1.2, "z": 0.002},
    "near the other": {"v": 0.5, "a": 2, "z": 0.99},
    "strong drift": {"v": -40, "a": 2, "z": 0.6},
    "strong drift from a bound": {"v": 25, "a": 2, "z": 0.01},
    "full": FULL,
}


def agrees(trials, p):
    """Hold accuracy, mean time and the whole distribution to their exact values."""
    n, upper = len(trials), (trials.choice == "upper").to_numpy()
    chance = ddm.choice_probability(**p)
    accuracy = stats.binomtest(int(upper.sum()), n, chance).pvalue
    mean = stats.ttest_1samp(trials.rt, ddm.mean_rt(**p)).pvalue
    # Times signed by choice have one continuous distribution. Its KS distance is found to within
    # a small step, from above, on every `step`th ordered value.
    step = max(n // 100_000, 1)
    ordered = np.sort(np.where(upper, trials.rt, -trials.rt))[::step]
    reached = 1 - chance + np.sign(ordered) * ddm.cdf(abs(ordered), ordered > 0, **p)
    distance = abs(reached - np.arange(0, n, step) / n).max() + step / n
    assert min(accuracy, mean, stats.kstwobign.sf(distance * math.sqrt(n))) > 1e-3


@pytest.mark.parametrize("n", [100_000, pytest.param(10_000_000, marks=pytest.mark.slow)])
@pytest.mark.parametrize("case", CASES)
def test_trials_follow_the_exact_distribution(case, n):
    agrees(ddm.simulate(n, **CASES[case], seed=1), CASES[case])


def test_errors_are_slower_with_a_variable_drift():
    errors = ddm.simulate(200_000, **FULL, seed=1).query("choice == 'lower'").rt
    assert stats.ttest_1samp(errors, ddm.mean_rt("lower", **FULL)).pvalue > 1e-3
    assert ddm.mean_rt("lower", v=1, a=1, sv=1) > ddm.mean_rt("upper", v=1, a=1, sv=1)


def test_parameters_may_differ_on_every_trial():
    rng, n = np.random.default_rng(1), 50_000
    p = {"v": rng.normal(0, 3, n), "a": rng.uniform(0.3, 3, n), "z": rng.uniform(0.01, 0.99, n)}
    trials = ddm.simulate(n, **p, seed=1)
    ranks = ddm.cdf(trials.rt, trials.choice, **p) / ddm.choice_probability(trials.choice, **p)
    assert stats.kstest(ranks, "uniform").pvalue > 1e-3


@pytest.mark.parametrize("p", [FULL, FULL | {"v": 0.0, "sv": 0.0}, FULL | {"v": 1e25}])
def test_python_and_the_kernel_draw_the_same_trials(p):
    trials = ddm.simulate(600, **p, seed=7)
    drawn = [draw_response(derive(root(7), i), *p.values()) for i in range(600)]
    assert drawn == list(zip(trials.choice == "upper", trials.rt, strict=True))


def test_seeds():
    first = ddm.simulate(50, v=1, a=1, seed=3)
    assert list(first) == ["rt", "choice"]
    pd.testing.assert_frame_equal(first, ddm.simulate(500, v=1, a=1, seed=3).head(50))
    assert not ddm.simulate(50, v=1, a=1).equals(ddm.simulate(50, v=1, a=1))


def test_missed_trials_are_kept():
    trials = ddm.simulate(50_000, **FULL, deadline=0.8, seed=1)
    assert trials.rt.max() <= 0.8
    assert (trials.missed == trials.rt.isna()).all()
    assert (trials.missed == trials.choice.isna()).all()
    chance = math.exp(ddm.logsf(0.8, **FULL))
    assert stats.binomtest(trials.missed.sum(), 50_000, chance).pvalue > 1e-3


@pytest.mark.parametrize("p", [CASES["plain"], FULL])
def test_paths_are_unbiased_even_with_long_steps(p):
    # Plain Euler steps of 10 ms would be 60 ms too slow, which is 12 standard errors.
    ends = ddm.paths(6000, **p, dt=0.01, seed=1).groupby("trial").last()
    assert (ends.evidence == np.where(ends.choice == "upper", p["a"], 0)).all()
    assert stats.ttest_1samp(ends.time, ddm.mean_rt(**p)).pvalue > 1e-3
    upper = (ends.choice == "upper").sum()
    assert stats.binomtest(upper, 6000, ddm.choice_probability(**p)).pvalue > 1e-3


def test_paths_stop_at_the_deadline():
    steps = ddm.paths(40, v=0, a=1.5, t0=0.2, deadline=0.6, seed=1)
    ends = steps.groupby("trial").tail(1)
    assert steps.time.between(0.2, 0.6).all()
    assert steps.evidence.between(0, 1.5).all()
    assert 0 < ends.choice.isna().sum() < 40
    assert (ends.time[ends.choice.isna()] > 0.598).all()


@pytest.mark.parametrize("function", [ddm.simulate, ddm.paths])
def test_no_trials(function):
    assert function(0, v=1, a=1).empty


@pytest.mark.parametrize(
    ("function", "change", "message"),
    [
        (ddm.simulate, {"n": 2.5}, "n must be a whole number"),
        (ddm.simulate, {"v": [1, 2]}, "v has shape"),
        (ddm.simulate, {"deadline": 0}, "deadline must be above 0"),
        (ddm.simulate, {"seed": -1}, "seed must be"),
        (ddm.paths, {"a": 1000, "v": 0}, "steps"),
    ],
)
def test_mistakes_are_explained(function, change, message):
    with pytest.raises(InputError, match=message):
        function(**{"n": 10, "v": 1, "a": 1} | change)
