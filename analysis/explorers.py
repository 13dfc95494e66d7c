"""Explorers and exploiters in Egelman's task, with and without eligibility traces."""

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.figure import Figure

import socialddm
from socialddm import plots

RATE, DECAY = "agents.learning_rate", "agents.trace_decay"
ALONE = {
    "game": "egelman_rising_optimum",
    "network": {"size": 1},
    "trials": 250,
    "record": "agents",
    "agents": [{"model": "td_traces", "learning_rate": 0.1, "initial_value": 0.5}],
}


def simulate() -> dict:
    """With a decay of 0, `td_traces` is `td`."""
    varied = {"agents.inverse_temperature": {"distribution": "lognorm", "s": 0.5, "scale": 20}}
    traces = [{"name": "no traces", DECAY: 0}, {"name": "trace decay 0.9", DECAY: 0.9}]
    grid = {DECAY: [0, 0.5, 0.8, 0.9, 0.95, 0.99], RATE: [0.03, 0.1, 0.3, 0.9]}
    return {
        "people": socialddm.run(ALONE, groups=8000, conditions=traces, **varied),
        "grid": socialddm.run(ALONE, groups=2000, sweep=grid, **varied),
    }


def table(results: dict) -> pd.DataFrame:
    return results["grid"].summary.pivot(index=RATE, columns=DECAY, values="explorer")


def draw(results: dict) -> Figure:
    figure, (game, people, grid) = plt.subplots(1, 3, figsize=(14, 4.3))
    plots.reward_curves(ALONE["game"], ax=game)
    plots.explorers(results["people"], ax=people).legend(loc=(0.38, 0.6))
    plots.sweep(results["grid"].summary, "explorer", DECAY, RATE, ax=grid)
    grid.set(title="Share of explorers", xlabel="Trace decay", ylabel="Learning rate")
    return figure
