import math

import pytest
from scipy import stats

from socialddm import InputError, ddm

PAIR = {"inputs": (1 + math.sqrt(2), 1), "threshold": 0.75, "stop": "difference"}


@pytest.mark.parametrize(
    ("inhibition", "errors", "time"),
    [(1, 0.16250, 0.56019), (2, 1 - 0.8175744762, 0.4763617143), (3, 0.20268, 0.41133)],
)
def test_the_difference_is_an_ornstein_uhlenbeck_process(inhibition, errors, time):
    reduced = ddm.reduce_lca(**PAIR, leak=2, inhibition=inhibition)
    assert reduced == pytest.approx((1, 1.5, 1, inhibition - 2, 1 - errors, time), abs=5e-6)
    trials = ddm.simulate_lca(40_000, **PAIR, leak=2, inhibition=inhibition, dt=0.005, seed=1)
    assert stats.ttest_1samp(trials.rt, time).pvalue > 1e-3
    assert stats.binomtest((trials.choice == "lower").sum(), 40_000, errors).pvalue > 1e-3


def test_a_threshold_on_each_unit_nears_the_diffusion_as_the_rates_grow():
    gaps = []
    for rate in (10, 50, 200):
        threshold = 0.75 / math.sqrt(2) + (2 + math.sqrt(2)) / (4 * rate)
        model = {"inputs": PAIR["inputs"], "leak": rate, "inhibition": rate, "threshold": threshold}
        reduced = ddm.reduce_lca(**model)
        assert reduced.a == pytest.approx(1.5)
        gaps.append(
            abs(
                ddm.simulate_lca(4000, **model, dt=0.0005, seed=1).rt.mean() - reduced.decision_time
            )
        )
    assert gaps[0] > gaps[1] > gaps[2]
    assert gaps[2] < 0.05


def test_the_floor_reflects():
    # Alone, without input and reflected at 0, a unit reaches 1 when |W| does.
    model = {"inputs": (0, -1e4), "leak": 0, "inhibition": 0, "threshold": 1, "floor": True}
    trials = ddm.simulate_lca(20_000, **model, dt=0.01, seed=1)
    assert (trials.choice == "upper").all()
    assert stats.ttest_1samp(trials.rt, 1).pvalue > 1e-3


def test_a_threshold_out_of_reach_gives_missed_trials():
    trials = ddm.simulate_lca(5, inputs=(1, 1), leak=20, inhibition=0, threshold=5, seed=1)
    assert trials.missed.all()
    assert trials.rt.isna().all()


def test_units_that_do_not_compete_have_no_reduction():
    with pytest.raises(InputError, match="no reduction"):
        ddm.reduce_lca(inputs=(5, 4), leak=1, inhibition=1, threshold=1)
