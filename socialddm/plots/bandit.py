"""Figures of bandit games, and of the results of bandit scenarios.

A figure of a result has a line for each condition. Keywords, such as `feedback="both"`, pick some.
"""

from collections.abc import Iterator
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from socialddm.bandit.games import CurveGame, as_game
from socialddm.core.errors import InputError, unknown
from socialddm.plots.style import BLACK, BLUE, GREY, ORANGE, axes, colours, literal

_MOST_NAMED = 24  # lines in a legend


def reward_curves(game: Any, *, ax: Axes | None = None) -> Axes:
    """A history-dependent game's curves, matching points and optimum. Give its name or table."""
    game = as_game(game)
    if not isinstance(game, CurveGame):
        raise InputError(f"{game.title} has no reward curves: it does not depend on past choices.")
    ax, y = axes(ax), np.linspace(0, 1, 201)
    for arm, rewards, colour in zip(game.arms, game.rewards(y), (BLUE, ORANGE), strict=True):
        ax.plot(y, rewards, color=colour, lw=2, label=literal(f"choosing {arm}"))
    ax.plot(y, game.average_reward(y), color=GREY, ls="--", label="average")
    for attracts, label in ((True, "stable matching point"), (False, "unstable matching point")):
        points = np.array([at for at, stable in game.matching_points.items() if stable == attracts])
        if len(points):
            face = BLACK if attracts else "white"
            ax.plot(
                points, game.rewards(points)[0], "o", mec=BLACK, mfc=face, label=label, zorder=4
            )
    best = np.array(game.optima)
    star: Any = {"color": "gold", "mec": BLACK, "ms": 17, "clip_on": False, "zorder": 3}
    ax.plot(best, game.average_reward(best), "*", label="optimum", **star)
    ax.set(xlabel=_allocation_label(game), ylabel="Reward", xlim=(0, 1))
    ax.legend(frameon=False, ncols=3, loc="lower center", bbox_to_anchor=(0.5, 1), fontsize=9)
    return ax


def reward_over_time(result: Any, *, ax: Axes | None = None, **only: Any) -> Axes:
    """Mean reward on each trial, with a 95% interval over groups."""
    ax = axes(ax)
    for _, rows, line in _lines(result, only, "by_trial"):
        ax.plot(rows.trial, rows.reward, **line)
        ax.fill_between(
            rows.trial, rows.reward_low, rows.reward_high, color=line["color"], alpha=0.2, lw=0
        )
    return _labelled(ax, "Trial", "Mean reward")


def choices_over_time(result: Any, *, ax: Axes | None = None, **only: Any) -> Axes:
    """The share of agents who chose each arm on each trial."""
    ax, dashes = axes(ax), ("-", "--", ":", "-.")
    for number, (game, rows, line) in enumerate(_lines(result, only, "by_trial")):
        arms = game.arms
        for arm, colour in zip(arms, colours(len(arms)), strict=True):
            label = ", ".join(filter(None, [literal(arm), line["label"]]))
            ax.plot(
                rows.trial, rows[f"chose_{arm}"], color=colour, ls=dashes[number % 4], label=label
            )
    return _labelled(ax, "Trial", "Share of choices", shares=True)


def allocations(result: Any, *, ax: Axes | None = None, **only: Any) -> Axes:
    """The distribution of allocations over agents and trials, with its variance."""
    ax = axes(ax)
    for game, rows, line in _lines(result, only, "allocations"):
        y, share = rows.allocation, rows.share_of_trials
        variance = share @ (y - share @ y) ** 2
        label = f"{line['label'] or ''} (variance {variance:.4f})".strip()
        ax.plot(y, share, marker="o", ms=3, color=line["color"], label=label)
        ax.set_xlabel(_allocation_label(game))
    return _labelled(ax, ax.get_xlabel(), "Share of trials", shares=True)


def explorers(result: Any, *, ax: Axes | None = None, **only: Any) -> Axes:
    """Where agents settle, between the matching point that traps them and the optimum."""
    ax, marked = axes(ax), set()
    for game, rows, line in _lines(result, only, "allocations"):
        ax.plot(rows.allocation, rows.share_of_agents, drawstyle="steps-mid", lw=2, **line)
        if game.trap is not None:
            marked |= {(game.trap, "exploiters"), (game.optima[0], "explorers")}
    for place, label in sorted(marked):
        ax.axvline(place, color=GREY, ls=":", zorder=0)
        ax.text(place, 1.01, label, color=GREY, ha="center", transform=ax.get_xaxis_transform())
    return _labelled(ax, "An agent's mean allocation", "Share of agents", shares=True)


def found_optimum(result: Any, *, ax: Axes | None = None, **only: Any) -> Axes:
    """The share of agents who have found the optimum, by trial."""
    ax = axes(ax)
    for _, rows, line in _lines(result, only, "by_trial", "found_optimum"):
        ax.plot(rows.trial, rows.found_optimum, lw=2, **line)
    return _labelled(ax, "Trial", "Agents who have found the optimum", shares=True)


def finders(result: Any, *, ax: Axes | None = None, **only: Any) -> Axes:
    """How many in each group found the optimum."""
    ax, conditions = axes(ax), list(_lines(result, only, "finders"))
    width = 0.8 / len(conditions)
    for number, (_, rows, line) in enumerate(conditions):
        rows = rows[rows.share > 0]
        ax.bar(rows.finders + (number + 0.5) * width - 0.4, rows.share, width, **line)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    return _labelled(ax, "Finders in a group", "Share of groups", shares=True)


def network(graph: nx.Graph, *, colour: Any = BLUE, ax: Axes | None = None) -> Axes:
    """Who sees whom. `colour` is one colour, or one for each node."""
    ax, size = axes(ax), len(graph)
    ring_like = size <= 30 and min(dict(graph.degree).values()) >= 2
    places = nx.circular_layout(graph) if ring_like else nx.spring_layout(graph, seed=1)
    arrows = {"arrowsize": 16} if graph.is_directed() else {}
    area = min(900, 9000 / size)
    nx.draw_networkx_edges(graph, places, ax=ax, edge_color=GREY, node_size=area, **arrows)
    nx.draw_networkx_nodes(graph, places, ax=ax, node_color=colour, node_size=area)
    if size <= 30:
        labels = {node: literal(node) for node in graph}
        nx.draw_networkx_labels(graph, places, labels, ax=ax, font_color="white", font_size=10)
    ax.margins(0.12)
    ax.set_aspect("equal", adjustable="datalim")
    ax.set_axis_off()
    return ax


def _lines(
    result: Any, only: dict[str, Any], table: str, column: str = "condition"
) -> Iterator[tuple[Any, pd.DataFrame, dict[str, Any]]]:
    """For each condition, or cell of an experiment: its game, its rows, and a label and colour."""
    if not hasattr(result, "about"):
        raise InputError("Give this figure the whole result of a run, not one of its tables.")
    rows = getattr(result, table, None)
    if rows is None or column not in rows:
        raise InputError("This figure needs the result of a history-dependent bandit game.")
    rows = rows[rows[column].notna()]
    for key, value in only.items():
        if key not in rows:
            raise unknown("column", key, rows.columns)
        if not (rows[key] == value).any():
            raise unknown(key, value, rows[key].unique())
        rows = rows[rows[key] == value]
    keys = ["condition", *result.about["cells"]]
    varied = [key for key in keys if rows[key].nunique() > 1]
    kinds = {condition.label: condition.kind for condition in result.conditions}
    lines = rows.groupby(keys, sort=False, observed=True)
    for (_, own), colour in zip(lines, colours(lines.ngroups), strict=True):
        first = own.iloc[0]
        kind = kinds[first.condition]
        game = {g.title: g for g in kind.games}[first.game] if "game" in keys else kind.game
        words = [first[key] if key == "condition" else f"{key}={first[key]}" for key in varied]
        yield game, own, {"color": colour, "label": literal(", ".join(words)) or None}


def _allocation_label(game: Any) -> str:
    return literal(f"Allocation to {game.arms[0]} in the last {game.window} choices")


def _labelled(ax: Axes, x: str, y: str, shares: bool = False) -> Axes:
    ax.set(xlabel=x, ylabel=y)
    if shares:
        ax.yaxis.set_major_formatter(lambda y, _: f"{100 * y:.3g}%" if y < 1.001 else "")
        ax.set_ylim(bottom=0)
    labels = ax.get_legend_handles_labels()[1]
    if 0 < len(labels) <= _MOST_NAMED:  # in room made for it above the lines
        columns = min(len(labels), 2 if max(map(len, labels)) <= 36 else 1)
        low, high = ax.get_ylim()
        ax.set_ylim(low, high + (high - low) * 0.075 * -(-len(labels) // columns))
        ax.legend(frameon=False, fontsize=9, ncols=columns, loc="upper center", columnspacing=1)
    return ax
