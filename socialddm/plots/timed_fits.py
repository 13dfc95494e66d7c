"""How well a timed model fits: its densities over the data, and a quantile-probability plot.

Both pool the people of a fit. `by` names the columns that make conditions; by default they are the
fit's own and the stimulus, or, for a learning model with none, quarters of the predicted choice.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from socialddm.likelihood.predicting.timed_predictions import conditions
from socialddm.likelihood.result import Fit
from socialddm.plots import style

_QUANTILES = (0.1, 0.3, 0.5, 0.7, 0.9)
_FEWEST = 10  # responses for all five quantiles; fewer give the median alone


def fitted_densities(
    fit: Fit,
    by: str | Sequence[str] | None = None,
    *,
    participant: Any = None,
    ax: Axes | None = None,
) -> Axes:
    """A row for each condition: upper responses to the right, and the others to the left."""
    rows, arms = conditions(fit, by, participant), style.literals(fit.problem.arms)
    end = max(np.quantile(row.rts, 0.98) for row in rows) * 1.1
    ax = style.axes(ax)
    for place, row in enumerate(rows):
        bins = np.clip(2.5 * len(row.rts) ** (1 / 3) * end / np.quantile(row.rts, 0.98), 10, 70)
        edges, is_upper = np.linspace(0, end, int(bins) + 1), row.choices == 0
        bars = [
            np.histogram(row.rts[side], edges)[0] / (len(row.rts) * edges[1])
            for side in (is_upper, ~is_upper)
        ]
        lines = [row.densities[0], row.densities[1:].sum(axis=0)]
        tallest = np.max(bars)
        scale = 0.92 / np.clip(row.densities.max(), tallest, 2 * tallest)
        for sign, colour, bar, line in zip(
            (1, -1), (style.BLUE, style.RED), bars, lines, strict=True
        ):
            tops, curve = scale * bar - place, np.minimum(scale * line, 1) - place
            ax.stairs(tops, sign * edges, baseline=-place, fill=True, color=colour, alpha=0.35)
            ax.plot(sign * row.times, curve, color=colour, linewidth=1.6)
    ax.axvline(0, color=style.GREY, linewidth=0.8)
    ax.set(xlim=(-end, end), ylim=(0.95 - len(rows), 1))
    ax.set_xlabel("Response time (s): data as bars, model as lines")
    ax.xaxis.set_major_formatter(lambda value, _: f"{abs(value):g}")
    ax.set_yticks(0.3 - np.arange(len(rows)), style.literals(row.label for row in rows))
    ax.tick_params(axis="y", length=0, labelsize=11 if len(rows) <= 8 else 9)
    if not rows[0].label:
        ax.set_ylabel("Density")
    ax.set_title(f"← Chose {' or '.join(arms[1:])}", loc="left", color=style.RED, size=11)
    ax.set_title(f"Chose {arms[0]} →", loc="right", color=style.BLUE, size=11)
    return ax


def quantile_probability(
    fit: Fit,
    by: str | Sequence[str] | None = None,
    *,
    participant: Any = None,
    ax: Axes | None = None,
) -> Axes:
    """Quantiles of each choice's times against its share of a condition's responses (Ratcliff)."""
    rows, arms = conditions(fit, by, participant), style.literals(fit.problem.arms)
    ax, keys = style.axes(ax), []
    widths = np.linspace(20, 10, len(rows))  # so that equal predictions do not hide each other
    for row, colour, width in zip(rows, style.colours(len(rows)), widths, strict=True):
        for arm in range(len(arms)):
            if not len(rts := row.rts[row.choices == arm]):
                continue
            shares = _QUANTILES if len(rts) >= _FEWEST else (0.5,)
            chance, times = row.predicted(arm, shares)
            across = np.ones(len(shares))
            ax.plot(chance * across, times, "_-", color=colour, linewidth=1, ms=width, mew=1.8)
            observed = len(rts) / len(row.rts) * across, np.quantile(rts, shares)
            ax.plot(
                *observed, "v" if arm else "^", color=colour, mec="white", mew=0.5, ms=8, zorder=3
            )
        if row.label:
            keys.append(Line2D([], [], color=colour, linewidth=6, label=style.literal(row.label)))
    grey: dict[str, Any] = {"color": style.GREY, "linestyle": ""}
    keys += [
        Line2D([], [], marker="^", label=f"Data: chose {arms[0]}", **grey),
        Line2D([], [], marker="v", label=f"Data: chose {' or '.join(arms[1:])}", **grey),
        Line2D([], [], marker="_", ms=13, mew=1.8, label="Model", **grey),
    ]
    ax.legend(handles=keys, frameon=False, loc="upper left", bbox_to_anchor=(1, 1), fontsize=9)
    ax.margins(x=0.12)
    ax.set_xlabel("Share of responses")
    ax.set_ylabel("Response time (s), quantiles 0.1 to 0.9")
    return ax
