import itertools
import math

import mpmath as mp
import numpy as np
import pandas as pd
import pytest
from scipy.special import logsumexp

from socialddm import InputError, ddm
from socialddm.ddm.arguments import NAMES
from socialddm.ddm.density import log_density


def exact_lower(t, v, a, z, sv):
    """The textbook series at 80 digits, with the drift integrated out."""
    with mp.workdps(80):
        t, v, a, z, sv = map(mp.mpf, (t, v, a, z, sv))
        u, spread = t / a**2, 1 + sv**2 * t
        if u < 1:
            terms = ((z + 2 * k) * mp.exp(-((z + 2 * k) ** 2) / (2 * u)) for k in range(-9, 10))
            plain = mp.fsum(terms) / mp.sqrt(2 * mp.pi * u**3)
        else:
            terms = (k * mp.exp(-((k * mp.pi) ** 2) * u / 2) * mp.sinpi(k * z) for k in range(1, 9))
            plain = mp.pi * mp.fsum(terms)
        tilt = ((a * z * sv) ** 2 - 2 * a * z * v - v**2 * t) / (2 * spread)
        return float(mp.log(plain / a**2 / mp.sqrt(spread)) + tilt)


def spread(rng, low, high):
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def wild(rng):
    edge = spread(rng, 1e-9, 0.5) if rng.random() < 0.3 else rng.uniform(0.02, 0.5)
    return {
        "v": rng.choice([-1, 1]) * spread(rng, 0.02, 60),
        "a": spread(rng, 0.1, 8),
        "z": edge if rng.random() < 0.5 else 1 - edge,
        "sv": spread(rng, 0.05, 10) * (rng.random() < 0.6),
    }


def graded_rule(low, high):
    """Gauss-Legendre panels: even ones, and ones that shrink geometrically toward the ends."""
    fine = np.geomspace(1e-15 if low == 0 else 1e-7, 0.5, 200 if low == 0 else 22)
    edges = np.unique([*fine, *(1 - np.geomspace(1e-7, 0.5, 22)), *np.linspace(0, 1, 25)])
    nodes, weights = np.polynomial.legendre.leggauss(8)
    half = np.diff(edges)[:, None] / 2
    return low + (high - low) * (edges[:-1, None] + half * (1 + nodes)).ravel(), (
        half * weights
    ).ravel()


def test_reference_values(data_file):
    rows = pd.read_csv(data_file("ddm_density.csv"))
    allowed = rows.group.map({"full": 1e-6, "full_hard": 1e-5}).fillna(1e-9)
    together = ddm.logpdf(rows.rt, rows.boundary, **rows[list(NAMES)])
    for i, row in enumerate(rows.to_dict("records")):
        p = {name: row[name] for name in NAMES}
        expected = pytest.approx(row["log_density"], rel=allowed[i], abs=allowed[i])
        assert together[i] == expected
        assert ddm.logpdf(row["rt"], row["boundary"], **p) == expected
        assert log_density(row["rt"], row["boundary"] == "upper", *p.values()) == expected


def test_simple_density_matches_mpmath_at_extremes():
    rng = np.random.default_rng(1)
    for _ in range(600):
        p = wild(rng)
        t = p["a"] ** 2 * (spread(rng, 1e-7, 1e4) if rng.random() < 0.5 else spread(rng, 0.02, 0.3))
        assert ddm.logpdf(t, "lower", **p) == pytest.approx(
            exact_lower(t, **p), rel=1e-10, abs=1e-10
        )
        mirrored = exact_lower(t, -p["v"], p["a"], mp.fsub(1, p["z"], exact=True), p["sv"])
        assert ddm.logpdf(t, "upper", **p) == pytest.approx(mirrored, rel=1e-10, abs=1e-10)


@pytest.mark.parametrize("cases", [120, pytest.param(3000, marks=pytest.mark.slow)])
def test_full_density_matches_brute_force_over_the_simple_one(cases):
    rng = np.random.default_rng(cases)
    for _ in range(cases):
        p = wild(rng)
        p["z"] = z = min(max(p["z"], 1e-3), 1 - 1e-3)
        share = rng.choice([0, spread(rng, 1e-9, 1), rng.random(), 0.999])
        sz, t = 2 * min(z, 1 - z) * share, p["a"] ** 2 * spread(rng, 1e-3, 20)
        st0 = t * rng.choice([0, spread(rng, 1e-9, 1), rng.random(), 1 + rng.random()])
        starts, shares = graded_rule(z - sz / 2, z + sz / 2) if sz else (np.array([z]), np.ones(1))
        times, weights = graded_rule(max(t - st0, 0), t) if st0 else (np.array([t]), np.ones(1))
        grid = ddm.logpdf(times[:, None], "lower", **p | {"z": starts})
        expected = logsumexp(grid + np.log(np.outer(weights, shares))) + math.log(t / max(t, st0))
        found = ddm.logpdf(t, "lower", **p, sz=sz, st0=st0)
        assert found == pytest.approx(expected, rel=1e-7, abs=1e-7), (t, p, sz, st0)


def test_no_legal_parameters_give_nan_or_a_zero_likelihood():
    levels = {
        "rt": [1e-15, 1e-4, 0.3, 1e6],
        "v": [-1e5, -30, 0, 1e-12, 800],
        "a": [1e-4, 1, 300],
        "z": [1e-12, 0.5, 1 - 1e-12],
        "sv": [0, 1e-9, 200],
        "sz": [0, 1e-14, 0.5, 1],
        "st0": [0, 1e-14, 0.2, 1e3],
    }
    p = pd.DataFrame(itertools.product(*levels.values()), columns=list(levels))
    p["sz"] *= 2 * np.minimum(p.z, 1 - p.z)
    assert np.isfinite(ddm.logpdf(choice="lower", **p)).all()
    some = p.sample(600, random_state=1)
    assert np.isfinite(ddm.logsf(**some)).all()
    assert np.exp(ddm.logsf(**some)) + ddm.cdf(**some) == pytest.approx(1, abs=1e-6)


def test_arguments_broadcast():
    rt, v = np.array([[0.4], [0.9], [0.1]]), np.array([-1.0, 2.0])
    found = ddm.logpdf(rt, ["upper", "lower"], v=v, a=1.5, t0=0.25)
    assert found.shape == (3, 2)
    assert found[1, 1] == ddm.logpdf(0.9, False, v=2, a=1.5, t0=0.25)
    assert (found[2] == -np.inf).all()
    assert ddm.logpdf([], "upper", v=1, a=1).shape == (0,)
    assert ddm.logpdf(np.inf, "upper", v=1, a=1) == -np.inf


@pytest.mark.parametrize("kind", [object, "category", "string"])
@pytest.mark.parametrize("st0", [0, 0.1])
def test_missed_trials_give_nan(kind, st0):
    choice = pd.Series(["upper", None, "lower"], dtype=kind)
    found = ddm.logpdf([0.5, 0.5, np.nan], choice, v=1, a=1, st0=st0)
    assert np.isnan(found).tolist() == [False, True, True]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"a": 0}, "a must be above 0"),
        ({"a": [1, -2]}, "-2 at position 1"),
        ({"z": 1}, "relative to a"),
        ({"v": np.nan}, "v must be a finite"),
        ({"v": "fast"}, "v must be a number"),
        ({"t0": -0.1}, "t0 must be 0 or more"),
        ({"z": 0.2, "sz": 0.5}, "z ± sz/2"),
        ({"choice": "word"}, "not 'word'"),
        ({"choice": [1, 2]}, "not 2"),
        ({"v": [1, 2, 3]}, "do not broadcast"),
    ],
)
def test_impossible_arguments_are_explained(change, message):
    with pytest.raises(InputError, match=message):
        ddm.logpdf(**{"rt": [0.5, 0.6], "choice": "upper", "v": 1, "a": 1} | change)
