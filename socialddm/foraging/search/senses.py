"""What a forager knows of itself, and how it draws random numbers and reads the scent.

A forager's function is handed `me`: the Mesa agent, or in the ensemble a record of these fields.
"""

import math
from typing import Any

import numpy as np

from socialddm.core.compiled import formula
from socialddm.core.draws import derive, uniform

Me = Any

FIELDS = {
    "x": float,
    "y": float,
    "heading": float,  # in radians, anticlockwise from east
    "length": float,  # of the last step, as chosen
    "age": int,  # steps taken
    "found": int,  # targets taken on the last step
    "hunger": int,  # steps since a target was last taken
    "scent": float,  # here, without noise
    "noise": float,  # the standard deviation of a reading
    "memory": float,  # this and the next two are the forager's own to write
    "evidence": float,
    "to_go": float,  # cells left in a straight run, during which the scent is not updated
    "total": int,  # targets taken in all
    "first": int,  # the step on which the first was taken, or 0
    "distance": float,
    "absorbed": bool,
    "key": np.uint64,
    "draws": int,
}
RECORD = np.dtype(list(FIELDS.items()), align=True)


@formula
def draw(me: Me) -> float:
    """The forager's next random number, uniform between 0 and 1."""
    me.draws += 1
    return uniform(derive(me.key, me.draws))


@formula
def draw_heading(me: Me) -> float:
    """A direction, uniform on the circle."""
    return math.tau * draw(me)


@formula
def draw_normal(me: Me) -> float:
    """A standard normal number, by Leva's (1992) ratio of uniforms, which seldom needs a log."""
    while True:
        u = draw(me)
        v = 1.7156 * (draw(me) - 0.5)
        x, y = u - 0.449871, abs(v) + 0.386595
        q = x * x + y * (0.196 * y - 0.25472 * x)
        if q < 0.27597 or (q < 0.27846 and v * v < -4.0 * u * u * math.log(u)):
            return v / u


@formula
def sniff(me: Me) -> float:
    """One noisy reading of the scent."""
    return me.scent + me.noise * draw_normal(me)
