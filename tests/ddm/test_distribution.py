import math

import mpmath as mp
import numpy as np
import pytest
from scipy.integrate import quad

from socialddm import ddm
from socialddm.ddm.distribution import log_survival

FULL = {"v": 1.3, "a": 1.4, "z": 0.4, "t0": 0.2, "sv": 1.1, "sz": 0.3, "st0": 0.25, "s": 0.9}


def exact_lower(t, v, z):
    """P(lower, by t) and P(lower, after t), for a = 1, from the large-time series."""
    t, v, z = map(mp.mpf, (t, v, z))
    rates = ((k, v**2 + (k * mp.pi) ** 2) for k in range(1, 10 + int(12 / math.sqrt(t))))
    terms = (k * mp.sinpi(k * z) * mp.exp(-rate * t / 2) / rate for k, rate in rates)
    after = 2 * mp.pi * mp.exp(-v * z) * mp.fsum(terms)
    return mp.expm1(2 * v * (1 - z)) / mp.expm1(2 * v) - after, after


@pytest.mark.parametrize(
    ("v", "z", "upper", "time"),
    [
        (1, 0.5, 0.8175744762, 0.4763617143),
        (-0.5, 0.5, 0.3208213008, 0.5375360975),
        (1, 0.3, 0.6245235363, 0.4867853044),
        (0, 0.3, 0.3, 1.5**2 * 0.21),
    ],
)
def test_closed_forms(v, z, upper, time):
    assert ddm.choice_probability(v=v, a=1.5, z=z) == pytest.approx(upper, abs=1e-10)
    assert ddm.choice_probability("lower", v=v, a=1.5, z=z) == pytest.approx(1 - upper, abs=1e-10)
    assert ddm.cdf(np.inf, "upper", v=v, a=1.5, z=z) == pytest.approx(upper, abs=1e-10)
    assert ddm.mean_rt(v=v / 10, a=0.15, z=z, t0=0.2, s=0.1) == pytest.approx(time + 0.2, abs=1e-10)


@pytest.mark.parametrize("v", [-900, -3, -9e-5, 1e-11, 2e-4, 40])
@pytest.mark.parametrize("z", [1e-4, 0.3, 0.999])
def test_means_keep_their_precision(v, z):
    with mp.workdps(50):
        upper = mp.expm1(-2 * mp.mpf(v) * z) / mp.expm1(-2 * mp.mpf(v))
        time = (upper - z) / v
    assert ddm.choice_probability(v=v, a=1, z=z) == pytest.approx(float(upper), rel=1e-11, abs=0)
    assert ddm.mean_rt(v=v, a=1, z=z) == pytest.approx(float(time), rel=1e-8, abs=0)
    assert ddm.mean_rt(v=v, a=1, z=z, sz=1e-12) == pytest.approx(float(time), rel=1e-8, abs=0)


@pytest.mark.parametrize("cases", [60, pytest.param(1500, marks=pytest.mark.slow)])
def test_both_tails_match_mpmath(cases):
    rng = np.random.default_rng(cases)
    for _ in range(cases):
        t, v = 10 ** rng.uniform(-2.3, 2.5), rng.choice([-1, 1]) * 10 ** rng.uniform(-2, 2)
        z = rng.choice([rng.uniform(0.01, 0.99), 1e-6, 1 - 1e-6], p=[0.8, 0.1, 0.1])
        with mp.workdps(200):
            before, after = exact_lower(t, v, z)
            survival = float(mp.log(after + exact_lower(t, -v, 1 - mp.mpf(z))[1]))
        assert ddm.cdf(t, "lower", v=v, a=1, z=z) == pytest.approx(float(before), rel=1e-9, abs=0)
        assert ddm.logsf(t, v=v, a=1, z=z) == pytest.approx(survival, rel=1e-9, abs=1e-9)


@pytest.mark.parametrize("rt", [0.23, 0.4, 0.9, 4.0])
def test_full_distribution_is_the_integral_of_the_density(rt):
    def mass(choice, low, high):
        def density(t):
            return math.exp(ddm.logpdf(t, choice, **FULL))

        kink = [0.45] if low < 0.45 < high else None
        return quad(density, low, high, points=kink, epsabs=0, epsrel=1e-10)[0]

    assert ddm.cdf(rt, "lower", **FULL) == pytest.approx(mass("lower", 0.2, rt), rel=1e-8)
    tail = math.log(mass("upper", rt, 30) + mass("lower", rt, 30))
    assert ddm.logsf(rt, **FULL) == pytest.approx(tail, abs=1e-8)
    assert log_survival(rt, *FULL.values()) == pytest.approx(tail, abs=1e-8)


def test_nothing_happens_before_t0():
    assert ddm.cdf([-1, 0.2], **FULL).tolist() == [0, 0]
    assert ddm.logsf([-1, 0.2, np.inf], **FULL).tolist() == [0, 0, -np.inf]


@pytest.mark.parametrize("p", [FULL, {"v": 40, "a": 3}, {"v": 0, "a": 1, "z": 1e-5}])
@pytest.mark.parametrize("choice", ["upper", "lower", None])
def test_quantiles_invert_the_cdf(p, choice):
    q = np.array([1e-6, 0.1, 0.5, 0.9, 0.999999])
    reached = ddm.cdf(ddm.quantile(q, choice, **p), choice, **p) / ddm.cdf(np.inf, choice, **p)
    assert reached == pytest.approx(q, rel=1e-8)
    assert ddm.quantile([0, 1], choice, **p).tolist() == [p.get("t0", 0), np.inf]


def test_quantiles_broadcast():
    found = ddm.quantile([[0.3], [0.7]], ["upper", "lower"], v=[1, 2], a=1, z=0.4, t0=0.3)
    assert found[1, 1] == pytest.approx(ddm.quantile(0.7, "lower", v=2, a=1, z=0.4) + 0.3)
