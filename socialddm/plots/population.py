"""Figures of a population and its people, of a comparison, and of two kinds of people."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from socialddm.core.cells import level_name
from socialddm.core.errors import expect, unknown
from socialddm.likelihood.comparison.comparing import Comparison
from socialddm.likelihood.comparison.two_kinds import Kinds
from socialddm.likelihood.pooling.population import cells_of
from socialddm.likelihood.result import Fit, expect_fit
from socialddm.plots import style


def people(fit: Fit, parameter: str, *, ax: Axes | None = None) -> Axes:
    """Each person's estimate and standard error, over a pooled population's 95% interval."""
    expect_fit(fit)
    names = fit.units.space.names
    if parameter not in names:
        raise unknown("free parameter", parameter, names)
    ax, cell = style.axes(ax), cells_of(fit.units, fit.by)
    link = fit.pooled.hierarchy.links.each[names.index(parameter)] if fit.pooled else None
    limits = (link.low, link.high) if link else (-np.inf, np.inf)
    for level, colour in enumerate(style.colours(cell.max() + 1)):
        own = fit.estimates[cell == level].dropna(subset=parameter)
        if own.empty:
            continue
        own, x = own.sort_values(parameter), 100 * (np.arange(len(own)) + 0.5) / len(own)
        y, error = own[parameter], own[f"{parameter}_se"]
        ax.plot(x, y, "o", color=colour, markersize=4 if len(own) < 200 else 1.5)
        low, high = np.clip([y - error, y + error], *limits)
        bars = LineCollection(
            np.stack([np.c_[x, low], np.c_[x, high]], axis=1).tolist(),
            color=colour,
            alpha=min(0.4, 30 / len(own) + 0.02),
        )
        ax.add_collection(bars, autolim=bool(fit.pooled))  # separate fits' errors can be vast
        middle, label = y.median(), "median"
        if fit.pooled:
            row = fit.population.iloc[level * len(names) + names.index(parameter)]
            middle, label = row["estimate"], "population median"
            ax.axhspan(row["low"], row["high"], color=colour, alpha=0.15, linewidth=0)
        label = level_name((fit.units.labels[by][own.index[0]] for by in fit.by), fit.by) or label
        ax.axhline(middle, color=colour, label=style.literal(label))
    # A level of a few people has an interval that would dwarf everyone's estimates.
    (bottom, top), (low, high) = ax.get_ylim(), fit.estimates[parameter].agg(["min", "max"])
    if reach := np.nan_to_num(high - low + fit.estimates[f"{parameter}_se"].median()):
        ax.set_ylim(max(bottom, low - 2 * reach), min(top, high + 2 * reach))
    if 0 < len(ax.get_legend_handles_labels()[0]) <= 12:
        ax.legend(frameon=False, ncols=4, loc="lower center", bbox_to_anchor=(0.5, 1))
    ax.set(xlabel="People in order (%)", ylabel=_words(parameter), xlim=(0, 100))
    return ax


def ranking(comparison: Comparison, *, ax: Axes | None = None) -> Axes:
    """How far each model falls below the best: by half its BIC, and on held-out groups."""
    expect(comparison, Comparison, "what socialddm.compare returns")
    table, ax = comparison.table, style.axes(ax)
    y = np.arange(len(table))
    ax.axvline(0, color=style.GREY, linewidth=1)
    ax.plot(-table["bic_difference"] / 2, y - 0.1, "s", color=style.BLUE, label="−BIC / 2")
    if table["cv_difference"].notna().any():
        gaps, errors = table["cv_difference"], table["cv_se"]
        ax.errorbar(gaps, y + 0.1, xerr=errors, fmt="o", color=style.ORANGE, label="held out ± SE")
    ax.set_yticks(y, [name.replace("+", "\n+", 1) for name in style.literals(table["model"])])
    ax.set(ylim=(len(y) - 0.5, -0.5), xlabel="Log-likelihood, relative to the best")
    ax.legend(frameon=False, ncols=2, loc="lower center", bbox_to_anchor=(0.5, 1))
    return ax


def two_kinds(kinds: Kinds, *, ax: Axes | None = None) -> Axes:
    """The population along one parameter, on its link scale, as one hump and as two."""
    expect(kinds, Kinds, "what socialddm.two_kinds returns")
    curves, ax = kinds.curves, style.axes(ax)
    seen = np.flatnonzero(curves[["one", "low", "high"]].max(axis=1) > 3e-4)
    curves = curves.iloc[seen[0] : seen[-1] + 1]
    x = curves["linked"]
    for kind, colour in zip(kinds.table.itertuples(), style.PALETTE, strict=False):
        label = f"{kind.kind}: {kind.share:.0%}"
        ax.fill_between(x, curves[kind.kind], color=colour, alpha=0.5, linewidth=0, label=label)
    ax.plot(x, curves["one"], color=style.BLACK, linestyle="--", label="one kind")
    ticks = curves.iloc[np.linspace(0, len(curves) - 1, 6).astype(int)]
    ax.set_xticks(ticks["linked"], [f"{value:.3g}" for value in ticks["value"]])
    ax.set(xlabel=_words(kinds.parameter), ylabel="Density", yticks=[], ylim=(0, None))
    ax.set_title(f"{'Two kinds' if kinds.two else 'No evidence of two kinds'}, p = {kinds.p:.2g}")
    ax.legend(frameon=False)
    return ax


def _words(name: str) -> str:
    return style.literal(name.replace("_", " "))
