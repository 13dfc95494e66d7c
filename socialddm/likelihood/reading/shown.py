"""Columns that state what was on offer, what it paid, and what was shown of the others."""

import re

import numpy as np
import pandas as pd

from socialddm.core.cells import key
from socialddm.core.errors import InputError, unknown
from socialddm.likelihood.reading.draft import Draft
from socialddm.likelihood.reading.labels import combined, labelled, recoded
from socialddm.likelihood.reading.missed import MISSED

_BY_NEIGHBOUR = re.compile(r"seen_(choice|reward)_[0-9]+")
_BY_ARM = re.compile(r"(offered|outcome|seen|total)_(.+)", re.IGNORECASE)


def read_offers(draft: Draft) -> None:
    """Make `offered_L` and `outcome_L` for each arm L, and the reward if only they give it."""
    _match_roles(draft)
    choice = draft.clean["choice"]
    arms = choice.categories
    offered = _by_arm(draft, "offered", absent=1)
    outcomes = _by_arm(draft, "outcome", absent=np.nan)
    if draft.has("offered") or draft.has("outcomes"):
        offered, listed_outcomes = _from_lists(draft)
        outcomes = listed_outcomes or outcomes
    for at, values in enumerate(offered):
        draft.refuse(
            (values != 0) & (values != 1) & ~np.isnan(values),
            f"offered_{arms[at]} must be 1 or 0, not VALUE.",
            values,
        )
        draft.refuse(
            (choice.codes == at) & (values != 1),
            f"'{arms[at]}' was chosen but is not among the arms on offer. If the choices are "
            "1 for the first option and 0 for the second, use --column chose_first=NAME.",
        )
        draft.clean[f"offered_{arms[at]}"] = values == 1
    for arm, values in zip(arms, outcomes, strict=False):
        draft.clean[f"outcome_{arm}"] = values
    is_settled = "reward" in draft.clean or "reward" in draft.stated
    if outcomes and not is_settled and (draft.stated or not draft.earlier):
        chosen = [choice.codes == at for at in range(len(arms))]
        draft.clean["reward"] = np.select(chosen, outcomes, np.nan)
        draft.notes.append("The reward is the outcome of the chosen arm.")


def read_seen(draft: Draft, codes: set[str]) -> None:
    """Make `seen_L` for each arm L, and `seen_choice_i` and `seen_reward_i` for each neighbour."""
    arms = draft.clean["choice"].categories
    for role in filter(_BY_NEIGHBOUR.fullmatch, filter(draft.has, list(draft.roles))):
        draft.clean[role] = _of_neighbour(draft, role, codes)
    totals = _by_arm(draft, "total", absent=np.nan)
    counts = totals or _by_arm(draft, "seen", absent=np.nan)
    for arm, values in zip(arms, counts, strict=False):
        draft.refuse(
            values < 0, f"VALUE people cannot have chosen '{arm}'. Leave it blank.", values
        )
    if totals:
        counts = _without_own(draft, totals)
    elif counts and not draft.earlier and (draft.is_file or draft.stated):
        _check_own_is_out(draft, counts)
    for arm, values in zip(arms, counts, strict=False):
        draft.clean[f"seen_{arm}"] = values


def _match_roles(draft: Draft) -> None:
    """Spell stated roles as the arms are spelt, and find columns that are named as roles."""
    arms = {key(arm): arm for arm in draft.clean["choice"].categories}
    for role in sorted(draft.stated):
        if (match := _BY_ARM.fullmatch(role)) and not _BY_NEIGHBOUR.fullmatch(role):
            if key(match[2]) not in arms:
                raise InputError(f"In the role {role}: {unknown('arm', match[2], arms.values())}")
            name = f"{match[1]}_{arms[key(match[2])]}"
            draft.roles[name] = draft.roles.pop(role)
            draft.stated.add(name)
    taken = {name for names in draft.roles.values() for name in names}
    for name in draft.source.columns.difference(taken, sort=False):
        match = _BY_ARM.fullmatch(str(name))
        if _BY_NEIGHBOUR.fullmatch(str(name).lower()):
            draft.roles.setdefault(name.lower(), [name])
        elif match and match[1].lower() != "total" and key(match[2]) in arms:
            draft.roles.setdefault(f"{match[1].lower()}_{arms[key(match[2])]}", [name])


def _by_arm(draft: Draft, prefix: str, absent: float) -> list[np.ndarray]:
    """A column for each arm, or none at all."""
    roles = [f"{prefix}_{arm}" for arm in draft.clean["choice"].categories]
    if not any(map(draft.has, roles)):
        return []
    if prefix in ("seen", "total") and (lacking := [r for r in roles if not draft.has(r)]):
        raise InputError(
            f"{draft.name} counts the others' choices for some arms only. "
            f"Name the count for each, as in --column {lacking[0]}=NAME."
        )
    return [
        draft.numbers(draft.roles[role][0]) if draft.has(role) else np.full(len(draft), absent)
        for role in roles
    ]


def _from_lists(draft: Draft) -> tuple[list[np.ndarray], list[np.ndarray]]:
    options, payments = draft.roles.get("offered", []), draft.roles.get("outcomes", [])
    if payments and len(payments) != len(options):
        raise InputError(
            "The role outcomes needs a column for each column of the role offered, in the same "
            "order: --column offered=NAME,NAME --column outcomes=NAME,NAME."
        )
    arms = draft.clean["choice"].categories
    places = [recoded(labelled(draft.source[name]), arms).codes for name in options]
    paid = [draft.numbers(name) for name in payments]
    holds = [[place == at for place in places] for at in range(len(arms))]
    offered = [np.any(masks, axis=0).astype(float) for masks in holds]
    return offered, [np.select(masks, paid, np.nan) for masks in holds if paid]


def _of_neighbour(draft: Draft, role: str, codes: set[str]) -> pd.Categorical | np.ndarray:
    if "reward" in role:
        rewards = draft.numbers(draft.roles[role][0])
        nines = [float(code) for code in codes if re.fullmatch("-?9{3,}", code)]
        return np.where(np.isin(rewards, nines), np.nan, rewards)
    labels = labelled(draft.column(role))
    seen = recoded(labels, draft.clean["choice"].categories)
    missed = labels.isin([label for label in labels.categories if key(label) in MISSED | codes])
    draft.refuse(
        (seen.codes < 0) & (labels.codes >= 0) & ~missed,
        f"'VALUE' in the column '{draft.roles[role][0]}' is not an arm that anyone chose. If it "
        "marks a missed trial, use --missed CODE. If it is an arm, list them all with arms=.",
        labels,
    )
    return seen


def _own_last_choice(draft: Draft) -> np.ndarray:
    """The arm that each row's person chose on the trial before, or -1."""
    clean = draft.clean
    who = [clean[role] for role in ("group", "participant", "block") if role in clean]
    runs, trial = combined(*who), clean["trial"]
    order = np.lexsort((trial, runs))
    follows = (np.diff(runs[order]) == 0) & (np.diff(trial[order]) == 1)
    last = np.full(len(draft), -1)
    last[order[1:][follows]] = clean["choice"].codes[order[:-1][follows]]
    return last


def _without_own(draft: Draft, totals: list[np.ndarray]) -> list[np.ndarray]:
    last = _own_last_choice(draft)
    is_shown = np.nansum(totals, axis=0) > 0
    counts = [total - ((last == at) & is_shown) for at, total in enumerate(totals)]
    draft.refuse(
        np.any([count < 0 for count in counts], axis=0),
        "the count is 0 for the arm that this person chose on the trial before, so it cannot "
        "include their own choice. For counts of the others only, use --column seen_ARM=NAME.",
    )
    draft.notes.append("Each person's own last choice was taken out of the counts that they saw.")
    return counts


def _check_own_is_out(draft: Draft, counts: list[np.ndarray]) -> None:
    """Refuse counts that add up to the whole group and always cover the person's own arm."""
    if "group" not in draft.clean:
        return
    last, shown = _own_last_choice(draft), np.nansum(counts, axis=0)
    rows = (last >= 0) & (shown > 0)
    own = np.select([last == at for at in range(len(counts))], counts)
    people = pd.Series(draft.clean["participant"].codes)
    size = people.groupby(draft.clean["group"].codes).transform("nunique").to_numpy()
    if rows.sum() >= 20 and (own[rows] >= 1).all() and (shown <= size).all():
        arm = draft.clean["choice"].categories[0]
        draft.refuse(
            rows & (shown == size),
            "the counts add up to the whole group, so they seem to include the person's own "
            f"choice. Name them as totals, as in --column total_{arm}=NAME.",
        )
