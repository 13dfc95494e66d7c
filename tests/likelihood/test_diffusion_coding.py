"""However a lab codes stimuli and responses, the drift is the same, and the figures agree."""

import numpy as np
import pandas as pd
import pytest

import socialddm
from socialddm import ddm, plots
from socialddm.core.errors import InputError
from socialddm.likelihood.predicting.timed_predictions import conditions

N = 600
SHOWN = np.arange(N) % 2 == 0  # the stimulus that calls for the upper response
SIMULATED = ddm.simulate(N, v=np.where(SHOWN, 1.5, -1.5), a=1.3, t0=0.3, seed=1)
SAID = (SIMULATED.choice == "upper").to_numpy()
RIGHT = SAID == SHOWN


def table(**columns):
    return pd.DataFrame({"rt": SIMULATED.rt} | columns)


def fit(trials, model="ddm", **options):
    return socialddm.fit(trials, model, **{"pooling": "none", "fixed": {"lapse": 0}} | options)


def words(flags, yes="word", no="nonword"):
    return np.where(flags, yes, no)


@pytest.fixture(scope="module")
def drift():
    return fit(table(choice=words(RIGHT, "upper", "lower"))).estimates.v[0]


CODINGS = {
    "same labels": (table(choice=words(SAID), stimulus=words(SHOWN)), "labels match"),
    "same numbers": (table(choice=SAID * 1, stimulus=SHOWN * 1), "labels match"),
    "crossed numbers": (table(choice=SAID + 1, stimulus=2 - SHOWN), "judging by the choices"),
    "keys": (table(choice=words(SAID, "m", "z"), stimulus=words(SHOWN)), "judging by the choices"),
    "signs": (table(choice=SIMULATED.choice, stimulus=2 * SHOWN - 1), "judging by the choices"),
    "keys and accuracy": (
        table(choice=words(SAID, "m", "z"), stimulus=words(SHOWN), acc=RIGHT * 1),
        "which were correct",
    ),
    "accuracy": (table(correct=RIGHT * 1, stimulus=SHOWN * 1), "does not flip"),
    "accuracy as response": (table(response=RIGHT * 1, stimulus=SHOWN * 1), "does not flip"),
    "accuracy in words": (
        table(choice=words(RIGHT, "correct", "error"), stimulus=words(SHOWN)),
        "does not flip",
    ),
    "blank": (table(correct=RIGHT, stimulus=np.nan), "No stimulus"),
    "accuracy and items": (table(correct=RIGHT, stimulus=np.arange(N)), "does not flip"),
}


@pytest.mark.parametrize("coding", CODINGS)
def test_every_coding_gives_the_same_drift(coding, drift):
    trials, said = CODINGS[coding]
    found = fit(trials)
    assert found.estimates.v[0] == pytest.approx(drift, rel=1e-4)
    assert said in " ".join(found.notes)


def test_keys_may_be_swapped_between_people(drift):
    people = [
        table(participant=who, choice=words(SAID, *keys), stimulus=words(SHOWN))
        for who, keys in enumerate(["mz", "zm", "mz", "zm"])
    ]
    found = fit(pd.concat(people, ignore_index=True), pooling="complete")
    assert found.estimates.v[0] == pytest.approx(drift, rel=1e-4)
    assert "For 2 of the 4 people" in " ".join(found.notes)


def test_a_strong_bias_is_not_taken_for_accuracy_coding():
    trials = ddm.simulate(N, v=np.where(SHOWN, 0.6, -0.6), a=1, z=0.75, t0=0.3, seed=1)
    said = words(trials.choice == "upper", "yes", "no")
    trials = trials.assign(choice=said, stimulus=words(SHOWN, "signal", "noise"))
    found = fit(trials, free="z").estimates.iloc[0]
    assert abs(found.v - 0.6) < 3 * found.v_se


def test_upper_mirrors_the_start_and_nothing_else():
    trials = CODINGS["same labels"][0]
    usual, mirrored = (fit(trials, free="z", upper=upper) for upper in (None, "Nonword"))
    assert "The upper boundary is 'word'." in usual.notes
    assert mirrored.estimates.z[0] == pytest.approx(1 - usual.estimates.z[0], abs=1e-5)
    assert mirrored.estimates.v[0] == pytest.approx(usual.estimates.v[0], rel=1e-4)
    with pytest.raises(InputError, match="Did you mean 'word'"):
        fit(trials, upper="wrd")


def test_many_stimuli_need_a_model_of_them():
    strength = np.resize([-2, -1, 1, 2], N)
    trials = ddm.simulate(N, v=strength, a=1.3, t0=0.3, seed=1).assign(stimulus=strength)
    with pytest.raises(InputError, match="v~stimulus"):
        fit(trials)
    found = fit(trials, "ddm+v~stimulus").estimates.iloc[0]
    assert abs(found.v_per_stimulus - 1) < 3 * found.v_per_stimulus_se


def test_predicted_densities_are_the_models_own():
    found = fit(CODINGS["same labels"][0].assign(half=np.arange(N) < N / 2), by="half")
    rows = conditions(found)
    assert [row.label for row in rows][:2] == ["half False, nonword", "half False, word"]
    for row, (unit, sign) in zip(rows, [(0, -1), (0, 1), (1, -1), (1, 1)], strict=True):
        v, a, t0 = found.estimates.loc[unit, ["v", "a", "t0"]]
        chance, times = row.predicted(0, [0.1, 0.5, 0.9])
        assert chance == pytest.approx(ddm.choice_probability(v=sign * v, a=a), abs=0.002)
        exact = ddm.quantile([0.1, 0.5, 0.9], "upper", v=sign * v, a=a, t0=t0)
        assert times == pytest.approx(exact, rel=0.005)


def test_figures_draw_users_text_as_text():
    level = words(np.arange(N) < N / 2, r"$\oops$", "_b")
    found = fit(table(choice=words(SAID, r"$\x$", "b"), level=level, x=np.arange(N)), "ddm+a:level")
    for draw in (plots.fitted_densities, plots.quantile_probability):
        draw(found).figure.canvas.draw()
    assert len(plots.fitted_densities(found, by="x", participant=1).get_yticks()) == 4
    with pytest.raises(InputError, match="Unknown participant"):
        plots.fitted_densities(found, participant=7)
