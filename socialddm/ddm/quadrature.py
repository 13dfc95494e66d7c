"""One integral of the density over time serves `st0`, the distribution function and its tail."""

import math

import numpy as np
from numpy.polynomial.legendre import leggauss, legvander

from socialddm.core.compiled import formula, routine
from socialddm.core.maths import accumulate, exp
from socialddm.ddm.series import Passage, envelope, from_image, from_point, peak

_NODES, _WEIGHTS = leggauss(16)
# The integrand's two highest Legendre coefficients. The rule's error is about their square.
_EVEN, _ODD = np.ascontiguousarray(15 * _WEIGHTS * legvander(_NODES, 15).T[14:])
_STARTS, _SHARES = leggauss(8)

_WIDEST = 3.0  # panel, in log time
_DEPTH = 30.0  # below the envelope's peak, where the rest is negligible
HOPELESS = -1e11  # a log density whose rounding error outweighs all that the envelope omits


@routine
def log_integral(
    way: Passage, low: float, high: float, base: float, slope: float, tolerance: float
) -> float:
    """The log integral of density × (base + slope × (time − low)) from `low` to `high`.

    Gauss-Legendre panels in log time spread out from the peak until nothing is left. The
    relative error is usually the square of `tolerance`, and below it in any case.
    """
    centre = min(max(peak(way), low), high)
    top = envelope(centre, way)
    if not top > HOPELESS:
        return top
    if high < 12.0 * low and envelope(high, way) > top - 8.0:
        centre = high  # one panel will probably do
    tolerance -= 1e-13 * top  # rounding error grows with the exponent
    total, widest = 0.0, _resolving_step(way)
    for direction in (-1.0, 1.0):
        gap = (centre - low) / max(low, 1e-300) if direction < 0 else (high - centre) / centre
        left, time, step = math.log1p(gap), centre, widest
        while left > 0 and step > 1e-15:
            step = min(step, left, widest)
            end = time * math.exp(direction * step)
            depth = top - envelope(end, way)
            if depth > 2 * _DEPTH:
                step *= 0.75
                continue
            mean, error = _panel(way, time, direction * step, base, slope, low, top)
            if error * step > tolerance * (total + mean * step):
                step *= 0.5
                continue
            total += mean * step
            left = 0.0 if depth > _DEPTH else left - step
            time, step = end, 2.0 * step
    return top + math.log(total) if total > 0 else -math.inf


@formula
def _resolving_step(way: Passage) -> float:
    """With a strong drift, the density falls off a cliff at each end of the range of starts.

    This step is short enough that no cliff can hide between a panel's last node and its end.
    """
    if way.width == 0 or way.drift > -1.0:
        return _WIDEST
    highest = way.near + 0.5 * way.width
    cliff = math.sqrt(1.0 / highest - way.variance / way.drift) / math.sqrt(-way.drift)
    return min(max(16.0 * cliff, 0.002), _WIDEST)


@formula
def at_time(way: Passage, time: float, top: float) -> float:
    """The density over exp(top), averaged over starts."""
    closed, terms = _plan(way, time, time)
    if not closed:
        return _panel(way, time, 0.0, 1.0 / time, 0.0, 0.0, top)[0]
    total = 0.0
    for term in range(terms):
        total = accumulate(total, from_image(time, way, _image(term), top))
    return total


@formula
def _image(term: int) -> int:
    """0, −1, 1, −2, 2, ...: nearest first."""
    return -((term + 1) // 2) if term % 2 else term // 2


@routine
def _panel(
    way: Passage, first: float, step: float, base: float, slope: float, low: float, top: float
) -> tuple[float, float]:
    """The mean over log time of time × integrand / exp(top), and a measure of its error."""
    last = first * math.exp(step)
    closed, terms = _plan(way, min(first, last), max(first, last))
    sums = (0.0, 0.0, 0.0)
    for term in range(terms):
        if closed:
            k = _image(term)
            for node in range(16):
                time = first * exp(0.5 * step * (1.0 + _NODES[node]))
                density = from_image(time, way, k, top)
                sums = _add(sums, node, density * time * (base + slope * (time - low)))
        else:
            offset = way.width * ((8 * (term // 8) + 4 + 4 * _STARTS[term % 8]) / terms - 0.5)
            share = 4 * _SHARES[term % 8] / terms if way.width > 0 else 1.0
            near, far = way.near + offset, way.far - offset
            for node in range(16):
                time = first * exp(0.5 * step * (1.0 + _NODES[node]))
                exponent, factor = from_point(time, near, far, way.drift, way.variance)
                density = share * factor * exp(exponent - top)
                sums = _add(sums, node, density * time * (base + slope * (time - low)))
    return 0.5 * sums[0], 0.5 * (abs(sums[1]) + abs(sums[2]))


@formula
def _plan(way: Passage, early: float, late: float) -> tuple[bool, int]:
    """Whether to average over starts in closed form, and with how many images or else starts."""
    if way.width == 0:
        return False, 1
    tilt = max(abs(way.near / early + way.drift), abs(way.near / late + way.drift))
    steepness = tilt / (1.0 + way.variance * early) + 2.5 / math.sqrt(early)
    if way.far - 0.5 * way.width < 12.0 * late:  # the other bound's image matters
        steepness += 2.0 / early
    change = steepness * way.width  # in log density, from one end of the range to the other
    # The closed form cancels where the time is long, or where nothing changes over a short range.
    if late > 1.2 or (change < 4.0 and way.width < 0.002):
        return False, 8 * (1 + int(min(change / 6.0, 500.0)))
    highest = way.near + 0.5 * way.width
    reach = math.sqrt(highest * highest + late * (50.0 + 10.0 * late))  # of images that count
    return True, 1 + int(0.5 * (reach + highest)) + int(0.5 * (reach - highest + way.width))


@formula
def _add(sums: tuple[float, float, float], node: int, value: float) -> tuple[float, float, float]:
    return (
        accumulate(sums[0], value * _WEIGHTS[node]),
        accumulate(sums[1], value * _EVEN[node]),
        accumulate(sums[2], value * _ODD[node]),
    )
