"""Find the highest likelihood of a timed model, from the simple model upward.

Variability between trials makes the density many times dearer, so it joins only once the simple
model has been climbed. Each of the fastest responses may be a lapse or not, which gives a row of
maxima along t0, so the search hops along that row.
"""

import numpy as np

from socialddm.likelihood.maximising.search import Effort, Objective, Peak, climb, maximise
from socialddm.likelihood.scoring.space import Space

# Places in the unit cube.
_VARIABILITY = {"sv": (0.3, 0.5), "sz": (0.2, 0.6), "st0": (0.15, 0.3)}
_NEUTRAL = 0.5  # no slope, and no bias in z
_FEW_LAPSES = 0.3
# Steps of t0, as shares of the way up to its bound, or down to 0.
_LATER, _EARLIER = np.array([0.07, 0.15, 0.3, 0.6]), np.array([0.05, 0.2, 0.9])
_MOST_HOPS = 6


def maximise_timed(objective: Objective, units: int, space: Space, effort: Effort) -> Peak:
    """The best peak of each unit."""
    names = np.array(space.moves)
    varies = np.isin(names, list(_VARIABILITY))
    plain = np.select([varies, names == "lapse"], [0.0, _FEW_LAPSES], _NEUTRAL)
    point = np.tile(plain, (units, 1))

    simple = [name for name in dict.fromkeys(names[~varies]) if name]
    starts = [_scatter(objective, point, names, simple, effort)]
    if "lapse" in names:  # lapses can explain away every error, above all if z is free
        sober = [name for name in simple if name != "lapse"]
        starts += [_scatter(objective, point, names, [n for n in sober if n != "z"], effort)]
        if "z" in names:
            starts += [_scatter(objective, point * (names != "lapse"), names, sober, effort)]
    peak = _climb_from(objective, np.stack(starts, axis=1), ~varies)
    for _ in range(_MOST_HOPS):
        before = peak.height
        for column in np.flatnonzero(names == "t0").tolist():
            peak = _higher(peak, _climb_from(objective, _hops(peak, names, column), ~varies))
        if not (peak.height > before + 1e-6).any():
            break
    return _with_variability(objective, peak, names) if varies.any() else peak


def _scatter(
    objective: Objective,
    point: np.ndarray,
    names: np.ndarray,
    shared: list[str],
    effort: Effort,
) -> np.ndarray:
    """The best point at which each of these parameters is the same at all its levels."""
    if not shared:
        return point
    ties = names == np.array(shared)[:, None]
    peak = maximise(_within(objective, point, ties), len(point), len(ties), effort)
    return _placed(point, ties, peak.point)


def _hops(peak: Peak, names: np.ndarray, column: int) -> np.ndarray:
    """Starts on either side of one t0, with enough lapses to excuse the responses before it."""
    here = peak.point[:, column, None]
    onsets = np.hstack([here + (1 - here) * _LATER, here - here * _EARLIER])
    starts = np.repeat(peak.point[:, None], onsets.shape[1], axis=1)
    starts[:, :, column] = onsets
    return np.where(names == "lapse", np.maximum(starts, _FEW_LAPSES), starts)


def _with_variability(objective: Objective, simple: Peak, names: np.ndarray) -> Peak:
    """Start with a little variability and with a lot, since none at all is a saddle."""
    starts, everything = np.repeat(simple.point[:, None], 2, axis=1), np.ones(len(names), bool)
    for name, places in _VARIABILITY.items():
        starts[:, :, names == name] = np.array(places)[:, None]
    if "st0" in names:
        starts[:, :, names == "t0"] *= np.array([0.95, 0.8])[:, None]
    full = _climb_from(objective, starts, everything)
    if (full.height < simple.height).any():
        full = _higher(full, _climb_from(objective, simple.point[:, None], everything))
    return full


def _climb_from(objective: Objective, starts: np.ndarray, moving: np.ndarray) -> Peak:
    """The best peak above each unit's starts. Coordinates that are not moving are the first's."""
    units, count, _ = starts.shape
    ties, everyone = np.eye(len(moving), dtype=bool)[moving], np.arange(units)
    if not moving.any():
        ties = np.zeros((1, len(moving)), bool)  # a coordinate with no effect
    peaks = climb(
        _within(objective, starts[:, 0], ties),
        np.repeat(everyone, count),
        (starts @ ties.T).reshape(units * count, -1),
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
