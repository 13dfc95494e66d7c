"""Reward rate, the threshold that maximises it, and the curves of optimal performance.

They follow Bogacz et al. (2006) and Zacksenhouse, Bogacz and Holmes (2010).
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import exprel, wrightomega

from socialddm.core.errors import InputError, unknown
from socialddm.ddm.arguments import FINITE, NOT_NEGATIVE, POSITIVE, Numbers, common_shape, numbers
from socialddm.ddm.responses import choice_probability, mean_rt


def reward_rate(
    *, v: ArrayLike, a: ArrayLike, interval: ArrayLike, t0: ArrayLike = 0.0,
    penalty: ArrayLike = 0.0, s: ArrayLike = 1.0,
) -> Numbers:  # fmt: skip
    """Correct responses a second, from an unbiased start.

    `interval` runs from a response to the next stimulus, and an error adds `penalty` to it.
    """
    speed = abs(numbers("v", v, FINITE))
    errors = choice_probability("lower", v=speed, a=a, t0=t0, s=s)
    wait, extra = (
        numbers("interval", interval, NOT_NEGATIVE),
        numbers("penalty", penalty, NOT_NEGATIVE),
    )
    common_shape(parameters=errors, interval=wait, penalty=extra)
    return (1 - errors) / (mean_rt(v=speed, a=a, t0=t0, s=s) + wait + errors * extra)


def optimal_threshold(
    *, v: ArrayLike, interval: ArrayLike, t0: ArrayLike = 0.0, penalty: ArrayLike = 0.0,
    s: ArrayLike = 1.0,
) -> Numbers:  # fmt: skip
    """The separation `a` of the bounds that gives the highest reward rate."""
    delays = {"interval": interval, "t0": t0, "penalty": penalty}
    times = {name: numbers(name, value, NOT_NEGATIVE) for name, value in delays.items()}
    speed, noise = abs(numbers("v", v, FINITE)), numbers("s", s, POSITIVE)
    common_shape(v=speed, s=noise, **times)
    total = sum(times.values())
    # The log odds of being right, y = va/s², solve exp(y) − 1 + y = c.
    c = 2 * total * (speed / noise) ** 2
    weak = c < 1e-5
    exact = np.log(wrightomega(c + 1)) * noise**2 / np.where(weak, 1.0, speed)
    return np.where(weak, speed * total * (1 - c / 8), exact)[()]


def _log_odds(p: Numbers) -> Numbers:
    return np.log1p((1 - 2 * p) / p)


def _optimal(p: Numbers, _: Numbers = 0.0) -> Numbers:
    return 1 / (1 / (p * _log_odds(p)) + 1 / (1 - 2 * p))


def _reward_accuracy(p: Numbers, q: Numbers) -> Numbers:
    # The quadratic's root, in the form that does not cancel as q nears 0.
    best = _optimal(p)
    return 2 * (1 + q) * best / (1 - 2 * q * best + np.sqrt(1 - 4 * q * best * (1 + best)))


def _modified_reward_rate(p: Numbers, q: Numbers) -> Numbers:
    slope = (1 - 2 * p + (1 - q) * p) / (p * (1 - p))
    return (1 + q) / (slope / _log_odds(p) + (1 - q) / (1 - 2 * p))


def _maximin_timing(p: Numbers, alpha: Numbers) -> Numbers:
    return (1 + alpha) * _optimal(p)


def _robust_timing(p: Numbers, required_rate: Numbers) -> Numbers:
    return 1 / (1 / (p * (1 - p) * _log_odds(p)) + 2 / (1 - 2 * p)) / required_rate


def _maximin_snr(p: Numbers, alpha: Numbers) -> Numbers:
    return (1 - 2 * p) / (1 + exprel((1 - alpha) * _log_odds(p)))


class Curve(NamedTuple):
    """Normalised decision time as a function of the error rate and at most one parameter."""

    title: str
    function: Callable[[Numbers, Numbers], Numbers]
    parameter: str = ""
    low: float = 0.0
    high: float = 0.0


CURVES = {
    "optimal": Curve("Optimal", _optimal),
    "reward_accuracy": Curve("Reward and accuracy", _reward_accuracy, "q", -1.0, 1.096),
    "modified_reward_rate": Curve("Modified reward rate", _modified_reward_rate, "q", -1.0, 1.0),
    "maximin_timing": Curve("Maximin, timing", _maximin_timing, "alpha", 0.0, np.inf),
    "robust_timing": Curve("Robust, timing", _robust_timing, "required_rate", 1e-6, np.inf),
    "maximin_snr": Curve("Maximin, signal-to-noise", _maximin_snr, "alpha", 0.0, 1.0),
}


def curve_named(name: str) -> Curve:
    if name not in CURVES:
        raise unknown("curve", name, CURVES)
    return CURVES[name]


def performance_curve(
    error_rate: ArrayLike, curve: str = "optimal", **parameter: ArrayLike
) -> Numbers:
    """Decision time over the total delay (t0 + interval + penalty), for each error rate.

    "reward_accuracy" and "modified_reward_rate" take `q`, the weight on errors. "maximin_timing"
    and "maximin_snr" take `alpha`, the relative uncertainty. "robust_timing" takes
    `required_rate`, the reward rate to be kept times the total delay.
    """
    _, function, name, low, high = curve_named(curve)
    if set(parameter) != {name} - {""}:
        raise InputError(
            f"The curve '{curve}' takes {f'one parameter, {name}' if name else 'no parameter'}."
        )
    p = numbers("error_rate", error_rate, (lambda x: (x >= 0) & (x <= 0.5), "from 0 to 0.5"))
    span = f"from {low:g} to {high:g}" if high < np.inf else f"{low:g} or more"
    value = numbers(name, parameter.get(name, 0.0), (lambda x: (x >= low) & (x <= high), span))
    common_shape(error_rate=p, **{name: value})
    # At both ends the formulas are 0/0, so take their limits from just inside.
    return function(np.clip(p, 1e-300, np.nextafter(0.5, 0)), value) * (p > 0)
