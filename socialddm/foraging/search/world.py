"""One run's arena and targets.

Targets are sorted into square cells, about one to a cell, so a look around costs the same however
many there are.
"""

import math
from typing import Any, NamedTuple, get_args

import numpy as np

from socialddm.core.compiled import formula, routine
from socialddm.core.draws import Key, derive, integer, normal, root, uniform
from socialddm.foraging.search.settings import Scent, SearchSettings, Walls

NONE, STOPPING, ABSORBING, REFLECTING, PERIODIC = range(5)  # in the order of `Walls`
LAYOUT, DROPOUT, FORAGERS = range(3)  # the purposes of a run's draws
NEVER = 2**60


class World(NamedTuple):
    """The settings as numbers, and the targets' state."""

    key: Key
    half_width: float
    half_height: float
    walls: int
    radius: float
    whole_path: bool
    regrow: int
    scattered: bool
    first_joiner: int
    sight: float
    amplitude: float
    sigma: float
    p_scent: float
    noise: float
    given: bool
    same_each_run: bool
    clusters: int
    spread: float
    per_length: float  # cells to a unit of length
    columns: int
    rows: int
    xs: Any  # of each target
    ys: Any
    ripe_at: Any  # the step from which it is live
    taken_on: Any  # the move that last took it
    by_cell: Any  # the targets' numbers, column by column and then row by row
    starts: Any  # where each cell's begin in `by_cell`


def empty_world(settings: SearchSettings) -> World:
    """Room for a run, to be filled by `lay_out`."""
    targets, scent = settings.targets, settings.scent or Scent(amplitude=0)
    count, (half_width, half_height) = targets.count, settings.boundary
    even = math.sqrt(4 * half_width * half_height / (count + 1))
    side = max(even, settings.detection_radius, 2 * max(settings.boundary) / (count + 1))
    columns, rows = int(2 * half_width / side) + 1, int(2 * half_height / side) + 1
    xs, ys = np.array(targets.positions).T.copy() if targets.positions else np.zeros((2, count))
    return World(
        key=np.uint64(root(settings.seed)),
        half_width=half_width,
        half_height=half_height,
        walls=get_args(Walls).index(settings.walls),
        radius=settings.detection_radius,
        whole_path=settings.detection == "path",
        regrow=NEVER if targets.regrow == "never" else targets.regrow,
        scattered=settings.start == "scattered",
        first_joiner=settings.foragers - settings.joiners,
        sight=settings.sight,
        **dict(scent),
        given=targets.positions is not None,
        same_each_run=targets.same_each_run,
        clusters=targets.clusters,
        spread=targets.spread,
        per_length=1 / side,
        columns=columns,
        rows=rows,
        xs=xs,
        ys=ys,
        ripe_at=np.zeros(count, np.int64),
        taken_on=np.zeros(count, np.int64),
        by_cell=np.zeros(count, np.int32),
        starts=np.zeros(columns * rows + 1, np.int32),
    )


@formula
def run_key(world: World, run: int, purpose: int) -> Key:
    """The key for one of a run's purposes."""
    return derive(derive(world.key, run), purpose)


@routine
def lay_out(world: World, run: int) -> None:
    """Place a run's targets, all live, and sort them into cells by counting."""
    key = run_key(world, 0 if world.same_each_run else run, LAYOUT)
    starts = world.starts
    for cell in range(len(starts)):
        starts[cell] = 0
    for target in range(len(world.xs)):
        if not world.given:
            world.xs[target], world.ys[target] = _place(world, key, target)
        world.ripe_at[target], world.taken_on[target] = 0, -1
        starts[_cell(world, target)] += 1
    for cell in range(1, len(starts)):
        starts[cell] += starts[cell - 1]
    for target in range(len(world.xs)):
        cell = _cell(world, target)
        starts[cell] -= 1
        world.by_cell[starts[cell]] = target


@formula
def anywhere(world: World, key: Key) -> tuple[float, float]:
    """A point drawn uniformly within the boundary."""
    u, v = uniform(derive(key, 0)), uniform(derive(key, 1))
    return world.half_width * (2.0 * u - 1.0), world.half_height * (2.0 * v - 1.0)


@formula
def fold(position: float, half: float, walls: int) -> tuple[float, float]:
    """Wrap or reflect a coordinate into ±half. Also -1 if that reverses its direction, else 1."""
    if abs(position) <= half:
        return position, 1.0
    if walls == PERIODIC:
        return (position + half) % (2.0 * half) - half, 1.0
    along = (position + half) % (4.0 * half)
    return (along - half, 1.0) if along <= 2.0 * half else (3.0 * half - along, -1.0)


@formula
def _place(world: World, key: Key, target: int) -> tuple[float, float]:
    own = derive(key, 2 * target)
    if world.clusters == 0:
        return anywhere(world, own)
    x, y = anywhere(world, derive(key, 2 * integer(own, world.clusters) + 1))
    x, y = x + world.spread * normal(derive(own, 1)), y + world.spread * normal(derive(own, 2))
    return fold(x, world.half_width, world.walls)[0], fold(y, world.half_height, world.walls)[0]


@formula
def _cell(world: World, target: int) -> int:
    column = min(int((world.xs[target] + world.half_width) * world.per_length), world.columns - 1)
    row = min(int((world.ys[target] + world.half_height) * world.per_length), world.rows - 1)
    return column * world.rows + row
