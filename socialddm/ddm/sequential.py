"""Wald's sequential probability ratio test, of which the diffusion model is the continuum limit.

Observations are normal, and the two hypotheses' means lie `d_prime` standard deviations apart.
"""

import math

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import log_expit, logsumexp, ndtri_exp

from socialddm.core.errors import InputError
from socialddm.ddm.arguments import Limit, count, number, numbers, seed_key

_ERROR_RATE: Limit = (lambda x: (x > 0) & (x < 0.5), "between 0 and 0.5")
_D_PRIME: Limit = (lambda x: (x >= 0.01) & (x <= 20), "from 0.01 to 20")
_MOST_SAMPLES = 2e9


def sprt(n: int, *, d_prime: float, error_rate: float, seed: int | None = None) -> pd.DataFrame:
    """`n` simulated tests: their `samples`, final `log_ratio`, and whether they were `correct`.

    A test stops at ±ln B, with B = (1 − error_rate)/error_rate. Its last sample overshoots, so
    it errs somewhat less often than that.
    """
    n, d = count("n", n, 10**8), number("d_prime", d_prime, _D_PRIME)
    rate = number("error_rate", error_rate, _ERROR_RATE)
    bound = math.log1p(-rate) - math.log(rate)
    if (work := n * 2 * bound * (1 - 2 * rate) / d**2) > _MOST_SAMPLES:
        raise InputError(f"These tests would take {work:.0e} samples. Lower n or raise d_prime.")
    rng = np.random.default_rng(seed_key(seed))
    samples, ratio, running = np.zeros(n, int), np.zeros(n), np.arange(n)
    while len(running):
        ratio[running] += rng.normal(d * d / 2, d, len(running))
        samples[running] += 1
        running = running[abs(ratio[running]) < bound]
    return pd.DataFrame({"samples": samples, "log_ratio": ratio, "correct": ratio > 0})


def sprt_against_fixed(
    *, d_prime: float, error_rate: ArrayLike = (0.2, 0.1, 0.05, 0.02, 0.01, 0.001),
    n: int = 20_000, seed: int | None = None,
) -> pd.DataFrame:  # fmt: skip
    """The SPRT's mean samples beside those of a fixed-sample test that errs just as often.

    A row for each `nominal_error_rate`, with the `error_rate` achieved, `sprt_samples`,
    `fixed_samples` (not rounded up) and the share of samples saved, `saving`.
    """
    if count("n", n) == 0:
        raise InputError("n must be 1 or more.")
    rows = []
    for nominal in np.ravel(numbers("error_rate", error_rate, _ERROR_RATE)):
        tests = sprt(n, d_prime=d_prime, error_rate=nominal, seed=seed)
        # The mean posterior chance of being wrong: far less noisy than a count of rare errors.
        log_error = logsumexp(log_expit(-tests["log_ratio"].abs().to_numpy())) - math.log(n)
        mean, fixed = tests["samples"].mean(), (2 * ndtri_exp(log_error) / d_prime) ** 2
        rows.append((nominal, math.exp(log_error), mean, fixed, 1 - mean / fixed))
    names = ["nominal_error_rate", "error_rate", "sprt_samples", "fixed_samples", "saving"]
    return pd.DataFrame(rows, columns=names)
