"""The ready models, simulated people and figures."""

import matplotlib.pyplot as plt
import numpy as np
import pytest
from scipy import stats
from scipy.special import expit

from socialddm import InputError, design, plots

LEVELS = np.linspace(0, 10, 101)


@pytest.mark.parametrize(
    ("make", "trial", "fixed", "chance"),
    [
        (
            design.delay_discounting,
            {"now": 48, "later": 100, "delay": 1},
            {"logk": 0, "noise": 2},
            stats.norm.cdf(1),
        ),
        (
            lambda **options: design.delay_discounting("exponential", "logistic", **options),
            {"now": 30, "later": 100, "delay": 1},
            {"logk": 0, "noise": 5},
            expit((100 / np.e - 30) / 5),
        ),
        (
            design.risky_choice,
            {"sure": 3, "prize": 100, "probability": np.exp(-4)},
            {"curvature": 0.5, "weighting": 0.5, "noise": 1},
            stats.norm.cdf(100 * np.exp(-4) - 3),
        ),
    ],
)
def test_models_follow_their_equations(make, trial, fixed, chance):
    experiment = make(fixed=fixed, priors={"lapse": stats.uniform(0, 0.5)}, seed=0)
    experiment.record(trial, 1)
    # The likelihood is chance + (1 − 2 chance) lapse, whose moments under the prior are known.
    exact = (chance / 4 + (1 - 2 * chance) / 12) / (chance + (1 - 2 * chance) / 4)
    assert experiment.summary().loc["lapse", "mean"] == pytest.approx(exact, abs=2e-4)


def test_the_discounting_designs_are_the_benchmarks():
    assert design.delay_discounting().designs.nunique().to_dict() == {
        "now": 91,
        "later": 1,
        "delay": 45,
    }


def test_a_two_alternative_threshold_is_found():
    experiment = design.psychometric(LEVELS, fixed={"guess": 0.5}, max_trials=150, seed=0)
    rng = np.random.default_rng(0)
    while trial := experiment.next_design():
        experiment.record(trial, rng.random() < 0.5 + 0.48 * stats.norm.cdf(trial.level, 7, 0.5))
    estimate = experiment.summary().loc["threshold"]
    assert abs(estimate["mean"] - 7) < 3 * estimate.sd < 0.6


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: design.delay_discounting("hyperbolc"), "Did you mean 'hyperbolic'"),
        (lambda: design.delay_discounting(fixed={"laps": 0}), "Did you mean 'lapse'"),
        (lambda: design.risky_choice(designs={"sure": [1]}), "prize and probability"),
        (lambda: design.psychometric([1]), "two or more"),
        (lambda: design.risky_choice(max_trial=3), "Did you mean 'max_trials'"),
        (design.design_grid, "Name each variable"),
        (lambda: design.simulate(design.risky_choice), "takes an Experiment"),
        (lambda: design.simulate(design.psychometric(LEVELS), seed=None), "seed must be"),
        (
            lambda: plots.narrowing(design.simulate(design.psychometric(LEVELS, max_trials=1), 1)),
            "takes an Experiment",
        ),
        (lambda: design.simulate(design.psychometric(LEVELS)), "max_trials"),
        (lambda: plots.posterior(design.psychometric(LEVELS), "spred"), "Did you mean 'spread'"),
    ],
)
def test_mistakes_are_explained(make, message):
    with pytest.raises(InputError, match=message):
        make()


@pytest.fixture(scope="module")
def simulation():
    experiment = design.psychometric(LEVELS, max_trials=60, stop_at_sd={"threshold": 0.3})
    sweep = design.design_grid(level=[1, 3, 5, 7, 9])
    return design.simulate(experiment, 12, sequences={"$sweep$": sweep}, population={"spread": 0.4})


def test_every_method_meets_the_same_people(simulation):
    truths = simulation.estimates.pivot(
        index=["parameter", "person"], columns="method", values="truth"
    )
    assert (truths.nunique(axis=1) == 1).all()
    assert (truths.loc["spread"] == 0.4).all(axis=None)


def test_adaptive_designs_save_trials(simulation):
    trials = simulation.summary().loc["threshold", "trials"]
    saved = simulation.trials_saved().loc["random"]
    assert trials["$sweep$"] == 5
    assert saved["mean"] == pytest.approx(trials["random"] - trials["adaptive"])
    assert saved.low > 0


def test_simulating_leaves_a_session_alone(threshold_task, run, tmp_path):
    experiment = run(threshold_task(session=tmp_path / "s", max_trials=3), 1)
    design.simulate(experiment, 2)
    assert len(experiment.trials) == len(design.read_session(tmp_path / "s")) == 1


def test_figures_show_the_numbers(threshold_task, run, simulation):
    designs = design.design_grid(level=LEVELS - 5, **{r"$\side$": [r"$\left$", "right"]})
    experiment = run(threshold_task(designs=designs), 6)
    experiment.record(experiment.next_design(), None)
    mean = experiment.summary().loc["threshold", "mean"]
    assert plots.posterior(experiment).lines[0].get_xdata()[0] == mean
    assert (
        len(plots.posterior(experiment, "threshold", "slope").collections[0].get_offsets()) == 4096
    )
    assert plots.narrowing(experiment, truth=0.4).lines[0].get_ydata()[-1] == mean
    assert sum(len(dots.get_offsets()) for dots in plots.designs(experiment).collections[1:]) == 7
    rmse = simulation.summary().loc["threshold", "rmse"]
    assert [
        line.get_ydata()[-1] for line in plots.design_errors(simulation).lines
    ] == pytest.approx(list(rmse))
    for number in plt.get_fignums():
        plt.figure(number).canvas.draw()  # a user's dollar signs would fail here
    plt.close("all")
