import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from PIL import Image

import socialddm
from socialddm import InputError, plots
from socialddm.foraging import RandomSearch, ScentFollowing

FEW = {
    "search_scale": {"runs": 5, "steps": 50},
    "scent_gradient": {"runs": 5},
    "watching_others": {"runs": 2, "steps": 20},
    "when_to_leave": {"groups": 5},
    "leaving_together": {"groups": 5},
    "where_to_feed": {"groups": 2},
    "find_or_join": {"groups": 5},
    "sharing_evidence": {"groups": 5},
    "following_the_majority": {"groups": 5},
}


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


@pytest.mark.slow
@pytest.mark.parametrize("name", FEW)
def test_results_are_saved_reported_and_loaded(name, tmp_path):
    result = socialddm.run(name, **FEW[name])
    result.save(tmp_path / "out")
    loaded = socialddm.load(tmp_path / "out")
    for table in result.tables:
        pd.testing.assert_frame_equal(getattr(loaded, table), getattr(result, table))
    kind = loaded.conditions[0].kind
    assert kind.model_dump() == result.conditions[0].kind.model_dump()
    assert all(panel.title in loaded.report() for panel in kind.panels(loaded))


@pytest.mark.parametrize(
    ("name", "figure"),
    [
        ("watching_others", "joining"),
        ("when_to_leave", "intake_rate"),
        ("leaving_together", "departures"),
        ("where_to_feed", "ideal_free"),
        ("find_or_join", "role_payoffs"),
        ("find_or_join", "producers"),
        ("sharing_evidence", "evidence_variance"),
        ("following_the_majority", "accuracy_by_order"),
    ],
)
def test_each_lesson_draws_its_theory(name, figure):
    ax = getattr(plots, figure)(socialddm.run(name, **FEW[name]))
    assert any(text.get_text().startswith("Theory") for text in ax.get_legend().get_texts())
    with pytest.raises(InputError, match="takes a result"):
        getattr(plots, figure)(pd.DataFrame())


@pytest.mark.parametrize("walls", ["reflecting", "periodic"])
def test_a_drawn_path_has_the_true_length_and_stays_inside(walls):
    model = RandomSearch(seed=1, walls=walls, forager={"scale": 9}, steps=30).finish()
    pieces = np.array(plots.world(model).collections[0].get_segments())
    assert abs(pieces).max() < 10 + 1e-6
    drawn = np.linalg.norm(np.diff(pieces, axis=1), axis=2).sum()
    assert drawn == pytest.approx(model.scores.distance.item())


def test_figures_of_steps():
    model = RandomSearch(seed=1, steps=200, forager="levy").finish()
    assert (
        plots.step_lengths(model).lines[0].get_ydata().tolist() == model.paths.length[1:].tolist()
    )
    assert sum(bar.get_height() for bar in plots.headings(model).patches) == 200
    assert plots.length_histogram(model).get_xscale() == "log"
    with pytest.raises(InputError, match="no steps yet"):
        plots.headings(RandomSearch())
    result = socialddm.run("random_search", runs=20)
    assert plots.reward_histogram(result).patches[0].get_data().values.sum() == pytest.approx(1)
    with pytest.raises(InputError, match="replay"):
        plots.world(result)


def test_the_mean_plume_shows_through_the_dropout():
    readings = plots.plume(400).collections[0].get_array()
    assert readings[5, 5] == pytest.approx(100, abs=60)
    assert readings[0].std() < 0.15


def test_gif(tmp_path):
    model = ScentFollowing(seed=1, steps=20, targets=0)
    with Image.open(plots.gif(model, tmp_path / "run.gif", frames=3, zoom=True)) as film:
        assert film.n_frames == 3
    assert model.tick == 0
    with pytest.raises(InputError, match="folder that exists"):
        plots.gif(model, tmp_path / "missing" / "run.gif")
