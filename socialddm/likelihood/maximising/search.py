"""Find each unit's highest likelihood within the unit cube, for many units at once.

These likelihoods have several maxima. So we scatter Sobol points, take the best in each of several
strata, and climb from all of those by Newton's method. SciPy's optimisers take one problem at a
time, and their overhead would be most of the cost.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

# Units, and units x points x coordinates, give units x points.
Objective = Callable[[np.ndarray, np.ndarray], np.ndarray]

_STEP = 3e-5  # of finite differences
_ENOUGH_GAIN = 1e-8
_MOST_STEPS = 300


class Effort(NamedTuple):
    points: int
    strata: tuple[int, ...]  # how many along each of the first coordinates
    edge: bool = False  # the last lies on the first coordinate's upper bound


class Peak(NamedTuple):
    """A row for each unit."""

    point: np.ndarray
    height: np.ndarray
    gradient: np.ndarray
    hessian: np.ndarray
    converged: np.ndarray


def maximise(objective: Objective, units: int, dimensions: int, effort: Effort) -> Peak:
    """The best of the peaks above the best points of each stratum."""
    points, strata = _scatter(dimensions, effort)
    heights = objective(np.arange(units), np.broadcast_to(points, (units, *points.shape)))
    starts = np.column_stack([own[heights[:, own].argmax(axis=1)] for own in strata])
    owners = np.repeat(np.arange(units), len(strata))
    peaks = climb(objective, owners, points[starts.ravel()])
    best = peaks.height.reshape(units, -1).argmax(axis=1) + np.arange(units) * len(strata)
    return Peak(*(part[best] for part in peaks))


def climb(objective: Objective, units: np.ndarray, starts: np.ndarray) -> Peak:
    """Newton's method in a trust region, from each start, staying in the cube."""
    point = starts.copy()
    height, gradient, hessian = survey(objective, units, point)
    radius = np.full(len(units), 0.1)
    active = np.flatnonzero(np.isfinite(height))
    for _ in range(_MOST_STEPS):
        target, hoped, pinned = _propose(
            point[active], gradient[active], hessian[active], radius[active]
        )
        going = ((hoped > _ENOUGH_GAIN) | pinned) & (radius[active] > 1e-10)
        active, target, hoped = active[going], target[going], hoped[going]
        if not len(active):
            break
        found = survey(objective, units[active], target)
        gain, length = found[0] - height[active], np.abs(target - point[active]).max(axis=1)
        wider = np.minimum(np.maximum(radius[active], 2 * length), 0.5)
        radius[active] = np.where(gain > 0.25 * np.maximum(hoped, 0), wider, length / 4)
        better = gain > 0
        for kept, new in zip((point, height, gradient, hessian), (target, *found), strict=True):
            kept[active[better]] = new[better]
    converged = np.isfinite(height)
    converged[active] = False
    return Peak(point, height, gradient, hessian, converged)


def survey(
    objective: Objective, units: np.ndarray, point: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Height, gradient and Hessian, by differences toward the middle of the cube."""
    count = point.shape[1]
    offsets, rows, columns = _stencil(count)
    step = np.where(point < 0.5, _STEP, -_STEP)
    heights = objective(units, point[:, None] + offsets * step[:, None])
    with np.errstate(invalid="ignore"):
        rises = heights[:, 1:] - heights[:, :1]
    rises[~np.isfinite(rises)] = 0
    single, double = rises[:, :count], rises[:, count:]
    hessian = np.empty((len(point), count, count))
    bends = (double - single[:, rows] - single[:, columns]) / (step[:, rows] * step[:, columns])
    hessian[:, rows, columns] = hessian[:, columns, rows] = bends
    gradient = single / step - 0.5 * step * np.diagonal(hessian, axis1=1, axis2=2)
    return heights[:, 0].copy(), gradient, hessian


def _propose(
    point: np.ndarray, gradient: np.ndarray, hessian: np.ndarray, radius: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The next point, the gain hoped for, and whether the step newly reaches a bound."""
    held = ((point <= 0) & (gradient <= 0)) | ((point >= 1) & (gradient >= 0))
    target, redo = point.copy(), np.arange(len(point))
    while len(redo):
        # Hold the first coordinate to leave the cube at its bound, and step afresh in the rest.
        here, free = point[redo], ~held[redo]
        forced = np.where(free, 0, target[redo] - here)
        slope = (gradient[redo] + np.einsum("nij,nj->ni", hessian[redo], forced)) * free
        bends, axes = np.linalg.eigh(hessian[redo] * free[:, :, None] * free[:, None])
        along = np.einsum("nij,ni->nj", axes, slope)
        along /= np.maximum(np.maximum(-bends, np.abs(along) / radius[redo, None]), 1e-12)
        step = np.einsum("nij,nj->ni", axes, along) * free
        target[redo] = np.where(free, np.clip(here + step, 0, 1), target[redo])
        leaves = (here + step < 0) | (here + step > 1)
        reach = np.divide(target[redo] - here, step, out=np.full(step.shape, 2.0), where=leaves)
        again = leaves.any(axis=1)
        redo = redo[again]
        held[redo, reach[again].argmin(axis=1)] = True
    step = target - point
    hoped = np.einsum("ni,ni->n", step, gradient + 0.5 * np.einsum("nij,nj->ni", hessian, step))
    return target, hoped, (held & (step != 0)).any(axis=1)


@cache
def _stencil(count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    rows, columns = np.triu_indices(count)
    single = np.eye(count)
    return np.vstack([np.zeros(count), single, single[rows] + single[columns]]), rows, columns


@cache
def _scatter(dimensions: int, effort: Effort) -> tuple[np.ndarray, list[np.ndarray]]:
    from scipy.stats import qmc  # slow to import

    points = qmc.Sobol(dimensions, rng=0).random(effort.points)
    shape = effort.strata[:dimensions]
    stratum = np.ravel_multi_index((points[:, : len(shape)] * shape).astype(int).T, shape)
    if effort.edge:
        points[:, 0] = np.minimum(points[:, 0] * shape[0] / (shape[0] - 1), 1)
    return points, [np.flatnonzero(stratum == each) for each in np.unique(stratum)]
