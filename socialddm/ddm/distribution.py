"""The chance of a response before or after a time, for Python and for kernels. No checks."""

import math

from socialddm.core.compiled import routine
from socialddm.core.maths import log_add
from socialddm.ddm.quadrature import log_integral
from socialddm.ddm.series import SWITCH, after, passage_to

_TOLERANCE = 1e-7


@routine
def log_cumulative(
    rt: float, upper: bool, v: float, a: float, z: float, t0: float,
    sv: float, sz: float, st0: float, s: float,
) -> float:  # fmt: skip
    """log P(this response, by `rt`)."""
    way = passage_to(upper, v, a, z, sv, sz, s)
    rate = (s / a) ** 2
    time, window = min((rt - t0) * rate, 1e200), st0 * rate
    if time < 1e-200:
        return -math.inf
    # A decision before `low` has been answered, whatever the non-decision time.
    low = max(time - window, 0.0)
    total = log_integral(way, 0.0, low, 1.0, 0.0, _TOLERANCE) if low > 0 else -math.inf
    if low < time:
        total = log_add(
            total, log_integral(way, low, time, (time - low) / window, -1.0 / window, _TOLERANCE)
        )
    return min(total, 0.0)


@routine
def log_survival(
    rt: float, v: float, a: float, z: float, t0: float, sv: float, sz: float, st0: float, s: float
) -> float:
    """log P(no response by `rt`), summed over the tail itself so that it stays accurate there."""
    rate = (s / a) ** 2
    time, window = (rt - t0) * rate, st0 * rate
    if not 1e-200 < time < 1e200:
        return 0.0 if time < 1 else -math.inf
    low = max(time - window, 0.0)
    total = -math.inf
    for upper in (False, True):
        way = passage_to(upper, v, a, z, sv, sz, s)
        if time >= SWITCH and sv == 0 and sz == 0:
            total = log_add(total, after(time, way))
        else:
            total = log_add(total, log_integral(way, time, math.inf, 1.0, 0.0, _TOLERANCE))
        if low < time:
            base = max(1.0 - time / window, 0.0)
            total = log_add(total, log_integral(way, low, time, base, 1.0 / window, _TOLERANCE))
    return min(total, 0.0)


@routine
def mean_time(
    upper: bool, v: float, a: float, z: float, t0: float,
    sv: float, sz: float, st0: float, s: float,
) -> float:  # fmt: skip
    """The mean time of the responses at one bound."""
    way = passage_to(upper, v, a, z, sv, sz, s)
    moment = log_integral(way, 0.0, math.inf, 0.0, 1.0, _TOLERANCE)
    mass = log_integral(way, 0.0, math.inf, 1.0, 0.0, _TOLERANCE)
    return t0 + 0.5 * st0 + math.exp(moment - mass) * (a / s) ** 2
