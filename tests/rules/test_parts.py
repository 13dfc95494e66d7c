"""Every part against a separate, naive reading of its rule; and users' own parts."""

import itertools
import math
import random

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import socialddm
from socialddm import InputError
from socialddm.rules import Bias, Parameter, Rate, bias, learning, load_parts, mixture
from socialddm.rules.model import Model
from socialddm.rules.part import PARTS

VALUES = {
    "learning_rate": 0.3, "gain_rate": 0.5, "loss_rate": 0.1, "forgetting": 0.2, "trace_decay": 0.6,
    "inverse_temperature": 3.0, "initial_value": 0.4, "choice_bias": 0.3, "reward_bias": 0.5,
    "arm_bias_B": 0.2, "arm_bias_C": -0.1, "stickiness": 0.15, "best_bias": 0.4, "copying": 0.3,
    "conformity": 2.0, "shaping_rate": 0.2, "observation_rate": 0.25,
}  # fmt: skip
MODELS = [
    "td+choice_feedback+reward_feedback",
    "td_first_for_all+conformity+arm_bias",
    "td_asymmetric+ranked_reward_feedback+stickiness",
    "td_forgetting+held_reward_feedback+value_shaping",
    "td_traces+copy_best+observation",
]
ARMS = "ABC"
GRAPH = nx.DiGraph([(0, 1), (1, 0), (2, 0), (3, 0), (4, 0), (0, 2), (3, 2), (4, 2), (1, 3)])


def naive_log_likelihood(trials, model, me):
    """One person's, summing over every sequence of hidden arms by brute force."""
    p, parts = VALUES, set(model.split("+"))
    played = {
        (row.participant, row.trial): (ARMS.index(row.choice), row.reward)
        for row in trials.itertuples()
    }
    w, trace, last, steps = np.full(3, p["initial_value"]), np.zeros(3), None, []
    for t in range(1, trials.trial.max() + 1):
        seen = [played[other, t - 1] for other in GRAPH.pred[me] if (other, t - 1) in played]
        n = np.bincount([k for k, _ in seen], minlength=3)
        richer = sum(r > played[me, t - 1][1] for _, r in seen) if (me, t - 1) in played else 0
        for k in np.flatnonzero(n):
            if "value_shaping" in parts:
                w[k] += p["shaping_rate"] * n[k] / len(seen) * (trials.reward.max() - w[k])
            if "observation" in parts:
                w[k] += p["observation_rate"] * (np.mean([r for j, r in seen if j == k]) - w[k])
        if (me, t) not in played:
            steps.append((richer > 0, np.ones(3)))
            continue
        drive, (choice, reward) = w.copy(), played[me, t]
        if "choice_feedback" in parts and sorted(n)[-1] > sorted(n)[-2]:
            drive[n.argmax()] += p["choice_bias"]
        if "arm_bias" in parts:
            drive += [0, p["arm_bias_B"], p["arm_bias_C"]]
        if "stickiness" in parts and last is not None:
            drive[last] += p["stickiness"]
        if "copy_best" in parts and richer:
            best = [k for k, r in seen if r == max(r for _, r in seen)]
            drive += p["best_bias"] * np.bincount(best, minlength=3) / len(best)
        push = p["reward_bias"] * (richer > 0) * any("reward_feedback" in part for part in parts)
        push *= richer / max(len(seen), 1) if "ranked_reward_feedback" in parts else 1
        odds = np.exp(p["inverse_temperature"] * (drive + push * np.eye(3)))
        chances = odds / odds.sum(axis=1, keepdims=True)
        if "conformity" in parts and seen:
            weights = (n + 0.1) ** p["conformity"]
            chances = (1 - p["copying"]) * chances + p["copying"] * weights / weights.sum()
        steps.append((richer > 0, chances[:, choice]))

        error, chosen = reward - w[choice], np.arange(3) == choice
        trace = p["trace_decay"] * trace + chosen
        if "td_asymmetric" in parts:
            w[choice] += error * (p["gain_rate"] if error > 0 else p["loss_rate"])
        elif "td_traces" in parts:
            w += p["learning_rate"] * trace * error
        elif "td_first_for_all" in parts and last is None:
            w += p["learning_rate"] * (reward - w)
        else:
            w[choice] += p["learning_rate"] * error
        if "td_forgetting" in parts:
            w[~chosen] += p["forgetting"] * (p["initial_value"] - w[~chosen])
        last = choice
    total = 0
    for behind, spell in itertools.groupby(steps, key=lambda step: step[0]):
        chances = np.array([chance for _, chance in spell])
        held = behind and "held_reward_feedback" in parts
        total += np.log(chances.prod(axis=0).mean() if held else chances.mean(axis=1)).sum()
    return total


@pytest.mark.parametrize("model", MODELS)
def test_the_likelihood_follows_each_rule_with_three_arms_and_missed_trials(model):
    game = {"kind": "bernoulli", "means": [0.6, 0.5, 0.3]}
    agents = {"model": "td", "learning_rate": 0.3, "inverse_temperature": 2}
    keys = {"game": game, "network": GRAPH, "agents": [agents], "groups": 1, "trials": 60}
    trials = socialddm.run(keys).trials
    trials["reward"] += np.random.default_rng(1).integers(0, 3, len(trials)) / 2  # with ties
    answered = trials.sample(frac=0.85, random_state=1)
    expected = sum(naive_log_likelihood(answered, model, person) for person in GRAPH)

    values = {name: VALUES[name] for name in Model(model).parameters(ARMS)}
    assert socialddm.log_likelihood(answered, model, **values) == pytest.approx(expected, rel=1e-12)
    trials.loc[~trials.index.isin(answered.index), ["choice", "reward"]] = np.nan
    assert socialddm.log_likelihood(trials, model, **values) == pytest.approx(expected, rel=1e-12)


CHECKED = [*MODELS, "ddm+choice_feedback_start"]


@pytest.mark.parametrize("model", CHECKED)
def test_our_parts_pass_the_checker(model):
    assert socialddm.check_part(*model.split("+")) is None


def test_every_part_of_ours_is_checked():
    checked = {part.name for model in CHECKED for part in Model(model).parts}
    assert checked == {name for name, part in PARTS.items() if part.built_in}


def changes_the_arm(p, arm, me):
    arm.value += 1
    return 0.0


def draws(p, arm, me):
    return random.random()


def misspells(p, arm, me):
    return p.size * arm.lead


def divides_by_a_bound(p, arm, me):
    return arm.value / p.size


def forgets_to_return(p, arm, me):
    p.size * arm.leads


def cannot_compile(p, arm, me):
    return float(str(p.size).strip("x")) * math.comb(3, 1)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        (changes_the_arm, "may only read"),
        (draws, "two answers to one question"),
        (misspells, "lead"),
        (divides_by_a_bound, "when size is 0"),
        (forgets_to_return, "must return a number, not None"),
        (cannot_compile, "could not be compiled"),
    ],
)
def test_the_checker_says_what_is_wrong(formula, message):
    with pytest.raises(InputError, match=message):
        socialddm.check_part(bias(size=Parameter(0, 1))(formula))


@pytest.mark.parametrize("engine", ["ensemble", "mesa"])
def test_a_part_that_gives_nan_stops_a_simulation(engine):
    @bias()
    def undefined_late(p, arm, me):
        return math.nan if me.answers == 7 else 0.0

    agents = {"model": "td+undefined_late", "learning_rate": 0.5, "inverse_temperature": 1}
    with pytest.raises(InputError, match="gave NaN"):
        socialddm.run({"agents": [agents], "groups": 1}, engine=engine)


def test_a_mixtures_share_must_be_a_probability():
    @mixture(size=Parameter(0, 5))
    def too_often(p, arm, me):
        return p.size, arm.count

    with pytest.raises(InputError, match="one probability"):
        socialddm.check_part(too_often)


def test_a_part_from_a_file_is_simulated_and_fitted(tmp_path):
    (tmp_path / "mine.py").write_text(
        "from socialddm.rules import Bias, Rate, bias\n"
        "def mix(old, new, rate):\n"
        "    return old + rate * (new - old)\n"
        "def habit(p, arm, me):\n"
        "    return mix(arm.memory, arm.chosen, p.habit_rate)\n"
        "@bias(memory=habit, habit_rate=Rate(), habit_bias=Bias())\n"
        "def choice_kernel(p, arm, me):\n"
        "    return p.habit_bias * arm.memory\n"
    )
    assert load_parts(tmp_path / "mine.py") == ["choice_kernel"]
    truth = {"learning_rate": 0.4, "inverse_temperature": 5, "habit_rate": 0.2, "habit_bias": 0.3}
    trials = socialddm.run({"agents": [{"model": "td+choice_kernel"} | truth], "groups": 30}).trials
    found = socialddm.fit(trials, "td+choice_kernel", pooling="complete").estimates.iloc[0]
    for name, value in truth.items():
        assert found[name] == pytest.approx(value, abs=3.5 * found[f"{name}_se"])


def test_a_changed_constant_is_not_answered_by_old_code():
    names = {"learning": learning, "Rate": Rate, "GAIN": 1.0, "__name__": "__main__"}
    code = "@learning(learning_rate=Rate())\ndef scaled(p, arm, me):\n"
    exec(code + "    return arm.value + GAIN * p.learning_rate * arm.error", names)

    def choices(model, rate):
        agents = {"model": model, "learning_rate": rate, "inverse_temperature": 9}
        return list(socialddm.run({"agents": [agents], "groups": 1}).trials.choice)

    assert choices("scaled", 0.5) == choices("td", 0.5)
    names["GAIN"] = 0.25
    assert choices("scaled", 0.5) == choices("td", 0.125) != choices("td", 0.5)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("choice_feedback", "has no learning part"),
        ("td+td_traces", "one learning part"),
        ("td+softmax+ddm", "one choice part"),
        ("td+reward_feedback+held_reward_feedback", "one part with a hidden arm"),
        ("td+choice_feedback_start", "needs a timed choice"),
        ("td+conformity+ddm", "says nothing of times"),
        ("td+", "Unknown part ''"),
    ],
)
def test_parts_that_do_not_join(name, message):
    with pytest.raises(InputError, match=message):
        Model(name)


def test_our_parts_cannot_be_replaced():
    def stickiness(p, arm, me):
        return 0.0

    with pytest.raises(InputError, match="already a part called stickiness"):
        bias(stickiness=Bias())(stickiness)


@pytest.mark.parametrize("model", MODELS)
def test_probabilities_sum_to_one(model):
    rng = np.random.default_rng(len(model))
    rows = pd.MultiIndex.from_product([range(5), range(1, 21)], names=["participant", "trial"])
    trials = rows.to_frame(index=False).assign(
        group=1, choice=rng.choice(list(ARMS), 100), reward=rng.normal(size=100)
    )
    table = socialddm.fit(trials, model, pooling="complete").by_trial
    np.testing.assert_allclose(table.filter(like="probability_").sum(axis=1), 1, rtol=1e-12)
    np.testing.assert_allclose(np.log(table.choice_probability), table.log_likelihood, atol=1e-9)


def test_what_one_stage_sets_reaches_a_part_at_any_other():
    """Kernels drop fields that no later stage reads, so here each half reads the other's."""

    @bias(regret=Bias())
    def looks_back(p, arm, me):
        past = arm.error + arm.reward * arm.shown + arm.chosen * (me.error + me.allocation)
        return p.regret * past / (1 + me.answers)

    @learning(learning_rate=Rate())
    def learns_in_company(p, arm, me):
        company = (arm.leads + arm.share + me.seen / 4 + me.behind) / 4
        return arm.value + p.learning_rate * company * arm.error

    socialddm.check_part(looks_back, learns_in_company, regret=4, learning_rate=0.9)


def test_a_part_may_call_a_helper_through_its_module_and_name_a_parameter_as_a_field():
    @bias(share=Bias(), choice_bias=Bias())
    def borrows(p, arm, me):
        return socialddm.rules.social.choice_feedback(p, arm, me) + p.share * arm.chosen

    @bias(share=Bias())
    def shares(p, arm, me):
        return p.share * arm.share

    @bias(share=Bias())
    def keeps_to_itself(p, arm, me):
        return p.share * arm.chosen

    needs = [Model(f"td+{part.__name__}").needs for part in (borrows, shares, keeps_to_itself)]
    assert [each.choices for each in needs] == [True, True, False]
    trials = socialddm.run("perils_of_feedback", groups=1, feedback="choice").trials
    p = {"learning_rate": 0.5, "inverse_temperature": 3, "initial_value": 0, "choice_bias": 0.3}
    expected = socialddm.log_likelihood(trials, "td+choice_feedback", **p)
    assert socialddm.log_likelihood(trials, "td+borrows", share=0, **p) == pytest.approx(expected)
