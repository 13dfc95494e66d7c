"""Find the highest likelihood of a timed model, from the simple model upward.

Variability between trials makes the density many times dearer, so it joins only once the simple
model has been climbed. Each of the fastest responses may be a lapse or not, which gives a row of
maxima along t0, so the search hops along that row.
"""

import numpy as np

from socialddm.likelihood.search import Effort, Objective, Peak, climb, maximise
from socialddm.likelihood.space import Space

# Places in the unit cube.
_VARIABILITY = {"sv": (0.3, 0.5), "sz": (0.2, 0.6), "st0": (0.15, 0.3)}
_NEUTRAL = 0.5  # no slope, and no bias in z
_SOME_LAPSES = 0.4
_ONSETS = np.linspace(0.0, 1.0, 81)[1:-1]
_HOPS = 3


def maximise_timed(objective: Objective, units: int, space: Space, effort: Effort) -> Peak:
    """The best peak of each unit."""
    names = np.array(space.moves)
    varies = np.isin(names, list(_VARIABILITY))
    point = np.tile(np.where(varies, 0.0, _NEUTRAL), (units, 1))

    # At first a parameter is the same at all its levels, so that the scatter has few dimensions.
    shared = [name for name in dict.fromkeys(names[~varies]) if name]
    if shared:
        ties = names == np.array(shared)[:, None]
        point = _placed(
            point, ties, maximise(_within(objective, point, ties), units, len(ties), effort).point
        )
    peak = _climb_from(objective, point[:, None], ~varies)
    if "t0" in names:
        peak = _hop(objective, peak, names, ~varies)
    if not varies.any():
        return peak

    starts = np.repeat(peak.point[:, None], 2, axis=1)
    for name, places in _VARIABILITY.items():
        starts[:, :, names == name] = np.array(places)[:, None]
    starts[:, :, names == "t0"] *= np.array([0.95, 0.8])[:, None]
    everything = np.ones(len(names), bool)
    full = _climb_from(objective, starts, everything)
    if (full.height < peak.height).any():
        full = _higher(full, _climb_from(objective, peak.point[:, None], everything))
    return full


def _hop(objective: Objective, peak: Peak, names: np.ndarray, moving: np.ndarray) -> Peak:
    """Try each t0 at its other promising values, until none is better."""
    for _ in range(4):
        before = peak.height
        for column in np.flatnonzero(names == "t0"):
            scan = np.repeat(peak.point[:, None], len(_ONSETS), axis=1)
            scan[:, :, column] = _ONSETS
            scan[:, :, names == "lapse"] = np.maximum(scan[:, :, names == "lapse"], _SOME_LAPSES)
            here = peak.point[:, column, None]
            starts = np.repeat(scan[:, :1], 6, axis=1)
            starts[:, :, column] = np.clip(
                here
                + (1 - here) * np.array([0.07, 0.15, 0.3, 0.6, 0, 0])
                - here * np.array([0, 0, 0, 0, 0.05, 0.2]),
                0,
                1,
            )
            peak = _higher(peak, _climb_from(objective, starts, moving))
        if not (peak.height > before + 1e-6).any():
            break
    return peak


def _climb_from(objective: Objective, starts: np.ndarray, moving: np.ndarray) -> Peak:
    """The best peak above each unit's starts. Coordinates that are not moving are the first's."""
    units, count, _ = starts.shape
    ties, everyone = np.eye(len(moving), dtype=bool)[moving], np.arange(units)
    peaks = climb(
        _within(objective, starts[:, 0], ties),
        np.repeat(everyone, count),
        starts[:, :, moving].reshape(units * count, -1),
    )
    best = peaks.height.reshape(units, count).argmax(axis=1) + everyone * count
    peak = Peak(*(part[best] for part in peaks))
    return peak._replace(point=_placed(starts[:, 0], ties, peak.point))


def _within(objective: Objective, held: np.ndarray, ties: np.ndarray) -> Objective:
    """The objective of fewer coordinates, each standing for a row of `ties`."""
    return lambda units, points: objective(units, _placed(held[units, None], ties, points))


def _placed(held: np.ndarray, ties: np.ndarray, points: np.ndarray) -> np.ndarray:
    return np.where(ties.any(axis=0), points @ ties, held)


def _higher(one: Peak, other: Peak) -> Peak:
    better = other.height > one.height + 1e-9
    merged = Peak(*(part.copy() for part in one))
    for kept, new in zip(merged, other, strict=True):
        kept[better] = new[better]
    return merged
