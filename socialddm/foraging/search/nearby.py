"""What lies near a forager: targets to take, and their scent."""

import math

import numpy as np

from socialddm.core.compiled import formula, kernel
from socialddm.core.draws import Key, derive, uniform
from socialddm.foraging.search.world import PERIODIC, World

PLUME_REACH = 8.0  # in sigmas; beyond it a plume is about 1e-14 of its peak, and is left out

Line = tuple[float, float, float, float, float]  # x and y, a unit vector, and a length


@formula
def take(world: World, line: Line, step: int, move: int) -> int:
    """Take and count the live targets within reach of a line, none twice in one numbered move."""
    x, y, east, north, length = line
    if world.walls != PERIODIC:
        return _take(world, line, step, move)
    end_x, end_y, reach = x + east * length, y + north * length, world.radius
    left, right = _images(world, min(x, end_x) - reach, max(x, end_x) + reach, world.half_width)
    low, high = _images(world, min(y, end_y) - reach, max(y, end_y) + reach, world.half_height)
    found = 0
    for across in range(left, right):
        for up in range(low, high):
            from_x, from_y = x - 2 * across * world.half_width, y - 2 * up * world.half_height
            found += _take(world, (from_x, from_y, east, north, length), step, move)
    return found


@formula
def _take(world: World, line: Line, step: int, move: int) -> int:
    x, y, east, north, length = line
    end_x, reach, found = x + east * length, world.radius, 0
    left, right = min(x, end_x) - reach, max(x, end_x) + reach
    first, last = _span(world, left, right, world.half_width, world.columns)
    for column in range(first, last):
        near, far = 0.0, length
        if length > 0 and east != 0:  # keep to the part of the line that passes this column
            edge = column / world.per_length - world.half_width - x
            near = min(max((edge - reach) / east, 0.0), length)
            far = min(max((edge + 1 / world.per_length + reach) / east, 0.0), length)
        low, high = y + min(north * near, north * far), y + max(north * near, north * far)
        bottom, top = _span(world, low - reach, high + reach, world.half_height, world.rows)
        base = column * world.rows
        for place in range(world.starts[base + bottom], world.starts[base + top]):
            target = world.by_cell[place]
            if world.ripe_at[target] > step:
                continue
            dx, dy = world.xs[target] - x, world.ys[target] - y
            along = min(max(dx * east + dy * north, 0.0), length)
            dx, dy = dx - along * east, dy - along * north
            if dx * dx + dy * dy <= reach * reach and world.taken_on[target] != move:
                world.ripe_at[target], world.taken_on[target] = step + world.regrow, move
                found += 1
    return found


@formula
def scent_at(world: World, dropout: Key, x: float, y: float, step: int) -> float:
    """The scent of the live targets, in the unit cell that holds a point."""
    column, row = math.floor(x + 0.5), math.floor(y + 0.5)
    if world.amplitude == 0 or uniform(derive(derive(dropout, column), row)) >= world.p_scent:
        return 0.0
    reach, total = PLUME_REACH * world.sigma, 0.0
    left, right = _images(world, column - reach, column + reach, world.half_width)
    low, high = _images(world, row - reach, row + reach, world.half_height)
    for across in range(left, right):
        for up in range(low, high):
            x, y = column - 2 * across * world.half_width, row - 2 * up * world.half_height
            total += _plumes(world, x, y, reach, step)
    return world.amplitude * total


@kernel
def scent_map(world: World, dropout: Key, xs: np.ndarray, ys: np.ndarray, step: int) -> np.ndarray:
    """The scent at each y and x."""
    scent = np.empty((len(ys), len(xs)))
    for row in range(len(ys)):
        for column in range(len(xs)):
            scent[row, column] = scent_at(world, dropout, xs[column], ys[row], step)
    return scent


@formula
def _plumes(world: World, x: float, y: float, reach: float, step: int) -> float:
    first, last = _span(world, x - reach, x + reach, world.half_width, world.columns)
    bottom, top = _span(world, y - reach, y + reach, world.half_height, world.rows)
    total = 0.0
    for column in range(first, last):
        base = column * world.rows
        for place in range(world.starts[base + bottom], world.starts[base + top]):
            target = world.by_cell[place]
            dx, dy = world.xs[target] - x, world.ys[target] - y
            square = dx * dx + dy * dy
            if square <= reach * reach and world.ripe_at[target] <= step:
                total += math.exp(-0.5 * square / (world.sigma * world.sigma))
    return total


@formula
def _span(world: World, low: float, high: float, half: float, cells: int) -> tuple[int, int]:
    """The cells along one axis that an interval touches, as the ends of a range."""
    first = min(max((low + half) * world.per_length, 0.0), cells)
    last = min(max((high + half) * world.per_length + 1.0, 0.0), cells)
    return int(first), int(last)


@formula
def _images(world: World, low: float, high: float, half: float) -> tuple[int, int]:
    """The copies of a periodic arena that an interval touches, as the ends of a range."""
    if world.walls != PERIODIC:
        return 0, 1
    return -1 if low < -half else 0, 2 if high > half else 1
