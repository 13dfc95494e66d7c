"""Place participants on the plane of error rate and decision time, and fit curves to them."""

import logging
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from socialddm.core.errors import InputError, expect, listed, several, unknown
from socialddm.ddm.arguments import Limit, number
from socialddm.ddm.optimal import CURVES, Curve, curve_named, performance_curve

logger = logging.getLogger("socialddm")

_LONGEST_MEDIAN = 50.0  # seconds; above this, the times are milliseconds
_STRAY = 20.0  # times the median: a break from the task, not a decision
_DELAY: Limit = (lambda x: (x >= 0) & (x < 100), "in seconds, from 0 to below 100")


def performance(
    trials: pd.DataFrame, by: str | Sequence[str] | None = None, *, interval: float | str,
    t0: float | str, penalty: float | str = 0.0, rt: str = "rt", correct: str = "correct",
) -> pd.DataFrame:  # fmt: skip
    """A point on the plane for each level of `by`, by default each participant and condition.

    `interval` (response to next stimulus), `t0` (mean non-decision time) and `penalty` (added after
    an error) are seconds, or name columns. Each point has its `error_rate`, `decision_time`,
    `normalised_time`, `distance` above the optimal curve, and `reward_rate`. Other columns that are
    constant within every point, such as a participant's timing ability, are carried along.
    """
    keys = _keys(trials, by)
    if by is None:
        keys = [key for key in ("group", "participant", "condition") if key in trials]
    data = pd.DataFrame({"rt": _seconds(trials, rt), "correct": _correct(trials, correct)})
    for name, value in {"interval": interval, "t0": t0, "penalty": penalty}.items():
        data[name] = _delay(trials, name, value)
    groups = _grouped(trials, keys)
    point = groups.ngroup().to_numpy()
    missed = data["rt"].isna() | data["correct"].isna()
    stray = ~missed & (data["rt"] > _STRAY * data["rt"].groupby(point).transform("median"))
    used = ~(missed | stray)
    mean = data.where(used, axis=0).groupby(point).mean()

    found = pd.DataFrame({"n": used, "missed": missed, "set_aside": stray}).groupby(point).sum()
    found["error_rate"] = errors = 1 - mean["correct"]
    found["decision_time"] = mean["rt"] - mean["t0"]
    found["normalised_time"] = found["decision_time"] / mean[["t0", "interval", "penalty"]].sum(
        axis=1
    )
    best = performance_curve(errors.fillna(0).clip(upper=0.5))
    found["distance"] = found["normalised_time"] - best
    found["reward_rate"] = (1 - errors) / (mean["rt"] + mean["interval"] + errors * mean["penalty"])

    first = trials.iloc[np.unique(point, return_index=True)[1]].reset_index(drop=True)
    others = [name for name in trials if name not in (*keys, rt, correct, *found)]
    constant = [name for name in others if _is_constant(trials[name], first[name], point)]
    points = pd.concat([first[keys + constant], found], axis=1)
    _check_times(points, keys)
    return points


def fit_curves(
    points: pd.DataFrame, by: str | Sequence[str] | None = None,
    curves: str | Sequence[str] = tuple(CURVES),
) -> pd.DataFrame:  # fmt: skip
    """Fit each curve's parameter to the points' `normalised_time` by least squares.

    A row for each level of `by` and each `curve`, best first: its `parameter`, that parameter's
    `value` and `se`, the `rmse`, the `aic` and the number of points, `n`. No curve reaches error
    rates of 0, or of 0.5 and above, so such points are counted as `left_out`.
    """
    keys = _keys(points, by)
    names = several(curves)
    errors, times = _numeric(points, "error_rate"), _numeric(points, "normalised_time")
    usable = (errors > 0) & (errors < 0.5) & np.isfinite(times)
    if not usable.any() or not names:
        raise InputError("Fitting needs a curve, and a point with an error rate between 0 and 0.5.")
    point = _grouped(points, keys).ngroup().to_numpy()
    rows = []
    for level in np.unique(point):
        here = point == level
        who = {key: points[key].iloc[here.argmax()] for key in keys}
        kept = here & usable
        counts = {"n": kept.sum(), "left_out": (here & ~usable).sum()}
        fits = [
            {"curve": name, **_fit(curve_named(name), errors[kept], times[kept])} for name in names
        ]
        rows += [who | fit | counts for fit in sorted(fits, key=lambda fit: fit["aic"])]
    return pd.DataFrame(rows)


def _fit(curve: Curve, errors: np.ndarray, times: np.ndarray) -> dict[str, Any]:
    from scipy.optimize import least_squares

    def residuals(value: Any) -> np.ndarray:
        return curve.function(errors, value) - times

    n, free = len(errors), bool(curve.parameter)
    value = se = slope = math.nan
    if free and n:
        start = min(
            np.linspace(curve.low, min(curve.high, 2), 33)[1:-1],
            key=lambda x: sum(residuals(x) ** 2),
        )
        best = least_squares(
            residuals, start, bounds=(curve.low, curve.high), gtol=1e-14, ftol=1e-14
        )
        value, slope = best.x[0], math.nan if best.active_mask[0] else math.hypot(*best.jac.ravel())
    square = np.mean(residuals(value) ** 2) if n else math.nan
    aic = math.nan
    if n > free:
        se = math.sqrt(square * n / (n - free)) / slope
        aic = n * (math.log(math.tau * max(square, 1e-20)) + 1) + 2 * (free + 1)
    return {
        "parameter": curve.parameter,
        "value": value,
        "se": se,
        "rmse": math.sqrt(square),
        "aic": aic,
    }


def _keys(table: pd.DataFrame, by: str | Sequence[str] | None) -> list[str]:
    if not isinstance(table, pd.DataFrame) or table.empty:
        raise InputError("Give the data as a pandas DataFrame with at least one row.")
    keys = list(dict.fromkeys(several(by)))
    for key in keys:
        column(table, key)
    return keys


def _grouped(table: pd.DataFrame, keys: list[str]) -> Any:
    levels = [table[key].reset_index(drop=True) for key in keys] or np.zeros(len(table))
    return pd.Series(range(len(table))).groupby(levels, dropna=False, observed=True)


def column(table: pd.DataFrame, name: str) -> pd.Series:
    """A column, or an error that suggests the nearest."""
    expect(table, pd.DataFrame, "a table, such as result.trials")
    if name not in table:
        raise unknown("column", name, table.columns)
    return table[name]


def _numeric(table: pd.DataFrame, name: str) -> np.ndarray:
    values = column(table, name)
    found = pd.to_numeric(values, errors="coerce").to_numpy(float, na_value=math.nan)
    _refuse(values, np.isnan(found) & values.notna().to_numpy(), "a number")
    return found


def _refuse(values: pd.Series, wrong: np.ndarray, wanted: str) -> None:
    if wrong.any():
        row = int(wrong.argmax())
        raise InputError(
            f"Column '{values.name}', row {values.index[row]}: "
            f"'{values.iloc[row]}' is not {wanted}."
        )


def _seconds(trials: pd.DataFrame, name: str) -> np.ndarray:
    times = _numeric(trials, name)
    _refuse(trials[name], (times < 0) | np.isinf(times), "a time. Leave a missed trial blank")
    if pd.Series(times[times > 0]).median() > _LONGEST_MEDIAN:
        logger.warning("Column '%s' is in milliseconds, and was converted to seconds.", name)
        return times / 1000
    return times


def _delay(trials: pd.DataFrame, name: str, value: float | str) -> np.ndarray | float:
    if not isinstance(value, str):
        return number(name, value, _DELAY)
    times = _seconds(trials, value)
    _refuse(trials[value], np.isnan(times), "a time")
    return times


def _correct(trials: pd.DataFrame, name: str) -> np.ndarray:
    values = _numeric(trials, name)
    _refuse(
        trials[name], ~(np.isin(values, (0, 1)) | np.isnan(values)), "1 (correct) or 0 (an error)"
    )
    return values


def _is_constant(values: pd.Series, first: pd.Series, point: np.ndarray) -> bool:
    return values.reset_index(drop=True).equals(first.take(point).reset_index(drop=True))


def _check_times(points: pd.DataFrame, keys: list[str]) -> None:
    if (early := points["decision_time"] < 0).any():
        who = listed(f"{key} {points.loc[early, key].iloc[0]}" for key in keys) or "these trials"
        raise InputError(f"t0 is longer than the mean response time of {who}. Give t0 in seconds.")
    if np.isinf(points["normalised_time"]).any():
        raise InputError("t0, interval and penalty cannot all be 0.")
