"""A forager's turn: sense, perhaps join a neighbour, move within the walls, and eat."""

import math
from typing import Any

from socialddm.core.compiled import formula
from socialddm.core.draws import Key, derive
from socialddm.foraging.search.foragers import Step
from socialddm.foraging.search.nearby import Line, scent_at, take
from socialddm.foraging.search.senses import Me, draw_heading
from socialddm.foraging.search.world import (
    ABSORBING,
    FORAGERS,
    PERIODIC,
    REFLECTING,
    STOPPING,
    World,
    anywhere,
    fold,
    run_key,
)

MOST_CROSSINGS = 1000  # of the arena in one step, past which nothing more is picked up on the way


@formula
def enter(world: World, me: Me, run: int, seat: int) -> None:
    """Put a forager, whose fields are all zero, at its start."""
    key = derive(run_key(world, run, FORAGERS), seat)
    me.key, me.noise = derive(key, 0), world.noise
    me.heading = draw_heading(me)
    if world.scattered:
        x, y = anywhere(world, derive(key, 1))
        me.x, me.y = float(x), float(y)


@formula
def whose_turn(step: int, place: int, foragers: int) -> int:
    """The seat that moves in some place. The order rotates, so none always reaches food first."""
    return (step + place) % foragers if foragers > 1 else 0


@formula
def sense(world: World, me: Me, dropout: Key) -> None:
    """Bring the scent up to date, unless the forager is in the middle of a run."""
    if me.to_go <= 0:
        me.scent = scent_at(world, dropout, me.x, me.y, me.age)


@formula
def join(world: World, me: Me, group: Any, length: float, heading: float) -> Step:
    """Turn a step toward the nearest neighbour in sight who has just found food, if I have not."""
    nearest, east, north = math.inf, 0.0, 0.0
    for seat in range(0 if me.found else len(group)):
        if group[seat].found:
            dx, dy = group[seat].x - me.x, group[seat].y - me.y
            if world.walls == PERIODIC:
                dx = fold(dx, world.half_width, PERIODIC)[0]
                dy = fold(dy, world.half_height, PERIODIC)[0]
            away = math.sqrt(dx * dx + dy * dy)
            if world.radius < away <= world.sight and away < nearest:
                nearest, east, north = away, dx, dy
    if nearest == math.inf:
        return length, heading
    return min(length, nearest), math.atan2(north, east)


@formula
def move(world: World, me: Me, length: float, heading: float, number: int) -> None:
    """Take a step and whatever it reaches. `number` tells this move from the run's others."""
    me.length, me.heading = length, heading if 0 <= heading < math.tau else heading % math.tau
    line = line_of(world, me.x, me.y, length, me.heading)
    x, y, east, north, travelled = line
    x, y = x + east * travelled, y + north * travelled
    if world.walls >= REFLECTING:
        x, flip_x = fold(x, world.half_width, world.walls)
        y, flip_y = fold(y, world.half_height, world.walls)
        if flip_x < 0 or flip_y < 0:
            me.heading = math.atan2(north * flip_y, east * flip_x) % math.tau
    elif world.walls >= STOPPING:
        x, y = _clip(x, world.half_width), _clip(y, world.half_height)
        me.absorbed = world.walls == ABSORBING and travelled < length

    if world.whole_path:
        found = _take_along(world, line, me.age, number)
    else:
        found = take(world, (x, y, 0.0, 0.0, 0.0), me.age, number)

    me.x, me.y, me.found = x, y, found
    me.age += 1
    me.distance += travelled
    me.hunger = 0 if found else me.hunger + 1
    me.first = me.age if found and not me.total else me.first
    me.total += found


@formula
def line_of(world: World, x: float, y: float, length: float, heading: float) -> Line:
    """The straight line of a step: cut short by walls that stop it, but not yet folded."""
    if length == 0:
        return x, y, 0.0, 0.0, 0.0
    east, north = math.cos(heading), math.sin(heading)
    # cos(π/2) is not quite 0, and a forager with four headings must stay on its grid.
    east, north = east if abs(east) > 1e-15 else 0.0, north if abs(north) > 1e-15 else 0.0
    if world.walls == ABSORBING:
        length = min(length, _to_wall(world, x, y, east, north))
    elif world.walls == STOPPING:
        end_x, end_y = x + east * length, y + north * length
        if abs(end_x) > world.half_width or abs(end_y) > world.half_height:
            dx, dy = _clip(end_x, world.half_width) - x, _clip(end_y, world.half_height) - y
            length = math.sqrt(dx * dx + dy * dy)
            east, north = (dx / length, dy / length) if length > 0 else (0.0, 0.0)
    return x, y, east, north, length


@formula
def next_piece(world: World, line: Line, done: float) -> Line:
    """The part of a line from `done` along it to the next wall, folded into the arena."""
    if world.walls < REFLECTING:
        return line
    x, y, east, north, length = line
    nudge = 1e-9 * min(world.half_width, world.half_height)  # to get past the wall just met
    x, flip_x = fold(x + east * (done + nudge), world.half_width, world.walls)
    y, flip_y = fold(y + north * (done + nudge), world.half_height, world.walls)
    east, north = east * flip_x, north * flip_y
    ahead = min(_to_wall(world, x, y, east, north) + nudge, length - done + nudge)
    return x - east * nudge, y - north * nudge, east, north, ahead


@formula
def _take_along(world: World, line: Line, step: int, number: int) -> int:
    found, done = 0, 0.0
    for _ in range(MOST_CROSSINGS):
        piece = next_piece(world, line, done)
        found += take(world, piece, step, number)
        done += piece[4]
        if done >= line[4]:
            break
    return found


@formula
def _to_wall(world: World, x: float, y: float, east: float, north: float) -> float:
    across = (math.copysign(world.half_width, east) - x) / east if east else math.inf
    up = (math.copysign(world.half_height, north) - y) / north if north else math.inf
    return min(across, up)


@formula
def _clip(position: float, half: float) -> float:
    return min(max(position, -half), half)
