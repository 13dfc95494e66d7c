import math

import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import stats

import socialddm
from socialddm import InputError, ddm


@pytest.fixture(scope="module")
def classroom():
    return socialddm.run("diffusion_classroom")


def test_the_classroom_scenario(classroom):
    summary = classroom.summary
    assert summary[["a", "v"]].to_numpy().tolist() == [[0.15, -0.05], [0.25, -0.05], [0.25, 0.1]]
    for row in summary.itertuples():
        trials = classroom.trials[classroom.trials.condition == row.condition]
        p = {"v": row.v, "a": row.a, "t0": 0.25, "s": 0.1}
        same = ddm.simulate(1000, **p, deadline=1.75, seed=1)
        pd.testing.assert_series_equal(trials.rt, same.rt, check_index=False)
        assert row.missed == same.missed.sum()
        assert row.lower_rt == pytest.approx(same.rt[same.choice == "lower"].mean())
        assert row.upper_share + row.lower_share + row.missed_share == pytest.approx(1)
        assert row.exact_missed_share == pytest.approx(math.exp(ddm.logsf(1.75, **p)))
        assert stats.binomtest(row.missed, 1000, row.exact_missed_share).pvalue > 1e-3


def test_plain_python_gives_the_same_trials(classroom):
    replayed = socialddm.run("diffusion_classroom", engine="mesa")
    pd.testing.assert_frame_equal(replayed.trials, classroom.trials, check_exact=True)


def test_batches_carry_on_from_each_other():
    result = socialddm.run({"kind": "diffusion", "v": 1, "a": 1, "trials": 260_000})
    assert (result.trials.rt == ddm.simulate(260_000, v=1, a=1, seed=1).rt).all()


def test_wider_bounds_buy_accuracy_with_time():
    summary = socialddm.run("speed_and_accuracy", v=1.0).summary
    assert summary.upper_share.is_monotonic_increasing
    assert summary.mean_rt.is_monotonic_increasing


@pytest.mark.parametrize(("change", "count"), [({}, 4), ({"deadline": 0.1}, 3), ({"trials": 1}, 4)])
def test_every_panel_draws(change, count):
    result = socialddm.run("diffusion_classroom", **change)
    panels = list(result.conditions[0].kind.panels(result))
    assert len(panels) == count
    for panel in panels:
        panel.draw(ax=(ax := Figure().add_subplot()))
        assert ax.patches


def test_impossible_settings_are_explained():
    with pytest.raises(InputError, match="z must be between 0 and 1"):
        socialddm.run("diffusion_classroom", z=1.5)
