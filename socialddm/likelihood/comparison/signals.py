"""Does a signal recorded on one trial, such as insula activity, help predict the next choice?"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import stats

from socialddm.core.errors import InputError, several
from socialddm.core.workers import Workers
from socialddm.likelihood.maximising.maxima import find_maxima
from socialddm.likelihood.result import Fit, expect_fit
from socialddm.likelihood.scoring.covariates import lagged
from socialddm.likelihood.scoring.problem import Problem
from socialddm.likelihood.scoring.terms import column_named
from socialddm.likelihood.shuffling.social import with_rivals

_SIGNAL = "previous_standardised_signal"
_NUDGE = 1e-4  # of a coefficient's knee or value, for finite differences


def signal_test(
    fit: Fit, column: str, *, on: str | Sequence[str] | None = None, workers: Workers = None
) -> pd.DataFrame:
    """A row for each parameter that the last trial's signal might move, in one pooled fit.

    The signal is standardised within each person. `slope` is the change for one standard
    deviation, and its error and p treat people, not trials, as independent.

    Args:
        on: The parameters. By default `stickiness`, which asks whether the signal foretells
            staying or switching, and the first parameter of each social part.
    """
    expect_fit(fit)
    problem, trials = fit.problem, fit.problem.trials
    column = column_named(trials, column)
    if not pd.api.types.is_numeric_dtype(trials[column]):
        raise InputError(f"The column '{column}' must hold numbers.")
    signal = trials[column].astype(float).replace([np.inf, -np.inf], np.nan)
    own = signal.groupby([trials[name] for name in problem.people], observed=True)
    if (own.std() > 0).sum() < 3:
        raise InputError(f"'{column}' must vary from trial to trial in three people or more.")
    scores = (signal - own.transform("mean")) / own.transform("std")
    trials = trials.assign(**{_SIGNAL: lagged(trials.assign(**{_SIGNAL: scores}), _SIGNAL)})
    if on is None:
        social = [name for part in problem.model.social_parts for name in [*part.parameters][:1]]
        on = ["stickiness", *social]
    rows = []
    for name in several(on):
        model, slope = f"{with_rivals(problem.name)}+{name}~{_SIGNAL}", f"{name}_per_{_SIGNAL}"
        options = problem.options
        without = Problem(trials, model, replace(options, fixed={**options.fixed, slope: 0}))
        found = _slope(Problem(trials, model, options), slope, workers)
        found["gain"] -= find_maxima(without.units([]), workers).log_likelihood[0]
        rows.append({"signal": column, "parameter": name} | found)
    table = pd.DataFrame(rows)
    return table.assign(gain=table["gain"].clip(lower=0))


def _slope(problem: Problem, name: str, workers: Workers) -> dict[str, float]:
    """The estimate, with a sandwich error from each person's gradient."""
    pooled, people = problem.units([]), problem.units(problem.people).surface
    found, space = find_maxima(pooled, workers), pooled.space
    best, which = found.coefficients[0], space.names.index(name)
    usable = np.flatnonzero(np.isfinite(found.errors[0]))
    result = {"slope": best[space.free[which]], "slope_se": np.nan}
    result |= {"gain": found.log_likelihood[0], "p": np.nan}
    if which not in usable:
        return result
    steps = _NUDGE * np.hypot(
        space.knee.clip(max=1e-2 * (space.high - space.low)[0]), best[space.free]
    )
    nudges = np.eye(len(best))[space.free[usable]] * steps[usable, None]
    everyone, one = np.arange(len(people)), np.zeros(1, int)
    up, down = (people(everyone, np.tile(best + s * nudges, (len(people), 1, 1))) for s in (1, -1))
    corners = [
        a * b * pooled.surface(one, (best + a * nudges[:, None] + b * nudges)[None])[0]
        for a in (1, -1)
        for b in (1, -1)
    ]
    influence = (up - down) / 2 @ np.linalg.pinv(sum(corners) / 4)[usable.searchsorted(which)]
    error = steps[which] * np.sqrt(len(people)) * influence.std(ddof=1)
    p = 2 * stats.t.sf(abs(result["slope"]) / error, len(people) - 1)
    return result | {"slope_se": error, "p": p}
