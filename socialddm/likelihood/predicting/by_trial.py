"""What a fitted model says of each trial, as regressors for brain imaging."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from socialddm.likelihood.scoring.circles import owners_of
from socialddm.likelihood.scoring.coding import Coded
from socialddm.likelihood.scoring.sights import (
    has_outside_displays,
    neighbours_view,
    only,
    sources_of,
)
from socialddm.likelihood.scoring.tracing import Trace
from socialddm.rules.state import MISSED

if TYPE_CHECKING:
    from socialddm.likelihood.result import Fit

_PLACES = ("group", "participant", "block", "trial", "choice", "reward")


def trial_table(fit: "Fit") -> pd.DataFrame:
    """A row for each row of the trial table, under the same index."""
    problem, coded = fit.problem, fit.problem.coded
    trace, choice = _trace(fit), coded.rows["choice"]
    columns = {}
    if problem.model.learns:
        columns = {f"value_{arm}": trace.values[:, k] for k, arm in enumerate(coded.arms)}
        columns["chosen_value"] = _of_choice(trace.values, choice)
        columns["prediction_error"] = coded.rows["pay"] - columns["chosen_value"]
    columns |= {f"probability_{arm}": trace.probabilities[:, k] for k, arm in enumerate(coded.arms)}
    columns["choice_probability"] = _of_choice(trace.probabilities, choice)
    columns["log_likelihood"] = trace.log_likelihoods
    columns |= _standing(coded)
    rows = coded.as_given
    places = problem.trials[[name for name in _PLACES if name in problem.trials]]
    return places.assign(**{name: values[rows] for name, values in columns.items()})


def _trace(fit: "Fit") -> Trace:
    """A fit's runs stop at their last scored row. These go on to the end of the block."""
    coded, surface = fit.problem.coded, fit.units.surface
    run, starts = coded.run, surface.data.runs[:, 0]
    runs = np.column_stack([starts, np.cumsum(np.bincount(run))[run[starts]]])
    whole = replace(surface, data=surface.data._replace(runs=runs))
    return whole.trace(fit.coefficients, owners_of(coded, surface.data.scored_in))


def _standing(coded: Coded) -> dict[str, np.ndarray]:
    """Each choice and reward among the neighbours' on the same trial, shown or not."""
    rows, everything = coded.rows.copy(), np.ones(len(coded.rows), bool)
    if has_outside_displays(coded):  # a trial's display is stated on the next row
        sources_of(coded).show(rows)
        rows = np.roll(rows, -1)
        rows[~np.roll(coded.follows, -1)] = np.zeros(1, rows.dtype)
    else:
        rows["reward"], rows["answered"] = rows["pay"], rows["choice"] != MISSED
        view = neighbours_view(coded, same_trial=True)
        only(
            view._replace(shows_choices=everything, shows_rewards=everything), len(coded.arms)
        ).show(rows)
    alignment = _of_choice(rows["arms"]["share"], coded.rows["choice"])
    ranked = (rows["rewards_seen"] > 0) & np.isfinite(coded.rows["pay"])
    columns = {
        "alignment": np.where(rows["seen"] > 0, alignment, np.nan),
        "reward_rank": np.where(ranked, rows["richer"] + 1, np.nan),
    }
    return {name: values for name, values in columns.items() if np.isfinite(values).any()}


def _of_choice(by_arm: np.ndarray, choice: np.ndarray) -> np.ndarray:
    return np.where(choice == MISSED, np.nan, by_arm[np.arange(len(choice)), choice])
