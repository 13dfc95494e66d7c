"""How a timed model reads the table: boundaries, stimuli, deadlines and stray times."""

from typing import Any

import numpy as np
import pandas as pd

from socialddm.core.errors import InputError, listed, unknown
from socialddm.likelihood.coding import Coded
from socialddm.likelihood.reading.labels import key
from socialddm.rules.state import MISSED

_UPPER_WORDS = ("upper", "correct", "true", "yes")
_RANGE_QUANTILE, _RANGE_FACTOR = 0.9, 4.0


def boundaries(arms: list[Any], upper: Any) -> list[Any]:
    """The arms, with the upper boundary's first."""
    keys = [key(arm) for arm in arms]
    if upper is not None and key(upper) not in keys:
        raise unknown("choice for the upper boundary,", upper, arms)
    usual = (
        "1" if sorted(keys) == ["0", "1"] else next((k for k in keys if k in _UPPER_WORDS), keys[0])
    )
    top = keys.index(usual if upper is None else key(upper))
    return [arms[top], *arms[:top], *arms[top + 1 :]]


def code_stimulus(coded: Coded) -> list[str]:
    """Set each row's sign of the drift, and say how."""
    coded.rows["stimulus"] = 1.0
    if "stimulus" not in coded.trials:
        return []
    codes, levels = pd.factorize(coded.trials["stimulus"])
    codes = codes[coded.source]
    if len(levels) > 2:
        raise InputError(
            f"The stimulus has {len(levels)} values ({listed(levels, most=5)}), and only two can "
            "flip the drift's sign. For a drift at each, use the model ddm+v:stimulus."
        )
    names = [key(level) for level in levels]
    if set(names) <= {key(arm) for arm in coded.arms}:
        positive = [name == key(coded.arms[0]) for name in names]
    else:
        shares = [np.mean(coded.rows["choice"][codes == code] == 0) for code in range(len(levels))]
        positive = list(np.arange(len(levels)) == np.argmax(shares))
    coded.rows["stimulus"] = np.append(np.where(positive, 1.0, -1.0), np.nan)[codes]
    signs = (
        f"{'+' if up else '−'}v for '{level}'" for level, up in zip(levels, positive, strict=True)
    )
    return [f"The drift is {listed(signs)}."]


def code_times(coded: Coded, deadline: float | None, lapses: bool) -> tuple[np.ndarray, list[str]]:
    """Set each row's time, deadline and range of lapses. Return which rows can be scored."""
    if "rt" not in coded.trials:
        raise InputError(
            "This model needs response times. Name their column with --column rt=NAME."
        )
    rows, notes = coded.rows, [f"The upper boundary is '{coded.arms[0]}'."]
    if deadline is not None and not deadline > 0:
        raise InputError(f"The deadline is a number of seconds above 0, not {deadline}.")
    stated = coded.column("deadline") if "deadline" in coded.trials else np.inf
    rows["deadline"] = deadline or np.where(stated > 0, stated, np.inf)
    answered = rows["choice"] != MISSED
    rows["rt"] = np.where(answered, coded.column("rt"), np.nan)
    rows["time_range"] = _time_ranges(rows["rt"], coded.person)

    censored = ~answered & ~coded.absent & np.isfinite(rows["deadline"])
    untimed = answered & ~(rows["rt"] > 0)
    stray = lapses & (rows["rt"] > rows["time_range"])
    for mask, what in (
        (censored, "missed trials count as slower than the deadline"),
        (
            ~answered & ~coded.absent & ~censored,
            "missed trials are not scored, as no deadline is stated",
        ),
        (untimed, "choices have no time, and are not scored"),
        (stray, "responses are set aside as far slower than the rest of that person's"),
    ):
        if mask.any():
            notes.append(f"{mask.sum():,} {what}.")
    return (answered & ~untimed & ~stray) | censored, notes


def _time_ranges(times: np.ndarray, person: np.ndarray) -> np.ndarray:
    """A multiple of each person's slow responses, on which stray ones have no influence."""
    kept = pd.Series(times).where(times > 0)
    for _ in range(2):
        slow = kept.groupby(person).quantile(_RANGE_QUANTILE).to_numpy()[person]
        kept = kept.where(kept <= _RANGE_FACTOR * slow)
    return np.nan_to_num(_RANGE_FACTOR * slow, nan=1.0)
