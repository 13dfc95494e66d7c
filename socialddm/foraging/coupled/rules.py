"""One equation serves all these lessons. With M the net count of neighbours who have decided,

dx = (drift − intake·exp(−t/A) + coupling·Σ(xⱼ − x) + s·sign(M)·|M|^q)dt + pulse·dM + noise·dW.

`me` is a Mesa agent, or in the ensemble a record of `FIELDS`. `group` holds all of them by seat.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from socialddm.core.compiled import formula
from socialddm.core.draws import derive, normal

FIELDS = {
    "evidence": float,
    "change": float,  # to be added once everyone has looked at their neighbours
    "side": int,  # +1 or -1 for the bound reached, and 0 until then
    "majority": int,  # M
    "age": int,  # steps taken before deciding
    "key": np.uint64,
}
RECORD = np.dtype(list(FIELDS.items()), align=True)
_OVERSHOOT = 0.5826  # steps miss crossings, as if a bound lay this many of a step's sd further off


class Terms(NamedTuple):
    """The equation's constants."""

    dt: float
    drift: float
    noise: float
    coupling: float
    upper: float
    lower: float
    intake: float = 0.0
    depletion_time: float = 1.0
    pulse: float = 0.0
    social_drift: float = 0.0
    exponent: float = 1.0


@formula
def gather(p: Terms, me: Any, group: Any, neighbours: Any) -> None:
    """Work out this step's change in evidence."""
    rate = p.drift
    if p.intake:
        rate -= p.intake * math.exp(-(me.age + 0.5) * p.dt / p.depletion_time)
    if p.coupling:
        for seat in neighbours:
            rate += p.coupling * (group[seat].evidence - me.evidence)
    if me.majority and p.social_drift:
        rate += p.social_drift * math.copysign(abs(me.majority) ** p.exponent, me.majority)
    me.change = rate * p.dt + p.noise * math.sqrt(p.dt) * normal(derive(me.key, me.age))
    me.age += 1


@formula
def hear(p: Terms, me: Any, group: Any, neighbours: Any) -> None:
    """Count the neighbours who have decided, and take a pulse from each new one."""
    majority = 0
    for seat in neighbours:
        majority += group[seat].side
    me.change, me.majority = p.pulse * (majority - me.majority), majority


@formula
def settle(p: Terms, me: Any) -> bool:
    """Add the change, and say whether that decided it. Evidence then stays at the bound."""
    me.evidence += me.change
    margin = _OVERSHOOT * p.noise * math.sqrt(p.dt)
    if me.evidence >= p.upper - margin:
        me.evidence, me.side = p.upper, 1
    elif me.evidence <= p.lower + margin:
        me.evidence, me.side = p.lower, -1
    return me.side != 0
