from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import socialddm
from socialddm import ddm
from socialddm.foraging import ScentFollowing, draw_normal

WIDE = {"sigma": 5, "p_scent": 1}
CELLS = np.arange(-100, 101)


def run(**keys):
    return socialddm.run({"kind": "scent", **keys}, workers=1)


def rewards(scenario, key, values, **keys):
    """Runs by values. The conditions share layouts, so differences are taken run by run."""
    agents = socialddm.run(scenario, sweep={key: values}, **keys).agents
    return agents.reward.to_numpy().reshape(len(values), -1).T


def is_above(more, less):
    return np.mean(more - less) > 3 * stats.sem(more - less)


def test_normal_draws():
    me = SimpleNamespace(key=1, draws=0)
    assert stats.kstest([draw_normal(me) for _ in range(30_000)], "norm").pvalue > 1e-3


def test_scent_is_the_sum_of_the_live_plumes():
    model = ScentFollowing(seed=1, scent=WIDE, steps=600).finish()
    live = model.targets.query("live")
    assert len(live) < 250
    across, up = (np.exp(-((CELLS[:, None] - live[axis].to_numpy()) ** 2) / 50) for axis in "xy")
    np.testing.assert_allclose(model.scent_map(CELLS, CELLS), 1000 * up @ across.T, atol=1e-9)


def test_a_tenth_of_cells_carry_scent_and_they_differ_by_run():
    one, two = (
        ScentFollowing(seed=1, scent={"sigma": 9}, run=n).scent_map(CELLS, CELLS) > 0
        for n in (0, 1)
    )
    assert one.mean() == pytest.approx(0.1, abs=0.006)
    assert (one & two).mean() == pytest.approx(0.01, abs=0.002)


@pytest.mark.parametrize("scent", [{}, WIDE, WIDE | {"noise": 0}])
@pytest.mark.parametrize("forager", ["gradient", {"kind": "accumulator", "threshold": 1}])
def test_both_engines_give_the_same_path_on_the_grid(forager, scent):
    scenario = {"kind": "scent", "forager": forager, "scent": scent, "runs": 4, "record": "paths"}
    fast, slow = (socialddm.run(scenario, engine=engine).paths for engine in ("ensemble", "mesa"))
    pd.testing.assert_frame_equal(fast, slow)
    moves = fast.groupby("run")[["x", "y"]].diff().dropna().abs()
    assert set(map(tuple, moves.to_numpy())) <= {(0, 0), (0, 1), (1, 0)}
    assert moves.sum(axis=1).eq(0).any() == (forager != "gradient")


def test_an_accumulator_with_nothing_to_smell_thinks_as_long_as_a_diffusion():
    forager = {"kind": "accumulator", "drift": 0, "threshold": 4, "max_steps": 1, "scale": 0}
    agents = run(forager=forager, targets=0, steps=50_000, runs=20).agents
    readings = agents.steps.sum() / agents.distance.sum() - 1
    overshoot = 0.5826 * 0.1**0.5
    assert 0.1 * readings == pytest.approx(ddm.mean_rt(v=0, a=2 * (4 + overshoot)), rel=0.04)


def test_an_accumulator_that_never_decides_stays_put():
    agents = run(forager={"kind": "accumulator", "sigma": 0, "drift": 0}, runs=50).agents
    assert agents.distance.eq(0).all()
    assert agents.targets_per_distance.isna().all()


def test_in_the_labs_world_thinking_hardly_pays():
    by_threshold = rewards("scent_threshold", "forager.threshold", [0.1, 1, 2, 3]).T
    assert all(map(is_above, by_threshold, by_threshold[1:]))
    assert is_above(*rewards("scent_drift", "forager.drift", [1.95, 0.5]).T)


def test_with_wide_plumes_drift_pays_and_there_is_a_best_threshold():
    by_drift = rewards("scent_wide_drift", "forager.drift", [1.95, 1.5, 1, 0.5]).T
    assert all(map(is_above, by_drift, by_drift[1:]))
    hasty, best, slow = rewards("scent_wide_threshold", "forager.threshold", [0.1, 1, 3]).T
    assert is_above(best, hasty)
    assert is_above(best, slow)


@pytest.mark.parametrize("forager", ["gradient", {"kind": "accumulator", "threshold": 1}])
def test_removing_the_scent_lowers_the_reward(forager):
    keys = {"forager": forager, "runs": 1000}
    assert is_above(*rewards("scent_wide_threshold", "scent.amplitude", [1000, 0], **keys).T)
