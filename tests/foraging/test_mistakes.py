"""Slips that a student makes in a lab."""

import numpy as np
import pytest

import socialddm
from socialddm import InputError, plots
from socialddm.foraging import RandomSearch, ScentFollowing, theory


def small(name):
    return socialddm.run(name, groups=2, engine="mesa")


@pytest.mark.parametrize(
    ("slip", "message"),
    [
        (lambda: RandomSearch(scale=2), 'forager={"scale": 2}'),
        (lambda: socialddm.run("random_search", scale=2), "Did you mean 'forager.scale'"),
        (lambda: RandomSearch(**{"targets.count": 5}), 'targets={"count": 5}'),
        (lambda: ScentFollowing(sigma=5), 'forager={"sigma": 5} or scent={"sigma": 5}'),
        (lambda: ScentFollowing(wals="none"), "Did you mean 'walls'"),
        (lambda: RandomSearch(rng="often"), "rng must be"),
        (lambda: theory.best_stay(5, -1), "travel_time 0 or more"),
        (lambda: theory.ideal_free([1, 2], 60, 0), "interference must be above 0"),
        (lambda: plots.evidence_variance(small("following_the_majority")), 'threshold="none"'),
        (lambda: plots.accuracy_by_order(small("sharing_evidence")), "needs a threshold"),
    ],
)
def test_a_slip_is_explained(slip, message):
    with pytest.raises(InputError) as raised:
        slip()
    assert message in str(raised.value)


def test_a_gif_that_cannot_be_written(tmp_path):
    (tmp_path / "taken.gif").mkdir()
    with pytest.raises(InputError, match="Cannot write"):
        plots.gif(RandomSearch(steps=2), tmp_path / "taken.gif", frames=np.int64(2))


def test_a_model_says_how_far_it_has_come():
    assert (
        repr(RandomSearch(seed=1, steps=3).finish())
        == "<RandomSearch, seed 1: finished, at step 3>"
    )


def test_leaving_is_shown_with_the_rate_that_it_earns():
    assert "intake_rate" in repr(
        socialddm.run("when_to_leave", groups=1, threshold=1, engine="mesa")
    )
