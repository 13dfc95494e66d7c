import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from socialddm import InputError
from socialddm.core import draws
from socialddm.core.compiled import kernel
from socialddm.core.maths import exp, log
from socialddm.core.settings import Settings
from socialddm.core.tallies import describe, tally
from socialddm.core.workers import map_tasks


def test_derive_is_splitmix64():
    # The reference generator's first outputs from the state 1234567.
    expected = [6457827717110365317, 3203168211198807973, 9817491932198370423]
    assert [draws.derive(1234567, n) for n in range(3)] == expected


def test_draws_agree_in_python_numpy_and_kernels():
    def third(seed, n):
        return draws.uniform(draws.derive(draws.root(seed), n))

    compiled = kernel(
        lambda seed, n: draws.uniform(draws.derive(draws.root(seed), n)), on_disk=False
    )
    in_python = [third(5, n) for n in range(50)]
    assert in_python == [compiled(5, n) for n in range(50)] == list(third(5, np.arange(50)))


@pytest.mark.parametrize(
    ("draw", "law"),
    [(draws.uniform, "uniform"), (draws.normal, "norm"), (draws.exponential, "expon")],
)
def test_draws_follow_their_laws(draw, law):
    sample = [draw(draws.derive(draws.root(1), n)) for n in range(20_000)]
    assert stats.kstest(sample, law).pvalue > 0.001


def test_compiled_exp_and_log_match_the_library():
    both = kernel(lambda x, y: (exp(x), log(y)), on_disk=False)
    rng = np.random.default_rng(1)
    for x, y in zip(rng.uniform(-700, 700, 5000), 10 ** rng.uniform(-320, 300, 5000), strict=True):
        assert both(x, y) == pytest.approx((math.exp(x), math.log(y)), rel=1e-15, abs=0)
    assert both(-math.inf, 0.0) == (0, -math.inf)
    assert both(math.inf, math.inf) == (math.inf, math.inf)
    assert both(0.0, 1.0) == (1, 0)
    assert np.isnan(both(math.nan, -1.0)).all()


def test_tallies_of_halves_give_the_t_interval_of_the_whole():
    values = pd.DataFrame({"x": np.random.default_rng(2).normal(3, 2, 40)})
    row = describe(tally(values[:15]) + tally(values[15:])).loc["x"]
    assert (row.low, row.high) == pytest.approx(
        stats.ttest_1samp(values.x, 0).confidence_interval()
    )


def test_outcomes_keep_their_order():
    assert list(map_tasks(lambda n: n * n, range(50), 3, "")) == [n * n for n in range(50)]


def test_true_is_no_number():
    class Run(Settings):
        groups: int = 1
        mirrored: bool = False

    assert Run.checked({"mirrored": True}).mirrored
    with pytest.raises(InputError, match="groups: give a number, not true"):
        Run.checked({"groups": True})


def test_the_vectorised_normal_is_the_plain_one():
    compiled = kernel(lambda n: draws.normal_in_lanes(draws.root(n)), on_disk=False)
    expected = [draws.normal(draws.root(n)) for n in range(2000)]
    assert [compiled(n) for n in range(2000)] == pytest.approx(expected, rel=0, abs=1e-14)


def test_an_unknown_key_suggests_the_nearest():
    class Run(Settings):
        groups: int = 1

    with pytest.raises(InputError, match=r"Unknown key 'grups'\. Did you mean 'groups'"):
        Run.checked({"grups": 2})
