"""The distribution of choices and response times. Every argument broadcasts."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import exprel

from socialddm.ddm import arrays
from socialddm.ddm.arguments import (
    NAMES,
    Numbers,
    columns,
    common_shape,
    is_upper,
    numbers,
    parameters,
)


def logpdf(
    rt: ArrayLike, choice: Any, *, v: ArrayLike, a: ArrayLike, z: ArrayLike = 0.5,
    t0: ArrayLike = 0.0, sv: ArrayLike = 0.0, sz: ArrayLike = 0.0, st0: ArrayLike = 0.0,
    s: ArrayLike = 1.0,
) -> Numbers:  # fmt: skip
    """The log density of a choice, "upper" or "lower", at a time. A missed trial gives NaN."""
    p = parameters(v, a, z, t0, sv, sz, st0, s)
    rt, side = numbers("rt", rt), is_upper(choice)
    if np.count_nonzero(p[5]) or np.count_nonzero(p[6]):
        return _evaluate(arrays.full_densities, rt, side, p)
    out = np.empty(_shape(p, rt=rt, choice=side))
    arrays.simple_densities(columns([rt, side, *p[:5], p[7]], out.shape), out.ravel())
    return out[()]


def cdf(
    rt: ArrayLike, choice: Any = None, *, v: ArrayLike, a: ArrayLike, z: ArrayLike = 0.5,
    t0: ArrayLike = 0.0, sv: ArrayLike = 0.0, sz: ArrayLike = 0.0, st0: ArrayLike = 0.0,
    s: ArrayLike = 1.0,
) -> Numbers:  # fmt: skip
    """The chance of this choice by `rt`, which rises to the choice's probability, or of either."""
    p = parameters(v, a, z, t0, sv, sz, st0, s)
    return np.exp(_log_cdf(numbers("rt", rt), _side(choice), p))


def logsf(
    rt: ArrayLike, *, v: ArrayLike, a: ArrayLike, z: ArrayLike = 0.5,
    t0: ArrayLike = 0.0, sv: ArrayLike = 0.0, sz: ArrayLike = 0.0, st0: ArrayLike = 0.0,
    s: ArrayLike = 1.0,
) -> Numbers:  # fmt: skip
    """The log chance of no response by `rt`: the likelihood of missing that deadline."""
    p = parameters(v, a, z, t0, sv, sz, st0, s)
    return _evaluate(partial(arrays.integrals, arrays.SURVIVAL), numbers("rt", rt), 0.0, p)


def quantile(
    q: ArrayLike, choice: Any = None, *, v: ArrayLike, a: ArrayLike, z: ArrayLike = 0.5,
    t0: ArrayLike = 0.0, sv: ArrayLike = 0.0, sz: ArrayLike = 0.0, st0: ArrayLike = 0.0,
    s: ArrayLike = 1.0,
) -> Numbers:  # fmt: skip
    """The time by which a share `q` of the responses with this choice, or of all, are made."""
    from scipy.optimize.elementwise import find_root

    p = parameters(v, a, z, t0, sv, sz, st0, s)
    q = numbers("q", q, (lambda x: (x >= 0) & (x <= 1), "from 0 to 1"))
    side = _side(choice)
    sides = 0.0 if side is None else side
    _shape(p, q=q, choice=sides)
    earliest, p[3] = p[3], 0.0
    longest = np.log(100 * (p[1] / p[7]) ** 2 + 2 * p[6])

    def excess(
        log_time: Numbers, q: Numbers, total: Numbers, sides: Numbers, *p: Numbers
    ) -> Numbers:
        reached = _log_cdf(np.exp(log_time), None if side is None else sides, list(p))
        return np.exp(reached - total) - q

    total = _log_cdf(np.exp(longest), side, p)
    found = find_root(
        excess, (longest - 300, longest), args=(q, total, sides, *p),
        tolerances={"xatol": 1e-12, "xrtol": 1e-14},
    )  # fmt: skip
    return earliest + np.where(q == 0, 0.0, np.where(q == 1, np.inf, np.exp(found.x)))


def choice_probability(
    choice: Any = "upper", *, v: ArrayLike, a: ArrayLike, z: ArrayLike = 0.5,
    t0: ArrayLike = 0.0, sv: ArrayLike = 0.0, sz: ArrayLike = 0.0, st0: ArrayLike = 0.0,
    s: ArrayLike = 1.0,
) -> Numbers:  # fmt: skip
    """The chance of ending at a bound: in closed form, or by quadrature with `sv` or `sz`."""
    return _probability(is_upper(choice), parameters(v, a, z, t0, sv, sz, st0, s))


def mean_rt(
    choice: Any = None, *, v: ArrayLike, a: ArrayLike, z: ArrayLike = 0.5,
    t0: ArrayLike = 0.0, sv: ArrayLike = 0.0, sz: ArrayLike = 0.0, st0: ArrayLike = 0.0,
    s: ArrayLike = 1.0,
) -> Numbers:  # fmt: skip
    """The mean time of all responses, or of those with one choice."""
    p = parameters(v, a, z, t0, sv, sz, st0, s)
    mean_at = partial(_evaluate, partial(arrays.integrals, arrays.MEAN), 0.0)
    if choice is not None:
        return mean_at(is_upper(choice), p)
    if np.any(p[4]) or np.any(p[5]):
        return sum(_probability(side, p) * mean_at(side, p) for side in (0.0, 1.0))
    return _closed_mean(_probability(1.0, p), p)


def _closed_mean(upper: Numbers, p: list[Numbers]) -> Numbers:
    """From a(P − z)/v, or from its series where that cancels."""
    v, a, z, t0, _, _, st0, s = p
    drift, spread = v * a / s**2, z * (1 - z)
    weak = abs(drift) < 1e-4
    series = spread * (1 + drift * (1 - 2 * z) / 3 - drift**2 * spread / 3)
    time = np.where(weak, series, (upper - z) / np.where(weak, 1.0, drift))
    return t0 + st0 / 2 + time * (a / s) ** 2


def _probability(side: Numbers, p: list[Numbers]) -> Numbers:
    v, a, z, _, sv, sz, _, s = p
    if np.any(sv) or np.any(sz):
        return np.exp(_log_cdf(math.inf, side, p))
    side = np.broadcast_to(side, _shape(p, choice=side))
    toward = (2 * side - 1) * v * a / s**2
    far, near = np.where(side > 0, z, 1 - z), np.where(side > 0, 1 - z, z)
    pull = -2 * abs(toward)
    return far * exprel(pull * far) / exprel(pull) * np.exp(2 * np.minimum(toward, 0) * near)


def _side(choice: Any) -> Numbers | None:
    return None if choice is None else is_upper(choice)


def _log_cdf(rt: Numbers, side: Numbers | None, p: list[Numbers]) -> Numbers:
    if side is not None:
        return _evaluate(partial(arrays.integrals, arrays.CUMULATIVE), rt, side, p)
    with np.errstate(invalid="ignore"):  # NaN in, NaN out
        return np.minimum(np.logaddexp(_log_cdf(rt, 0.0, p), _log_cdf(rt, 1.0, p)), 0.0)


def _shape(p: list[Numbers], **others: Numbers) -> tuple[int, ...]:
    return common_shape(**others, **dict(zip(NAMES, p, strict=True)))


def _evaluate(
    function: Callable[..., None], rt: Numbers, side: Numbers, p: list[Numbers]
) -> Numbers:
    out = np.empty(_shape(p, rt=rt, choice=side))
    function(columns([rt, side], out.shape), columns(p, out.shape), out.ravel())
    return out[()]
