import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from socialddm import ddm, plots

POINTS = pd.DataFrame(
    {
        "participant": np.repeat(range(8), 2),
        "session": ["$first^$", "_second"] * 8,
        "timing": np.repeat(np.arange(8) / 10, 2),
        "error_rate": np.linspace(0.05, 0.4, 16),
        "normalised_time": 0.25,
        "distance": np.arange(16) / 100,
    }
)


@pytest.fixture
def ax():
    figure = Figure()
    yield figure.add_subplot()
    figure.draw_without_rendering()


def test_the_course_figure_shows_the_seeds_trials(ax):
    p = {"v": 1, "a": 1.5, "t0": 0.2, "deadline": 1.0, "seed": 4}
    plots.evidence_paths(500, **p, ax=ax)
    trials = ddm.simulate(500, **p)
    lower, upper = (
        abs(bars.get_data().values - bars.get_data().baseline).sum() for bars in ax.patches
    )
    assert upper / lower == pytest.approx(
        sum(trials.choice == "upper") / sum(trials.choice == "lower")
    )
    assert f"Deadline: {trials.missed.mean():.1%} missed" in [text.get_text() for text in ax.texts]


def test_response_times_have_unit_area(ax):
    plots.response_times(ddm.simulate(2000, v=1, a=1, seed=1), ax=ax)
    outlines = [bars.get_data() for bars in ax.patches[::2]]
    assert sum(abs(o.values) @ np.diff(o.edges) for o in outlines) == pytest.approx(0.995)


@pytest.mark.parametrize("by", [None, "session", "timing"])
def test_the_plane_shows_every_point_and_curve(ax, by):
    plots.performance_plane(POINTS, ddm.fit_curves(POINTS), by=by, ax=ax)
    assert sum(len(dots.get_offsets()) for dots in ax.collections) == 16
    assert len(ax.lines) == 6


def test_distance_by_a_level_shows_means(ax):
    plots.distance_from_optimum(POINTS, "session", ax=ax)
    assert list(ax.lines[1].get_ydata()) == pytest.approx([0.07, 0.08])


def test_distance_by_a_measure_shows_a_line_through_participants(ax):
    plots.distance_from_optimum(POINTS, "timing", ax=ax)
    assert len(ax.collections[0].get_offsets()) == 8
    assert ax.lines[1].get_ydata() == pytest.approx([0.005, 0.145])


def test_the_marked_threshold_tops_the_reward_curve(ax):
    curve, mark = plots.reward_rates(v=1, interval=2, ax=ax).lines
    assert mark.get_ydata()[0] == pytest.approx(curve.get_ydata().max(), abs=1e-5)


def test_the_sprt_lies_below_the_fixed_test(ax):
    table = ddm.sprt_against_fixed(d_prime=1, n=500, seed=1)
    fixed, sequential = plots.sprt_against_fixed(table, ax=ax).lines
    assert (sequential.get_ydata() < fixed.get_ydata()).all()
