"""Which column plays which role."""

import re
from collections.abc import Mapping, Sequence

import pandas as pd

from socialddm.core.cells import plain_name
from socialddm.core.errors import InputError, listed, unknown
from socialddm.likelihood.reading.draft import Draft
from socialddm.likelihood.reading.labels import codes_of

Columns = Mapping[str, str | Sequence[str] | None]

# For each role, its usual names, then names that count only if none of those is there.
_NAMES = {
    "group": ("room team groupid groupnumber groupno roomid teamid dyad", ""),
    "participant": (
        "subject subj subjid subjidx subjectid subjectnr subjectno subjectnumber subid subno "
        "participantid participantnumber participantcode ppt pid",
        "id sub sid player playerid person agent user userid workerid monkey animal rat mouse",
    ),
    "block": ("blocklabel blockid blocknumber blocknum blockno blocknr blockindex", "session run"),
    "trial": (
        "round trialnumber trialnum trialno trialnr trialindex trialidx trialblock trialinblock "
        "roundnumber",
        "trialid trials period",
    ),
    "choice": ("response resp choices chosen action decision chosenarm chosenoption", "arm deck"),
    "reward": ("outcome payoff rewards payout", "points"),
    "rt": (
        "responsetime reactiontime rtms rts rtsec responsetimems reactiontimems responsetimes "
        "reactiontimes",
        "latency choicert",
    ),
    "game": ("", ""),
    "feedback": ("", ""),
    "allocation": ("", ""),
    "neighbours": ("neighbors", ""),
}
STIMULI = ("stimulus", "stim", "stimcat", "stimtype", "stimuluscategory", "stimulustype")
ACCURACIES = ("correct", "accuracy", "acc", "iscorrect")
USUAL = {name: role for role, names in _NAMES.items() for name in [role, *" ".join(names).split()]}
ROLES = (*_NAMES, "stimulus", "offered", "outcomes", "chose_first")
_SEVERAL = ("group", "participant", "block", "offered", "outcomes")
_FOR_EACH = re.compile(r"(offered|outcome|seen|total)_.+")


def stated_columns(columns: Columns | None) -> dict[str, list[str]]:
    """The user's mapping, with every role checked and given a list of names."""
    if not isinstance(columns, Mapping | None):
        raise InputError('columns must map roles to names, as in {"choice": "key"}.')
    stated = {}
    for key, names in (columns or {}).items():
        role = str(key).strip()
        if not _FOR_EACH.fullmatch(role):
            role = role.lower().replace("neighbors", "neighbours")
            if role not in ROLES:
                raise unknown("role", key, ROLES)
        listed_names = list(names) if isinstance(names, list | tuple) else [names]
        stated[role] = [str(name) for name in listed_names if name is not None]
    return stated


def expected_names(stated: dict[str, list[str]]) -> list[str]:
    """The names by which a header is recognised."""
    given = [name for names in stated.values() for name in names]
    return [*USUAL, *given, *(part for name in given for part in name.split(","))]


def assign_roles(draft: Draft, stated: dict[str, list[str]]) -> None:
    """Find the stated columns, and for every other role one with a usual name."""
    done = draft.earlier.get("stated", {})
    for role, names in stated.items():
        if done.get(role) != names:
            draft.roles[role] = _find_stated(draft, role, names)
            draft.stated.add(role)
    for role in _NAMES:
        if role not in draft.roles:
            draft.roles[role] = _find_usual(draft, role)
    if draft.files is not None and not draft.has("participant"):
        draft.roles["participant"] = [] if "participant" in stated else ["file"]
    if not (draft.has("choice") or draft.has("chose_first") or draft.has("reward")):
        # Accuracy is a choice between two boundaries, but it does not say which arm was paid.
        draft.roles["choice"] = _only(draft, "choice", free_columns(draft, ACCURACIES))
    if not (draft.has("choice") or draft.has("chose_first")):
        raise InputError(
            f"{draft.name} has no column of choices. Name it with --column choice=NAME. "
            f"Its columns are {listed(draft.source.columns)}."
        )


def free_columns(draft: Draft, names: Sequence[str]) -> list[str]:
    """The columns with one of these names that have no role, and were not passed over before."""
    taken = {name for role in draft.stated for name in draft.roles.get(role, [])}
    taken.update(draft.earlier.get("kept", []))
    return [
        column
        for column in draft.source
        if column not in taken and plain_name(re.sub(r" \(column \d+\)$", "", str(column))) in names
    ]


def _find_stated(draft: Draft, role: str, names: list[str]) -> list[str]:
    found = []
    for name in names:
        if "," in name and not _called(draft, name):
            found += _find_stated(draft, role, name.split(","))
        elif matches := _called(draft, name):
            found += _only(draft, role, matches)
        elif name.strip().lower() not in ("", "none"):
            raise InputError(f"{draft.name}: {unknown('column', name, draft.source.columns)}")
    if len(found) > 1 and role not in _SEVERAL:
        raise InputError(f"The role {role} takes one column, not {listed(found)}.")
    return found


def _called(draft: Draft, name: str) -> list[str]:
    exact = [column for column in draft.source if str(column) == name]
    return exact or [column for column in draft.source if plain_name(column) == plain_name(name)]


def _find_usual(draft: Draft, role: str) -> list[str]:
    usual, last_resort = (names.split() for names in _NAMES[role])
    found = free_columns(draft, [role, *usual])
    if role in found and (draft.earlier or not draft.is_file):
        return [role]
    found.sort(key=lambda name: plain_name(name) != role)
    return _only(draft, role, found or free_columns(draft, last_resort))


def _only(draft: Draft, role: str, found: list[str]) -> list[str]:
    """The one candidate. Several are fine only if they say the same."""
    if any(not _agree(draft.source[found[0]], draft.source[name], role) for name in found[1:]):
        both = f", or both with --column {role}={found[0]},{found[1]}" * (role in _SEVERAL)
        raise InputError(
            f"{draft.name}: the columns {listed(map(repr, found))} could each be the {role}, and "
            f"they differ. Choose one with --column {role}=NAME{both}."
        )
    return found[:1]


def _agree(first: pd.Series, second: pd.Series, role: str) -> bool:
    if role in ("group", "participant", "block"):
        return bool((codes_of(first) == codes_of(second)).all())
    # A trial table that was saved has the original beside its column, which is blank if missed.
    filled = (first.notna() & (first.astype(str) != "")).to_numpy(bool)
    ours, theirs = (
        pd.to_numeric(c[filled], errors="coerce").astype(float) for c in (first, second)
    )
    if role in ("reward", "rt", "trial") and ours.notna().all():
        scales = (1, 1000) if role == "rt" else (1,)
        return filled.any() and any(((ours * s - theirs).abs() < 1e-6).all() for s in scales)
    return filled.any() and bool((codes_of(first[filled]) == codes_of(second[filled])).all())
