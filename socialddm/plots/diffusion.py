"""The diffusion model's paths and response times."""

import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from socialddm import ddm
from socialddm.core.errors import InputError
from socialddm.ddm.arguments import BOUNDS, NAMES, count, is_upper, number, numbers, parameters
from socialddm.ddm.plane import column
from socialddm.plots import style

_COLOURS = {"upper": style.BLUE, "lower": style.RED}
_HEIGHT = 0.6  # of the tallest histogram, relative to a


def evidence_paths(
    n: int = 1000, *, v: float, a: float, z: float = 0.5,
    t0: float = 0.0, sv: float = 0.0, sz: float = 0.0, st0: float = 0.0, s: float = 1.0,
    deadline: float | None = None, paths: int = 12, seed: int | None = None, ax: Axes | None = None,
) -> Axes:  # fmt: skip
    """A few paths between the bounds, the mean drift, and each response's times on its bound.

    The histograms are of `ddm.simulate(n, ...)` with the same seed. Their lines are exact.
    """
    values = zip(NAMES, parameters(v, a, z, t0, sv, sz, st0, s), strict=True)
    p: dict[str, Any] = {name: number(name, value) for name, value in values}
    if count("n", n) == 0:
        raise InputError("n must be 1 or more.")
    trials = ddm.simulate(n, **p, deadline=deadline, seed=seed)
    limit = math.inf if deadline is None else deadline
    slowest = float(ddm.quantile(0.995, **p))
    end = limit if limit < 2 * slowest else slowest
    ax = style.axes(ax)

    steps = ddm.paths(
        count("paths", paths, 1000), **p, deadline=end, dt=min(end, slowest - t0) / 600, seed=seed
    )
    for _, path in steps.groupby("trial"):
        colour = _COLOURS.get(path["choice"].iloc[0], style.GREY)
        ax.plot(path["time"], path["evidence"], color=colour, linewidth=0.7, alpha=0.6)
    depth = _histograms(ax, trials, p, end)
    _guides(ax, p, end)
    if end == deadline:
        ax.axvline(end, color=style.GREY, linestyle=":")
        label = f"Deadline: {trials['missed'].mean():.1%} missed"
        ax.text(1.012 * end, a / 2, label, rotation=90, va="center", color=style.GREY)
    ax.set(xlim=(0, 1.05 * end), ylim=depth, xlabel="Time (s)", ylabel="Evidence")
    ax.set_yticks([0, z * a, a], ["0", f"{z * a:.3g}" if 0.07 < z < 0.93 else "", f"{a:.3g}"])
    return ax


def response_times(trials: pd.DataFrame, by: str | None = None, *, ax: Axes | None = None) -> Axes:
    """Histograms of `rt`, upward where `choice` is "upper" and downward where it is "lower"."""
    rt, side = numbers("rt", column(trials, "rt")), is_upper(column(trials, "choice"))
    if not np.isfinite(rt + side).any():
        raise InputError("There are no responses to draw.")
    codes, levels = (np.zeros(len(rt)), [""]) if by is None else pd.factorize(column(trials, by))
    edges = np.linspace(0, np.nanquantile(rt, 0.995), _bins(len(rt) / max(len(levels), 1)) + 1)
    ax = style.axes(ax)
    for code, (level, colour) in enumerate(zip(levels, style.colours(len(levels)), strict=True)):
        here = codes == code
        for sign, label in ((1, style.literal(level)), (-1, None)):
            heights = sign * _density(rt[here & (side == (sign > 0))], edges, here.sum())
            ax.stairs(heights, edges, color=colour, linewidth=1.8, label=label)
            ax.stairs(heights, edges, color=colour, fill=True, alpha=0.1)
    ax.axhline(0, color="black", linewidth=1)
    ax.yaxis.set_major_formatter(lambda value, _: f"{abs(value):g}")
    ax.set(xlabel="Response time (s)", ylabel="Density (lower ↓, upper ↑)", xlim=(0, edges[-1]))
    if by is not None:
        ax.legend(frameon=False)
    return ax


def _histograms(
    ax: Axes, trials: pd.DataFrame, p: dict[str, Any], end: float
) -> tuple[float, float]:
    """Draw them on one scale, and return the range of evidence that they and their labels need."""
    first = min(p["t0"], end / 2)
    edges, times = np.linspace(first, end, _bins(len(trials)) + 1), np.linspace(first, end, 500)
    rts = {bound: trials["rt"][trials["choice"] == bound] for bound in BOUNDS}
    bars = {bound: _density(rts[bound], edges, len(trials)) for bound in BOUNDS}
    lines = {bound: np.exp(ddm.logpdf(times, bound, **p)) for bound in BOUNDS}
    tops = {bound: max(bars[bound].max(), lines[bound].max()) for bound in BOUNDS}
    scale = _HEIGHT * p["a"] / max(*tops.values(), 0.01 / end)
    limits = []
    for bound, base, sign in (("lower", 0.0, -1), ("upper", p["a"], 1)):
        colour = _COLOURS[bound]
        ax.stairs(
            base + sign * scale * bars[bound],
            edges,
            baseline=base,
            fill=True,
            color=colour,
            alpha=0.35,
        )
        ax.plot(times, base + sign * scale * lines[bound], color=colour, linewidth=1.8)
        label = f"{bound.capitalize()}: {len(rts[bound]) / len(trials):.1%}"
        label += f", mean {rts[bound].mean():.3g} s" if len(rts[bound]) else ""
        beyond = scale * max(bars[bound][len(edges) // 2 :].max(), lines[bound][250:].max())
        height = max(beyond + 0.12 * p["a"], 0.6 * scale * tops[bound])
        ax.text(
            0.985 * end, base + sign * height, label, ha="right", va="center", color=colour, size=11
        )
        limits.append(base + sign * max(1.05 * scale * tops[bound], height + 0.1 * p["a"]))
    return limits[0], limits[1]


def _guides(ax: Axes, p: dict[str, Any], end: float) -> None:
    """The bounds, the non-decision time and the mean drift."""
    start, onset = p["z"] * p["a"], min(p["t0"] + p["st0"] / 2, end)
    ax.hlines([0, p["a"]], 0, end, color="black", linewidth=1.6, zorder=3)
    ax.plot([0, onset], [start, start], color="black", linestyle="--", linewidth=1.2)
    to_bound = ((p["a"] if p["v"] > 0 else 0) - start) / p["v"] if p["v"] else math.inf
    span = min(to_bound, 0.8 * (end - onset))
    arrow = {"arrowstyle": "-|>", "color": "black", "linewidth": 2, "shrinkA": 0, "shrinkB": 0}
    ax.annotate(
        "",
        (onset + span, start + p["v"] * span),
        (onset, start),
        arrowprops=arrow | {"mutation_scale": 18},
    )
    shown = [name for name in NAMES if p[name] != {"z": 0.5, "s": 1}.get(name, 0) or name == "v"]
    ax.set_title(",  ".join(f"{name} = {p[name]:g}" for name in shown).replace("-", "−"), size=11)


def _bins(trials: float) -> int:
    return int(np.clip(3 * trials ** (1 / 3), 12, 80))


def _density(times: Any, edges: np.ndarray, total: int) -> np.ndarray:
    return np.histogram(times, edges)[0] / (total * np.diff(edges))
