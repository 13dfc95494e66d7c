"""Figures of an adaptive experiment: what it has learned, how fast, and what it asked."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter, StrMethodFormatter

from socialddm.core.errors import InputError, unknown
from socialddm.design import Experiment, SocialProbes
from socialddm.design.simulation import Simulation
from socialddm.plots.style import BLACK, BLUE, GREY, axes, colours, literal


def posterior(
    experiment: Experiment, x: str | None = None, y: str | None = None, *, ax: Axes | None = None
) -> Axes:
    """The posterior of one parameter, the first by default, or of two together."""
    draws = _checked(experiment).posterior
    x, y = _name("parameter", x, list(draws)), y and _name("parameter", y, list(draws))
    ax = axes(ax)
    if y:
        ax.scatter(draws[x], draws[y], s=9, color=BLUE, alpha=0.15, linewidths=0, rasterized=True)
        ax.set(xlim=_span(draws[x]), ylim=_span(draws[y]), ylabel=literal(y))
    else:
        estimate = experiment.summary().loc[x]
        counts, edges = np.histogram(draws[x], 30, _span(draws[x]))
        ax.stairs(counts / len(draws) / np.diff(edges), edges, fill=True, color=BLUE, alpha=0.75)
        ax.axvspan(estimate.low, estimate.high, color=GREY, alpha=0.15, lw=0, label="95% interval")
        ax.axvline(estimate["mean"], color=BLACK, label="mean")
        ax.set_ylabel("Posterior density" if len(experiment.trials) else "Prior density")
        ax.legend(framealpha=0.9, edgecolor="none")
    ax.set_xlabel(literal(x))
    return ax


def narrowing(
    experiment: Experiment,
    parameter: str | None = None,
    *,
    truth: float | None = None,
    ax: Axes | None = None,
) -> Axes:
    """A parameter's posterior mean and 95% interval after each trial."""
    history = _checked(experiment).history
    parameter = _name("parameter", parameter, list(history.parameter.unique()))
    rows, ax = history[history.parameter == parameter], axes(ax)
    ax.plot(rows.trial, rows["mean"], color=BLUE, lw=2, label="mean")
    ax.fill_between(
        rows.trial, rows.low, rows.high, color=BLUE, alpha=0.2, lw=0, label="95% interval"
    )
    if truth is not None:
        ax.axhline(truth, color=BLACK, ls="--", lw=1, label="truth")
    ax.set_ylabel(literal(parameter))
    return _by_trial(ax)


def designs(
    experiment: Experiment, x: str | None = None, y: str | None = None, *, ax: Axes | None = None
) -> Axes:
    """The designs shown and their responses: one variable by trial, or two together."""
    candidates, trials = _checked(experiment).designs, experiment.trials
    if isinstance(experiment, SocialProbes):
        summary, trials = _shown(experiment)
        y = y if x or y else summary
    varying = [name for name in candidates if candidates[name].nunique() > 1] or list(candidates)
    if x is None and y is None and len(varying) > 1:
        x, y = varying[:2]
    elif x is None or y is None:
        x, y = "trial", x or y or varying[0]
    x, y = (_name("column", name, list(trials)) for name in (x, y))
    ax = axes(ax)

    def placed(column: object) -> np.ndarray:
        cells = np.asarray(column)
        return cells if cells.dtype.kind in "iuf" else np.array([literal(cell) for cell in cells])

    if x in candidates and y in candidates:
        pairs = candidates.drop_duplicates([x, y])
        ax.scatter(placed(pairs[x]), placed(pairs[y]), s=3, color="0.85", lw=0, rasterized=True)
    labels = experiment.responses
    styles = [
        (label, colour, "o") for label, colour in zip(labels, colours(len(labels)), strict=True)
    ]
    for label, colour, marker in [*styles, (None, GREY, "X")]:
        rows = trials[trials.response.isna() if label is None else trials.response.isin([label])]
        if len(rows):
            name = "missed" if label is None else literal(label)
            where = placed(rows[x]), placed(rows[y])
            ax.scatter(*where, s=70, color=colour, marker=marker, edgecolors="white", label=name)
    for name, set_scale in ((x, ax.set_xscale), (y, ax.set_yscale)):
        if name in candidates and _spans_decades(candidates[name].to_numpy()):
            set_scale("log")
    ax.set(xlabel="Trial" if x == "trial" else literal(x), ylabel=literal(y))
    if x == "trial":
        ax.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    if trials[y].dtype.kind in "iu" and ax.get_yscale() == "linear":
        ax.yaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    if len(trials):
        ax.legend(title="Response", frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    return ax


def design_errors(
    simulation: Simulation, parameter: str | None = None, *, ax: Axes | None = None
) -> Axes:
    """Each method's error by trial. People who have stopped keep their last estimate."""
    if not isinstance(simulation, Simulation):
        raise InputError("design_errors draws the result of socialddm.design.simulate.")
    history = simulation.history
    parameter = _name("parameter", parameter, list(history.parameter.unique()))
    rows, ax = history[history.parameter == parameter], axes(ax)
    methods = rows.assign(square=(rows["mean"] - rows.truth) ** 2).groupby("method", sort=False)
    for (method, own), colour in zip(methods, colours(len(methods)), strict=True):
        squares = own.pivot(index="trial", columns="person", values="square").ffill()
        ax.plot(np.sqrt(squares.mean(axis=1)), color=colour, lw=2.5, label=literal(method))
    ax.set(yscale="log", ylabel=f"RMSE of {literal(parameter)}, simulated people")
    ax.yaxis.set(
        major_locator=LogLocator(subs=(1, 2, 5)),
        major_formatter=StrMethodFormatter("{x:g}"),
        minor_formatter=NullFormatter(),
    )
    return _by_trial(ax)


def _checked(experiment: Experiment) -> Experiment:
    if not isinstance(experiment, Experiment):
        raise InputError("This figure takes an Experiment. For a simulation, use `design_errors`.")
    return experiment


def _shown(probes: SocialProbes) -> tuple[str, pd.DataFrame]:
    """The trials, with a column that sums up each display, and that column's name."""
    trials, first = probes.trials.rename(columns={"choice": "response"}), probes.responses[0]
    choices, rewards = (trials.filter(like=f"seen_{what}_") for what in ("choice", "reward"))
    if len(choices.columns):
        name, values = f"Others shown choosing {first}", (choices == first).sum(axis=1)
    else:
        name, values = "Best reward shown", rewards.max(axis=1)
    return name, trials.assign(**{name: values})


def _name(what: str, name: str | None, known: list[str]) -> str:
    if name is not None and name not in known:
        raise unknown(what, name, known)
    return name or known[0]


def _span(draws: np.ndarray) -> tuple[float, float]:
    """Limits that a few stray draws do not stretch."""
    low, high = np.quantile(draws, [0.005, 0.995])
    margin = 0.15 * (high - low) or 0.5
    return low - margin, high + margin


def _spans_decades(values: np.ndarray) -> bool:
    if values.dtype.kind not in "iuf" or not values.min() > 0:
        return False
    return bool(values.max() > 100 * values.min() and np.median(values) < values.max() / 5)


def _by_trial(ax: Axes) -> Axes:
    ax.set_xlabel("Trial")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    ax.margins(x=0)
    ax.legend(frameon=False)
    return ax
