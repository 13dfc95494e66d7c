"""Two leaky competing accumulators (Usher and McClelland 2001), and the diffusion they reduce to.

dy₁ = (I₁ − leak·y₁ − inhibition·y₂)dt + s·dW₁, and likewise for y₂. Both start at 0.
"""

import math
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import exprel, logsumexp

from socialddm.core.compiled import formula, kernel
from socialddm.core.draws import Key, derive, exponential, normal
from socialddm.core.errors import InputError, unknown
from socialddm.ddm.arguments import FINITE, NOT_NEGATIVE, POSITIVE, count, number, numbers, seed_key
from socialddm.ddm.simulation import trial_table

Stop = Literal["unit", "difference"]
_HALF = math.sqrt(0.5)


class Reduction(NamedTuple):
    """x = (y₁ − y₂)/√2 obeys dx = (growth·x + v)dt + s·dW between ±a/2: a DDM if growth is 0."""

    v: float
    a: float
    s: float
    growth: float
    upper_probability: float
    decision_time: float


def simulate_lca(
    n: int, *, inputs: ArrayLike, leak: float, inhibition: float, threshold: float,
    s: float = 1.0, t0: float = 0.0, floor: bool = False, stop: Stop = "unit",
    deadline: float = 30.0, dt: float = 0.001, seed: int | None = None,
) -> pd.DataFrame:  # fmt: skip
    """`n` trials: `rt`, `choice` ("upper" where the first unit won) and `missed`.

    A trial stops when a unit reaches `threshold`, or with stop="difference" when
    |y₁ − y₂|/√2 does. `floor` keeps the units from going below 0. With a leak the threshold may
    never be reached, so there is always a deadline.
    """
    n = count("n", n, 10**8)
    first, second, leak, inhibition, threshold, s = _checked(
        inputs, leak, inhibition, threshold, s, stop
    )
    t0, dt = number("t0", t0, NOT_NEGATIVE), number("dt", dt, POSITIVE)
    deadline = number("deadline", deadline, POSITIVE)
    if deadline / dt > 1e8:
        raise InputError("A trial may take at most 1e8 steps. Shorten the deadline or raise dt.")
    if (leak + inhibition) * dt > 0.5:
        raise InputError(
            f"dt is too long for this leak and inhibition. Use {0.1 / (leak + inhibition):.1g}."
        )

    def exact_step(rate: float, drive: float) -> tuple[float, float, float]:
        spread = s * math.sqrt(dt * exprel(2 * rate * dt))
        return math.exp(rate * dt), _HALF * drive * dt * float(exprel(rate * dt)), spread

    upper, steps = np.empty(n, np.int8), np.empty(n)
    _race(
        np.uint64(seed_key(seed)), exact_step(inhibition - leak, first - second),
        exact_step(-inhibition - leak, first + second), 0.5 * s * s * dt, threshold, bool(floor),
        stop == "unit", math.ceil((deadline - t0) / dt), upper, steps,
    )  # fmt: skip
    return trial_table(upper, t0 + dt * steps, deadline)


def reduce_lca(
    *, inputs: ArrayLike, leak: float, inhibition: float, threshold: float, s: float = 1.0,
    stop: Stop = "unit",
) -> Reduction:  # fmt: skip
    """The one-dimensional process that accumulators without a floor follow, and its means.

    This is exact for stop="difference". For a threshold on each unit it supposes that their sum
    has settled, which holds only as leak + inhibition grows large (Bogacz et al. 2006).
    """
    first, second, leak, inhibition, bound, s = _checked(
        inputs, leak, inhibition, threshold, s, stop
    )
    if stop == "unit":
        if leak + inhibition == 0 or (rest := (first + second) / (leak + inhibition) / 2) >= bound:
            raise InputError(
                "The units reach the threshold without competing, so there is no reduction. "
                "Raise the threshold, the leak or the inhibition."
            )
        bound = (bound - rest) / _HALF
    v, growth = _HALF * (first - second), inhibition - leak

    # The scale function and Green's function of the process, by the midpoint rule in log space.
    cells = 200_000
    width = 2 * bound / cells
    x = (np.arange(cells) + 0.5) * width - bound
    scale = -(growth * x + 2 * v) * x / s**2
    below, above = _log_running_sum(scale), _log_running_sum(scale[::-1])[::-1]
    left, right, whole = logsumexp(scale[x < 0]), logsumexp(scale[x > 0]), logsumexp(scale)
    green = np.where(x < 0, below + right, above + left) - whole - scale
    with np.errstate(over="ignore"):  # a strong leak can hold x for longer than any float
        time = 2 * (width / s) ** 2 * np.exp(logsumexp(green))
    return Reduction(v, 2 * bound, s, growth, math.exp(left - whole), float(time))


def _log_running_sum(logs: np.ndarray) -> np.ndarray:
    """The log of the sum up to the middle of each cell."""
    running = np.logaddexp.accumulate(logs)
    return running + np.log1p(-0.5 * np.exp(logs - running))


def _checked(
    inputs: ArrayLike, leak: float, inhibition: float, threshold: float, s: float, stop: str
) -> tuple[float, ...]:
    pair = numbers("inputs", inputs, FINITE)
    if np.shape(pair) != (2,):
        raise InputError("inputs must be two numbers, one for each unit.")
    if stop not in ("unit", "difference"):
        raise unknown("stop", stop, ("unit", "difference"))
    rates = number("leak", leak, NOT_NEGATIVE), number("inhibition", inhibition, NOT_NEGATIVE)
    return (
        *pair.tolist(),
        *rates,
        number("threshold", threshold, POSITIVE),
        number("s", s, POSITIVE),
    )


@formula
def _reflected(key: Key, before: float, after: float, reach: float) -> float:
    """A step's end, raised by as far as the path between its ends dipped below 0."""
    move = after - before
    return max(after, 0.5 * (move + math.sqrt(move * move + 4 * reach * exponential(key))))


@formula
def _touched(key: Key, gap_before: float, gap_after: float, reach: float) -> bool:
    """Whether a Brownian bridge met the threshold within a step."""
    product = gap_before * gap_after
    return product < 40 * reach and product < reach * exponential(key)


@kernel
def _race(
    key: Key, difference: tuple[float, float, float], total: tuple[float, float, float],
    reach: float, threshold: float, floor: bool, each_unit: bool, most: int,
    upper: np.ndarray, steps: np.ndarray,
) -> None:  # fmt: skip
    """The difference and the sum are independent, and each step of theirs is drawn exactly."""
    for trial in range(len(steps)):
        upper[trial], steps[trial] = -1, math.inf
        y1 = y2 = gone1 = gone2 = 0.0
        for step in range(most):
            now = derive(derive(key, trial), step)
            x = (
                difference[0] * _HALF * (y1 - y2)
                + difference[1]
                + difference[2] * normal(derive(now, 0))
            )
            u = total[0] * _HALF * (y1 + y2) + total[1] + total[2] * normal(derive(now, 1))
            free1, free2 = _HALF * (u + x), _HALF * (u - x)
            y1 = _reflected(derive(now, 2), y1, free1, reach) if floor else free1
            y2 = _reflected(derive(now, 3), y2, free2, reach) if floor else free2
            level1, level2 = (y1, y2) if each_unit else (_HALF * (y1 - y2), _HALF * (y2 - y1))
            won1 = _touched(derive(now, 4), threshold - gone1, threshold - level1, reach)
            won2 = _touched(derive(now, 5), threshold - gone2, threshold - level2, reach)
            if won1 or won2:
                upper[trial] = level1 > level2 if won1 and won2 else won1
                steps[trial] = step + 0.5
                break
            gone1, gone2 = level1, level2
