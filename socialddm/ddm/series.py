"""The density of the time at which a bound is reached, in units where a = s = 1.

The two series are Feller's, as compared by Navarro and Fuss (2009).
"""

import math
from typing import NamedTuple

from socialddm.core.compiled import formula
from socialddm.core.maths import exp, fused, log, sin_pi
from socialddm.ddm.special import mills_ratio

DECAY = math.pi**2 / 2  # the rate at which a walk without drift ends, in the long run

# Before this time two terms of the small-time series, and after it ten of the large-time
# series, leave a relative error of about 1e-12. Fixed counts let loops vectorise.
SWITCH = 0.06


class Passage(NamedTuple):
    """The way to one bound. Its unit of time is (a/s)² seconds."""

    near: float  # from the mean start to this bound
    far: float  # to the other bound: 1 − near, but exact where that is tiny
    drift: float  # away from this bound
    variance: float  # of the drift
    width: float  # of the range of starts


@formula
def passage_to(
    upper: bool, v: float, a: float, z: float, sv: float, sz: float, s: float
) -> Passage:
    scale = a / (s * s)
    near, far = (1.0 - z, z + 0.0) if upper else (z + 0.0, 1.0 - z)
    return Passage(near, far, (-v if upper else v) * scale, (sv * scale) ** 2, sz + 0.0)


@fused
def from_point(
    time: float, near: float, far: float, drift: float, variance: float
) -> tuple[float, float]:
    """The density from one start, as (exponent, factor), for factor × exp(exponent)."""
    early = time < SWITCH
    rate = 1.0 / time
    shrink = 1.0 / (1.0 + variance * time)
    gap = 2.0 * far * rate
    q = exp(-gap if early else -min(DECAY * time, 16.0))

    # The start less its image in the other bound. Close to that bound, the two nearly cancel.
    close = (1.0 + far) * gap * (1.0 - gap * (0.5 - gap * (1 / 6 - gap * (1 / 24)))) - 2.0 * far
    images = close if gap < 1e-3 else near if near < 0.02 else near - (1.0 + far) * q

    twice_cosine = 2.0 * sin_pi(0.5 * (far - near))
    previous, sine = 0.0, sin_pi(min(near, far))
    waves, weight, ratio = sine, 1.0, q
    for k in range(2, 11):  # the sum of k q^(k² − 1) sin(kπ near)
        previous, sine = sine, twice_cosine * sine - previous
        ratio *= q * q
        weight = max(weight * ratio, 1e-30)  # subnormal numbers are slow
        waves += k * weight * sine

    ahead = near + drift * time
    small_time = -0.5 * ahead * ahead * rate * shrink
    large_time = 0.5 * (variance * near * near - drift * (near + ahead)) * shrink - DECAY * time
    root = math.sqrt(shrink * rate * (1 / math.tau) if early else shrink)
    return (small_time if early else large_time), root * (
        images * rate if early else math.pi * waves
    )


@fused
def after(time: float, way: Passage) -> float:
    """The log chance of reaching this bound after a time past SWITCH, with no variability.

    It is the large-time series, integrated term by term.
    """
    twice_cosine, q = 2.0 * sin_pi(0.5 * (way.far - way.near)), exp(-min(DECAY * time, 16.0))
    previous, sine, pull = 0.0, sin_pi(min(way.near, way.far)), 0.5 * way.drift * way.drift
    waves, weight, ratio = sine / (pull + DECAY), 1.0, q
    for k in range(2, 11):
        previous, sine = sine, twice_cosine * sine - previous
        ratio *= q * q
        weight = max(weight * ratio, 1e-30)
        waves += k * weight * sine / (pull + k * k * DECAY)
    return log(math.pi * waves) - way.drift * way.near - (pull + DECAY) * time


@fused
def from_image(time: float, way: Passage, k: int, reference: float) -> float:
    """Term k of the small-time series, averaged over the range of starts, over exp(reference).

    As a function of the start, the term is a line times a normal density.
    """
    spread = 1.0 + way.variance * time
    sd = math.sqrt(time * spread)
    per_sd = 1.0 / sd
    rate = spread * per_sd * per_sd
    pull = -time * (way.drift + 2 * k * way.variance)
    low, high = way.near - 0.5 * way.width, way.near + 0.5 * way.width
    shift = 2 * k * spread * per_sd
    x, y = (low + way.drift * time) * per_sd, (high + way.drift * time) * per_sd
    total = exp(-0.5 * x * x - 2 * k * (low + k) * rate - reference) * _edge(x + shift, sd, pull)
    total -= exp(-0.5 * y * y - 2 * k * (high + k) * rate - reference) * _edge(y + shift, sd, pull)
    whole = pull * exp(2 * k * (way.drift + k * way.variance) - reference)
    holds_mean = (x + shift < 0) & (y + shift >= 0)
    return (total * (1 / math.sqrt(math.tau)) + (whole if holds_mean else 0.0)) * rate / way.width


@fused
def _edge(x: float, sd: float, pull: float) -> float:
    return sd + (pull if x >= 0 else -pull) * mills_ratio(abs(x))


@formula
def envelope(time: float, way: Passage) -> float:
    """The log density but for powers of time: cheap, and with one peak."""
    ahead = max(abs(way.near + way.drift * time) - (0.5 - 1e-11) * way.width, 0.0)
    return -0.5 * (ahead / time) * (ahead / (1.0 + way.variance * time)) - DECAY * time


@formula
def peak(way: Passage) -> float:
    """A time at which the envelope is within a few units of its highest."""
    near = way.near - (0.5 - 1e-11) * way.width
    speed = max(-way.drift, way.drift - 2.0 * way.variance * near, 0.0)
    return near / math.sqrt(speed * speed + 2.0 * DECAY)
