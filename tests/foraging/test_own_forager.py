import math
import random

import mesa
import numpy as np
import pandas as pd
import pytest

import socialddm
from socialddm import InputError, foraging
from socialddm.core.user_code import fingerprint
from socialddm.foraging import Forager, RandomSearch, draw_heading
from socialddm.foraging.search.ensemble import _kernel

STRIDE = 1


def hopper(me, long=3.0):
    """Take short steps near food, and long ones elsewhere."""
    if me.hunger < 3:
        return STRIDE, draw_heading(me)
    return long * foraging.draw(me), me.heading + math.sin(me.age)


def run(forager, engine="ensemble", **keys):
    scenario = {"kind": "search", "forager": forager, "runs": 3, "steps": 50, "record": "paths"}
    return socialddm.run(scenario, engine=engine, **keys)


def test_one_function_runs_in_both_engines_and_is_not_cached_on_disk():
    sweep = {"forager.long": [2.0, 5.0]}
    fast, slow = (run(hopper, engine, sweep=sweep) for engine in ("ensemble", "mesa"))
    pd.testing.assert_frame_equal(fast.paths, slow.paths)
    assert fast.summary.distance.is_monotonic_increasing
    assert fast.replay(4).reward == fast.agents.reward[4]
    assert _kernel(hopper, fingerprint(hopper)).stats.cache_path is None


def test_a_changed_constant_is_noticed(monkeypatch):
    assert run(hopper).paths.length[1] == 1
    monkeypatch.setitem(globals(), "STRIDE", 0.25)
    assert run(hopper).paths.length[1] == 0.25


def test_results_are_saved_without_the_code(tmp_path):
    result = run(hopper)
    result.save(tmp_path / "out")
    loaded = socialddm.load(tmp_path / "out")
    pd.testing.assert_frame_equal(loaded.paths, result.paths)
    with pytest.raises(InputError, match="forager"):
        loaded.replay()


def one_number(me):
    return 1.0


def backwards_later(me):
    return 1.0 - me.age, 0.0


def misspelt(me):
    return 1.0, me.haeding


def own_generator(me):
    return np.random.uniform(), random.random()


def no_argument():
    return 1.0, 0.0


def needs_a_number(me, length):
    return length, 0.0


@pytest.mark.parametrize("engine", ["ensemble", "mesa"])
@pytest.mark.parametrize(
    ("forager", "message"),
    [
        (one_number, "'one_number' returned 1.0 on step 1.*return length, heading"),
        (backwards_later, r"returned \(-1.0, 0.0\) on step 3"),
        (misspelt, r"line \d+ \(return 1.0, me.haeding\)"),
        (own_generator, r"could not be repeated. Use draw\(me\)"),
        (no_argument, r"def no_argument\(me\)"),
        (needs_a_number, "length is missing"),
    ],
)
def test_mistakes_are_explained(forager, message, engine):
    with pytest.raises(InputError, match=message):
        run(forager, engine)


def test_python_that_cannot_compile_still_runs_in_mesa():
    def with_a_diary(me):
        me.diary = [*getattr(me, "diary", []), me.x]
        return 1.0, len(me.diary)

    with pytest.raises(InputError, match='engine="mesa"'):
        run(with_a_diary)
    assert run(with_a_diary, "mesa").summary.distance.item() == pytest.approx(50)


def test_the_mesa_model_can_be_subclassed():
    class Eastward(Forager):
        def choose(self):
            return 1.0, 0.0

    class Model(RandomSearch):
        agent_class = Eastward

    model = Model(steps=4).finish()
    model.step()
    assert model.space.agent_positions.tolist() == [[4, 0]]


def test_batch_run():
    keys = {"seed": 1, "steps": 20, "run": [0, 1]}
    rows = mesa.batch_run(RandomSearch, keys, display_progress=False)
    assert [row["reward"] for row in rows] == run("gamma", steps=20).agents.reward[:2].tolist()


def test_models_without_a_seed_differ():
    first, second = (RandomSearch(steps=5).finish() for _ in range(2))
    assert not first.paths.equals(second.paths)
    assert RandomSearch(steps=5, seed=first.settings.seed).finish().paths.equals(first.paths)
