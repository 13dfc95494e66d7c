"""The README's figure: what seeing the others' rewards does in an easy game and in a hard one."""

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

import socialddm

LINES = {"none": ("Seeing nothing", "#0072B2"), "reward": ("Seeing others' rewards", "#D55E00")}


def simulate() -> dict:
    keys = {"groups": 20_000, "feedback": list(LINES), "record": "agents"}
    return {name: socialddm.run(f"{name}_of_feedback", **keys) for name in ("perils", "pleasures")}


def table(results: dict) -> pd.DataFrame:
    summaries = {name: result.summary.set_index("feedback") for name, result in results.items()}
    return pd.concat(summaries)[["mean_reward", "found_optimum"]]


def draw(results: dict) -> Figure:
    figure, (easy, hard) = plt.subplots(1, 2, figsize=(10.5, 3.8))
    for ax, name, measure in ((easy, "perils", "reward"), (hard, "pleasures", "found_optimum")):
        lines = results[name].by_trial.pivot(index="trial", columns="feedback", values=measure)
        for feedback, (label, colour) in LINES.items():
            ax.plot(lines[feedback], color=colour, linewidth=2.5)
            words = {"color": colour, "ha": "right", "fontsize": 12, "textcoords": "offset points"}
            ax.annotate(label, (150, lines[feedback].iloc[-1]), (0, 8), **words)
        ax.set(xlabel="Trial", xlim=(0, 150))
    easy.set(title="Perils: less reward in an easy game", ylabel="Mean reward")
    easy.set_ylim(top=0.88)
    hard.set(title="Pleasures: more find a hidden optimum", ylim=(0, 0.26))
    hard.set_ylabel("Agents who have found it")
    hard.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    figure.supxlabel("Each line is 20,000 simulated groups of five.", color="0.4", fontsize=9)
    return figure
