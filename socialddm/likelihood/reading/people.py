"""Who chose, with whom, and when."""

import numpy as np
import pandas as pd

from socialddm.core.cells import NO_VALUE, key
from socialddm.core.errors import listed
from socialddm.likelihood.reading.draft import Draft
from socialddm.likelihood.reading.labels import codes_of, combined, in_order, labelled

PLACES = ("group", "participant", "block")


def person_columns(trials: pd.DataFrame) -> list[str]:
    """The columns of a trial table that identify a person.

    An id is a seat number, and so several people, only if it occurs in two groups on the same
    trial of a block. Otherwise an id in several groups is one person who moved between them.
    """
    if "group" in trials:
        participant = pd.factorize(trials["participant"])[0]
        if _moves(participant, pd.factorize(trials["group"])[0]):
            when = [trials[name] for name in ("block", "trial") if name in trials]
            if not pd.Index(combined(participant, *when)).is_unique:
                return ["group", "participant"]
    return ["participant"]


def read_places(draft: Draft) -> None:
    """Make `participant` and `trial`, and `group` and `block` where they are known."""
    for role in filter(draft.has, ("participant", "group", "block")):
        parts = [_place(draft, role, name) for name in draft.roles[role]]
        if parts := [part for part in parts if part is not None]:
            draft.clean[role] = parts[0] if len(parts) == 1 else _joined(parts)
        else:
            draft.source = draft.source.drop(columns=draft.roles.pop(role))
    if "participant" not in draft.clean:
        draft.clean["participant"] = pd.Categorical.from_codes(np.zeros(len(draft), np.int8), [1])
        draft.notes.append(
            "No column names the participant, so all rows are one person's. "
            "If they are not, use --column participant=NAME."
        )
    if draft.has("trial"):
        draft.clean["trial"] = _trial_numbers(draft)
        _check_repeats(draft)
    else:
        _count_trials(draft)


def note_people(draft: Draft, trials: pd.DataFrame) -> None:
    """Say who counts as one participant, where that is not obvious."""
    if "group" not in trials:
        return
    if not _moves(draft.clean["participant"].codes, draft.clean["group"].codes):
        return
    if person_columns(trials) == ["participant"]:
        draft.notes.append(
            "Some ids occur in several groups, but never on the same trial, so each is one person "
            "who changed groups. If they are different people, give --column participant both "
            "the group's column and the id's."
        )
    else:
        draft.notes.append(
            "The same ids occur in different groups on the same trial, so they are seat numbers: "
            "a participant is an id within a group."
        )


def _moves(participant: np.ndarray, group: np.ndarray) -> bool:
    last = np.zeros(int(participant.max(initial=0)) + 1, group.dtype)
    last[participant] = group
    return bool((last[participant] != group).any())


def _place(draft: Draft, role: str, name: str) -> pd.Categorical | None:
    labels = labelled(draft.source[name])
    if labels.categories.dtype != "int64":
        # NA may be someone's initials, but not among numbers.
        is_numbered = all(str(x).isdecimal() or key(x) in NO_VALUE for x in labels.categories)
        blanks = [label for label in labels.categories if key(label) in NO_VALUE]
        if blanks and (is_numbered or role == "group"):
            labels = labelled(pd.Series(labels.remove_categories(blanks)))
    blank = labels.codes < 0
    if blank.all() and role not in draft.stated:
        return None
    if blank.any() and role == "group" and "participant" in draft.clean:
        people = draft.clean["participant"]
        if not np.isin(people.codes[blank], people.codes[~blank]).any():
            draft.notes.append(f"People with no '{name}' played alone.")
            alone = "alone " + pd.Series(people).astype(str)
            return labelled(pd.Series(labels).astype(object).mask(blank, alone))
    draft.refuse(
        blank,
        f"the {role} is blank in the column '{name}'. Fill it in on every row, remove rows "
        f"that are not trials, or name another column with --column {role}=NAME.",
    )
    return labels


def _joined(parts: list[pd.Categorical]) -> pd.Categorical:
    codes = codes_of(*parts)
    firsts = np.unique(codes, return_index=True)[1]
    # The escape keeps ("a/b", "c") apart from ("a", "b/c").
    words = [[str(label).replace("/", r"\/") for label in part[firsts]] for part in parts]
    names = ["/".join(labels) for labels in zip(*words, strict=True)]
    return pd.Categorical.from_codes(codes, names).reorder_categories(in_order(names))


def _trial_numbers(draft: Draft) -> np.ndarray:
    column = draft.column("trial")
    if isinstance(column.dtype, np.dtype) and column.dtype.kind == "i":
        return column.to_numpy()
    numbers = draft.numbers(draft.roles["trial"][0])
    remedy = "remove rows that are not trials, or name another column with --column trial=NAME."
    draft.refuse(np.isnan(numbers), f"the trial number is blank. Fill it in, {remedy}")
    draft.refuse(
        (numbers != np.floor(numbers)) | (np.abs(numbers) > 1e15),
        f"the trial VALUE is not a whole number of at most 15 digits. Correct it, {remedy}",
        column,
    )
    return numbers.astype(np.int64)


def _places(draft: Draft) -> list[pd.Categorical]:
    return [draft.clean[role] for role in PLACES if role in draft.clean]


def _count_trials(draft: Draft) -> None:
    if draft.files is not None and "block" not in draft.clean:
        files = labelled(draft.source["file"])
        if codes_of(*_places(draft), files).max() > codes_of(*_places(draft)).max():
            draft.clean["block"], draft.roles["block"] = files, ["file"]
    runs = pd.Series(combined(*_places(draft)))
    draft.clean["trial"] = runs.groupby(runs, sort=False).cumcount().to_numpy() + 1
    draft.notes.append("No column numbers the trials, so they are taken in the order of the rows.")


def _check_repeats(draft: Draft) -> None:
    trial = draft.clean["trial"]
    slots = pd.Index(combined(*_places(draft), trial))
    if slots.is_unique:
        return
    may_be_block = "block" not in draft.clean and "block" not in draft.stated
    if may_be_block and draft.has("game") and _separates(slots, draft.column("game")):
        draft.roles["block"] = draft.roles["game"]
        draft.clean["block"] = _place(draft, "block", draft.roles["game"][0])
        return
    first = int(np.argmax(slots.duplicated()))
    rows = np.asarray(slots == slots[first])
    choices = draft.clean["choice"][rows]
    count = "two" if len(choices) == 2 else f"{len(choices):,}"
    what = "different choices" if len(set(choices.codes)) == len(choices) else "rows"
    who = f"participant {draft.clean['participant'][first]}"
    block = f" of block {draft.clean['block'][first]}" if "block" in draft.clean else ""
    role = "block" if draft.has("participant") else "participant"
    remedy = f"If these are separate {role}s, name that column with --column {role}=NAME."
    if candidates := _separating_columns(draft, slots):
        names = [",".join([*draft.roles.get(role, []), name]) for name in candidates]
        remedy += f" {listed(names, 'or', most=3)} would tell them apart."
    elif (repeats := int(slots.duplicated().sum())) < 0.1 * len(slots):
        remedy += f" If the trial was logged twice, remove a row ({repeats:,} to remove in all)."
    draft.refuse(rows, f"{who} has {count} {what} for trial {trial[first]}{block}.\n{remedy}")


def _separates(slots: pd.Index, column: pd.Series) -> bool:
    return pd.Index(combined(slots, column.astype(str))).is_unique


def _separating_columns(draft: Draft, slots: pd.Index) -> list[str]:
    """Unused columns that could be the missing block: they have few values, and end all repeats."""
    used = {name for names in draft.roles.values() for name in names}
    sample = slice(100_000)
    columns = {str(n): draft.source[n].iloc[sample] for n in draft.source if n not in used}
    return [
        name
        for name, column in list(columns.items())[:50]
        if column.astype(str).nunique() <= len(column) / 2 and _separates(slots[sample], column)
    ]
