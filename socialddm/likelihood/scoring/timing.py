"""How a timed model reads the table's times: deadlines, stray responses and the room for t0."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from socialddm.core.errors import InputError
from socialddm.likelihood.scoring.coding import Coded
from socialddm.likelihood.scoring.terms import Term
from socialddm.rules.model import Model
from socialddm.rules.state import MISSED

# Lapses are uniform up to a multiple of a quantile of the person's times. A shorter range takes
# real responses from the slow tail, and a longer one leaves slow lapses in it.
_RANGE_QUANTILE, _RANGE_FACTOR = 0.9, 3.0
_STRAY = 10.0  # ranges, beyond which a response is set aside
# So is one this many times faster than the person's fast responses, such as a key held down. As a
# lapse, it would make the fit expect others among the real responses.
_FAST_QUANTILE, _TOO_FAST = 0.1, 15.0


def lapses_absent(model: Model, values: Mapping[str, Any]) -> dict[str, float]:
    """What to fix, so that every response is scored, if these values allow for no lapses."""
    given = (value for name, value in values.items() if name.startswith(("lapse[", "lapse_per_")))
    expected = any(np.any(value) for value in (values.get("lapse", 0), *given))
    return {"lapse": 0} if model.timed and "lapse" in model.declared and not expected else {}


def code_times(coded: Coded, deadline: float | None, lapses: bool) -> tuple[np.ndarray, list[str]]:
    """Set each row's time, deadline and range of lapses. Return which rows can be scored."""
    if "rt" not in coded.trials:
        raise InputError(
            "This model needs response times. Name their column with --column rt=NAME."
        )
    rows, notes = coded.rows, [f"The upper boundary is '{coded.arms[0]}'."]
    answered = rows["choice"] != MISSED
    times = np.where(answered, coded.column("rt"), np.nan)
    limit = _deadlines(coded, deadline)
    # No task allows hundreds of times the usual response, but milliseconds look like that.
    in_milliseconds = np.isfinite(limit) & (limit > max(100, 200 * pd.Series(times).median()))
    if in_milliseconds.any():
        notes.append("The deadline is taken to be in milliseconds.")
    rows["deadline"] = limit = np.where(in_milliseconds, limit / 1000, limit)
    untimed = answered & ~(times > 0)
    times[untimed] = np.nan
    usual = _time_ranges(times, coded.person)
    fast = pd.Series(times).groupby(coded.person).quantile(_FAST_QUANTILE).to_numpy()[coded.person]
    stray = lapses & ((times > _STRAY * usual) | (times < fast / _TOO_FAST))
    rows["rt"], rows["time_range"] = np.where(stray, np.nan, times), np.minimum(usual, limit)

    missed = ~answered & ~coded.absent
    censored = missed & np.isfinite(limit)
    for mask, what in (
        (censored, "Missed trials counted as slower than the deadline"),
        (missed & ~censored, "Missed trials not scored, as no deadline is stated"),
        (untimed, "Choices not scored, as they have no time above 0"),
        (stray, "Responses set aside as far faster or slower than the rest of that person's"),
        (~stray & (times > limit), "Responses after the deadline, scored at their own times"),
    ):
        if mask.any():
            notes.append(f"{what}: {mask.sum():,}.")
    return (answered & ~untimed & ~stray) | censored, notes


def time_scales(
    coded: Coded,
    scored_in: np.ndarray,
    terms: Sequence[Term],
    fixed: Mapping[str, float],
    lapses: bool,
) -> dict[str, tuple[float, Any]]:
    """Each unit's typical time, and how late t0 may be, at each of its levels."""
    scored = scored_in >= 0
    times, unit = pd.Series(coded.rows["rt"][scored]), scored_in[scored]
    median = times.groupby(unit).median().fillna(1)
    scales: dict[str, tuple[float, Any]] = {"seconds": (0, median.to_numpy())}
    onsets = [term for term in terms if term.kind.unit == "onset"]
    # Without lapses, no response can come before t0. A slope may make room for any.
    is_sloped = any(term.slope for term in onsets)
    is_firm = not lapses and not is_sloped
    share = 0.0 if is_firm else 0.9 if is_sloped else 0.5
    for term in onsets:
        own = times
        if term.covariate is not None and not term.slope:
            own = times.where(term.covariate[coded.source[scored]] == 1)
        if is_firm and fixed.get(term.name, 0) >= own.min():
            raise InputError(
                f"{term.name} is fixed at {fixed[term.name]:g} s, but the fastest response took "
                f"{own.min():g} s. Lower it, or leave lapse free."
            )
        if fixed.get(term.name, 0) >= own.max() and not is_sloped:
            raise InputError(
                f"{term.name} is fixed at {fixed[term.name]:g} s, but even the slowest response "
                f"took {own.max():g} s. Give it in seconds."
            )
        latest = own.groupby(unit).quantile(share).fillna(median)
        scales[f"onset of {term.name}"] = (0, latest.to_numpy() * (1 - 1e-6))
    return scales


def _deadlines(coded: Coded, deadline: float | None) -> np.ndarray:
    """Each row's deadline, as stated or from a column of that name, or else infinity."""
    if deadline is not None:
        if not (isinstance(deadline, int | float | np.number) and deadline > 0):
            raise InputError(f"The deadline is a number of seconds above 0, not {deadline!r}.")
        return np.full(len(coded.rows), float(deadline))
    if "deadline" in coded.trials and coded.trials["deadline"].dtype.kind in "iuf":
        stated = coded.column("deadline")
        return np.where(stated > 0, stated, np.inf)
    return np.full(len(coded.rows), np.inf)


def _time_ranges(times: np.ndarray, person: np.ndarray) -> np.ndarray:
    """A multiple of each person's slow responses, on which stray ones have no influence."""
    kept = pd.Series(times)
    for _ in range(3):
        slow = kept.groupby(person).quantile(_RANGE_QUANTILE, "lower").to_numpy()[person]
        kept = kept.where(kept <= _STRAY * _RANGE_FACTOR * slow)
    return np.nan_to_num(_RANGE_FACTOR * slow, nan=1.0)
