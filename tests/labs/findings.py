"""What each lab shows. A function runs in the lab's kernel, after its last cell, on its variables.

It yields the bold numbers of the lab's section in docs/teaching.md, in order, working the exercises
on the way. It asserts what the lab and that page say in words.
"""

import numpy as np

from socialddm import ddm, design, fit, run
from socialddm.foraging import theory


def by(result, key, measure="reward"):
    return result.summary.set_index(key)[measure]


def swept(scenario, key, values, **keys):
    return run(scenario, sweep={key: values}, **keys).summary.set_index(key)


def lab1(lab):
    yield from (lab.model.reward, lab.many.summary.reward[0], lab.many.agents.reward.min())
    yield lab.longer.summary.reward[1]
    yield from lab.longer.summary.steps_per_target
    scales = by(lab.scales, "forager.scale")
    yield from (scales.idxmax(), scales[0.1], scales[8])
    yield from by(lab.own, "forager.long")[[1, 8]]

    yield from run("search_seeds").agents.reward.agg(["min", "max"])
    yield swept("search_scale", "forager.scale", [8], walls="reflecting").reward[8]
    yield from swept(lab.scenario, "forager.patience", [0, 20, 100]).reward
    levy = run("search_levy").summary.set_index("forager.exponent")
    yield from levy[["targets_per_distance", "reward"]].idxmax()


def lab2(lab):
    p, sides = {"v": 1.0, "a": 1.5, "t0": 0.25}, ["upper", "lower"]
    assert ddm.quantile(0.5, **p) < ddm.mean_rt(**p)
    assert np.isclose(*ddm.mean_rt(sides, **p))
    yield from (100 * ddm.choice_probability(**p), ddm.mean_rt(**p))
    yield from 100 * lab.doubled.summary.upper_share[1:]
    yield from lab.doubled.summary.mean_rt[1:]
    yield from ddm.mean_rt(sides, **p, z=0.3)
    yield from 100 * (1 - lab.tests.saving.iloc[[0, -1]])

    yield ddm.mean_rt(**p | {"v": 0})
    yield from ddm.mean_rt(sides, **p, sv=1.5)
    yield from 100 * np.exp(ddm.logsf(1.0, **p | {"a": [1.5, 3]}))
    assert np.isclose(ddm.choice_probability(v=1, a=np.log(99)), 0.99)
    yield from (np.log(99), ddm.mean_rt(**p | {"a": np.log(99)}))


def lab3(lab):
    key = "forager.threshold"
    narrow, wide = by(lab.narrow, key), by(lab.wide, key)
    assert narrow.is_monotonic_decreasing
    yield from lab.sniffing.summary.reward[[1, 0, 2]]
    yield from (*narrow[[0.1, 4]], wide.idxmax(), wide.max(), *wide[[0.1, 4]])
    yield from by(lab.wide, key, "distance")[[0.1, 4]]

    for scenario in ("scent_drift", "scent_wide_drift"):
        yield from run(scenario).summary.reward.iloc[[0, -1]]
    assert by(lab.wide, key, "death").idxmin() == wide.idxmax()
    yield 100 * by(lab.wide, key, "death").min()
    assert wide.max() < lab.sniffing.summary.reward[1]
    yield run("scent_gradient", **{"scent.noise": 300}).summary.reward[1]
    yield run("scent_wide_threshold", **{"scent.noise": 300}).summary.reward.max()


def lab4(lab):
    trade = lab.trade.summary
    yield from 100 * trade.upper_share.diff().iloc[[1, -1]]
    yield from trade.mean_rt.diff().iloc[[1, -1]]
    yield from ddm.optimal_threshold(v=lab.drifts, **lab.task)
    yield from lab.kept[["hasty", "careful"]]
    people = lab.points.groupby("participant")
    assert people.get_group("optimal").distance.abs().max() < 0.01
    assert people.get_group("careful").distance.min() > 0.02
    yield from people.reward_rate.mean()[["careful", "optimal"]]

    wary = ddm.optimal_threshold(v=1, penalty=5, **lab.task)
    yield from (lab.best, wary, 100 * ddm.choice_probability(v=1, a=wary))
    yield ddm.optimal_threshold(v=1, interval=0.2, t0=0.3)
    assert ddm.fit_curves(people.get_group("careful")).curve.iloc[-1] == "optimal"


def lab5(lab):
    assert np.diff(by(lab.easy, "feedback", "allocation_variance")[["none", "reward"]]) > 0
    yield from lab.easy.summary.mean_reward
    yield from 100 * lab.hard.summary.found_optimum
    yield from lab.paid.summary.mean_reward[::-1]
    yield from last_rewards(lab.paid)[["reward", "none"]]

    trap, easy = "pleasures_of_feedback", "perils_of_feedback"
    yield from 100 * swept(trap, "network.size", [2, 5, 20], feedback="reward").found_optimum
    yield from swept(easy, "agents.choice_bias", [0, 0.3, 1], feedback="choice").mean_reward
    noisy = swept(trap, "agents.inverse_temperature", [1], feedback="none")
    yield from (100 * noisy.found_optimum[1], noisy.mean_reward[1])
    long = run(trap, feedback=["none", "reward"], groups=2000, trials=1500, record="agents")
    yield from last_rewards(long)[["none", "reward"]]
    yield from 100 * run("follow_the_demonstrator").summary.best_arm_share[::-1]


def last_rewards(result):
    return result.by_trial.groupby("feedback").tail(30).groupby("feedback").reward.mean()


def lab6(lab):
    leaving = lab.leaving.summary
    yield leaving.stay[leaving.intake_rate.idxmax()]
    yield from lab.together.summary.stay[[3, 0]]
    yield from lab.feeding.patches.foragers
    yield from lab.roles.summary.producers
    payoffs = lab.roles.payoffs.query("revision == 'compare'").set_index("producers")
    yield from payoffs.producer_payoff[[4, 10]]
    watching = lab.watching.summary
    assert (watching.joiner_reward > watching.searcher_reward).sum() == 8  # every mixed group
    yield from (*watching.reward[[0, 5, 6, 11]], watching.searcher_reward[10])
    orders = 100 * lab.deciding.orders.set_index(["social_drift", "order"]).accuracy
    yield from orders[[(0.5, 1), (0.5, 10), (2, 10)]]

    yield theory.best_stay(5, 20)
    yield run("where_to_feed", **{"agents.inverse_temperature": 20}).patches.foragers[0]
    yield from run("find_or_join", finders_share=6).summary.producers
    variance = run("sharing_evidence").evidence.query("coupling == 1").variance
    yield from (variance.iloc[0], variance.iloc[1:].mean())


def lab7(lab):
    assert "SIMULATED" in lab.source
    assert lab.fit.model == "td+choice_feedback"
    bic = lab.comparison.table.set_index("model").bic
    assert np.isclose(bic["td"], bic["td+reward_feedback"], atol=0.01)  # it saw no rewards
    yield bic["td"] - bic.min()
    yield from lab.fit.estimates.iloc[0][[*lab.truth, "mean_likelihood"]]
    yield from lab.recovered.learning_rate.quantile([0.05, 0.95])

    longer = run(lab.players, groups=20, seed=2, trials=600)
    estimates = fit(longer, "td+choice_feedback", pooling="none").estimates
    yield from estimates.learning_rate.quantile([0.05, 0.95])
    yield fit(lab.clones, "td", pooling="none").estimates.inverse_temperature.median()


def lab8(lab):
    # Particles' paths differ a little between machines, so the page gives ranges for some numbers.
    first = lab.experiment.trials.iloc[0]
    assert abs(first.later / (1 + np.exp(-4.5) * first.delay) - first.now) < 10
    logk = lab.experiment.history.query("parameter == 'logk'")
    width = (logk.high - logk.low).to_numpy()
    assert width[0] / width[-1] > 20
    yield logk["mean"].iloc[-1]
    errors = lab.study.summary().loc["logk"].rmse
    yield from errors[["adaptive", "questionnaire", "random"]]
    rows = lab.study.history.query("parameter == 'logk' and method == 'adaptive'")
    by_trial = ((rows["mean"] - rows.truth) ** 2).groupby(rows.trial).mean() ** 0.5
    yield (by_trial < errors["questionnaire"]).idxmax()

    experiment = design.delay_discounting(max_trials=20, seed=1)
    unusual = design.simulate(experiment, 10, population={"logk": -1.0})
    yield unusual.estimates.query("parameter == 'logk' and method == 'adaptive'")["mean"].median()
    stopping = design.delay_discounting(max_trials=100, stop_at_sd={"logk": 0.15})
    trials = design.simulate(stopping, 20).summary().loc["logk"].trials
    assert trials["random"] > 5 * trials["adaptive"]
    yield trials["adaptive"]
