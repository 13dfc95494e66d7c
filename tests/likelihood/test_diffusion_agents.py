"""Agents who learn and choose by diffusion: their choices, and fits of their choices and times."""

import numpy as np
import pandas as pd
import pytest

import socialddm
from socialddm import ddm, plots
from socialddm.core.errors import InputError

pytestmark = pytest.mark.slow  # each model is compiled for the ensemble and for the likelihood

LEARNER = {"learning_rate": 0.4, "drift_scale": 2.5, "a": 1.6, "t0": 0.3, "initial_value": 0.5}
FOLLOWER = LEARNER | {"choice_bias": 0.25}


def run(model, parameters, others=(), **task):
    agents = [*others, {"model": model} | parameters]
    scenario = {"kind": "bandit", "seed": 1, "game": "converging_gaussians", "agents": agents}
    return socialddm.run(scenario | {"groups": 12, "trials": 100} | task)


def assert_recovers(trials, model, truth, **options):
    found = socialddm.fit(trials, model, pooling="complete", **options).estimates.iloc[0]
    for name, value in truth.items():
        assert abs(found[name] - value) < 3.5 * found[f"{name}_se"], name
        assert found[f"{name}_se"] < 0.25 * value, name


def test_everyone_in_gershmans_experiment_is_fitted(data_file):
    fit = socialddm.fit(data_file("gershman2018.csv"), "td+ddm", pooling="none")
    found = fit.estimates
    assert len(found) == 44
    assert np.isfinite(found[["learning_rate", "drift_scale", "a", "t0", "aic"]]).all(axis=None)
    assert (found.note == "").all()
    assert len(plots.fitted_densities(fit).get_yticks()) == 4


@pytest.mark.parametrize("lapse", [{}, {"lapse": 0.08}])
def test_feedback_on_the_drift_is_recovered_with_a_response_window(lapse):
    trials = run("td+choice_feedback+ddm", FOLLOWER | lapse, deadline=2.0).trials
    assert trials.choice.isna().mean() > 0.01
    assert_recovers(trials, "td+choice_feedback+ddm", FOLLOWER | lapse, deadline=2.0)


def test_from_the_middle_choices_are_a_softmax_with_gain_ka():
    trials = run("td+choice_feedback+ddm", FOLLOWER).trials
    timed = socialddm.fit(
        trials, "td+choice_feedback+ddm", pooling="complete", fixed=FOLLOWER | {"lapse": 0}
    )
    same = {name: FOLLOWER[name] for name in ("learning_rate", "initial_value", "choice_bias")}
    same["inverse_temperature"] = FOLLOWER["drift_scale"] * FOLLOWER["a"]
    untimed = socialddm.fit(trials, "td+choice_feedback", pooling="complete", fixed=same)
    one, other = (f.units.surface.trace(f.coefficients).probabilities for f in (timed, untimed))
    answered = untimed.problem.scored
    assert one[answered] == pytest.approx(other[answered], abs=1e-8)
    assert_recovers(trials, "td+choice_feedback", same)


def test_a_head_start_moves_z_on_the_logit_scale():
    idle = LEARNER | {"drift_scale": 0, "z": 0.4, "start_bias": 0.9}
    demonstrator = [{"count": 1, "script": "A"}]
    model, task = "td+choice_feedback_start+ddm", {"network": {"size": 2}, "groups": 400}
    trials = run(model, idle, demonstrator, **task, deadline=60).trials
    is_shown = ~trials.scripted & (trials.trial > trials.trial.min())
    shown = trials[is_shown]
    z = 1 / (1 + 1.5 * np.exp(-0.9))  # with no drift, this is also the chance of the upper arm
    assert (shown.choice == "A").mean() == pytest.approx(z, abs=4 * 0.5 / len(shown) ** 0.5)
    assert shown.rt.mean() == pytest.approx(0.3 + 1.6**2 * z * (1 - z), abs=4 * shown.rt.sem())
    exact = ddm.logpdf(shown.rt.astype(float), shown.choice == "A", v=0, a=1.6, z=z, t0=0.3).sum()
    assert socialddm.log_likelihood(trials, model, where=is_shown, **idle) == pytest.approx(exact)


def test_feedback_on_the_start_is_recovered():
    truth = LEARNER | {"start_bias": 0.5}
    trials = run("td+choice_feedback_start+ddm", truth).trials
    assert_recovers(trials, "td+choice_feedback_start+ddm", truth)


def test_agents_start_between_the_bounds():
    model, wide = "td+choice_feedback+ddm", FOLLOWER | {"sz": 0.5}
    with pytest.raises(InputError, match=r"at most 0\.4"):
        run(model, wide | {"z": 0.2})
    agents = run(model, wide | {"z": {"distribution": "uniform", "loc": 0.1, "scale": 0.4}}).agents
    assert agents.sz.min() < 0.5
    pd.testing.assert_series_equal(agents.sz, (2 * agents.z).clip(upper=0.5), check_names=False)
