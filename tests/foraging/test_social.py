import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.integrate import quad
from scipy.optimize import brentq

import socialddm
from socialddm import InputError
from socialddm.foraging import theory

CONSTANT_DRIFT = {"kind": "leaving", "intake": 0, "drift": 1.5, "threshold": 2, "noise": 0.8}
PASSAGE = stats.invgauss(0.8**2 / (2 * 1.5), scale=2**2 / 0.8**2)


def test_closed_forms():
    assert theory.best_stay(5, 5) == pytest.approx(5.731, abs=5e-4)
    assert theory.ideal_free([1, 2, 3], 60) == pytest.approx([10, 20, 30])
    assert theory.ideal_free([1, 4, 9], 60, interference=2) == pytest.approx([10, 20, 30])
    assert theory.producer_share(10, 10, 3) == pytest.approx(0.4)
    assert theory.role_payoffs(4, 10, 10, 3) == pytest.approx((4, 4))
    star = theory.evidence_variance(nx.star_graph(4), 2)
    assert star == pytest.approx([0.480, *[0.773] * 4], abs=5e-4)
    times = np.linspace(0.1, 6, 20)
    assert theory.share_departed(times, 1.5, 2, 0.8) == pytest.approx(PASSAGE.cdf(times))
    assert theory.share_departed(times, 1.5, 2, 0.8, 5) == pytest.approx(1 - PASSAGE.sf(times) ** 5)


def test_the_best_threshold_leaves_at_charnovs_time():
    summary = socialddm.run("when_to_leave", noise=0, groups=1).summary
    stays = [
        brentq(lambda t, x=x: t + 5 * np.expm1(-t / 5) - x, 0.1, 50) for x in summary.threshold
    ]
    assert summary.stay.tolist() == pytest.approx(stays, abs=0.025)
    assert summary.stay[summary.intake_rate.idxmax()] == pytest.approx(5.731, abs=0.02)


def test_uncoupled_leaving_times_are_inverse_gaussian():
    times = socialddm.run(CONSTANT_DRIFT, groups=4000).agents.time
    assert times.mean() == pytest.approx(2 / 1.5, abs=4 * times.sem())
    assert times.var() == pytest.approx(0.8**2 * 2 / 1.5**3, rel=0.05)
    assert stats.kstest(times, PASSAGE.cdf).statistic < 0.015


def test_strong_pulses_send_everyone_off_with_the_first():
    groups = (
        socialddm.run(CONSTANT_DRIFT, groups=4000, pulse=100, network="line")
        .agents.groupby("group")
        .time
    )
    assert groups.nunique().eq(1).all()
    first = quad(lambda t: PASSAGE.sf(t) ** 5, 0, 20)[0]
    assert groups.min().mean() == pytest.approx(first, abs=4 * groups.min().sem())


def test_coupling_brings_departures_together():
    agents = socialddm.run(CONSTANT_DRIFT, groups=200, sweep={"coupling": [0, 1]}).agents
    alone, coupled = agents.groupby(["coupling", "group"]).time.std().groupby("coupling").mean()
    assert coupled < alone / 2


def test_a_forager_that_never_leaves():
    result = socialddm.run(CONSTANT_DRIFT, drift=-1, noise=0, duration=3, groups=2)
    assert result.agents.time.isna().all()
    assert result.summary[["undecided", "stay"]].iloc[0].tolist() == pytest.approx([1, 3])


def test_the_hub_of_a_star_has_the_steadiest_evidence():
    evidence = socialddm.run("sharing_evidence", coupling=1).evidence
    assert evidence.variance.tolist() == pytest.approx(
        [0.480, *[0.773] * 4], rel=4 * (2 / 4000) ** 0.5
    )
    assert evidence["mean"].tolist() == pytest.approx([1] * 5, abs=0.06)


def test_evidence_flows_along_the_arrows():
    evidence = socialddm.run("sharing_evidence", coupling=1, network=nx.DiGraph(["ab"])).evidence
    assert evidence.variance[0] == pytest.approx(2, rel=0.09)
    assert evidence.variance[1] < 1.7


def test_the_first_to_decide_has_solo_accuracy_and_the_last_gains():
    accuracy = socialddm.run("following_the_majority", social_drift=0.5).orders.accuracy
    solo, error = 1 / (1 + np.exp(-1)), 4 * (0.2 / 4000) ** 0.5
    assert accuracy.iloc[0] == pytest.approx(solo, abs=error)
    assert accuracy.iloc[-1] > solo + error


def test_producers_settle_at_four_but_best_responders_at_five():
    result = socialddm.run("find_or_join", rounds=200, groups=500)
    settled = result.agents.groupby(["revision", "group"], observed=True).producing.sum()
    assert set(settled["compare"]) == {4}
    assert set(settled["best_response"]) == {5}
    payoffs = result.payoffs.query("revision == 'compare'").set_index("producers")
    assert payoffs.loc[4, ["producer_payoff", "scrounger_payoff"]].tolist() == pytest.approx(
        [2, 2], rel=0.01
    )
    assert payoffs.scrounger_payoff[6] == pytest.approx(0.5 * 6 * 7 / 5, rel=0.05)


def test_learners_reach_the_ideal_free_distribution():
    result = socialddm.run("where_to_feed", groups=20)
    assert result.patches.foragers.tolist() == pytest.approx([10, 20, 30], abs=1)
    replayed = result.replay(7).trials.reward.mean()
    assert replayed == pytest.approx(result.agents.query("group == 7").mean_reward.mean())


@pytest.mark.parametrize(
    "scenario",
    [
        {"kind": "leaving", "coupling": 0.2, "pulse": 0.4, "network": "ring", "threshold": 1},
        {"kind": "deciding", "coupling": 0.5, "social_drift": 1, "network": "random"},
        {
            "kind": "deciding",
            "threshold": "none",
            "duration": 1,
            "coupling": 1,
            "network": nx.DiGraph(["ab", "bc"]),
        },
        {"kind": "producers", "rounds": 20},
        {"kind": "producers", "rounds": 20, "revision": "best_response"},
    ],
)
def test_mesa_and_the_ensemble_agree(scenario):
    fast, slow = (
        socialddm.run(scenario, groups=3, engine=engine) for engine in ("ensemble", "mesa")
    )
    for table in fast.tables:
        pd.testing.assert_frame_equal(getattr(fast, table), getattr(slow, table))


def test_a_replayed_group_shows_its_evidence():
    result = socialddm.run("following_the_majority", groups=10)
    last = result.replay(27).evidence.iloc[-1]
    assert last.tolist() == result.agents.query("group == 27").evidence.tolist()


@pytest.mark.parametrize(
    ("scenario", "message"),
    [
        ({"kind": "leaving", "threshold": 0}, "threshold"),
        ({"kind": "leaving", "coupling": 1e6}, "Shorten the duration"),
        ({"kind": "deciding", "pulse": 1}, "Unknown key 'pulse'"),
        ({"kind": "producers", "finders_share": 11}, "only 10 items"),
        ({"kind": "feeding", "game": "converging_gaussians", "agents": {"model": "td"}}, "game"),
    ],
)
def test_nonsense_is_explained(scenario, message):
    with pytest.raises(InputError, match=message):
        socialddm.run(scenario)
