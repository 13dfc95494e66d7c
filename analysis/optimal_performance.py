"""The optimal performance curve and its rivals, fitted to two kinds of simulated people."""

from itertools import count

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from socialddm import ddm, plots

INTERVAL, T0 = 1.7, 0.3
DRIFTS = np.geomspace(0.2, 5, 12)
# How much longer than it is they suppose the delay between decisions might be
UNCERTAINTIES = {"Maximise the reward rate": 0.0, "Allow for a delay 50% longer": 0.5}


def simulate() -> dict:
    seeds = count(1)

    def session(v: float, alpha: float) -> pd.DataFrame:
        a = ddm.optimal_threshold(v=v, interval=(INTERVAL + T0) * (1 + alpha))
        trials = ddm.simulate(20_000, v=v, a=a, t0=T0, seed=next(seeds))
        return trials.assign(v=v, correct=trials["choice"] == "upper")

    return {
        name: ddm.performance(
            pd.concat(session(v, alpha) for v in DRIFTS), ["v"], interval=INTERVAL, t0=T0
        )
        for name, alpha in UNCERTAINTIES.items()
    }


def table(points: dict) -> pd.DataFrame:
    fits = {name: ddm.fit_curves(own).set_index("curve") for name, own in points.items()}
    return pd.concat(fits)[["value", "se", "rmse", "aic"]]


def draw(points: dict) -> Figure:
    figure, axes = plt.subplots(1, 2, figsize=(13.5, 5))
    for (name, own), ax in zip(points.items(), axes, strict=True):
        fits = ddm.fit_curves(own).sort_values("curve")  # for the same colours in both
        plots.performance_plane(own, fits, ax=ax).set(title=name, ylim=(0, 0.38))
        ax.collections[0].set(color="white", edgecolor="black", linewidth=1, alpha=1, zorder=4)
    return figure
