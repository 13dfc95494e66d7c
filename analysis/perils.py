"""The perils of feedback: allocation variance and reward over time, in converging Gaussians."""

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.figure import Figure

import socialddm
from socialddm import plots

HELD = {"agents.model": "td+choice_feedback+held_reward_feedback", "agents.reward_bias": 0.3}
RULES = {
    "Redrawn bias of 1": {},
    "Redrawn bias of 0.3": {"agents.reward_bias": 0.3},
    "Held bias of 0.3": HELD,
}
HERDING = {"Redrawn 1, choice bias 0.3": {"agents.choice_bias": 0.3}}


def simulate() -> dict:
    return {
        rule: socialddm.run("perils_of_feedback", groups=8000, record="agents", **keys)
        for rule, keys in (RULES | HERDING).items()
    }


def table(results: dict) -> pd.DataFrame:
    def measures(result) -> pd.DataFrame:
        rewards = result.by_trial.pivot(index="trial", columns="feedback", values="reward")
        summary = result.summary.set_index("feedback")[["allocation_variance", "mean_reward"]]
        return summary.assign(early=rewards.loc[21:50].mean(), late=rewards.loc[121:].mean())

    return pd.concat({rule: measures(result) for rule, result in results.items()})


def draw(results: dict) -> Figure:
    figure, axes = plt.subplots(2, 4, figsize=(13, 5.8), sharey="row", height_ratios=[1, 2])
    for (rule, result), (top, bottom) in zip(results.items(), axes.T, strict=True):
        plots.sweep(result.summary, "allocation_variance", "feedback", ax=top)
        top.set(title=rule, xlim=(0, 0.02), xticks=[0, 0.01, 0.02])
        plots.reward_over_time(result, ax=bottom)
        bottom.get_legend().remove()
    for ax in axes[:, 1:].flat:
        ax.set_ylabel("")
    axes[1, 0].set_ylim(0.79, 0.88)
    axes[1, 0].legend(loc="lower right")
    return figure
