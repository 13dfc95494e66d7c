"""Figures that check a fit or a design: predictions, shuffles, recovery and power."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from socialddm.core.cells import level_name
from socialddm.core.errors import InputError, expect, unknown
from socialddm.likelihood.predicting.predictive import Check
from socialddm.plots.style import BLACK, BLUE, GREY, axes, colours, literal, literals

_MOST_CONDITIONS = 8
_MOST_POINTS = 3000
_MEASURES = {
    "reward": "Mean reward",
    "rt": "Mean response time (s)",
    "switched": "Share who switched arm",
    "followed": "Share who followed the majority",
    "missed": "Share who missed the trial",
}


def predicted(check: Check, measure: str | None = None, *, ax: Axes | None = None) -> Axes:
    """The data as points, over the simulations' mean and 95% band. By default, the first arm."""
    expect(check, Check, "what socialddm.predictive_check returns")
    table = check.by_trial
    measure = measure or table["measure"].iloc[0]
    if measure not in set(table["measure"]):
        raise unknown("measure", measure, table["measure"].unique())
    ax, rows = axes(ax), table[table["measure"] == measure]
    keys = list(table.columns[: table.columns.get_loc("measure")])
    cells = list(rows.groupby(keys, observed=True, dropna=False)) if keys else [((), rows)]
    shown = cells[:_MOST_CONDITIONS]
    faint = 0.2 / len(shown) ** 0.6  # so that overlapping bands stay pale
    for (key, own), colour in zip(shown, colours(len(shown)), strict=True):
        label = literal(level_name(key, keys)) if keys else "simulated, with 95% band"
        ax.fill_between(own["trial"], own["low"], own["high"], color=colour, alpha=faint, lw=0)
        ax.plot(own["trial"], own["predicted"], color=colour, lw=2, label=label)
        ax.plot(own["trial"], own["observed"], "o", ms=3, color=colour if keys else BLACK)
    ax.plot([], [], "o", ms=3, color=BLACK, label="data")
    name = _MEASURES.get(measure, f"Share who chose {measure.removeprefix('chose_')}")
    ax.set(xlabel="Trial", ylabel=literal(name))
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    if measure not in ("reward", "rt"):
        ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    cut = f"The first {len(shown)} of {len(cells)} conditions" if len(shown) < len(cells) else None
    _legend(ax, cut)
    return ax


def social_gains(social: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Each part's gain beside its gain with shuffled groups. Give it `fit.social`."""
    expect(social, pd.DataFrame, "the table fit.social")
    ax, y = axes(ax), np.arange(len(social))
    gain, shuffled = social["gain"].astype(float), social["gain_shuffled"].astype(float)
    bars = ax.barh(y - 0.19, gain.fillna(0), 0.36, color=BLUE, label="real groups")
    ax.barh(y + 0.19, shuffled, 0.36, color=GREY, label="shuffled groups")
    ax.bar_label(
        bars, ["untested" if pd.isna(p) else f"p = {p:.2g}" for p in social["p"]], padding=4
    )
    ax.set_yticks(y, literals(social["part"]))
    ax.set(xlabel="Gain in log-likelihood", ylim=(len(y) - 0.2, -0.8))
    ax.margins(x=0.22)
    _legend(ax)
    return ax


def recovered(
    recovery: Any,
    parameter: str,
    model: str | None = None,
    condition: str | None = None,
    *,
    ax: Axes | None = None,
) -> Axes:
    """Estimates against true values. By default, of the first model and condition that fit."""
    rows = _picked(recovery.estimates, parameter=parameter, simulated=model, condition=condition)
    ax, some = axes(ax), rows.head(_MOST_POINTS)
    ax.plot(some["true"], some["estimate"], "o", ms=3.5, mew=0, alpha=0.45, color=BLUE)
    ax.axline((rows["true"].mean(),) * 2, slope=1, color=GREY, ls="--")
    ax.set(xlabel=literal(f"True {parameter}"), ylabel="Estimate")
    return ax


def confusion(recovery: Any, condition: str | None = None, *, ax: Axes | None = None) -> Axes:
    """How often each fitted model won, for each simulated one."""
    table = _picked(recovery.confusion, condition=condition).set_index("simulated")
    ax, shares = axes(ax), table[table.index].to_numpy(float)
    ax.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    for (row, column), share in np.ndenumerate(shares):
        colour = "white" if share > 0.6 else BLACK
        ax.text(column, row, f"{share:.0%}", ha="center", va="center", color=colour, size=13)
    names = literals(name.replace("+", "\n+") for name in table.index)
    ax.set_xticks(range(len(names)), names, size=9)
    ax.set_yticks(range(len(names)), names, size=9)
    ax.set(xlabel="Best fit", ylabel="Simulated")
    return ax


def power(recovery: Any, *, ax: Axes | None = None) -> Axes:
    """The share of studies that found each part, in each condition."""
    table, ax = _picked(recovery.power), axes(ax)
    conditions = pd.Index(table["condition"].unique())
    series = table.groupby(["simulated", "fitted", "part"], sort=False)
    offsets = (np.arange(len(series)) - (len(series) - 1) / 2) * min(0.15, 0.7 / len(series))
    for ((model, _, part), rows), offset, colour in zip(
        series, offsets, colours(len(series)), strict=True
    ):
        y = conditions.get_indexer(rows["condition"]) + offset
        ax.hlines(y, rows["low"], rows["high"], color=colour, lw=2)
        label = literal(f"{part}, in simulated {model}")
        ax.plot(rows["found"], y, "o", color=colour, label=label, clip_on=False)
    for level in (0.05, 0.8):
        ax.axvline(level, color=GREY, ls=":")
    labels = literals(name.replace(", ", "\n") for name in conditions)
    ax.set_yticks(range(len(labels)), labels if len(labels) > 1 else [""], size=9)
    ax.set(xlabel="Studies with p ≤ 0.05", xlim=(-0.02, 1.02), ylim=(len(labels) - 0.5, -0.5))
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    _legend(ax, columns=1)
    return ax


def _picked(table: pd.DataFrame, **wanted: str | None) -> pd.DataFrame:
    """The rows with these values. None stands for the first value that is left."""
    if table.empty:
        raise InputError("This recovery did not include that analysis.")
    for column, value in sorted(wanted.items(), key=lambda item: item[1] is None):
        if value is not None and value not in set(table[column]):
            raise unknown(column, value, table[column].unique())
        table = table[table[column] == (value or table[column].iloc[0])]
    return table


def _legend(ax: Axes, title: str | None = None, columns: int = 2) -> None:
    place: Any = {"loc": "lower center", "bbox_to_anchor": (0.5, 1)}
    ax.legend(frameon=False, ncols=columns, fontsize=9, title=title, **place)
