"""Foragers in their world: maps, films, steps and rewards."""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.animation import PillowWriter
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from socialddm.core.draws import derive, normal
from socialddm.core.errors import InputError
from socialddm.foraging import RandomSearch, ScentFollowing
from socialddm.plots import style

_MOST_PIXELS = 400  # along a side of the scent's picture

Box = tuple[float, float, float, float]  # left, right, bottom, top


def world(model: RandomSearch, *, zoom: bool = False, ax: Axes | None = None) -> Axes:
    """The targets, their scent and the paths so far. `zoom` closes in on the paths."""
    _check(model)
    return _draw_world(model, _view(model, zoom), style.axes(ax))


def gif(
    model: RandomSearch, path: str | PathLike[str], *, frames: int = 50, zoom: bool = False
) -> Path:
    """Save a film of the model's whole run, from its start. The model itself is left as it is."""
    _check(model)
    path = Path(path).expanduser()
    if path.suffix.lower() != ".gif" or not path.parent.is_dir():
        raise InputError(f"{path}: give a name that ends in .gif, in a folder that exists.")
    if not isinstance(frames, int | np.integer) or not 2 <= frames <= 1000:
        raise InputError(f"frames must be a whole number from 2 to 1,000, not {frames!r}.")
    whole, film = (type(model)(model.settings, run=model.number) for _ in range(2))
    view = _view(whole.finish(), zoom)
    figure = Figure(figsize=(6, 4.6))
    ax, writer = figure.add_axes((0.15, 0.11, 0.62, 0.81)), PillowWriter(fps=10)
    writer.setup(figure, str(path), dpi=90)
    for tick in np.unique(np.linspace(0, whole.tick, frames).round()):
        while film.tick < tick:
            film.step()
        ax.clear()
        _draw_world(film, view, style.clean(ax))
        writer.grab_frame()
    try:
        writer.finish()
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another name.") from None
    return path


def plume(runs: int = 1, *, seed: int = 1, ax: Axes | None = None, **scent: Any) -> Axes:
    """Readings around one target, averaged over runs. Other keywords are the keys of `scent`."""
    if not isinstance(runs, int | np.integer) or not 1 <= runs <= 10_000:
        raise InputError(f"runs must be a whole number from 1 to 10,000, not {runs!r}.")
    settings = ScentFollowing(seed=seed, targets=[(0, 0)], scent=scent).settings
    assert settings.scent is not None
    reach = max(5, np.ceil(3 * settings.scent.sigma))
    cells, total = np.linspace(-reach, reach, int(min(2 * reach + 1, 61))), 0.0
    for run in range(runs):
        model = ScentFollowing(settings, run=run)
        noise = [normal(derive(model.foragers[0].key, cell)) for cell in range(len(cells) ** 2)]
        total += model.scent_map(cells, cells) + settings.scent.noise * np.reshape(
            noise, (len(cells), -1)
        )
    ax = style.axes(ax)
    image = ax.pcolormesh(cells, cells, total / runs, cmap=style.COLOUR_MAP)
    ax.figure.colorbar(image, ax=ax, label="Reading")
    ax.set(aspect="equal", xlabel="x", ylabel="y")
    ax.set_title("One plume" if runs == 1 else f"The mean of {runs:,} plumes")
    return ax


def step_lengths(model: RandomSearch, *, ax: Axes | None = None) -> Axes:
    """The length of each step, by time."""
    ax, steps = style.axes(ax), _steps(model)
    ax.plot(steps["step"], steps["length"], ".", color=style.BLUE, markersize=4)
    ax.set(xlabel="Step", ylabel="Length", yscale="log" if _is_heavy(steps) else "linear")
    return ax


def length_histogram(model: RandomSearch, *, ax: Axes | None = None) -> Axes:
    """The distribution of step lengths, on logarithmic axes if its tail is heavy."""
    ax, steps = style.axes(ax), _steps(model)
    lengths = steps["length"]
    bins: Any = 30
    if _is_heavy(steps):
        bins = np.geomspace(lengths.min(), lengths.max(), 30)
        ax.set(xscale="log", yscale="log")
    ax.hist(lengths, bins, density=True, color=style.BLUE, edgecolor="white", linewidth=0.5)
    ax.set(xlabel="Step length", ylabel="Density")
    return ax


def headings(model: RandomSearch, *, ax: Axes | None = None) -> Axes:
    """The distribution of headings."""
    ax, steps = style.axes(ax), _steps(model)
    degrees = (np.degrees(steps["heading"][steps["length"] > 0]) + 7.5) % 360 - 7.5
    ax.hist(degrees, 24, range=(-7.5, 352.5), color=style.BLUE, edgecolor="white", linewidth=0.5)
    ax.set(xlabel="Heading (degrees from east)", ylabel="Steps", xticks=range(0, 360, 90))
    return ax


def reward_histogram(result: Any, *, ax: Axes | None = None) -> Axes:
    """The distribution of scores in each condition of a result."""
    if "rewards" not in getattr(result, "tables", ()):
        raise InputError("This figure takes a result of a `search` or `scent` scenario.")
    table = result.rewards
    ax, conditions = style.axes(ax), table.groupby("condition", observed=True, sort=False)
    levels = np.unique(table["reward"])
    gap = np.diff(levels).min() if len(levels) > 1 else 1.0
    width = gap * np.ceil((np.ptp(levels) + gap) / gap / 40)
    edges = np.arange(levels[0] - gap / 2, levels[-1] + width, width)
    for (name, rows), colour in zip(conditions, style.colours(len(conditions)), strict=True):
        shares = (
            np.histogram(rows["reward"], edges, weights=rows["foragers"])[0]
            / rows["foragers"].sum()
        )
        ax.stairs(
            shares, edges, fill=len(conditions) == 1, color=colour, lw=2, label=style.literal(name)
        )
    if 1 < len(conditions) <= 10:
        ax.legend(frameon=False, fontsize=9)
    ax.locator_params(axis="x", integer=gap >= 1)
    ax.set(xlabel="Reward", ylabel="Share of foragers")
    return ax


def _draw_world(model: RandomSearch, view: Box, ax: Axes) -> Axes:
    settings, targets = model.settings, model.targets
    if settings.scent and settings.scent.amplitude:
        _draw_scent(model, view, settings.scent.amplitude, ax)
    corner, sides = -np.array(settings.boundary), 2 * np.array(settings.boundary)
    line = ":" if settings.walls == "none" else "--" if settings.walls == "periodic" else "-"
    ax.add_patch(Rectangle(tuple(corner), *sides, fill=False, color=style.GREY, linestyle=line))
    for forager in model.foragers:
        colour = style.PURPLE if forager.joiner else style.BLUE
        pieces = list(model.pieces(forager))
        faint = np.clip(12 / np.sqrt(1 + len(pieces) * len(model.foragers)), 0.12, 0.9)
        ax.add_collection(LineCollection(pieces, colors=colour, linewidths=1.2, alpha=faint))
        role = "Joiner" if forager.joiner else "Forager"
        ax.plot(forager.x, forager.y, "o", color=colour, mec="white", ms=9, zorder=4, label=role)
    in_view = targets["x"].between(*view[:2]) & targets["y"].between(*view[2:])
    size = np.clip(2500 / (1 + in_view.sum()), 1, 30)
    live, taken = targets[targets["live"]], targets[~targets["live"]]
    ax.scatter(live["x"], live["y"], size, style.GREEN, linewidths=0, zorder=3, label="Target")
    ax.scatter(
        taken["x"], taken["y"], max(size, 12), style.RED, marker="x", zorder=3, label="Taken"
    )
    handles = {label: handle for handle, label in zip(*ax.get_legend_handles_labels(), strict=True)}
    ax.legend(handles.values(), handles, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    ax.set(xlim=view[:2], ylim=view[2:], aspect="equal", xlabel="x", ylabel="y")
    ax.set_title(f"Step {model.tick:,}, reward {model.reward:,g}")
    return ax


def _draw_scent(model: RandomSearch, view: Box, amplitude: float, ax: Axes) -> None:
    stride = np.ceil(max(view[1] - view[0], view[3] - view[2]) / _MOST_PIXELS)
    xs, ys = (np.arange(np.floor(view[i]), view[i + 1] + stride, stride) for i in (0, 2))
    scent, half = model.scent_map(xs, ys), stride / 2
    ax.imshow(
        np.ma.masked_less(scent, amplitude * 1e-4),
        cmap="Oranges",
        norm=PowerNorm(0.6, 0, 4 * max(scent.max(), amplitude)),
        origin="lower",
        extent=(xs[0] - half, xs[-1] + half, ys[0] - half, ys[-1] + half),
        interpolation="nearest",
    )


def _view(model: RandomSearch, zoom: bool) -> Box:
    points = model.paths[["x", "y"]].to_numpy()
    if not zoom:
        points = np.vstack([points, np.outer((-1, 1), model.settings.boundary)])
    low, high = points.min(0), points.max(0)
    half = np.maximum(high - low, (high - low).max() / (1 if zoom else 3)) * 0.53
    half = half + (5 * (model.settings.detection_radius or 1) if zoom else 0)
    (left, bottom), (right, top) = (low + high) / 2 - half, (low + high) / 2 + half
    return left, right, bottom, top


def _steps(model: RandomSearch) -> pd.DataFrame:
    _check(model)
    if not model.tick:
        raise InputError("This model has taken no steps yet. Call its finish() or step() first.")
    return model.paths.query("step > 0")


def _check(model: object) -> None:
    if not isinstance(model, RandomSearch):
        raise InputError(
            "This figure takes a RandomSearch or ScentFollowing model. "
            "To draw one run of a result, pass result.replay(run)."
        )


def _is_heavy(steps: pd.DataFrame) -> bool:
    lengths = steps["length"]
    return lengths.min() > 0 and lengths.max() > 30 * lengths.median()
