"""The gain in prediction (%) from modelling feedback, on the simulated full experiment."""

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.figure import Figure

import socialddm

MODELS = ["td", "td+choice_feedback+reward_feedback"]
PEOPLE = {
    "As shipped: a mean choice bias of 0.05": {},
    "Stronger herding: a mean choice bias of 0.3": {"agents.choice_bias.loc": 0.3},
}


def simulate() -> dict:
    """Each cell is fitted apart, or a poor model of one would spoil the baseline of the others."""
    options = {"pooling": "complete", "by": ["game", "feedback"], "fixed": {"initial_value": 0.5}}
    return {
        name: socialddm.compare(
            socialddm.run("full_experiment", **keys).trials, MODELS, folds=0, **options
        ).gains
        for name, keys in PEOPLE.items()
    }


def table(gains: dict) -> pd.DataFrame:
    def percentages(rows: pd.DataFrame) -> pd.DataFrame:
        rows = rows.assign(percent=100 * rows.gain / rows.baseline_mean_likelihood)
        return rows.pivot(index="game", columns="feedback", values="percent").round(2) + 0  # no −0

    return pd.concat({name: percentages(rows) for name, rows in gains.items()})


def draw(gains: dict) -> Figure:
    figure, axes = plt.subplots(1, 2, figsize=(12, 4.3), sharey=True)
    for name, ax in zip(gains, axes, strict=True):
        rows = table(gains).loc[name].rename(lambda game: game.replace("_", "\n", 1))
        rows.rename(lambda game: game.replace("_", " ")).plot.bar(ax=ax, rot=0, legend=False)
        ax.axhspan(19, 26, color="0.9", zorder=0)
        ax.set(title=name, xlabel="", ylabel="Gain in mean likelihood over td (%)")
    axes[0].text(-0.4, 22.5, "Reported for people", color="0.35", va="center")
    axes[0].legend(title="Feedback", ncols=4, loc="center")
    return figure
