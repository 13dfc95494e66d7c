import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import socialddm
from socialddm import InputError
from socialddm.foraging import RandomSearch, ScentFollowing, theory

WALLS = ["none", "stopping", "absorbing", "reflecting", "periodic"]


def run(**keys):
    return socialddm.run({"kind": "search", **keys}, workers=1)


def steps_of(forager, runs=50):
    result = run(forager=forager, walls="none", targets=0, runs=runs, record="paths")
    return result.paths.query("step > 0")


def assert_mean(values, expected):
    assert abs(np.mean(values) - expected) < 4 * stats.sem(values)


def test_the_lab_forager_finds_95_or_96_targets():
    assert 95 < socialddm.run("random_search").summary.reward.item() < 96


@pytest.mark.parametrize(
    ("forager", "law"),
    [
        ("gamma", stats.gamma(4, scale=0.5)),
        ({"shape": 0.4, "scale": 2}, stats.gamma(0.4, scale=2)),
        ({"kind": "exponential", "scale": 3}, stats.expon(scale=3)),
        ({"kind": "levy", "exponent": 2.5, "min_length": 2}, stats.pareto(1.5, scale=2)),
        ({"kind": "levy", "exponent": 1.5, "max_length": 30}, stats.truncpareto(0.5, 30)),
    ],
)
def test_lengths_and_headings_follow_their_laws(forager, law):
    steps = steps_of(forager)
    assert stats.kstest(steps.length, law.cdf).pvalue > 1e-3
    assert stats.kstest(steps.heading, stats.uniform(0, math.tau).cdf).pvalue > 1e-3


@pytest.mark.parametrize("exponent", [1.5, 2, 3])
def test_maximum_likelihood_recovers_the_levy_exponent(exponent):
    lengths = steps_of({"kind": "levy", "exponent": exponent}).length
    error = (exponent - 1) / math.sqrt(len(lengths))
    assert 1 + 1 / np.log(lengths).mean() == pytest.approx(exponent, abs=4 * error)


@pytest.mark.parametrize("four_headings", [False, True])
@pytest.mark.parametrize("c", [0, 0.7])
def test_mean_squared_displacement(c, four_headings):
    n, forager = 50, {"persistence": c, "four_headings": four_headings}
    paths = run(forager=forager, walls="none", steps=n, runs=8000, targets=0, record="paths").paths
    ends = paths[paths.step == n]
    # E[l] = 2 and E[l²] = 5. The second term is Kareiva and Shigesada's, for correlated walks.
    assert_mean(ends.x**2 + ends.y**2, 5 * n + 2 * 4 * c / (1 - c) * (n - (1 - c**n) / (1 - c)))
    assert (paths.heading.nunique() == 4) == four_headings


def test_a_straight_searcher_meets_2r_times_density_per_length():
    keys = {"boundary": [100, 100], "targets": 4000, "walls": "none", "detection_radius": 0.5}
    agents = run(**keys, forager={"persistence": 1}, detection="path", steps=30, runs=2000).agents
    assert_mean(agents.reward - 0.1 * (2 * 0.5 * agents.distance + math.pi * 0.5**2), 0)


@pytest.mark.parametrize("detection", ["end", "path"])
@pytest.mark.parametrize("walls", WALLS)
def test_mesa_and_the_ensemble_give_the_same_paths(walls, detection):
    keys = {"walls": walls, "detection": detection, "steps": 60, "foragers": 3, "joiners": 1}
    keys |= {"targets": {"clusters": 4, "regrow": 7}, "forager": {"scale": 1, "persistence": 0.3}}
    scenario = {"kind": "search", "runs": 3, "record": "paths", **keys}
    fast, slow = (socialddm.run(scenario, engine=engine) for engine in ("ensemble", "mesa"))
    assert fast.agents.found.sum() > 0
    for table in fast.tables:
        pd.testing.assert_frame_equal(getattr(fast, table), getattr(slow, table))


def unfolded(start, length, heading, walls, half):
    """Points close together along a step, by other means than the package's."""
    direction = np.array([math.cos(heading), math.sin(heading)])
    end = start + length * direction
    if walls == "stopping":
        end = end.clip(-half, half)
    points = np.linspace(start, end, 4000)
    if walls == "absorbing":
        return points[(abs(points) <= half).all(1)]
    if walls == "reflecting":
        return np.arcsin(np.sin(points / half * np.pi / 2)) * 2 * half / np.pi
    return (
        np.angle(np.exp(1j * np.pi * points / half)) * half / np.pi
        if walls == "periodic"
        else points
    )


@pytest.mark.parametrize("detection", ["end", "path"])
@pytest.mark.parametrize("walls", WALLS)
def test_walls_and_catches_agree_with_brute_force(walls, detection):
    half, slack = np.array([7.0, 4.0]), 0.02
    for number in range(4):
        model = RandomSearch(
            seed=1, run=number, walls=walls, detection=detection, boundary=half, steps=8,
            targets={"count": 80, "regrow": 0}, detection_radius=0.4 + number / 2,
            forager={"kind": "exponential", "scale": 2 + 3 * number, "four_headings": number == 2},
        ).finish()  # fmt: skip
        path, targets = model.paths, model.targets[["x", "y"]].to_numpy()
        for start, step in zip(path[["x", "y"]].to_numpy(), path[1:].itertuples(), strict=False):
            points = unfolded(start, step.length, step.heading, walls, half)
            assert (step.x, step.y) == pytest.approx(points[-1], abs=slack)
            gaps = abs(points[-1 if detection == "end" else 0 :, None] - targets)
            gaps = np.minimum(gaps, 2 * half - gaps) if walls == "periodic" else gaps
            beyond = np.sqrt((gaps**2).sum(2).min(0)) - model.settings.detection_radius
            assert (beyond < -slack).sum() <= step.reward <= (beyond < slack).sum()


def test_an_exponent_near_two_finds_sparse_clusters_most_cheaply():
    summary = socialddm.run("search_levy", runs=300).summary.set_index("forager.exponent")
    assert summary.targets_per_distance_low[2] > summary.targets_per_distance_high[[1.2, 3]].max()


def test_absorbing_walls_end_the_run():
    model = RandomSearch(seed=1, walls="absorbing").finish()
    assert model.paths.iloc[-1][["x", "y"]].abs().max() == pytest.approx(10)
    assert model.scores.steps.item() == model.tick < 1000


@pytest.mark.parametrize(("regrow", "meals"), [("never", 1), (0, 10), (1, 10), (4, 3)])
def test_targets_regrow(regrow, meals):
    targets = {"positions": [[0, 0]], "regrow": regrow, "value": 2}
    scores = (
        RandomSearch(seed=1, targets=targets, steps=10, detection_radius=50).finish().scores.iloc[0]
    )
    assert (scores.reward, scores.steps_per_target, scores.first_target) == (
        2 * meals,
        10 / meals,
        1,
    )


def test_layouts():
    def layout(number, **keys):
        return RandomSearch(seed=1, run=number, **keys).targets[["x", "y"]]

    assert layout(3).equals(layout(3, forager="levy", steps=5))
    assert not layout(3).equals(layout(4))
    assert layout(3, targets={"same_each_run": True}).equals(layout(0))
    assert stats.kstest(layout(0, targets=3000).y, stats.uniform(-10, 20).cdf).pvalue > 1e-3
    cluster = layout(0, boundary=[1000, 1000], targets={"count": 2000, "clusters": 1, "spread": 2})
    assert cluster.std().tolist() == pytest.approx([2, 2], rel=0.06)


def test_a_world_with_no_targets():
    result = run(targets=0, runs=5)
    assert result.summary[["reward", "death", "targets_per_distance"]].iloc[0].tolist() == [0, 1, 0]
    assert result.agents[["steps_per_target", "first_target"]].isna().all(axis=None)


@pytest.mark.parametrize("walls", WALLS[1:])
def test_steps_far_longer_than_the_arena_stay_inside(walls):
    forager = {"kind": "levy", "exponent": 1.001, "min_length": 100}
    paths = run(
        walls=walls, forager=forager, detection="path", steps=5, runs=3, record="paths"
    ).paths
    assert paths[["x", "y"]].abs().le(10).all(axis=None)
    assert paths.groupby("run").reward.sum().between(1, 100).all()


def test_without_joining_or_depletion_a_group_is_solo_foragers():
    keys = {"targets": {"clusters": 3, "regrow": 0}, "walls": "periodic", "start": "scattered"}
    group, solo = (run(**keys, foragers=n, steps=100, runs=1000).agents for n in (6, 1))
    pd.testing.assert_frame_equal(group[group.participant == 0].reset_index(drop=True), solo)
    assert_mean(group.groupby("run").reward.mean(), 100 * theory.blind_catch(100, (10, 10), 1))


def test_joiners_gain_from_clustered_food():
    summary = socialddm.run("watching_others", joiners=2, runs=100).summary
    assert (summary.joiner_reward_low > summary.searcher_reward_high).all()


def test_one_run_is_picked_out_of_a_sweep():
    result = socialddm.run("search_scale", steps=50)
    row = result.agents.iloc[1417]
    scores = result.replay(row.run).scores.iloc[0]
    assert (scores.reward, scores.distance) == (row.reward, pytest.approx(row.distance))
    with pytest.raises(InputError, match="from 0 to 1999"):
        result.replay(2000)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"walls": "bouncy"}, "walls: .*'reflecting'"),
        ({"boundary": [10, -1]}, "boundary.1"),
        ({"targets": -3}, "targets.count"),
        ({"targets": [[0, 11]]}, r"\(0, 11\) lies outside"),
        ({"targets": {"regrow": "soon"}}, "targets.regrow: .*never"),
        ({"targets": {"positions": [[0, 0]], "count": 5}}, "not both"),
        ({"forager": "levi"}, "Did you mean 'levy'"),
        ({"forager": 3}, "name of a forager"),
        ({"forager": {"scael": 1}}, "Did you mean 'scale'"),
        ({"forager": {"exponent": 2}}, "Unknown key 'exponent'"),
        ({"forager": {"kind": "levy", "exponent": 1}}, "exponent: .*greater than 1"),
        ({"forager": {"kind": "levy", "min_length": 5, "max_length": 2}}, "above max_length"),
        ({"scent": {"p_scent": 2}}, "scent.p_scent"),
        ({"joiners": 2}, "2 joiners among only 1"),
        ({"run": -1}, "numbered"),
    ],
)
def test_nonsense_is_explained(keys, message):
    for model in (RandomSearch, ScentFollowing):
        with pytest.raises(InputError, match=message):
            model(**{"boundary": 10, **keys})
