"""A measure over the keys of a sweep."""

from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from socialddm.core.errors import InputError, unknown
from socialddm.plots import style
from socialddm.plots.report import in_words


def sweep(result: Any, measure: str, *keys: str, ax: Axes | None = None) -> Axes:
    """Draw a measure of a result: with intervals over one key, as a heat map over two.

    It also takes rows of `result.summary`. With no key, each condition gets a row of its own.
    """
    summary = result if isinstance(result, pd.DataFrame) else result.summary
    for column in (measure, *keys):
        if column not in summary:
            raise unknown("column", column, summary.columns)
    if len(keys) > 2 or summary.duplicated(list(keys) or "condition").any():
        raise InputError("Give one or two keys, and select rows that differ in those keys alone.")
    ax = style.axes(ax)
    if len(keys) == 2:
        _heat_map(ax, summary, measure, *keys)
    elif keys and _is_numeric(summary[keys[0]]):
        _curve(ax, summary.sort_values(keys[0]), measure, keys[0])
    else:
        _points(ax, summary, measure, keys[0] if keys else "condition")
    return ax


def _curve(ax: Axes, rows: pd.DataFrame, measure: str, key: str) -> None:
    x = rows[key].to_numpy(float)
    ax.fill_between(x, *_interval(rows, measure), color=style.BLUE, alpha=0.2, linewidth=0)
    ax.plot(x, rows[measure], "o-", color=style.BLUE, markersize=5 if len(x) < 30 else 0)
    if len(x) > 2 and x[0] > 0 and x[-1] >= 30 * x[0] and np.median(x) < x[-1] / 4:
        ax.set_xscale("log")
    elif pd.api.types.is_integer_dtype(rows[key]):
        ax.locator_params(axis="x", integer=True)
    ax.set(xlabel=_words(key), ylabel=_words(measure))


def _points(ax: Axes, rows: pd.DataFrame, measure: str, key: str) -> None:
    y = np.arange(len(rows))
    ax.hlines(y, *_interval(rows, measure), color=style.BLUE, linewidth=2)
    ax.plot(rows[measure], y, "o", color=style.BLUE)
    ax.set_yticks(*_ticks(rows[key], 24))
    ax.tick_params(axis="y", labelsize=11 if len(rows) <= 12 else 8)
    ax.locator_params(axis="x", nbins=5)
    ax.grid(axis="y", color="0.92")
    ax.set(axisbelow=True, ylim=(len(rows) - 0.5, -0.5), xlabel=_words(measure))
    ax.set_ylabel("" if key == "condition" else _words(key))


def _heat_map(ax: Axes, rows: pd.DataFrame, measure: str, across: str, up: str) -> None:
    (x, columns), (y, lines) = (
        pd.factorize(rows[key], sort=_is_numeric(rows[key]), use_na_sentinel=False)
        for key in (across, up)
    )
    grid = np.full((len(lines), len(columns)), np.nan)
    grid[y, x] = rows[measure]
    image = ax.imshow(grid, origin="lower", aspect="auto", cmap=style.COLOUR_MAP)
    ax.figure.colorbar(image, ax=ax, label=_words(measure))
    ax.set_xticks(*_ticks(columns, 10))
    ax.set_yticks(*_ticks(lines, 14))
    if sum(len(label.get_text()) + 2 for label in ax.get_xticklabels()) > 48:
        ax.tick_params(axis="x", rotation=30)
        for label in ax.get_xticklabels():
            label.set_horizontalalignment("right")
    ax.set(xlabel=_words(across), ylabel=_words(up))
    if len(columns) <= 8 and len(lines) <= 12:
        is_light = np.asarray(image.norm(grid)) > 0.6
        largest = np.abs(grid[np.isfinite(grid)]).max(initial=0) or 1
        decimals = max(0, 2 - int(np.floor(np.log10(largest))))  # the same in every cell
        for i, j in np.argwhere(np.isfinite(grid)):
            colour = "black" if is_light[i, j] else "white"
            ax.text(j, i, f"{grid[i, j]:,.{decimals}f}", ha="center", va="center", color=colour)


def _interval(rows: pd.DataFrame, measure: str) -> tuple[np.ndarray, np.ndarray]:
    low, high = (
        rows.get(f"{measure}_{end}", rows[measure]).to_numpy(float) for end in ("low", "high")
    )
    return low, high


def _ticks(values: Any, most: int) -> tuple[range, list[str]]:
    step = -(-len(values) // most)
    words = [_short(value, 4) if isinstance(value, float) else str(value) for value in values]
    lines = max(1, min(3, 16 // len(words)))
    words = [
        fill(word, 18 if lines > 1 else 36, max_lines=lines, placeholder="…") for word in words
    ]
    return range(0, len(values), step), style.literals(words[::step])


def _short(number: float, digits: int) -> str:
    return f"{number:,.0f}" if abs(number) >= 10 ** (digits - 1) else f"{number:.{digits}g}"


def _is_numeric(column: pd.Series) -> bool:
    return pd.api.types.is_any_real_numeric_dtype(column)


def _words(name: str) -> str:
    return style.literal(in_words(name)) + " (s)" * name.endswith("_rt")
