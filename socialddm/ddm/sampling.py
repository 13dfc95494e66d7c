"""Exact draws of one response, for Python and for kernels. Arguments are not checked.

The bound is drawn from its closed form. Given the bound, the time does not depend on the sign of
the drift, so let the drift point at it. Were there no other bound, the time would be inverse
Gaussian: draw that, and keep it with the chance that such a path missed the other bound.
On average this takes fewer than three attempts, whatever the parameters.
"""

import math
from typing import Any

import numpy as np

from socialddm.core.compiled import formula, routine
from socialddm.core.draws import Key, derive, normal, uniform
from socialddm.core.lanes import upto, whole_vectors
from socialddm.core.maths import exp
from socialddm.ddm.series import SWITCH, from_point

Process = tuple[float, float, float, float, float, float, float, float]  # as in `NAMES`

_DRIFT, _START, _DELAY, _BOUND, _ATTEMPTS = range(5)


@routine
def draw_response(
    key: Key, v: float, a: float, z: float, t0: float, sv: float, sz: float, st0: float, s: float
) -> tuple[bool, float]:
    """Whether the upper bound was reached, and the response time."""
    drift, start, delay = draw_trial(key, v, z, t0, sv, sz, st0)
    drift *= a / (s * s)
    upper = draw_bound(key, drift, start)
    attempt = 0
    while True:
        time = try_time(key, attempt, upper, drift, start)
        if not time < 0:
            return upper, delay + time * (a / s) * (a / s)
        attempt += 1


# Trials to be drawn side by side: `enqueue` each, and `draw_queue` sets `upper` and `rt`.
# In one record, their rows lie a constant apart, which lets the loops over them vectorise.
Queue = Any
QUEUED = 256
_QUEUE = np.dtype(
    [
        ("work", "f8", (8, QUEUED)),  # the process, then drift, start, unit of length, side, time
        ("keys", "u8", QUEUED),
        ("places", "u8", QUEUED),
        ("rt", "f8", QUEUED),
        ("upper", "i1", QUEUED),
    ],
    align=True,
)


def new_queue() -> Queue:
    return np.ones(1, _QUEUE)[0]


@formula
def enqueue(queue: Queue, place: int, key: Key, process: Process) -> None:
    queue.keys[place] = key
    for row in range(8):
        queue.work[row, place] = process[row]


@routine
def draw_queue(queue: Queue, pending: int) -> None:
    """As `draw_response`, for the first so many trials. Each round retries those that failed."""
    upper, rt, places, keys, work = queue.upper, queue.rt, queue.places, queue.keys, queue.work
    drifts_vary = False
    for i in upto(pending):
        drifts_vary |= work[4, i] > 0
    if drifts_vary:  # apart, or vectors would work out a dear normal draw that no trial needs
        _set_out(queue, pending, True)
    else:
        _set_out(queue, pending, False)
    for i in upto(pending):
        work[3, i] = draw_bound(keys[i], work[0, i], work[1, i])
    for i in upto(pending):
        upper[i] = work[3, i] > 0
    attempt = 0
    while pending:
        for i in upto(whole_vectors(pending)):
            work[4, i] = try_time(keys[i], attempt, work[3, i] > 0, work[0, i], work[1, i])
        failed = np.uint64(0)
        for i in upto(pending):
            rt[places[i]] += max(work[4, i], 0.0) * work[2, i] * work[2, i]
            keys[failed], places[failed] = keys[i], places[i]
            for row in range(4):
                work[row, failed] = work[row, i]
            failed += np.uint64(work[4, i] < 0)
        pending, attempt = int(np.int64(failed)), attempt + 1


@formula
def _set_out(queue: Queue, count: int, drifts_vary: bool) -> None:
    work = queue.work
    for i in upto(count):
        v, a, z, t0 = work[0, i], work[1, i], work[2, i], work[3, i]
        sv, sz, st0, s = work[4, i] if drifts_vary else 0.0, work[5, i], work[6, i], work[7, i]
        drift, work[1, i], queue.rt[i] = draw_trial(queue.keys[i], v, z, t0, sv, sz, st0)
        work[0, i], work[2, i], queue.places[i] = drift * (a / (s * s)), a / s, i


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
def draw_bound(key: Key, drift: float, start: float) -> bool:
    """Whether the upper bound is reached, where a = s = 1."""
    pull = 2.0 * max(abs(drift), 1e-100)
    behind = start if drift >= 0 else 1.0 - start
    with_drift = uniform(derive(key, _BOUND)) * _rise(pull) < _rise(pull * behind)
    return with_drift == (drift >= 0)


@formula
def try_time(key: Key, attempt: int, upper: bool, drift: float, start: float) -> float:
    """One attempt at the decision time, where a = s = 1: −1 if it fails. It vectorises.

    `exp` only accepts or rejects, so Python and kernels give the same time to the last bit.
    """
    near, far = (1.0 - start, start) if upper else (start, 1.0 - start)
    first = _ATTEMPTS + 4 * attempt
    # A squared normal, by the ratio of uniforms (Kinderman and Monahan 1977).
    height = uniform(derive(key, first))
    ratio = uniform(derive(key, first + 1)) / height
    square = (2 / math.e) * ratio * ratio
    # One of the two inverse Gaussian times that give it (Michael, Schucany and Haas 1976).
    speed = abs(drift)
    product = 2.0 * near * speed
    root = product + square + math.sqrt(square * (square + 2.0 * product))
    shorter = uniform(derive(key, first + 2)) * (root + product) <= root
    time = (2.0 * near * near if shorter else root) / (root if shorter else 2.0 * speed * speed)
    time = max(time, 1e-200)  # from a start on the bound itself
    # The chance of missing the other bound is the density with both over the density with one.
    exponent, factor = from_point(time, near, far, 0.0, 0.0)
    exponent = 0.0 if time < SWITCH else exponent + 0.5 * near * near / time
    both = factor * exp(exponent) * time * math.sqrt(math.tau * time)
    fails = (height > exp(-0.25 * square)) | (uniform(derive(key, first + 3)) * near > both)
    # Comparisons with NaN are false, so impossible parameters do not fail for ever.
    return -1.0 if fails & (far > 0) else time


@formula
def _rise(x: float) -> float:
    """1 − exp(−x), also for small x."""
    series, direct = x * (1.0 - x * (0.5 - x * (1 / 6 - x * (1 / 24)))), 1.0 - exp(-x)
    return series if x < 1e-3 else direct
