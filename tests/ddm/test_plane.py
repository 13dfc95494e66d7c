import numpy as np
import pandas as pd
import pytest

from socialddm import InputError, ddm
from socialddm.ddm.optimal import CURVES

TASK = {"interval": 1.0, "t0": 0.3}


def simulated(alphas, n=20_000):
    """People who set the best threshold for a delay longer than the true one by a share alpha."""
    tables = []
    for person, alpha in enumerate(alphas):
        for v in (0.6, 1.2, 2.0):
            a = ddm.optimal_threshold(v=v, interval=1.3 * (1 + alpha))
            trials = ddm.simulate(n, v=v, a=a, t0=0.3, seed=len(tables))
            correct = trials.choice == "upper"
            tables.append(trials.assign(participant=person, v=v, timing=alpha, correct=correct))
    return pd.concat(tables)


def test_a_point_worked_by_hand():
    trials = pd.DataFrame(
        {"rt": [0.5, 0.7, 0.9, 1.1, None, 1175], "correct": [1, 1, 1, 0, None, 1], "wait": 1.0}
    )
    point = ddm.performance(trials, interval="wait", t0=0.3, penalty=0.7).iloc[0]
    assert point[["n", "missed", "set_aside", "error_rate"]].tolist() == [4, 1, 1, 0.25]
    assert point.normalised_time == pytest.approx(0.5 / 2)
    assert point.distance == pytest.approx(0.25 - ddm.performance_curve(0.25))
    assert point.reward_rate == pytest.approx(3 / (3.2 + 4 + 0.7))


def test_optimal_people_lie_on_the_curve_and_cautious_ones_are_recovered():
    points = ddm.performance(simulated([0, 0.5]), ["participant", "v"], **TASK)
    assert points.timing.tolist() == [0, 0, 0, 0.5, 0.5, 0.5]
    assert "choice" not in points
    assert points.distance[:3].abs().max() < 0.005
    cautious = ddm.fit_curves(points, "participant").query("participant == 1")
    assert cautious.set_index("curve").value["maximin_timing"] == pytest.approx(0.5, abs=0.03)
    assert cautious.curve.iloc[-1] == "optimal"


@pytest.mark.parametrize("curve", list(CURVES)[1:])
def test_each_curve_wins_on_its_own_points(curve):
    errors = np.linspace(0, 0.5, 12)
    times = ddm.performance_curve(errors, curve, **{CURVES[curve].parameter: 0.62})
    best = ddm.fit_curves(pd.DataFrame({"error_rate": errors, "normalised_time": times})).iloc[0]
    assert (best.curve, best.n, best.left_out) == (curve, 10, 2)
    assert best.value == pytest.approx(0.62, abs=1e-6)


def test_milliseconds_and_row_order_change_nothing(caplog):
    trials = simulated([0, 0.5], 100)
    other = trials.assign(rt=trials.rt * 1000).sample(frac=1, random_state=1)
    pd.testing.assert_frame_equal(ddm.performance(other, **TASK), ddm.performance(trials, **TASK))
    assert "milliseconds" in caplog.text


@pytest.mark.parametrize(
    ("columns", "arguments", "message"),
    [
        ({}, {"by": "participants"}, "Did you mean 'participant'"),
        ({"correct": [1, 2]}, {}, "row 1: '2' is not 1"),
        ({"rt": [0.5, "slow"]}, {}, "row 1: 'slow' is not a number"),
        ({"rt": [0.5, -1]}, {}, "Leave a missed trial blank"),
        ({}, {"t0": 0.9}, "longer than the mean response time of participant 7"),
        ({}, {"interval": 1000}, "in seconds"),
    ],
)
def test_mistakes_are_explained(columns, arguments, message):
    trials = pd.DataFrame({"participant": 7, "rt": [0.5, 0.6], "correct": [1, 0]} | columns)
    with pytest.raises(InputError, match=message):
        ddm.performance(trials, **TASK | arguments)
