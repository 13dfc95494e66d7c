"""What a social probe may show, and what is assumed of its participant before it starts."""

import re
from collections.abc import Mapping, Sequence
from itertools import combinations_with_replacement, product
from math import comb, inf
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from socialddm.core.errors import InputError, listed, unknown
from socialddm.design.priors import Priors
from socialddm.rules.model import Model
from socialddm.rules.parameters import Parameter

MOST_DISPLAYS = 5_000


def every_display(
    model: Model, arms: Sequence[Any], rewards: Sequence[float], others: int
) -> pd.DataFrame:
    """Each mix of what the model reads of the others, whoever sits where."""
    needs, shown = model.needs, {}
    if needs.choices or needs.pairs:
        shown["choice"] = arms
    if needs.rewards or needs.pairs:
        shown["reward"] = rewards
    sights = list(product(*shown.values()))
    if (count := comb(len(sights) + others - 1, others)) > MOST_DISPLAYS:
        raise InputError(
            f"There are {count:,} possible displays, and the limit is {MOST_DISPLAYS:,}. "
            "Show fewer others or rewards, or give your own table of displays."
        )
    mixes = [sum(mix, ()) for mix in combinations_with_replacement(sights, others)]
    names = [f"seen_{what}_{seat}" for seat in range(1, others + 1) for what in shown]
    return pd.DataFrame(mixes, columns=names)


def check_displays(columns: Mapping[str, Any], arms: Sequence[Any]) -> None:
    """Refuse columns that a fit would read otherwise than the probes do."""
    for name in columns:
        if not re.fullmatch(r"seen_(choice|reward)_[0-9]+", name):
            raise InputError(
                f"A display's columns are seen_choice_1, seen_reward_1 and so on, not '{name}'."
            )
        for cell in set(columns[name]):
            if pd.isna(cell):
                continue
            if "choice" in name and cell not in arms:
                raise InputError(f"{name} must be {listed(map(repr, arms), 'or')}, not {cell!r}.")
            if "reward" in name and not is_number(cell):
                raise InputError(f"{name} must be a number, not {cell!r}.")


def is_number(value: Any) -> bool:
    return isinstance(value, int | float | np.number | np.bool_) and bool(np.isfinite(value))


def beliefs(
    parameters: Mapping[str, Parameter],
    priors: Mapping[str, Any],
    fixed: Mapping[str, float],
    rewards: Sequence[float],
) -> tuple[dict[str, Any], dict[str, float]]:
    """A prior or a fixed value for every parameter: the user's, or else the usual one."""
    for name in [*priors, *fixed]:
        if name not in parameters:
            raise unknown("parameter", name, parameters)
    free, held = {}, dict(fixed)
    for name, kind in parameters.items():
        if name in priors:
            free[name] = priors[name]
            extremes = Priors({name: priors[name]}).values(np.array([[-5.0, 5.0]]))
            kind.check(f"Every value in the prior of {name}", extremes)
        elif name in fixed:
            kind.check(name, fixed[name])
        elif kind.free or kind.default is None:
            free[name] = _usual_prior(kind, min(rewards), max(rewards))
        else:
            held[name] = kind.default
    return free, held


def _usual_prior(kind: Parameter, lowest: float, highest: float) -> Any:
    span = highest - lowest
    if kind.unit == "reward":
        return (stats.norm if kind.low < 0 else stats.halfnorm)(0, 0.3 * span)
    if kind.unit == "per_reward":
        return stats.lognorm(0.7, scale=4 / span)
    low, high = (min(0, lowest), max(0, highest)) if kind.unit == "value" else kind.search_bounds
    if kind.bounds and kind.knee < inf:  # wide bounds, most of which are implausible
        if low >= 0:
            return stats.loguniform(low + kind.knee, high + kind.knee, loc=-kind.knee)
        return stats.truncnorm(low / (2 * kind.knee), high / (2 * kind.knee), scale=2 * kind.knee)
    return stats.uniform(low, high - low)
