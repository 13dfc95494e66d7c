"""How near decisions come to the best trade of speed for accuracy."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from socialddm import ddm
from socialddm.core.errors import InputError
from socialddm.core.tallies import describe, tally
from socialddm.ddm.arguments import numbers
from socialddm.ddm.optimal import curve_named
from socialddm.ddm.plane import column
from socialddm.plots import style

_SYMBOLS = {"alpha": "α", "required_rate": "R·T"}
_MOST_LEVELS = 6  # of a number that colours points, before a colour bar replaces the legend


def performance_plane(
    points: pd.DataFrame | None = None, fits: pd.DataFrame | None = None, *,
    by: str | None = None, ax: Axes | None = None,
) -> Axes:  # fmt: skip
    """The optimal performance curve, with `ddm.performance`'s points and `ddm.fit_curves`'s fits.

    `by` names a column that colours the points.
    """
    ax = style.axes(ax)
    p = np.linspace(0, 0.5**0.5, 400) ** 2
    p[-1] = 0.5 - 1e-9
    ax.plot(p, ddm.performance_curve(p), color="black", linewidth=2.5, label="Optimal", zorder=3)
    if points is not None:
        _scatter(ax, points, by)
    if fits is not None:
        rivals = fits[(column(fits, "curve") != "optimal") & column(fits, "value").notna()]
        who = list(fits.columns[: list(fits.columns).index("curve")])
        for (_, fit), colour in zip(rivals.iterrows(), style.colours(len(rivals)), strict=True):
            curve = curve_named(fit["curve"])
            symbol = _SYMBOLS.get(curve.parameter, curve.parameter)
            label = f"{curve.title}, {symbol} = {fit['value']:z.2f}"
            label = style.literal(", ".join([*(f"{key} {fit[key]}" for key in who), label]))
            ax.plot(
                p, curve.function(np.maximum(p, 1e-300), fit["value"]), color=colour, label=label
            )
    ax.set(xlabel="Error rate", ylabel="Decision time / total delay")
    ax.set_xlim(left=-0.005)
    entries = len(ax.get_legend_handles_labels()[1])
    if entries <= 14:
        ax.set_ylim(0, ax.get_ylim()[1] * (1 + 0.08 * -(-entries // 2)))
        ax.legend(frameon=False, ncols=2, loc="upper center", fontsize=9)
    return ax


def distance_from_optimum(points: pd.DataFrame, by: str, *, ax: Axes | None = None) -> Axes:
    """Each point's `distance` above the optimal curve, against any column.

    Levels, such as sessions, get means with 95% intervals. A measure, such as timing ability, gets
    a least-squares line. Where there is a `participant` column, each counts once at each value.
    """
    points = points.reset_index(drop=True)
    data = pd.DataFrame({"x": column(points, by), "y": column(points, "distance")}).dropna()
    if data.empty:
        raise InputError(f"No point has both a distance and a value of '{by}'.")
    if "participant" in points:
        who = [points[key] for key in ("group", "participant") if key in points]
        data = (
            data.groupby(["x", *who], observed=True, sort=False, dropna=False)
            .mean()
            .reset_index("x")
        )
    numeric = pd.api.types.is_any_real_numeric_dtype(data["x"])
    codes, levels = pd.factorize(data["x"], sort=numeric or data["x"].dtype == "category")
    x = data["x"].to_numpy(float) if numeric else codes
    ax = style.axes(ax)
    ax.axhline(0, color="black", linewidth=1.5, label="Optimal")
    if numeric and len(levels) > max(len(data) / 2, 2):
        ax.scatter(x, data["y"], color=style.BLUE, alpha=0.7, linewidths=0)
        line = np.polynomial.Polynomial.fit(x, data["y"], 1)
        ax.plot(*line.linspace(2), color=style.BLUE, linewidth=2, label="Least squares")
    else:
        at = levels.to_numpy(float) if numeric else np.arange(len(levels))
        means = describe(
            pd.concat([tally(data[["y"]][codes == i]) for i in range(len(at))], ignore_index=True)
        )
        ax.scatter(x, data["y"], color=style.GREY, alpha=0.35, linewidths=0, s=18)
        ax.errorbar(
            at, means["mean"], means["high"] - means["mean"], fmt="o-" if numeric else "o",
            color=style.BLUE, linewidth=2, label="Mean, 95% interval",
        )  # fmt: skip
        if len(at) <= 12 or not numeric:
            ax.set_xticks(
                at, [f"{level:.4g}" for level in at] if numeric else style.literals(levels)
            )
    ax.set(xlabel=style.literal(by), ylabel="Distance above the optimal curve")
    ax.legend(frameon=False)
    return ax


def reward_rates(
    *, v: ArrayLike, interval: float, t0: float = 0.0, penalty: float = 0.0, s: float = 1.0,
    ax: Axes | None = None,
) -> Axes:  # fmt: skip
    """Reward rate against the separation of the bounds, with the optimum marked, for each drift."""
    drifts = np.ravel(numbers("v", v))
    task = {"interval": interval, "t0": t0, "penalty": penalty, "s": s}
    best = ddm.optimal_threshold(v=drifts, **task)
    if not len(best) or not best.all():
        raise InputError("There is a best threshold only with a drift and a delay other than 0.")
    a = np.linspace(0, 3 * best.max(), 400)[1:]
    ax = style.axes(ax)
    for drift, peak, colour in zip(drifts, best, style.colours(len(best)), strict=True):
        ax.plot(
            a,
            ddm.reward_rate(v=drift, a=a, **task),
            color=colour,
            linewidth=2,
            label=f"v = {drift:g}",
        )
        ax.plot(peak, ddm.reward_rate(v=drift, a=peak, **task), "o", color=colour)
    ax.set(
        xlabel="Separation of the bounds, a", ylabel="Correct responses a second", xlim=(0, a[-1])
    )
    ax.legend(frameon=False)
    return ax


def sprt_against_fixed(table: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """The samples that each test needs, from `ddm.sprt_against_fixed`."""
    ax = style.axes(ax)
    errors = column(table, "error_rate")
    for name, label, colour in (
        ("fixed_samples", "Fixed-sample test", style.ORANGE),
        ("sprt_samples", "SPRT, on average", style.BLUE),
    ):
        ax.plot(errors, column(table, name), "o-", color=colour, linewidth=2, label=label)
    ax.set(xscale="log", xlabel="Error rate", ylabel="Samples", ylim=(0, None))
    ax.legend(frameon=False)
    return ax


def _scatter(ax: Axes, points: pd.DataFrame, by: str | None) -> None:
    x, y = column(points, "error_rate"), column(points, "normalised_time")
    # Above the curve, on which the best points lie.
    dot: dict[str, Any] = {"s": 60 if len(points) <= 30 else 25, "linewidths": 0, "zorder": 4}
    if by is None:
        ax.scatter(x, y, color=style.GREY, alpha=0.6, **dot)
        return
    values = column(points, by)
    if pd.api.types.is_any_real_numeric_dtype(values) and values.nunique() > _MOST_LEVELS:
        dots = ax.scatter(x, y, c=values, cmap=style.COLOUR_MAP, **dot)
        ax.figure.colorbar(dots, ax=ax, label=style.literal(by))
        return
    codes, levels = pd.factorize(values, sort=True, use_na_sentinel=False)
    for code, (level, colour) in enumerate(zip(levels, style.colours(len(levels)), strict=True)):
        here, label = codes == code, style.literal(f"{by} {level}")
        ax.scatter(x[here], y[here], color=colour, alpha=0.8, **dot, label=label)
