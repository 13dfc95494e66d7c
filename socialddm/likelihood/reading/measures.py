"""Rewards and response times."""

import re

import numpy as np
import pandas as pd

from socialddm.core.cells import NUMBER, key, plain_name
from socialddm.core.errors import counted, unknown
from socialddm.likelihood.reading.draft import Draft, spelt
from socialddm.likelihood.reading.labels import codes_of
from socialddm.likelihood.reading.missed import FACE_VALUE, NINES, TOO_LATE

_SLOWEST_MEDIAN = 50  # No task has a median of 50 s, and nobody one of 50 ms.


def read_measures(draft: Draft, codes: set[str]) -> None:
    """Make `reward` and `rt`. A stated code in either makes the trial a missed one."""
    choice = draft.clean["choice"]
    missed = choice.codes < 0
    measures = {}
    for role in filter(draft.has, ("reward", "rt")):
        missed = missed | _says_missed(draft.column(role), codes)
        values = measures[role] = draft.numbers(draft.roles[role][0], ignore=missed)
        is_checked = bool(draft.earlier) and role not in draft.stated and not codes
        for code in _codes_among(values, role, codes, is_checked or FACE_VALUE in codes):
            if key(code) not in codes:
                draft.refuse(
                    values == code,
                    f"the {role} {spelt(code)} looks like a code. If it marks a missed trial, say "
                    f"so with --missed {spelt(code)} (in Python, missed={spelt(code)}). "
                    "If it is real, use --missed never.",
                )
            missed = missed | (values == code)
    if more := int((missed & (choice.codes >= 0)).sum()):
        draft.notes.append(
            f"A code in place of a reward or time marks {counted(more, 'missed trial')}."
        )
        codes_left = np.where(missed, -1, choice.codes)
        draft.clean["choice"] = pd.Categorical.from_codes(codes_left, dtype=choice.dtype)
    for role, values in measures.items():
        draft.clean[role] = np.where(missed, np.nan, values) if more else values
    if "rt" in measures:
        draft.refuse(
            draft.clean["rt"] < 0,
            "the response time VALUE is negative. If it marks a missed trial, say so with "
            "--missed CODE. To do without times, use --column rt=none.",
            draft.clean["rt"],
        )


def check_rewards(draft: Draft) -> None:
    """Every choice must have its reward, unless none has."""
    if "reward" not in draft.clean:
        return
    blank = np.isnan(draft.clean["reward"])
    answered = draft.clean["choice"].codes >= 0
    if blank.all() and answered.any():
        del draft.clean["reward"]
        draft.source = draft.source.drop(columns=draft.roles.pop("reward", []))
        return
    draft.refuse(
        blank & answered,
        "there is a choice but no reward. Fill in the reward, or clear the choice if the trial "
        "was missed. To do without rewards, use --column reward=none.",
    )


def _says_missed(column: pd.Series, codes: set[str]) -> np.ndarray:
    """Rows with a word such as 'timeout' where a number should be."""
    if pd.api.types.is_numeric_dtype(column):
        return np.zeros(len(column), bool)
    words = TOO_LATE | {code for code in codes if not re.fullmatch(NUMBER, code)}
    return column.astype(str).str.lower().isin(words).to_numpy(bool)


def _codes_among(values: np.ndarray, role: str, codes: set[str], trusted: bool) -> list[float]:
    """The stated codes, and extreme runs of nines, that cannot be real values of this column."""
    stated = {float(code) for code in codes if re.fullmatch(NUMBER, code)}
    if (trusted and not stated) or np.isnan(values).all():
        return []
    extremes = () if trusted else (float(np.nanmin(values)), float(np.nanmax(values)))
    suspects = stated | {value for value in extremes if NINES.fullmatch(spelt(value))}
    return [value for value in sorted(suspects) if _is_code(values, value, role, value in stated)]


def _is_code(values: np.ndarray, value: float, role: str, is_stated: bool) -> bool:
    count, rest = (values == value).sum(), values[(values != value) & ~np.isnan(values)]
    if not count or not rest.size:
        return False
    if role == "rt" and value <= 0:
        return True
    # A 0 or a 9 that marks a missed choice may well be a real reward or time too.
    if abs(value) < 99:
        return False
    low, high = rest.min(), rest.max()
    gap = max(low - value, value - high)
    if is_stated or value <= -999:
        return gap > 0.25 * (high - low)
    return gap > high - low > 0 and count < 0.25 * rest.size


def convert_times(draft: Draft, unit: str | None) -> None:
    """Put `rt` in seconds. Each person is checked, since a study's files may differ in unit."""
    if unit not in (None, "s", "ms"):
        raise unknown("rt_unit", unit, ("s", "ms"))
    if "rt" not in draft.clean:
        return
    rt = draft.clean["rt"]
    is_converted = draft.earlier.get("has_rt") and "rt" not in draft.stated
    if is_converted and (unit or draft.earlier.get("rt_unit")):
        return
    if unit is None and plain_name(draft.roles["rt"][0]).endswith("ms"):
        unit = "ms" if (rt > _SLOWEST_MEDIAN).any() else None
    in_ms = np.full(len(rt), unit == "ms")
    if unit is None and (rt > _SLOWEST_MEDIAN).any():
        people = codes_of(*(draft.clean[r] for r in ("group", "participant") if r in draft.clean))
        times = pd.Series(np.where(rt > 0, rt, np.nan))
        each = times.groupby(people).agg(["median", "count"])
        has_enough = each["count"] >= 5
        if not is_converted and times.median() > _SLOWEST_MEDIAN:
            in_ms = ~(has_enough & (each["median"] < 5)).to_numpy()[people]
        else:
            in_ms = (has_enough & (each["median"] > 2 * _SLOWEST_MEDIAN)).to_numpy()[people]
    if in_ms.any():
        draft.clean["rt"] = np.where(in_ms, rt / 1000, rt)
        which = "Response" if in_ms.all() else f"{draft.where(in_ms)}: response"
        draft.notes.append(f"{which} times were in milliseconds, and are now in seconds.")
