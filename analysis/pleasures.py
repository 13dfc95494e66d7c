"""The pleasures of feedback: who finds the simple rising optimum, and how many in each group."""

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.figure import Figure

import socialddm
from analysis.perils import RULES
from socialddm import plots


def simulate() -> dict:
    return {
        rule: socialddm.run("pleasures_of_feedback", groups=8000, record="agents", **keys)
        for rule, keys in RULES.items()
    }


def table(results: dict) -> pd.DataFrame:
    def measures(result) -> pd.DataFrame:
        summary = result.summary.set_index("feedback")[["found_optimum", "mean_reward"]]
        rewards = result.by_trial.pivot(index="trial", columns="feedback", values="reward")
        finders = result.finders.pivot(index="feedback", columns="finders", values="share")
        return summary.assign(late=rewards.loc[121:].mean()).join(finders)

    return pd.concat({rule: measures(result) for rule, result in results.items()})


def draw(results: dict) -> Figure:
    figure, axes = plt.subplots(3, 3, figsize=(12, 8.5), sharey="row")
    for (rule, result), (top, middle, bottom) in zip(results.items(), axes.T, strict=True):
        plots.found_optimum(result, ax=top).set(title=rule, ylim=(0, 1), ylabel="Have found it")
        plots.finders(result, ax=middle).set(xlim=(-0.5, 5.5), ylim=(0, 1))
        plots.reward_over_time(result, ax=bottom).set(ylim=(0.33, 0.87))
    for ax in axes.flat[1:]:
        ax.get_legend().remove()
    return figure
