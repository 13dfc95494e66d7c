"""The trial table: the steps that make it, and its description."""

from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd

from socialddm.core.cells import TEXT, key, plain_name, typed
from socialddm.core.errors import counted, listed
from socialddm.likelihood.reading import conditions, measures, people, shown
from socialddm.likelihood.reading.choices import read_choices
from socialddm.likelihood.reading.draft import Draft
from socialddm.likelihood.reading.labels import combined
from socialddm.likelihood.reading.neighbours import read_neighbours
from socialddm.likelihood.reading.roles import Columns, assign_roles, expected_names, stated_columns
from socialddm.likelihood.reading.sources import open_source

_FIRST = ("group", "participant", "block", "trial", "choice", "reward", "rt")
_LABELS = (*people.PLACES, "stimulus", "game")
_RESERVED = (*_FIRST, "stimulus", "game", "feedback", "allocation", "neighbours")


def read_trials(
    source: Any,
    columns: Columns | None = None,
    *,
    network: Any = None,
    arms: Sequence[Any] | None = None,
    missed: Any = None,
    rt_unit: str | None = None,
) -> pd.DataFrame:
    """The trial table: a row for each participant and trial, under standard column names.

    Args:
        source: A DataFrame, a result, a CSV, Excel or Parquet file, a folder with a file for
            each participant, or a results folder.
        columns: Names by role, where they are not the usual ones: `{"choice": "key"}`. A group,
            participant or block may be several columns. None says that there is no such column.
        network: Who sees whom, as a networkx graph or a file. An edge u → v means that v sees u.
        arms: The arms in order, including any that nobody chose.
        missed: A code, or several, that marks a missed trial. "never" says that there is none.
        rt_unit: "s" or "ms". By default the times themselves tell.

    `trials.attrs["notes"]` says how the data were understood. Reading the result changes nothing.
    """
    stated = stated_columns(columns)
    codes = _codes(missed)
    draft = open_source(source, expected_names(stated), network)
    notes_before = len(draft.notes)
    assign_roles(draft, stated)
    conditions.sort_out_feedback(draft)
    read_choices(draft, arms, codes)
    measures.read_measures(draft, codes)
    people.read_places(draft)
    measures.convert_times(draft, rt_unit)
    conditions.read_conditions(draft)
    shown.read_offers(draft)
    measures.check_rewards(draft)
    shown.read_seen(draft, codes)
    read_neighbours(draft, network)
    trials = _assemble(draft)
    if not draft.earlier or draft.stated:
        people.note_people(draft, trials)
        draft.notes.insert(notes_before, _say_roles(draft))
    trials.attrs = {
        **draft.attrs,
        "notes": list(dict.fromkeys(draft.notes)),
        "reading": {
            "stated": draft.earlier.get("stated", {}) | stated,
            "kept": [name for name in trials if isinstance(name, str) and name not in draft.clean],
            "arms": [key(arm) for arm in draft.clean["choice"].categories],
            "has_rt": "rt" in trials,
            "rt_unit": draft.earlier.get("rt_unit") or rt_unit,
        },
    }
    return trials


def describe_trials(trials: Any) -> str:
    """A sentence with the numbers of people, groups, arms, choices and missed trials."""
    trials = read_trials(trials)
    persons = len(pd.unique(combined(*(trials[name] for name in people.person_columns(trials)))))
    who = counted(persons, "person", "people")
    if "group" in trials:
        who += f" in {counted(trials['group'].nunique(), 'group')}"
    elif persons > 1:
        who += ", each alone,"
    arms = trials["choice"].cat.categories
    missed = int(trials["choice"].isna().sum())
    return (
        f"{who} made {counted(len(trials) - missed, 'choice')} among {counted(len(arms), 'arm')} "
        f"({listed(arms, most=8)}) and missed {counted(missed, 'trial') if missed else 'none'}."
    )


def _codes(missed: Any) -> set[str]:
    if missed is None:
        return set()
    is_several = isinstance(missed, Iterable) and not isinstance(missed, str)
    return {key(code) for code in (missed if is_several else [missed])}


def _assemble(draft: Draft) -> pd.DataFrame:
    """The clean columns, then the source's others under their own names."""
    clean = {name: draft.clean[name] for name in _FIRST if name in draft.clean} | draft.clean
    table = {name: _final(draft, name, values) for name, values in clean.items()}
    replaced = {
        names[0]
        for role, names in draft.roles.items()
        if role in clean and len(names) == 1 and plain_name(names[0]) == plain_name(role)
    }
    for name, column in draft.source.items():
        if name in replaced or (name == "neighbours" and name in clean and not draft.has(name)):
            continue
        if name in clean or name in _RESERVED or draft.roles.get(name) == []:
            new_name = f"{name}_original"
            while new_name in draft.source:
                new_name += "_original"
            draft.notes.append(f"The column '{name}' is kept as '{new_name}'.")
            name = new_name
        table[name] = (
            typed(column.fillna("")) if draft.is_file and column.dtype == TEXT else column
        ).array
    return pd.DataFrame(table, draft.source.index, copy=True)


def _final(draft: Draft, role: str, values: Any) -> Any:
    """Labels are plain integers or text, unless they came as categories."""
    if role not in _LABELS:
        return values
    if draft.has(role) and isinstance(draft.column(role).dtype, pd.CategoricalDtype):
        return values
    return pd.Series(values.categories).reindex(values.codes).array


def _say_roles(draft: Draft) -> str:
    taken = [
        f"{role} from {listed(repr(str(name)) for name in names)}"
        for role, names in draft.roles.items()
        if names
    ]
    return f"Took {listed(taken)}."
