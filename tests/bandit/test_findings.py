"""Values from a separate NumPy program, and an exact distribution."""

import math

import numpy as np
import pytest
from scipy import stats

import socialddm
from socialddm.rules import Sensitivity, choice

AGENTS = {
    "model": "td+choice_feedback+reward_feedback",
    "learning_rate": 0.9,
    "initial_value": 0.5,
    "choice_bias": 0.05,
}
HELD = {"model": "td+choice_feedback+held_reward_feedback", "reward_bias": 0.3}
COLUMNS = [  # feedback, agents, variance of y, mean reward, share who find the optimum
    ("none", {"reward_bias": 1}, "0.0072", "0.866", "0.013"),
    ("choice", {"reward_bias": 1}, "0.0073", "0.866", "0.004"),
    ("reward", {"reward_bias": 1}, "0.0086", "0.848", "0.22"),
    ("reward", HELD, "0.0147", "0.829", "0.72"),
]


def assert_reproduces(summary, measure, printed):
    """Within the rounding of the printed value, and three standard errors of two such runs."""
    rounding = 0.5 * 10.0 ** -len(printed.split(".")[1])
    error = (summary[f"{measure}_high"] - summary[measure]) / 1.96 * math.sqrt(2)
    assert summary[measure] == pytest.approx(float(printed), abs=rounding + 3 * error)


@pytest.mark.parametrize(("feedback", "own", "variance", "reward", "found"), COLUMNS)
def test_the_perils_and_pleasures_of_feedback(feedback, own, variance, reward, found):
    def summary(temperature, **keys):
        agents = AGENTS | own | {"inverse_temperature": temperature}
        keys |= {"groups": 8000, "feedback": feedback, "agents": [agents], "record": "agents"}
        return socialddm.run(keys).summary.iloc[0]

    easy = summary(3.4, game="converging_gaussians")
    assert_reproduces(easy, "allocation_variance", variance)
    assert_reproduces(easy, "mean_reward", reward)
    hard = summary(10, game="simple_rising_optimum", initial_allocation=0.25)
    assert_reproduces(hard, "found_optimum", found)


def gaussian(y, centre):
    return (math.exp(-((y - centre) ** 2) / 0.08) + 0.3) / 1.3


@choice(inverse_temperature=Sensitivity())
def stewart_gaussians(p, arm, me):
    return p.inverse_temperature * gaussian(me.allocation, 0.4 if arm.index == 0 else 0.6)


@choice(inverse_temperature=Sensitivity())
def stewart_shoulders(p, arm, me):
    y = me.allocation
    return p.inverse_temperature * (0.6 - 0.5 * y if arm.index == 0 else y)


def stationary_law(game, temperature):
    a, b = socialddm.bandit.games.as_game(game).rewards(np.arange(21) / 20)
    gap = temperature * (b - a)
    law = stats.binom.pmf(range(21), 20, 0.5) * (1 + np.exp(gap)) * np.exp(gap[0] - gap.cumsum())
    return law / law.sum()


@pytest.mark.parametrize(
    ("game", "model", "temperature", "mean", "variance"),
    [
        ("converging_gaussians", "stewart_gaussians", 3.4, 0.5, 0.003874),
        ("matching_shoulders", "stewart_shoulders", 5, 0.436277, 0.004637),
    ],
)
def test_a_users_part_reaches_its_exact_stationary_law(game, model, temperature, mean, variance):
    agents = {"model": model, "inverse_temperature": temperature}
    result = socialddm.run({"game": game, "agents": [agents], "groups": 4000, "trials": 200})
    law, y = stationary_law(game, temperature), np.arange(21) / 20
    assert (law @ y, law @ (y - mean) ** 2) == pytest.approx((mean, variance), abs=5e-7)
    if game == "converging_gaussians":
        assert law[10] == pytest.approx(0.324723, abs=5e-7)

    last = result.trials.query("trial == 200").allocation  # independent between agents
    seen = np.bincount(np.rint(last * 20).astype(int).clip(6, 12))[6:]
    expected = np.bincount(np.arange(21).clip(6, 12), law)[6:] * len(last)
    assert stats.chisquare(seen, expected).pvalue > 0.001
