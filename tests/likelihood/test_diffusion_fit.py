"""Fits of the diffusion model reach known maxima, and contaminants do not move them."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import differential_evolution

import socialddm
from socialddm import ddm
from socialddm.core.errors import InputError

CLEAN = {"lapse": 0}
TRUE = {"v": 1.2, "a": 1.4, "t0": 0.3}


def fitted(trials, model="ddm", **options):
    return socialddm.fit(trials, model, pooling="none", **options).estimates.iloc[0]


def with_more(trials, rts, choice="upper"):
    return pd.concat([trials, pd.DataFrame({"rt": rts, "choice": choice})], ignore_index=True)


def assert_recovers(found, truth, errors=3.5):
    for name, value in truth.items():
        assert abs(found[name] - value) < errors * found[f"{name}_se"], name


@pytest.fixture(scope="module")
def lexical(data_file):
    return pd.read_csv(data_file("wagenmakers2008.csv"))


def test_the_simple_maximum_in_ratcliffs_units(data_file):
    found = fitted(data_file("ddm_simple.csv"), free="z", fixed=CLEAN | {"s": 0.1})
    assert found.log_likelihood == pytest.approx(200.4542496, abs=1e-6)
    expected = [0.0986112, 0.1851677, 0.495310, 0.0505715]
    assert list(found[["a", "v", "z", "t0"]]) == pytest.approx(expected, rel=1e-4)


def test_the_full_maximum(data_file):
    found = fitted(data_file("ddm_full.csv"), free=["z", "sv", "sz", "st0"], fixed=CLEAN)
    assert found.log_likelihood == pytest.approx(118.368488, abs=1e-5)


def test_the_lexical_maxima(lexical):
    words = lexical.query("id == 1 and not censor and stim_cat == 'word'")
    fit = socialddm.fit(words, "ddm", pooling="none", by="condition", free="z", fixed=CLEAN)
    found = fit.estimates.set_index("condition")
    assert found.log_likelihood.to_dict() == pytest.approx(
        {"speed": 184.566825, "accuracy": 196.208610}, abs=1e-5
    )
    expected = [1.03238, 2.01863, 0.45900, 0.33868]
    assert list(found.loc["speed", ["a", "v", "z", "t0"]]) == pytest.approx(expected, abs=1e-4)


def test_the_monkeys_maxima(data_file):
    trials = pd.read_csv(data_file("roitman2002.csv")).query("monkey == 1 and 0.1 < rt < 1.65")
    one = fitted(trials, where="coh == 0.064", free="z", fixed=CLEAN)
    assert one.log_likelihood == pytest.approx(-178.896929, abs=1e-5)
    line = fitted(trials, "ddm+v~coh", free="z", fixed=CLEAN)
    assert line.log_likelihood == pytest.approx(-566.924678, abs=1e-5)
    assert [line.v, line.v_per_coh] == pytest.approx([0.74732, 7.95303], abs=1e-3)


@pytest.mark.parametrize("seed", range(8))
def test_stray_responses_leave_the_estimates_within_a_standard_error(seed):
    v, a = [(1.2, 1.4), (2.5, 1.0), (0.4, 2.0), (-2.0, 1.8)][seed % 4]
    clean = ddm.simulate(500, v=v, a=a, t0=0.3, seed=seed)
    dirty = with_more(clean, [0.004] * 5 + [1000], ["upper", "lower"] * 3)
    base, found = fitted(clean, fixed=CLEAN), fitted(dirty)
    for name in TRUE:
        assert abs(found[name] - base[name]) < base[f"{name}_se"], name


def test_fast_guesses_are_lapses():
    clean = ddm.simulate(500, **TRUE, seed=1)
    found = fitted(with_more(clean, np.linspace(0.1, 0.2, 10), ["upper", "lower"] * 5))
    assert found.n == 510
    assert_recovers(found, TRUE | {"lapse": 10 / 510})


def test_a_response_of_twenty_minutes_makes_no_difference(lexical):
    person = lexical.query("id == 2")
    assert person.rt.max() > 1000
    fit = socialddm.fit(person, "ddm", pooling="none")
    without = socialddm.fit(person.query("rt < 1000"), "ddm", pooling="none")
    pd.testing.assert_frame_equal(fit.estimates, without.estimates)
    assert any("set aside" in note for note in fit.notes)


def test_a_free_lapse_costs_clean_data_almost_nothing():
    trials = ddm.simulate(15_000, **TRUE, seed=1).assign(participant=np.arange(15_000) // 500)
    free, held = (
        socialddm.fit(trials, "ddm", pooling="none", fixed=fixed).estimates for fixed in ({}, CLEAN)
    )
    assert abs((free.v / held.v).mean() - 1) < 0.005
    assert (free.n == 500).all()


def test_a_rare_slow_condition_is_not_set_aside():
    a = np.repeat([1.0, 4.0], [950, 50])
    trials = ddm.simulate(1000, v=0.7, a=a, t0=0.3, seed=1).assign(bound=a)
    found = fitted(trials, "ddm+a:bound")
    assert found.n == 1000
    assert_recovers(found, {"a[1.0]": 1, "a[4.0]": 4})


def test_lapses_and_misses_make_a_whole_distribution():
    given = TRUE | {"lapse": 0.2, "deadline": 1.0}
    others = ddm.simulate(30, **TRUE, seed=1).query("rt < 1")
    base = socialddm.log_likelihood(others, "ddm", **given)
    missed = socialddm.log_likelihood(with_more(others, [np.nan], None), "ddm", **given) - base
    reached = ddm.cdf(1.0, **TRUE)
    assert np.exp(missed) == pytest.approx(1 - 0.8 * reached - 0.2 * 2 / 3)
    early = socialddm.log_likelihood(with_more(others, [0.1]), "ddm", **given) - base
    assert np.exp(early) == pytest.approx(0.2 * 2 / 3 / 2)


def test_the_likelihood_without_lapses_scores_every_response():
    trials = with_more(ddm.simulate(50, **TRUE, seed=1), [200])
    exact = ddm.logpdf(trials.rt, trials.choice, **TRUE).sum()
    assert socialddm.log_likelihood(trials, "ddm", **TRUE, lapse=0) == pytest.approx(exact)
    assert socialddm.log_likelihood(trials, "ddm", **TRUE) == pytest.approx(exact)


@pytest.mark.parametrize("fixed", [{}, CLEAN])
def test_censored_trials_recover_the_parameters(fixed):
    truth = {"v": 0.6, "a": 2.0, "t0": 0.3}
    trials = ddm.simulate(4000, **truth, deadline=1.3, seed=1)
    assert trials.missed.mean() > 0.25
    found = fitted(trials, deadline=1.3, fixed=fixed)
    assert found.n == 4000
    assert_recovers(found, truth)
    assert fitted(trials, fixed=fixed).a < 1.8  # what ignoring them does


def test_a_deadline_may_be_in_milliseconds_like_the_times():
    trials = ddm.simulate(300, **TRUE, deadline=1.0, seed=1)
    in_ms = trials.assign(rt=trials.rt * 1000, deadline=1000)
    assert fitted(in_ms).a == pytest.approx(fitted(trials, deadline=1.0).a, rel=1e-5)


def test_a_few_misses_at_a_distant_deadline_are_lapses():
    clean = ddm.simulate(500, **TRUE, seed=1)
    found = fitted(with_more(clean, [np.nan] * 5, None), deadline=10)
    assert_recovers(found, fitted(clean, fixed=CLEAN)[["v", "a"]].to_dict(), errors=1)


def test_without_lapses_a_stray_response_pins_t0_but_stalls_nothing():
    trials = with_more(ddm.simulate(200, **TRUE, seed=1), [0.005])
    found = fitted(trials, fixed=CLEAN)
    assert found.t0 < 0.005
    assert np.isfinite(found.log_likelihood)
    with pytest.raises(InputError, match=r"fastest response took 0\.005"):
        fitted(trials, fixed=CLEAN | {"t0": 0.3})


@pytest.mark.parametrize("fixed", [{}, CLEAN])
def test_t0_may_differ_widely_between_conditions(fixed):
    t0 = np.repeat([0.2, 1.5], [600, 200])
    trials = ddm.simulate(800, v=1.5, a=1.2, t0=t0, seed=1).assign(delay=t0)
    assert_recovers(fitted(trials, "ddm+t0:delay", fixed=fixed), {"t0[0.2]": 0.2, "t0[1.5]": 1.5})
    assert_recovers(fitted(trials, "ddm+t0~delay", fixed=fixed), {"t0_per_delay": 1, "v": 1.5})


@pytest.mark.parametrize(
    "truth",
    [{"v": 0.5, "a": 14.0, "t0": 1.0}, {"v": 4.0, "a": 3.0, "t0": 0.3}],
    ids=["slow", "no errors"],
)
def test_unusual_tasks_are_recovered(truth):
    trials = ddm.simulate(400, **truth, seed=1).astype({"choice": str})
    assert_recovers(fitted(trials), truth)


@pytest.mark.parametrize("n", [1, 2, 5])
def test_tiny_samples_have_a_finite_likelihood(n):
    trials = ddm.simulate(n, **TRUE, seed=1)
    assert np.isfinite(fitted(trials, free=["z", "sv", "sz", "st0"]).log_likelihood)


def test_the_range_of_starts_is_reported_as_it_took_effect():
    trials = ddm.simulate(150, v=1, a=1.5, z=0.25, sz=0.5, t0=0.3, seed=1)
    trials = pd.concat(
        [trials.assign(participant=1), trials.assign(participant=2, rt=trials.rt.round(1) + 0.01)]
    )
    for options in ({"free": ["z", "sz"]}, {"free": "z", "fixed": CLEAN | {"sz": 0.7}}):
        fit = socialddm.fit(trials, "ddm", pooling="none", **{"fixed": CLEAN} | options)
        for _, found in fit.estimates.iterrows():
            own = trials[trials.participant == found.participant]
            values = found[["v", "a", "z", "sz", "t0"]].to_dict()
            exact = ddm.logpdf(own.rt, own.choice, **values).sum()  # refuses an impossible sz
            assert found.log_likelihood == pytest.approx(exact, abs=1e-4)


def test_an_impossible_range_of_starts_is_refused():
    trials, wrong = ddm.simulate(20, **TRUE, seed=1), {"z": 0.2, "sz": 0.5}
    with pytest.raises(InputError, match=r"at most 0\.4"):
        fitted(trials, fixed=wrong)
    with pytest.raises(InputError, match=r"at most 0\.4"):
        socialddm.log_likelihood(trials, "ddm", **TRUE, **wrong)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(12))
def test_differential_evolution_finds_nothing_higher(seed):
    rng = np.random.default_rng(seed)
    v, a, z, t0 = rng.uniform([-3, 0.6, 0.3, 0.1], [3, 2.5, 0.7, 0.6])
    trials = ddm.simulate(120, v=v, a=a, z=z, t0=t0, seed=seed)
    trials = with_more(trials, rng.uniform(0, 2, 5), rng.choice(["upper", "lower"], 5))
    fit = socialddm.fit(trials, "ddm", pooling="none", free="z")
    everyone = np.zeros(1, int)

    def cost(points):
        coefficients = fit.units.space.coefficients(everyone, points.T[None])
        return -fit.units.surface(everyone, coefficients)[0].clip(min=-1e9)

    best = differential_evolution(
        cost, [(0, 1)] * 5, tol=1e-6, rng=0, polish=False, vectorized=True, updating="deferred"
    )
    assert fit.log_likelihood > -best.fun - 1e-4


@pytest.mark.slow
def test_everyone_in_the_published_data_fits_with_no_options(lexical, data_file):
    people = socialddm.fit(lexical, "ddm").estimates
    monkeys = socialddm.fit(data_file("roitman2002.csv"), "ddm").estimates
    assert (len(people), len(monkeys)) == (17, 2)
    both = pd.concat([people, monkeys])
    assert both.v.between(0.5, 4).all()
    assert both.t0.between(0.15, 0.5).all()
    assert (both.note == "").all()
