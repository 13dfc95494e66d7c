"""The social lessons. Each figure takes a result, and draws the theory over the simulation."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from socialddm import ddm
from socialddm.core.errors import InputError
from socialddm.foraging import theory
from socialddm.plots import style

_THEORY: dict[str, Any] = {"color": style.BLACK, "linestyle": "--", "linewidth": 1.3, "zorder": 3}


def intake_rate(result: Any, *, ax: Axes | None = None) -> Axes:
    """The long-run rate of intake against the mean stay, and the marginal value theorem."""
    ax = style.axes(ax)
    patches: dict[tuple[float, ...], list[pd.DataFrame]] = {}
    for kind, rows, _ in _conditions(result, "summary", needs="departures"):
        patches.setdefault((kind.intake, kind.depletion_time, kind.travel_time), []).append(rows)
    for (patch, tables), colour in zip(patches.items(), style.colours(len(patches)), strict=True):
        (intake, depletion, travel), rows = patch, pd.concat(tables)
        best = theory.best_stay(depletion, travel)
        stay = np.r_[np.linspace(0, 1.1 * max(2 * best, rows["stay"].max()), 300), best]
        rate = theory.patch_gain(stay, intake, depletion) / (stay + travel)
        ax.plot(stay[:-1], rate[:-1], label="Theory, for a fixed stay", **_THEORY)
        ax.vlines(best, 0, rate[-1], style.GREY, ":")
        ax.annotate(
            f"Best stay, {best:.4g}", (best, rate[-1] / 2), (4, 0), textcoords="offset points"
        )
        label = f"Simulated: A = {depletion:g}, T = {travel:g}"
        ax.plot(rows["stay"], rows["intake_rate"], "o", color=colour, markersize=8, label=label)
    return _finish(ax, "Mean stay", "Long-run rate of intake", xlim=0, ylim=0)


def departures(result: Any, *, ax: Axes | None = None) -> Axes:
    """The share who have left by each time. Constant drift has a theory, alone or in step."""
    ax, latest = style.axes(ax), 1e-9
    for kind, rows, look in _conditions(result, "departures"):
        ax.plot(rows["time"], rows["departed"], linewidth=3, **look)
        if len(rows):
            latest = max(
                latest, rows["time"][rows["departed"] >= 0.98 * rows["departed"].max()].min()
            )
        if len(rows) and kind.noise and not kind.intake:
            time = np.linspace(0, rows["time"].max(), 1000)[1:]
            passage = (time, kind.drift, kind.threshold, kind.noise)
            ax.plot(time, theory.share_departed(*passage), label="Theory: alone", **_THEORY)
            if kind.pulse:
                first = theory.share_departed(*passage, kind.network.size)
                label = f"Theory: the first of {kind.network.size}"
                ax.plot(time, first, label=label, color=style.BLACK, linestyle=":", linewidth=2)
    return _finish(ax, "Time", "Share who have left", xlim=(0, 1.1 * latest), ylim=(0, 1.02))


def ideal_free(result: Any, *, ax: Axes | None = None) -> Axes:
    """How many feed at each patch by trial in the first condition, and the ideal free numbers."""
    ax, (kind, rows, _) = style.axes(ax), next(_conditions(result, "by_trial", needs="patches"))
    game, size = kind.game, kind.network.size
    ideal = theory.ideal_free(game.quality, size, game.interference)
    for arm, quality, count in zip(game.arms, game.quality, ideal, strict=True):
        ax.plot(rows["trial"], size * rows[f"chose_{arm}"], lw=2.5, label=f"Quality {quality:g}")
        ax.axhline(count, label="Theory: ideal free", **_THEORY)
    return _finish(ax, "Trial", "Foragers at the patch", ylim=(0, 1.45 * ax.get_ylim()[1]))


def role_payoffs(result: Any, *, ax: Axes | None = None) -> Axes:
    """What producers and scroungers earn in the first condition, by the number of producers."""
    ax, (kind, rows, _) = style.axes(ax), next(_conditions(result, "payoffs"))
    game = (kind.foragers, kind.items, kind.finders_share)
    count = np.linspace(0, kind.foragers, 200)
    as_producer, as_scrounger = theory.role_payoffs(count, *game)
    for role, expected, possible in (
        ("producer", as_producer, count >= 1),
        ("scrounger", as_scrounger, count <= kind.foragers - 1),
    ):
        ax.plot(rows["producers"], rows[f"{role}_payoff"], "o", ms=8, label=f"A {role}, simulated")
        ax.plot(count[possible], kind.find_rate * expected[possible], label="Theory", **_THEORY)
    equal = kind.foragers * theory.producer_share(*game)
    ax.axvline(equal, color=style.GREY, linestyle=":", label=f"Equal payoffs, at {equal:.3g}")
    ax.locator_params(axis="x", integer=True)
    return _finish(ax, "Producers in the group", "Payoff in a round")


def producers(result: Any, *, ax: Axes | None = None) -> Axes:
    """The number of producers by round (mean and sd), and that at which both roles earn alike."""
    ax = style.axes(ax)
    for kind, rows, look in _conditions(result, "course"):
        ax.plot(rows["round"], rows["producers"], linewidth=3, **look)
        spread = rows["producers"] - rows["sd"], rows["producers"] + rows["sd"]
        ax.fill_between(rows["round"], *spread, color=look["color"], alpha=0.15, linewidth=0)
        share = theory.producer_share(kind.foragers, kind.items, kind.finders_share)
        ax.axhline(kind.foragers * share, label="Theory: equal payoffs", **_THEORY)
    return _finish(ax, "Round", "Producers", ylim=0)


def joining(result: Any, *, ax: Axes | None = None) -> Axes:
    """What searchers and joiners earn as more join, and what a lone searcher would earn."""
    ax = style.axes(ax)
    worlds: dict[str, list[pd.DataFrame]] = {}
    found = list(_conditions(result, "summary", needs="rewards"))
    for (kind, rows, _), condition in zip(found, result.conditions, strict=True):
        others = [f"{key}={value}" for key, value in condition.values.items() if key != "joiners"]
        name = condition.name if len(others) == 1 and condition.name else ", ".join(others)
        worlds.setdefault(name, []).append(rows.assign(joiners=kind.joiners))
        blind = (kind.walls, kind.start, kind.detection) == ("periodic", "scattered", "end")
        if blind and kind.targets.regrow == 0 and kind.detection_radius <= min(kind.boundary):
            catch = theory.blind_catch(kind.targets.count, kind.boundary, kind.detection_radius)
            label = "Theory: alone, with food never used up"
            ax.axhline(catch * kind.steps * kind.targets.value, label=label, **_THEORY)
    for (name, tables), colour in zip(worlds.items(), style.colours(len(worlds)), strict=True):
        rows = pd.concat(tables).sort_values("joiners")
        for role, marks in (("joiner", "o-"), ("searcher", "s:")):
            label = style.literal(f"{role.title()}s, {name}".removesuffix(", "))
            if f"{role}_reward" in rows:
                ax.plot(rows["joiners"], rows[f"{role}_reward"], marks, color=colour, label=label)
    ax.locator_params(axis="x", integer=True)
    low, high = ax.dataLim.intervaly
    if high > 10 * low > 0:
        ax.set(yscale="log", ylim=(low / 1.5, high * (high / low) ** 0.7))
        ax.yaxis.set_major_formatter("{x:,g}")
    else:
        ax.set_ylim(0, 1.6 * ax.get_ylim()[1])
    return _finish(ax, "Joiners in the group", "Reward for each forager")


def evidence_variance(result: Any, *, ax: Axes | None = None) -> Axes:
    """The variance of each agent's last evidence, in groups that have no threshold."""
    unbounded = [one for one in _conditions(result, "evidence") if one[0].threshold is None]
    if not unbounded:
        raise InputError('This figure needs threshold="none", as in `sharing_evidence`.')
    ax = style.axes(ax)
    for kind, rows, look in unbounded:
        seats, network = np.arange(len(rows)), kind.network
        ax.plot(seats, rows["variance"], "o", markersize=9, **look)
        if not (network.directed or network.varies or network.size > 2000):
            exact = theory.evidence_variance(
                network.graph(), kind.duration, kind.noise, kind.coupling
            )
            ax.hlines(exact, seats - 0.3, seats + 0.3, label="Theory", **_THEORY)
    ax.locator_params(axis="x", integer=True)
    return _finish(ax, "Seat", "Variance of the evidence", ylim=(0, 1.4 * ax.get_ylim()[1]))


def accuracy_by_order(result: Any, *, ax: Axes | None = None) -> Axes:
    """The accuracy of the first to decide, the second and so on, and that of someone alone."""
    bounded = [one for one in _conditions(result, "orders") if one[0].threshold]
    if not bounded:
        raise InputError("This figure needs a threshold, as in `following_the_majority`.")
    ax = style.axes(ax)
    for kind, rows, look in bounded:
        ax.plot(rows["order"], rows["accuracy"], "o-", **look)
        ax.fill_between(
            rows["order"], rows["low"], rows["high"], color=look["color"], alpha=0.2, lw=0
        )
        if kind.noise:
            alone = ddm.choice_probability(v=abs(kind.drift), a=2 * kind.threshold, s=kind.noise)
            ax.axhline(float(alone), label="Theory: alone", **_THEORY)
    ax.locator_params(axis="x", integer=True)
    return _finish(ax, "Order of deciding", "Accuracy")


def _conditions(result: Any, table: str, needs: str = "") -> Iterator[tuple[Any, Any, Any]]:
    """Each condition's settings, its rows of a table, and its colour and label."""
    if (needs or table) not in getattr(result, "tables", ()):
        raise InputError(
            f"This figure takes a result of `run` that has a `{needs or table}` table."
        )
    rows, colours = getattr(result, table), style.colours(len(result.conditions))
    for condition, colour in zip(result.conditions, colours, strict=True):
        label = style.literal(condition.label) if 1 < len(colours) <= 10 else "Simulated"
        yield (
            condition.kind,
            rows[rows["condition"] == condition.label],
            {"color": colour, "label": label},
        )


def _finish(ax: Axes, xlabel: str, ylabel: str, **limits: Any) -> Axes:
    handles = {label: handle for handle, label in zip(*ax.get_legend_handles_labels(), strict=True)}
    labels = sorted(handles, key=lambda label: label.startswith("Theory"))
    if labels:
        ax.legend([handles[label] for label in labels], labels, frameon=False, fontsize=10)
    ax.set(xlabel=xlabel, ylabel=ylabel, **limits)
    return ax
