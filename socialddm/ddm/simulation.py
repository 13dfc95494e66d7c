"""Simulated trials, which are exact, and evidence paths, which take time steps."""

import math

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from socialddm.core.draws import Key, derive, named
from socialddm.core.errors import InputError
from socialddm.ddm import arrays
from socialddm.ddm.arguments import (
    BOUNDS,
    NAMES,
    POSITIVE,
    Numbers,
    columns,
    count,
    number,
    numbers,
    parameters,
    seed_key,
)
from socialddm.ddm.responses import mean_rt
from socialddm.ddm.sampling import draw_trial, new_queue

_DEADLINE = (lambda x: x > 0, "above 0")
_CHOICE = pd.CategoricalDtype(BOUNDS)
_MOST_STEPS = 50_000_000


def simulate(
    n: int, *, v: ArrayLike, a: ArrayLike, z: ArrayLike = 0.5,
    t0: ArrayLike = 0.0, sv: ArrayLike = 0.0, sz: ArrayLike = 0.0, st0: ArrayLike = 0.0,
    s: ArrayLike = 1.0, deadline: ArrayLike | None = None, seed: int | None = None,
) -> pd.DataFrame:  # fmt: skip
    """`n` trials with no time-step error: `rt`, and `choice`, which is "upper" or "lower".

    Each parameter is one number, or one for each trial. With a `deadline`, later responses are
    kept as rows with no `rt` or `choice`, and are marked in a column `missed`.
    """
    n = count("n", n)
    p = parameters(v, a, z, t0, sv, sz, st0, s)
    limit = None if deadline is None else numbers("deadline", deadline, _DEADLINE)
    _match(n, p, limit)
    return numbered_trials(seed_key(seed), range(n), p, limit)


def numbered_trials(
    key: Key, trials: range, p: list[Numbers], deadline: Numbers | None
) -> pd.DataFrame:
    """Some of a seed's trials. Each depends on its number alone."""
    upper, rt = np.empty(len(trials), np.int8), np.empty(len(trials))
    arrays.draws(np.uint64(key), trials.start, columns(p, rt.shape), new_queue(), upper, rt)
    return trial_table(upper, rt, deadline)


def trial_table(upper: np.ndarray, rt: np.ndarray, deadline: Numbers | None) -> pd.DataFrame:
    """Responses as a table, in which those after the deadline are blank."""
    extra = {}
    if deadline is not None:
        missed = extra["missed"] = rt > deadline
        upper[missed], rt[missed] = -1, math.nan
    return pd.DataFrame({"rt": rt, "choice": _choices(upper), **extra}, copy=False)


def paths(
    n: int, *, v: ArrayLike, a: ArrayLike, z: ArrayLike = 0.5,
    t0: ArrayLike = 0.0, sv: ArrayLike = 0.0, sz: ArrayLike = 0.0, st0: ArrayLike = 0.0,
    s: ArrayLike = 1.0, deadline: ArrayLike | None = None, dt: float | None = None,
    seed: int | None = None,
) -> pd.DataFrame:  # fmt: skip
    """The evidence on `n` trials, a row for each step: `trial`, `time`, `evidence` and `choice`.

    A path sets out after its non-decision time, so it meets a bound at its response time. One cut
    short by the deadline has no choice. `dt` is 1 ms, or less if decisions are very fast.
    """
    n = count("n", n, 1_000_000)
    p = parameters(v, a, z, t0, sv, sz, st0, s)
    limit = math.inf if deadline is None else numbers("deadline", deadline, _DEADLINE)
    _match(n, p, limit)
    typical = np.broadcast_to(mean_rt(v=v, a=a, z=z, s=s), n)
    step = np.minimum(0.001, typical / 100) if dt is None else number("dt", dt, POSITIVE)
    if (steps := np.sum(np.minimum(typical, limit) / step)) > _MOST_STEPS:
        raise InputError(
            f"These paths would take about {steps:,.0f} steps, and the limit is {_MOST_STEPS:,}. "
            "Ask for fewer, set a deadline, or raise dt."
        )
    key = seed_key(seed)
    rows = np.column_stack([np.broadcast_to(x, n) for x in (step, limit, *p)]).tolist()
    walks = [_walk(derive(key, trial), *row) for trial, row in enumerate(rows)]
    lengths = [len(time) for time, _, _ in walks]
    return pd.DataFrame(
        {
            "trial": np.repeat(np.arange(1, n + 1), lengths),
            "time": np.concatenate([[], *(time for time, _, _ in walks)]),
            "evidence": np.concatenate([[], *(evidence for _, evidence, _ in walks)]),
            "choice": _choices(np.repeat(np.array([end for _, _, end in walks], np.int8), lengths)),
        }
    )


def _walk(
    key: Key, dt: float, deadline: float, v: float, a: float, z: float, t0: float,
    sv: float, sz: float, st0: float, s: float,
) -> tuple[np.ndarray, np.ndarray, int]:  # fmt: skip
    """One path's times and evidence, and its bound: 1, 0, or -1 for neither."""
    drift, start, delay = draw_trial(key, v, z, t0, sv, sz, st0)
    rng = np.random.default_rng(named(key, "path"))
    pieces, steps, bound = [np.array([start * a])], 0, -1
    while bound < 0 and delay + steps * dt <= deadline:
        here = pieces[-1][-1]
        x = here + np.cumsum(rng.normal(drift * dt, s * math.sqrt(dt), 512))
        before = np.concatenate([[here], x[:-1]])
        # Between steps, a Brownian bridge touches a bound with chance exp(-2 d₁d₂ / s²dt).
        # To ignore that would make decisions too slow and too accurate.
        lower, upper = before * x, (a - before) * (a - x)
        touched = np.minimum(lower, upper) < 0.5 * s * s * dt * rng.standard_exponential(512)
        if touched.any():
            last = touched.argmax()
            bound = int(upper[last] < lower[last])
            x = np.append(x[:last], bound * a)
        pieces.append(x)
        steps += len(x)
    evidence, time = np.concatenate(pieces), delay + dt * np.arange(steps + 1)
    if bound >= 0:
        time[-1] -= dt / 2
    if time[-1] <= deadline:
        return time, evidence, bound
    kept = max(np.count_nonzero(time <= deadline), 1)
    return np.minimum(time[:kept], deadline), evidence[:kept], -1


def _choices(codes: np.ndarray) -> pd.Categorical:
    return pd.Categorical.from_codes(codes, dtype=_CHOICE, validate=False)


def _match(n: int, p: list[Numbers], deadline: Numbers | None) -> None:
    for name, value in zip(
        (*NAMES, "deadline"), (*p, 0.0 if deadline is None else deadline), strict=True
    ):
        if np.shape(value) not in ((), (1,), (n,)):
            raise InputError(
                f"{name} has shape {np.shape(value)}. Give one number, or {n:,} (one a trial)."
            )
