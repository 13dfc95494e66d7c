import numpy as np
import pytest

import socialddm
from socialddm import InputError
from tests.toy import Toy, assert_same


def run(overrides=None, **keys):
    return socialddm.run({"kind": Toy, **keys}, **overrides or {})


def test_the_summary_and_small_tables_agree_with_the_rows():
    result = run(runs=1100)
    assert result.agents.run.tolist() == list(range(1100))
    assert result.summary["mean"].item() == pytest.approx(result.trials.x.mean())
    counted = np.bincount((result.trials.x * 10).astype(int))
    assert result.tenths.sort_values("tenth")["count"].tolist() == counted.tolist()


def test_conditions_are_crossed_and_share_random_numbers():
    result = run(sweep={"scale": [1, 2.5], "coin": {"shift": [0, 10]}})
    assert result.summary.condition.tolist() == [
        f"scale={scale}, coin.shift={shift}" for scale in (1, 2.5) for shift in (0, 10)
    ]
    trials = result.trials
    draws = ((trials.x - trials["coin.shift"]) / trials.scale).to_numpy().reshape(4, -1)
    np.testing.assert_allclose(draws, np.tile(draws[0], (4, 1)))


def test_units_are_numbered_on_across_conditions_of_any_size():
    assert run(sweep={"runs": [3, 9, 4]}).agents.run.tolist() == list(range(16))


def test_a_table_keeps_its_own_column_of_a_swept_name():
    result = run(sweep={"tag": ["b", "a"]})
    assert list(result.trials) == ["condition", "run", "x", "tag"]
    assert result.summary.tag.tolist() == ["b", "a"]


def test_named_conditions_need_not_be_a_cross():
    conditions = [{"name": "base"}, {"name": "wide", "scale": 3}, {"name": "up", "coin.shift": 1}]
    result = run(scale=2, conditions=conditions)
    assert result.summary.condition.tolist() == ["base", "wide", "up"]
    assert result.summary.scale.tolist() == [2, 3, 2]
    assert result.summary["coin.shift"].tolist() == [0, 0, 1]
    assert len(run(conditions=conditions, sweep={"seed": [1, 2]}).summary) == 6
    fixed = run({"scale": 5}, conditions=conditions)
    assert [condition.kind.scale for condition in fixed.conditions] == [5, 5, 5]


@pytest.mark.parametrize(
    ("swept", "overrides", "shifts"),
    [
        ("players.shift", {}, [[1, 1], [2, 2]]),
        ("players.1.shift", {}, [[0, 1], [0, 2]]),
        ("players.shift", {"players.shift": 7}, [[7, 7]]),
        ("players.0.shift", {"players.shift": 7}, [[7, 7]]),
        ("players.shift", {"players.0.shift": 7}, [[7, 1], [7, 2]]),
        ("players.shift", {"players.shift": [5, 6]}, [[5, 5], [6, 6]]),
        ("players.shift", {"sweep.players.shift": np.arange(3, 5)}, [[3, 3], [4, 4]]),
        ("players.shift", {"sweep": {}}, [[0, 0]]),
        ("players.shift", {"players": [{}]}, [[1], [2]]),
        ("players.shift", {"players": [{"shift": 7}]}, [[7]]),
    ],
)
def test_setting_a_swept_key_replaces_its_sweep(swept, overrides, shifts):
    result = run(overrides, players=[{}, {}], sweep={swept: [1, 2]})
    assert [[player.shift for player in c.kind.players] for c in result.conditions] == shifts


def test_setting_a_key_inside_a_swept_table_shows_in_the_labels():
    coins = [{"kind": "a", "shift": 1}, {"kind": "b", "shift": 1}]
    result = run({"coin.shift": 4}, sweep={"coin": coins})
    assert [condition.kind.coin.shift for condition in result.conditions] == [4, 4]
    assert result.summary.coin.tolist() == ["{kind=a, shift=4}", "{kind=b, shift=4}"]


def test_the_callers_dict_is_left_alone():
    scenario = {"kind": Toy, "players": [{"shift": 1}], "sweep": {"seed": [1, 2]}}
    socialddm.run(scenario, **{"players.shift": 3, "seed": 4})
    assert scenario == {"kind": Toy, "players": [{"shift": 1}], "sweep": {"seed": [1, 2]}}


def test_workers_change_nothing():
    one, three = (run({"workers": n}, runs=1100, sweep={"seed": [1, 2]}) for n in (1, 3))
    assert_same(one, three)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"sweep": {"scael": [1]}}, "Did you mean 'scale'"),
        ({"swep": {"scale": [1]}}, "Did you mean 'sweep'"),
        ({"sweep": {"scale": 1}}, "sweep.scale: give a list"),
        ({"sweep": {"scale": []}}, "at least 1"),
        ({"sweep": {"scale": [1, 1.0]}}, "twice"),
        ({"sweep": {"scale": [1, "x"]}}, "condition 'scale=x'"),
        ({"sweep": {"scale": ["x", 1]}}, "condition 'scale=x'"),
        ({"sweep": {"scale": [1, 2]}, "runs": 1e30}, r"^runs: that number is too large\.$"),
        ({"sweep": ["scale"]}, "must be a table"),
        ({"sweep": {"players.3.shift": [1]}, "players": [{}]}, "players.3.shift: there is no item"),
        ({"sweep": {"scale.x": [1]}, "scale": 2}, "not a table"),
        ({"sweep": {"seed": range(1000), "scale": range(1000)}}, "1,000,000 conditions"),
        ({"sweep": {"seed": range(10**12)}}, "at most 10,000"),
        ({"conditions": [{"scale": 1}]}, "conditions.0.name"),
        ({"conditions": [{"name": "a"}, {"name": "a"}]}, "conditions.1.name"),
        ({"kind": "bandits"}, "Did you mean 'bandit'"),
    ],
)
def test_mistakes_are_named(keys, message):
    with pytest.raises(InputError, match=message):
        run(**keys)


@pytest.mark.parametrize("keys", [{"learning_rate": 0.5}, {"sweep.learning_rate": [0.1, 0.5]}])
def test_a_key_given_without_its_table_is_pointed_there(keys):
    with pytest.raises(InputError, match=r"Did you mean 'agents\.learning_rate'"):
        socialddm.run("perils_of_feedback", **keys)
