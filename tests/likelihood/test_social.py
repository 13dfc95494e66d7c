import numpy as np
import pandas as pd
import pytest
from scipy import stats

import socialddm
from socialddm import InputError, shuffle_test
from socialddm.likelihood.scoring.problem import Options, Problem
from socialddm.likelihood.shuffling.shuffles import Shuffler
from socialddm.likelihood.shuffling.social import social_table
from socialddm.rules import Bias, bias

MODEL = "td+choice_feedback"
DRIFTING = {"kind": "gaussian", "means": [0.5, 0.5], "sd": 0.2, "drift": 0.05}


def study(choice_bias=0.0, **task):
    agents = {"model": MODEL, "learning_rate": 0.5, "inverse_temperature": 5}
    scenario = {"groups": 8, "trials": 50, "agents": agents | {"choice_bias": choice_bias}}
    return socialddm.run(scenario | task).trials


def outcome(trials, model=MODEL, **options):
    return social_table(Problem(trials, model, Options()), shuffles=99, **options).iloc[0]


def shuffled(trials, seed=0):
    """The coded table, and its rows as they see in one shuffle, or in none."""
    coded = Problem(trials, MODEL, Options()).coded
    rows = coded.rows.copy()
    Shuffler(coded, []).sources(np.random.default_rng(seed) if seed else None).show(rows)
    return coded, rows


def with_displays(trials):
    for arm in "AB":
        chose = (trials.choice == arm).astype(float)
        others = chose.groupby([trials.group, trials.trial]).transform("sum") - chose
        trials[f"seen_{arm}"] = others.groupby([trials.group, trials.participant]).shift()
    return trials


def test_most_apparent_herding_in_real_data_is_a_shared_liking(data_file):
    fit = socialddm.fit(
        data_file("toyokawa2022.csv"), MODEL, pooling="complete", fixed={"initial_value": 0}
    )
    bare, rivalled = (shuffle_test(fit, rivals=r, shuffles=99).iloc[0] for r in ([], "arm_bias"))
    assert bare.gain == pytest.approx(4477.555 - 4336.755, abs=0.01)
    assert bare.gain_shuffled == pytest.approx(77, abs=10)
    assert rivalled.gain == pytest.approx(4262.932 - 4243.555, abs=0.01)
    assert rivalled.gain_shuffled < 3
    assert rivalled.p == 0.01


@pytest.mark.parametrize("choice_bias", [0.15, -0.15])
def test_followers_and_contrarians_are_found(choice_bias):
    found = outcome(study(choice_bias))
    assert found.p == 0.01
    assert found.gain > 3 * found.gain_shuffled


def test_the_real_seating_gives_the_real_sights():
    trials = study(network={"kind": "small-world", "size": 10}, groups=3)
    trials = trials[trials.trial <= 20 + 3 * trials.participant + trials.group]
    coded, rows = shuffled(trials)
    np.testing.assert_array_equal(rows["arms"]["count"], coded.rows["arms"]["count"])
    np.testing.assert_array_equal(rows["richer"], coded.rows["richer"])


@pytest.mark.parametrize("column", ["game", "condition", "site"])
def test_nobody_is_seen_across_conditions(column):
    trials = study()
    odd = trials.group % 2 == 1
    trials = trials.assign(choice=np.where(odd, "A", "B"), **{column: np.where(odd, "x", "y")})
    coded, rows = shuffled(trials.assign(reward=1.0), seed=3)
    same = rows["arms"]["count"][np.arange(len(rows)), rows["choice"]]
    assert (same[~coded.first] == 4).all()


def test_people_keep_their_new_company_through_all_blocks():
    first = study()
    coded, rows = shuffled(pd.concat([first, first.assign(block=2)]), seed=3)
    counts = rows["arms"]["count"]
    np.testing.assert_array_equal(counts[coded.block == 0], counts[coded.block == 1])
    assert (counts != coded.rows["arms"]["count"]).any()


def test_one_group_is_too_few_unless_it_has_a_network():
    lone = outcome(study(0.2, groups=1))
    assert np.isnan(lone.p)
    assert "too few groups" in lone.note
    assert outcome(study(0.2, groups=1, network={"kind": "ring", "size": 30})).p == 0.01


def test_a_part_that_saw_nothing_is_not_tested():
    assert "Nobody saw" in outcome(study(feedback="none")).note


def test_stated_displays_are_rebuilt_or_handed_around():
    plain, stated = outcome(study(0.2)), with_displays(study(0.2))
    assert outcome(stated).gain_shuffled == pytest.approx(plain.gain_shuffled)
    apart = stated.assign(participant=stated.group * 5 + stated.participant).drop(columns="group")
    found = outcome(apart)
    assert "stated displays" in found.note
    assert (found.gain, found.p) == (pytest.approx(plain.gain, abs=1e-4), 0.01)


def test_groups_with_their_own_schedules_are_not_swapped():
    assert "adjacent trials" in outcome(study(game=DRIFTING)).note
    assert "among groups" in outcome(study(game=DRIFTING | {"drift": 0})).note
    for game in (DRIFTING | {"sd": 0}, {"kind": "patches", "quality": [2, 1]}):
        assert np.isnan(outcome(study(game=game)).p)


def test_workers_change_nothing():
    trials = study(0.02)
    pd.testing.assert_series_equal(outcome(trials, workers=1), outcome(trials, workers=2))


def test_a_model_without_social_parts_has_no_rows():
    fit = socialddm.fit(study(), "td", pooling="complete")
    assert fit.social.empty
    with pytest.raises(InputError, match="column 'sight'"):
        shuffle_test(fit, within="sight")


@pytest.mark.slow
def test_each_sight_is_tested_apart_and_a_users_part_too():
    @bias(pull=Bias())
    def proportional(p, arm, me):
        return p.pull * arm.share

    fit = socialddm.fit(study(0.2), "td+proportional+reward_feedback", pooling="complete")
    social = fit.social.set_index("part")
    assert social.p["proportional"] == 0.001
    assert social.gain["reward_feedback"] < 5


@pytest.mark.slow
def test_timed_choices_are_tested():
    agents = {"model": f"{MODEL}+ddm", "learning_rate": 0.5, "choice_bias": 0.2}
    trials = study(agents=agents | {"drift_scale": 3, "a": 1.5, "t0": 0.3})
    assert outcome(trials, f"{MODEL}+ddm").p == 0.01


@pytest.mark.slow
@pytest.mark.parametrize("part", ["choice_feedback", "reward_feedback"])
def test_p_is_uniform_among_people_who_only_act_alike(part):
    agents = {
        "model": "td+arm_bias",
        "learning_rate": {"distribution": "beta", "a": 2, "b": 2},
        "inverse_temperature": {"distribution": "lognorm", "s": 0.5, "scale": 5},
        "arm_bias_B": {"distribution": "normal", "loc": 0.15, "scale": 0.1},
    }
    tables = (study(seed=seed, agents=agents, trials=30) for seed in range(80))
    p = np.array([outcome(t, f"td+{part}", seed=n, gains=False).p for n, t in enumerate(tables)])
    assert (p <= 0.05).sum() <= stats.binom.ppf(0.999, len(p), 0.05)
    assert stats.kstest(p - 0.005, "uniform").pvalue > 0.001
