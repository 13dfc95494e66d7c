"""Telling the marks of missed trials from arms."""

import re
from typing import Any

import numpy as np
import pandas as pd

from socialddm.core.cells import NO_VALUE, TEXT, numbers_in
from socialddm.core.errors import counted, listed
from socialddm.likelihood.reading.draft import Draft

TOO_LATE = {
    *("miss", "missed", "timeout", "time out", "timed out", "too slow", "too late", "omission"),
    *("no response", "no_response", "noresponse", "noresp", "no answer", "no choice"),
}
MISSED = {*NO_VALUE, *TOO_LATE, "missing"}
NINES = re.compile(r"-?9{2,}")
FACE_VALUE = "never"  # As a code for missed trials, it says that the data have no such codes.


def without_codes(
    draft: Draft, choice: pd.Categorical, names: list[Any], is_declared: bool
) -> list[Any]:
    """Refuse a label that seems to be a code for a missed trial, or drop it if it must be one."""
    for name in names:
        if NINES.fullmatch(str(name)) and len(str(name)) > 2:
            _refuse_code(draft, choice == name, name, "looks like a code")
    if is_declared or len(names) < 3:
        return names
    counts = pd.Series(choice).value_counts().loc[names].sort_values(ascending=False, kind="stable")
    if draft.has("reward"):
        _check_unpaid(draft, choice, counts)
    elif counts.iloc[2:].sum() <= min(0.01 * counts.sum(), 0.1 * counts.iloc[1]):
        # Without rewards only two responses can be fitted, so nothing is gained by stopping.
        strays = list(counts.index[2:])
        draft.notes.append(
            f"{draft.where(choice.isin(strays))}: the rare response "
            f"{listed((repr(str(s)) for s in strays), 'or')} is taken as "
            f"{counted(counts.iloc[2:].sum(), 'missed trial')}. If it is real, use --missed never."
        )
        return [name for name in names if name not in strays]
    else:
        for name in counts.index[2:]:
            if _stands_apart(name, names) and counts[name] < 0.2 * counts.sum() / len(names):
                _refuse_code(draft, choice == name, name, "is rare and looks like a code")
    return names


def check_none_is_unpaid(draft: Draft, choice: pd.Categorical, nones: list[Any]) -> None:
    """'None' is how some software writes no key press, but it may be an option that pays."""
    if nones and draft.has("reward"):
        rows = choice.isin(nones)
        if pd.Series(_rewards(draft)[rows]).nunique() > 1:
            draft.refuse(
                rows,
                f"the choice '{nones[0]}' has rewards. If it marks a missed trial, say so with "
                "--missed none. If it is an arm, use --missed never.",
            )


def _rewards(draft: Draft) -> np.ndarray:
    """Rewards, NaN where there is no number. They are checked once the missed trials are known."""
    column = draft.column("reward")
    if pd.api.types.is_numeric_dtype(column):
        return column.to_numpy(float, na_value=np.nan)
    return numbers_in(column.astype(TEXT).fillna(""))


def _check_unpaid(draft: Draft, choice: pd.Categorical, counts: pd.Series) -> None:
    rewards = _rewards(draft)
    unpaid = np.isnan(rewards) | (rewards == 0)
    chance = unpaid[choice.isin(counts.index[:2])].mean()
    for name, count in counts.iloc[2:].items():
        rows = choice == name
        is_rare = count < 0.05 * counts.sum()
        is_odd = _stands_apart(name, list(counts.index))
        is_blank = np.isnan(rewards[rows]).all()
        # A poor arm may also go unpaid, by luck, the few times that it is tried.
        is_telling = is_odd or chance**count < 0.001
        if is_blank or (is_rare and unpaid[rows].all() and is_telling):
            _refuse_code(draft, rows, name, "is never paid")
        if is_rare and is_odd and count > 1 and np.ptp(rewards[rows]) == 0 and rewards[rows][0] < 0:
            _refuse_code(draft, rows, name, "is rare and always fined")
        if count < 0.02 * counts.iloc[1]:
            draft.notes.append(
                f"{draft.where(rows)}: the rare choice '{name}' is paid, so it counts as an arm."
            )


def _stands_apart(name: Any, names: list[Any]) -> bool:
    """Whether a label is unlike the others: 0, -1 or 9 beside 1 and 2, or a word among numbers."""
    numbers = {n: int(n) for n in names if re.fullmatch(r"-?[0-9]{1,18}", str(n))}
    others = [number for label, number in numbers.items() if label != name]
    if len(others) < len(names) - 1:
        return name in numbers and not others
    return name not in numbers or not 1 <= numbers[name] <= max(others) + 1


def _refuse_code(draft: Draft, rows: np.ndarray, name: Any, why: str) -> None:
    draft.refuse(
        rows,
        f"the choice '{name}' {why}. If it marks a missed trial, say so with --missed {name} "
        f"(in Python, missed={name!r}). If it is an arm, use --missed never.",
    )
