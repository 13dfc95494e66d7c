"""The arms, and which trials were missed."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from socialddm.core.cells import key
from socialddm.core.errors import InputError, listed, several
from socialddm.likelihood.reading.draft import Draft
from socialddm.likelihood.reading.labels import as_labels, in_order, labelled, recoded
from socialddm.likelihood.reading.missed import (
    FACE_VALUE,
    MISSED,
    check_none_is_unpaid,
    without_codes,
)
from socialddm.rules.state import MOST_ARMS


def read_choices(draft: Draft, arms: Sequence[Any] | None, codes: set[str]) -> None:
    """Make `choice`: a Categorical of the arms, missing where the trial was missed."""
    if draft.has("chose_first"):
        choice, is_declared = _from_pair(draft, codes), False
    else:
        column = draft.column("choice")
        is_declared = isinstance(column.dtype, pd.CategoricalDtype)
        # Spellings are tidied one by one, which a column of times is not worth.
        if len(distinct := column.head(20_000).unique()) > 20 * MOST_ARMS:
            _check_count(draft, [label for label in distinct if label != ""])
        choice = labelled(column)
    stated = _stated_arms(arms)
    real = {key(arm) for arm in stated} | ({"none"} if FACE_VALUE in codes else set())
    is_settled = is_declared and bool(draft.earlier)
    missed = (MISSED - real - set(draft.earlier["arms"] if is_settled else ())) | codes
    names = [label for label in choice.categories if key(label) not in missed]
    if dropped := [label for label in choice.categories if key(label) in missed]:
        words = listed((f"'{label}'" for label in dropped), "or")
        draft.notes.append(f"A choice of {words} is a missed trial.")
        check_none_is_unpaid(draft, choice, [x for x in dropped if key(x) in {"none"} - codes])
    _check_count(draft, stated or names)
    if stated:
        draft.refuse(
            choice.isin([name for name in names if key(name) not in real]),
            f"the choice 'VALUE' is not among the arms {listed(stated)}. "
            "If it marks a missed trial, say so with --missed CODE.",
            choice,
        )
        names = stated
    else:
        if not (FACE_VALUE in codes or draft.has("offered") or is_settled):
            names = without_codes(draft, choice, names, is_declared)
        if extra := _never_chosen(draft, names, missed):
            names = [*names, *extra] if is_declared else in_order([*names, *extra])
            _check_count(draft, names)
    if not names:
        raise InputError(
            f"{draft.name}: every trial is missed. Name the choices with --column choice=NAME."
        )
    draft.clean["choice"] = recoded(choice, as_labels(names))


def _stated_arms(arms: Sequence[Any] | None) -> list[Any]:
    names = arms.split(",") if isinstance(arms, str) else several(arms)
    if len({key(name) for name in names}) < len(names):
        raise InputError(f"The arms must differ from each other, but they are {listed(names)}.")
    return names


def _check_count(draft: Draft, names: list[Any]) -> None:
    if len(names) > MOST_ARMS:
        raise InputError(
            f"{draft.name} has over {MOST_ARMS} different choices, such as {listed(names[:3])}, "
            f"and the limit is {MOST_ARMS} arms. If that is the wrong column, use "
            "--column choice=NAME."
        )


def _never_chosen(draft: Draft, names: list[Any], missed: set[str]) -> list[Any]:
    """Arms that were only ever on offer."""
    chosen = {key(name) for name in names}
    offered = [str(c)[8:] for c in draft.source if str(c).startswith("offered_")]
    if draft.earlier or not chosen <= {key(label) for label in offered}:
        offered = []
    for name in draft.roles.get("offered", []):
        offered += list(labelled(draft.source[name]).categories)
    return list({key(x): x for x in offered if key(x) not in chosen | missed}.values())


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
