"""The log density of one response, for Python and for kernels. Arguments are not checked."""

import math

from socialddm.core.compiled import formula, routine
from socialddm.core.maths import log
from socialddm.ddm.quadrature import HOPELESS, at_time, log_integral
from socialddm.ddm.series import envelope, from_point, passage_to

_TOLERANCE = 1e-5


@formula
def log_simple_density(
    rt: float, upper: bool, v: float, a: float, z: float, t0: float, sv: float, s: float
) -> float:
    """The log density where sz = st0 = 0. It has no branches, so a loop over it vectorises."""
    way = passage_to(upper, v, a, z, sv, 0.0, s)
    rate = (s / a) ** 2
    time = (rt - t0) * rate
    possible = (time > 1e-200) & (time < 1e200)
    time = time if possible else 1.0
    exponent, factor = from_point(time, way.near, way.far, way.drift, way.variance)
    result = exponent + log(factor * rate)
    return result if possible else -math.inf


@routine
def log_density(
    rt: float, upper: bool, v: float, a: float, z: float, t0: float,
    sv: float, sz: float, st0: float, s: float,
) -> float:  # fmt: skip
    """The log density of reaching the upper bound, or else the lower, and responding at `rt`."""
    if sz == 0 and st0 == 0:
        return log_simple_density(rt, upper, v, a, z, t0, sv, s)
    way = passage_to(upper, v, a, z, sv, sz, s)
    rate = (s / a) ** 2
    time, window = (rt - t0) * rate, st0 * rate
    if not 1e-200 < time < 1e200:
        return -math.inf
    if window > 1e-12 * time:
        low = max(time - window, 0.0)
        width = time - low if low > 0 else window  # as rounded, for a narrow window
        return log_integral(way, low, time, 1.0, 0.0, _TOLERANCE) + math.log(rate / width)
    top = envelope(time, way)
    if top < HOPELESS:
        return top
    return top + log(rate * at_time(way, time, top))
