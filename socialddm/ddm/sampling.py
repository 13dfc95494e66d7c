"""Exact draws of one response, for Python and for kernels. Arguments are not checked.

The bound is drawn from its closed form. Given the bound, the time does not depend on the sign of
the drift, so let the drift point at it. Were there no other bound, the time would be inverse
Gaussian: draw that, and keep it with the chance that such a path missed the other bound.
On average this takes at most two attempts, whatever the parameters.
"""

import math

from socialddm.core.compiled import formula, routine
from socialddm.core.draws import Key, derive, normal, uniform
from socialddm.core.maths import exp
from socialddm.ddm.series import from_point

_DRIFT, _START, _DELAY, _BOUND, _ATTEMPTS = range(5)


@routine
def draw_response(
    key: Key, v: float, a: float, z: float, t0: float, sv: float, sz: float, st0: float, s: float
) -> tuple[bool, float]:
    """Whether the upper bound was reached, and the response time."""
    drift, start, delay = draw_trial(key, v, z, t0, sv, sz, st0)
    drift *= a / (s * s)
    upper = uniform(derive(key, _BOUND)) < chance_of_upper(drift, start)
    near, far = (1.0 - start, start) if upper else (start, 1.0 - start)
    attempt = _ATTEMPTS
    while True:
        time = _inverse_gaussian(derive(key, attempt), near, abs(drift))
        # Written so that NaN ends the loop.
        if not uniform(derive(key, attempt + 1)) > _chance_of_staying(time, near, far):
            return upper, delay + time * (a / s) ** 2
        attempt += 2


@formula
def draw_trial(
    key: Key, v: float, z: float, t0: float, sv: float, sz: float, st0: float
) -> tuple[float, float, float]:
    """One trial's drift, relative start and non-decision time."""
    return (
        v + (sv * normal(derive(key, _DRIFT)) if sv > 0 else 0.0),
        z + (sz * (uniform(derive(key, _START)) - 0.5) if sz > 0 else 0.0),
        t0 + (st0 * uniform(derive(key, _DELAY)) if st0 > 0 else 0.0),
    )


@formula
def chance_of_upper(drift: float, start: float) -> float:
    """P(upper), where a = s = 1."""
    pull = -2.0 * max(abs(drift), 1e-100)
    ratio = math.expm1(pull * start) / math.expm1(pull)
    return ratio if drift >= 0 else ratio * exp(pull * (1.0 - start))


@formula
def _inverse_gaussian(key: Key, distance: float, speed: float) -> float:
    """The time to reach a lone bound (Michael, Schucany and Haas 1976), also at zero speed."""
    square, product = normal(key) ** 2, 2.0 * distance * speed
    time = 2.0 * distance**2 / (product + square + math.sqrt(square * (square + 2.0 * product)))
    if uniform(derive(key, 1)) * (distance + speed * time) <= distance:
        return time
    return (distance / speed) ** 2 / time


@formula
def _chance_of_staying(time: float, near: float, far: float) -> float:
    """The density with both bounds over the density with one."""
    exponent, factor = from_point(time, near, far, 0.0, 0.0)
    lone = near / (time * math.sqrt(math.tau * time))
    return factor * exp(exponent + 0.5 * near * near / time) / lone
