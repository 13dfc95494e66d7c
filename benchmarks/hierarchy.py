"""Partial pooling against cpm-toolbox's empirical Bayes and separate fits, and as people grow."""

import tracemalloc

import numpy as np
from cpm.applications.reinforcement_learning import RLRW
from cpm.hierarchical import EmpiricalBayes
from cpm.optimisation import FminBound, minimise
from stopwatch import once

import socialddm

NAMES = ["learning_rate", "inverse_temperature"]


def simulated(people):
    agents = {
        "model": "td",
        "initial_value": 0.5,
        "learning_rate": {"distribution": "beta", "a": 2, "b": 4},
        "inverse_temperature": {"distribution": "gamma", "a": 8, "scale": 0.5},
    }
    game = {"kind": "bernoulli", "means": [0.75, 0.25], "reverse_every": 25}
    scenario = {"kind": "bandit", "seed": 1, "groups": people // 5, "trials": 70, "game": game}
    result = socialddm.run(scenario | {"agents": [agents]})
    return result.trials, result.agents[NAMES].to_numpy()


def ours(trials, pooling="partial"):
    fit = socialddm.fit(trials, "td", pooling=pooling, fixed={"initial_value": 0.5}, workers=1)
    return fit.coefficients[:, :2]


def theirs(trials, iterations=10):
    """One chain of a few iterations. Its defaults are four chains of up to 1,000."""
    np.random.seed(1)
    choice = trials.choice.cat.codes.astype(int)
    data = trials.assign(ppt=trials.groupby(["group", "participant"]).ngroup())[["ppt"]]
    data = data.assign(arm_left=1, arm_right=2, response=choice, observed=choice)
    data = data.assign(reward_left=trials.reward, reward_right=trials.reward)
    model = RLRW(data[data.ppt == 0], dimensions=2, parameters_settings=[[0.5, 0, 1], [5, 0, 10]])
    optimiser = FminBound(
        model=model,
        data=data.groupby("ppt"),
        number_of_starts=2,
        minimisation=minimise.LogLikelihood.bernoulli,
        prior=True,
        ppt_identifier="ppt",
        approx_grad=True,
    )
    bayes = EmpiricalBayes(optimiser, iteration=iterations, chain=1, quiet=True)
    bayes.optimise()
    last = bayes.fit[bayes.fit.iteration == bayes.fit.iteration.max()]
    return last[["alpha", "temperature"]].to_numpy()


def main():
    small = simulated(10)[0]
    ours(small), theirs(small, 1)  # both compile
    trials, truth = simulated(100)
    jobs = {"partial": ours, "separate": lambda t: ours(t, "none"), "cpm-toolbox": theirs}
    for name, job in jobs.items():
        found, seconds = once(job, trials)
        errors = ((found - truth) ** 2).mean(axis=0)
        print(f"{name:12} {seconds:6.2f} s, squared errors {errors.round(4)}", flush=True)
    for people in (1_000, 10_000):
        trials = simulated(people)[0]
        tracemalloc.start()
        seconds, peak = once(ours, trials)[1], tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(f"{people:,} people: {seconds:.1f} s, {peak / 1e6:.0f} MB", flush=True)


if __name__ == "__main__":
    main()
