"""Simulated learners, and their likelihood, written without the package."""

import numpy as np
import pandas as pd
from scipy.special import expit, log_expit

FIXED = {"initial_value": 0.5}


def play(rng, rate, gain, trials=70, **columns):
    """A table of people on a reversing bandit. Parameters are people x (1 or trials)."""
    people = len(rate)
    rate, gain = (
        np.broadcast_to(np.reshape(x, (people, -1)), (people, trials)) for x in (rate, gain)
    )
    values, everyone = np.full((people, 2), 0.5), np.arange(people)
    choices, rewards = np.empty((2, people, trials), int)
    for t in range(trials):
        choice = (rng.random(people) < expit(gain[:, t] * (values[:, 1] - values[:, 0]))).astype(
            int
        )
        reward = rng.random(people) < np.where(choice == t // 25 % 2, 0.75, 0.25)
        values[everyone, choice] += rate[:, t] * (reward - values[everyone, choice])
        choices[:, t], rewards[:, t] = choice, reward
    table = {"participant": everyone[:, None], "trial": np.arange(trials), **columns}
    table |= {"choice": choices, "reward": rewards}
    return pd.DataFrame({k: np.broadcast_to(x, (people, trials)).ravel() for k, x in table.items()})


def population(rng, people, trials=70, means=(-1.0, 1.3), spreads=(1.0, 0.5), **columns):
    """People who are normal in logit learning rate and log inverse temperature, and those."""
    linked = rng.normal(means, spreads, (people, 2))
    return play(rng, expit(linked[:, 0]), np.exp(linked[:, 1]), trials, **columns), linked


def log_likelihoods(trials, logit_rate, log_gain):
    """Each person's, at each of the points that the two parameters broadcast to."""
    found = []
    for _, own in trials.groupby("participant"):
        values, total = [0.5, 0.5], 0.0
        for choice, reward in zip(own.choice, own.reward, strict=True):
            total = total + log_expit(np.exp(log_gain) * (values[choice] - values[1 - choice]))
            values[choice] = values[choice] + expit(logit_rate) * (reward - values[choice])
        found.append(total)
    return np.array(found)
