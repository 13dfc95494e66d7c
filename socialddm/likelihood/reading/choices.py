"""The arms, and which trials were missed."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from socialddm.core.cells import NO_VALUE, TEXT, numbers_in
from socialddm.core.errors import InputError, listed
from socialddm.likelihood.reading.draft import Draft, counted
from socialddm.likelihood.reading.labels import as_labels, in_order, key, labelled, recoded

MOST_ARMS = 32
MISSED = {
    *NO_VALUE,
    *("miss", "missed", "missing", "timeout", "time out", "timed out", "too slow", "too late"),
    *("no response", "no_response", "noresponse", "noresp", "no answer", "no choice", "omission"),
}
NINES = re.compile(r"-?9{2,}")
FACE_VALUE = "none"  # as a code for missed trials, it says that the data have no such codes


def read_choices(draft: Draft, arms: Sequence[Any] | None, codes: set[str]) -> None:
    """Make `choice`: a Categorical of the arms, missing where the trial was missed."""
    offers = [labelled(draft.source[name]) for name in draft.roles.get("offered", [])]
    if draft.has("chose_first"):
        choice, is_declared = _from_pair(draft, codes), False
    else:
        choice = labelled(draft.column("choice"))
        is_declared = isinstance(draft.column("choice").dtype, pd.CategoricalDtype)
    stated = _stated_arms(arms)
    missed = (MISSED | codes) - {key(arm) for arm in stated}
    if is_declared and draft.earlier and "choice" not in draft.stated:
        missed -= set(draft.earlier["arms"]) - codes
    names = [label for label in choice.categories if key(label) not in missed]
    if dropped := [repr(str(x)) for x in choice.categories if key(x) in missed]:
        draft.notes.append(f"A choice of {listed(dropped, 'or')} is a missed trial.")
    if stated:
        strays = [name for name in names if key(name) not in {key(arm) for arm in stated}]
        draft.refuse(
            choice.isin(strays),
            f"the choice 'VALUE' is not among the arms {listed(stated)}. "
            "If it marks a missed trial, say so with --missed CODE.",
            choice,
        )
        names = stated
    else:
        _check_count(draft, names)
        if FACE_VALUE not in codes and not offers and not (is_declared and draft.earlier):
            names = _without_codes(draft, choice, names, is_declared)
        others = [label for offer in offers for label in offer.categories] + _never_chosen(
            draft, names
        )
        known = missed | {key(name) for name in names}
        if extra := {key(label): label for label in others if key(label) not in known}:
            names = [*names, *extra.values()]
            names = names if is_declared else in_order(names)
    _check_count(draft, names)
    if not names:
        raise InputError(
            f"{draft.name}: every trial is missed. Name the choices with --column choice=NAME."
        )
    draft.clean["choice"] = recoded(choice, as_labels(names))


def _stated_arms(arms: Sequence[Any] | None) -> list[Any]:
    names = arms.split(",") if isinstance(arms, str) else [] if arms is None else list(arms)
    if len({key(name) for name in names}) < len(names):
        raise InputError(f"The arms must differ from each other, but they are {listed(names)}.")
    return names


def _check_count(draft: Draft, names: list[Any]) -> None:
    if len(names) > MOST_ARMS:
        raise InputError(
            f"{draft.name} has {len(names):,} different choices ({listed(names, most=4)}), and the "
            f"limit is {MOST_ARMS} arms. If that is the wrong column, use --column choice=NAME."
        )


def _never_chosen(draft: Draft, names: list[Any]) -> list[str]:
    """Arms that only their `offered_` column tells of."""
    offered = [str(c)[8:] for c in draft.source if str(c).startswith("offered_")]
    has_all = {key(name) for name in names} <= {key(label) for label in offered}
    return offered if has_all and not draft.earlier else []


def _from_pair(draft: Draft, codes: set[str]) -> pd.Categorical:
    if len(draft.roles.get("offered", [])) != 2:
        raise InputError(
            "chose_first needs the two columns of options: --column offered=NAME,NAME."
        )
    flags = labelled(draft.column("chose_first"))
    missed = flags.isin([label for label in flags.categories if key(label) in MISSED | codes])
    first = draft.numbers(draft.roles["chose_first"][0], ignore=missed)
    draft.refuse(
        ~np.isin(first, (0, 1)) & ~np.isnan(first),
        "chose_first must be 1 or 0, not VALUE. If that marks a missed trial, use --missed CODE.",
        first,
    )
    one, other = (draft.source[name].astype(object) for name in draft.roles["offered"])
    return labelled(one.where(first == 1, other).where(~np.isnan(first)))


def _without_codes(
    draft: Draft, choice: pd.Categorical, names: list[Any], is_declared: bool
) -> list[Any]:
    """Refuse a label that seems to be a code for a missed trial, or drop it if it must be one."""
    counts = pd.Series(choice).value_counts()[names]
    for name in names:
        if NINES.fullmatch(str(name)) and len(str(name)) > 2 and counts[name]:
            _refuse_code(draft, choice == name, name, "looks like a code")
    if is_declared or len(names) < 3:
        return names
    counts = counts.sort_values(ascending=False, kind="stable")
    if draft.has("reward"):
        _check_unpaid(draft, choice, counts)
    elif counts.iloc[2:].sum() <= min(0.01 * counts.sum(), 0.1 * counts.iloc[1]):
        # Without rewards only two responses can be fitted, so nothing is gained by stopping.
        strays = list(counts.index[2:])
        draft.notes.append(
            f"{draft.where(choice.isin(strays))}: the rare response "
            f"{listed((repr(str(s)) for s in strays), 'or')} is taken as "
            f"{counted(counts.iloc[2:].sum(), 'missed trial')}. If it is real, use --missed none."
        )
        return [name for name in names if name not in strays]
    else:
        for name in counts.index[2:]:
            if _stands_apart(name, names) and counts[name] < 0.2 * counts.sum() / len(names):
                _refuse_code(draft, choice == name, name, "is rare and looks like a code")
    return names


def _check_unpaid(draft: Draft, choice: pd.Categorical, counts: pd.Series) -> None:
    rewards = numbers_in(draft.column("reward").astype(TEXT).fillna(""))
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
        f"(in Python, missed={name!r}). If it is an arm, use --missed none.",
    )
