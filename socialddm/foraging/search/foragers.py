"""The built-in foragers. Each returns the length and heading of its next step, as a user's does."""

import math
from typing import Annotated

from pydantic import Field

from socialddm.core.compiled import formula
from socialddm.foraging.search.senses import Me, draw, draw_heading, draw_normal, sniff

LONGEST = 1e9  # no step is longer, so that positions keep their precision
QUARTER = math.pi / 2
DT = 0.1  # the time that an accumulator gives to one reading

Step = tuple[float, float]
Length = Annotated[float, Field(gt=0, le=LONGEST)]
Share = Annotated[float, Field(ge=0, le=1)]
Size = Annotated[float, Field(ge=0, le=LONGEST)]


@formula
def gamma(
    me: Me,
    shape: Length = 4.0,
    scale: Length = 0.5,
    persistence: Share = 0.0,
    four_headings: bool = False,
) -> Step:
    """Walk in steps of gamma-distributed length."""
    return min(scale * _draw_gamma(me, shape), LONGEST), _turn(me, persistence, four_headings)


@formula
def exponential(
    me: Me, scale: Length = 2.0, persistence: Share = 0.0, four_headings: bool = False
) -> Step:
    """Walk in steps of exponentially distributed length."""
    return min(-scale * math.log(draw(me)), LONGEST), _turn(me, persistence, four_headings)


@formula
def levy(
    me: Me,
    exponent: Annotated[float, Field(gt=1)] = 2.0,
    min_length: Annotated[float, Field(ge=1 / LONGEST)] = 1.0,
    max_length: Length = LONGEST,
    persistence: Share = 0.0,
    four_headings: bool = False,
) -> Step:
    """Walk in steps whose density falls as a power of their length."""
    mass = 1.0 - (min_length / max_length) ** (exponent - 1.0)
    length = min_length * (1.0 - mass * draw(me)) ** (1.0 / (1.0 - exponent))
    return min(length, max_length), _turn(me, persistence, four_headings)


@formula
def gradient(
    me: Me, p_pos: Share = 0.2, p_neg: Share = 0.8, min_length: Length = 1.0, scale: Size = 2.0
) -> Step:
    """After each run, compare one reading with the last, and turn less often if it rose."""
    if me.to_go <= 0:
        reading = sniff(me)
        _start_run(me, p_pos if reading > me.memory else p_neg, min_length, scale)
        me.memory = reading
    me.to_go -= 1
    return 1.0, me.heading


@formula
def accumulator(
    me: Me,
    drift: Size = 1.0,
    threshold: Size = 3.0,
    sigma: Size = 1.0,
    max_steps: Annotated[int, Field(ge=1, le=10_000)] = 10,
    p_pos: Share = 0.2,
    p_neg: Share = 0.8,
    min_length: Length = 1.0,
    scale: Size = 2.0,
) -> Step:
    """After each run, stand and gather evidence on whether the scent rose. Then turn as above."""
    if me.to_go > 0:
        me.to_go -= 1
        return 1.0, me.heading
    # Only the sign of (reading - scent at the last stop) counts, so we draw that sign directly.
    rise = me.scent - me.memory
    if me.noise > 0:
        p_higher, pull = 0.5 * math.erfc(-rise / me.noise * math.sqrt(0.5)), drift * DT
    else:
        p_higher, pull = 1.0 * (rise > 0), drift * DT * (rise != 0)
    for _ in range(int(max_steps)):
        sign = 2 * (draw(me) < p_higher) - 1
        me.evidence += pull * sign + sigma * math.sqrt(DT) * draw_normal(me)
        if abs(me.evidence) >= threshold:
            _start_run(me, p_pos if me.evidence > 0 else p_neg, min_length, scale)
            me.memory, me.evidence = me.scent, 0.0
            break
    return 0.0, me.heading


BUILT_IN = {rule.__name__: rule for rule in (gamma, exponential, levy, gradient, accumulator)}


@formula
def _turn(me: Me, persistence: float, four_headings: float) -> float:
    """A new heading. The mean cosine of the turn is `persistence`."""
    if four_headings:
        return _compass(me, 1.0 - persistence)
    if persistence == 0:
        return draw_heading(me)
    spread = (1.0 - persistence) / (1.0 + persistence)  # of a wrapped Cauchy distribution
    return me.heading + 2.0 * math.atan(spread * math.tan(math.pi * (draw(me) - 0.5)))


@formula
def _compass(me: Me, p_turn: float) -> float:
    """East, north, west or south: drawn anew with probability `p_turn`, or else as before."""
    heading = draw_heading(me) if draw(me) < p_turn else me.heading
    return QUARTER * (int(heading / QUARTER + 0.5) % 4)


@formula
def _start_run(me: Me, p_turn: float, min_length: float, scale: float) -> None:
    me.heading = _compass(me, p_turn)
    me.to_go = min_length + math.floor(-scale * math.log(draw(me)))


@formula
def _draw_gamma(me: Me, shape: float) -> float:
    """By the method of Marsaglia and Tsang (2000)."""
    boost = draw(me) ** (1.0 / shape) if shape < 1 else 1.0
    d = shape + (shape < 1) - 1.0 / 3.0
    while True:
        z, u = draw_normal(me), draw(me)
        v = 1.0 + z / math.sqrt(9.0 * d)
        cube, square = v * v * v, z * z
        if v > 0 and (
            u < 1.0 - 0.0331 * square * square
            or math.log(u) < 0.5 * square + d * (1.0 - cube + math.log(cube))
        ):
            return boost * d * cube
