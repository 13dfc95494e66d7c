"""Mesa and the ensemble agree, and the Mesa model behaves as Mesa's users expect."""

import mesa
import networkx as nx
import numpy as np
import pandas as pd
import pytest

import socialddm
from socialddm.bandit import BanditAgent, GroupBandit

SOCIAL = {
    "model": "td+choice_feedback+reward_feedback",
    "learning_rate": {"distribution": "beta", "a": 9, "b": 1},
    "inverse_temperature": 5,
    "choice_bias": [0.3, -0.2, 0.1],
    "reward_bias": 0.5,
}
TIMED = {"model": "td+choice_feedback+ddm", "learning_rate": 0.3, "drift_scale": 2, "a": 2}
TIMED |= {"t0": 0.3, "choice_bias": 0.3}
FLAT = {"learning_rate": 0.5, "inverse_temperature": 4, "trials": 12}

CASES = {
    "complete": {},
    "choices only": {"feedback": "choice", "game": "complex_rising_optimum"},
    "rewards only": {
        "feedback": "reward",
        "game": {"kind": "matching_shoulders", "mirrored": True},
    },
    "directed": {"network": nx.DiGraph([("ann", "bo"), ("bo", "cy"), ("ann", "cy")])},
    "a network each": {"network": {"kind": "small-world", "size": 12, "rewiring": 0.5}},
    "more than a block": {"network": {"kind": "scale-free", "size": 40}, "groups": 3},
    "alone": {"network": {"size": 1}},
    "drifting": {"game": {"kind": "gaussian", "means": [1, 0], "drift": 0.2, "reverse_every": 9}},
    "bernoulli": {"game": {"kind": "bernoulli", "means": [0.7, 0.4]}, "groups": 2},
    "patches": {"game": {"kind": "patches", "quality": [1, 3]}},
    "patches, few groups": {"game": {"kind": "patches", "quality": [1, 3]}, "groups": 2},
    "demonstrator": {"agents": [{"count": 2, "script": "AAB"}, SOCIAL]},
    "long window": {"game": {"kind": "converging_gaussians", "window": 60}, "trials": 80},
    "mixed and timed": {"agents": [TIMED | {"count": 3}, SOCIAL], "deadline": 1.2},
}


@pytest.mark.parametrize("case", CASES)
def test_mesa_and_the_ensemble_agree(case):
    scenario = {"seed": 7, "groups": 9, "trials": 30, "agents": [SOCIAL]} | CASES[case]
    compiled, stepped = (socialddm.run(scenario, engine=name) for name in ("ensemble", "mesa"))
    for table in compiled.tables:
        pd.testing.assert_frame_equal(getattr(compiled, table), getattr(stepped, table), rtol=1e-9)
    assert compiled.trials.choice.nunique() == 2
    assert compiled.trials.choice.isna().any() == (case == "mixed and timed")


def test_a_group_is_the_same_among_few_or_many_and_replays_in_mesa():
    keys = {"seed": 3, "trials": 40, "agents": [SOCIAL]}
    many = socialddm.run(keys, groups=21_000, record="agents", workers=2).agents
    pd.testing.assert_frame_equal(many, socialddm.run(keys, groups=21_000, workers=1).agents)
    pd.testing.assert_frame_equal(many[:10], socialddm.run(keys, groups=2).agents)
    model = GroupBandit(group=20_000, **keys)
    model.run_model()
    earned = model.trials.groupby("participant").reward.mean()
    np.testing.assert_allclose(earned, many.query("group == 20_000").mean_reward)


def test_batch_run_reports_the_last_trial():
    parameters = FLAT | {"game": ["converging_gaussians", "matching_shoulders"]}
    seeds = {"rng": [1, 2]}
    if "rng" in mesa.batch_run.__code__.co_varnames:
        rows = mesa.batch_run(GroupBandit, parameters, display_progress=False, **seeds)
    else:
        rows = mesa.batch_run(GroupBandit, parameters | seeds, display_progress=False)
    rows = pd.DataFrame(rows)
    assert len(rows) == 2 * 2 * 5 and (rows.trial == 12).all()
    model = GroupBandit(rng=2, game="matching_shoulders", **FLAT)
    model.run_model()
    last = rows.query("game == 'matching_shoulders' and rng == 2")
    assert list(last.reward) == [agent.reward for agent in model.players]


def test_an_edge_runs_from_the_seen_to_the_seeing():
    model = GroupBandit(network=nx.DiGraph([("leader", "follower")]), **FLAT)
    leader, follower = model.players
    assert (leader.neighbours, follower.neighbours) == ([], [leader])
    assert list(follower.cell.neighborhood.agents) == [leader]


def test_subclasses_can_change_choices_and_pay():
    class Stubborn(BanditAgent):
        def choose(self):
            return 1 if self.participant == 0 else super().choose()

    class Taxed(GroupBandit):
        agent_class = Stubborn

        def pay(self, agent):
            return super().pay(agent) - 10

    model = Taxed(rng=1, **FLAT)
    model.run_model()
    table = model.trials
    assert set(table.query("participant == 0").choice) == {"B"}
    assert table.reward.between(-10, -9).all()
    assert len(model.datacollector.get_model_vars_dataframe()) == 13


@pytest.mark.parametrize("arms", [3, 16])
def test_the_engines_agree_with_few_arms_in_registers_and_many_in_memory(arms):
    game = {"kind": "bernoulli", "means": np.linspace(0.1, 0.9, arms).tolist(), "drift": 0.05}
    agent = SOCIAL | {"model": "td+choice_feedback+reward_feedback+stickiness", "stickiness": 0.2}
    scenario = {"groups": 9, "trials": 20, "game": game, "agents": agent}
    compiled, stepped = (socialddm.run(scenario, engine=name) for name in ("ensemble", "mesa"))
    pd.testing.assert_frame_equal(compiled.trials, stepped.trials)
    pd.testing.assert_frame_equal(compiled.agents, stepped.agents)


def test_a_result_replays_a_group_by_its_number_in_the_tables():
    result = socialddm.run("perils_of_feedback", groups=3, trials=20)
    expected = result.trials.query("group == 10")
    columns = ["group", "participant", "trial", "reward"]
    assert (result.replay(10).trials[columns].to_numpy() == expected[columns].to_numpy()).all()
    assert result.replay(10, finish=False).trial == 0
    with pytest.raises(socialddm.InputError, match="from 0 to 11"):
        result.replay(12)


def test_a_model_takes_its_settings_by_name_and_has_trials_from_the_start():
    model = GroupBandit(settings=GroupBandit(**FLAT).settings, group=3)
    assert model.trials.empty
    model.step()
    assert model.trials.group.tolist() == [3] * 5
