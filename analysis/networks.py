"""How the network's shape and the group's size change the perils and the pleasures."""

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.figure import Figure

import socialddm

SHAPES, SIZES = ["complete", "ring", "star"], [1, 2, 3, 5, 10, 20, 40]
RULES = ["reward_feedback", "ranked_reward_feedback"]
MEASURES = {
    "Easy game: mean reward": ("perils_of_feedback", "mean_reward"),
    "Hard game: share who find the optimum": ("pleasures_of_feedback", "found_optimum"),
    "Hard game: mean reward": ("pleasures_of_feedback", "mean_reward"),
}


def simulate() -> dict:
    sweep = {"agents.model": [f"td+choice_feedback+{rule}" for rule in RULES]}
    sweep |= {"network.kind": SHAPES, "network.size": SIZES}
    keys = {"groups": 2000, "feedback": "reward", "record": "agents", "sweep": sweep}
    summaries = {}
    for scenario in ("perils_of_feedback", "pleasures_of_feedback"):
        rows = socialddm.run(scenario, **keys).summary
        rule = rows["agents.model"].str.split("+").str[-1].rename("rule")
        summaries[scenario] = rows.set_index([rule, "network.kind", "network.size"]).sort_index()
    return summaries


def table(summaries: dict) -> pd.DataFrame:
    columns = {title: summaries[scenario][name] for title, (scenario, name) in MEASURES.items()}
    return pd.concat(columns).unstack()


def draw(summaries: dict) -> Figure:
    figure, axes = plt.subplots(2, 3, figsize=(12, 6.5), sharex=True, sharey="col")
    for rule, row in zip(RULES, axes, strict=True):
        for (title, (scenario, name)), ax in zip(MEASURES.items(), row, strict=True):
            for shape in SHAPES:
                own = summaries[scenario].loc[rule, shape]
                ax.plot(own[name], "o-", markersize=4, label=shape)
                ax.fill_between(own.index, own[f"{name}_low"], own[f"{name}_high"], alpha=0.2)
            ax.axhline(own[name][1], color="0.5", linestyle=":", label="alone")
            ax.set(xscale="log", title=title if rule == RULES[0] else "")
            ax.set_xticks(SIZES, SIZES)
            ax.minorticks_off()
        row[0].set_ylabel(rule)
    axes[1, 0].legend(ncols=2)
    figure.supxlabel("Agents in a group", fontsize=11)
    return figure
