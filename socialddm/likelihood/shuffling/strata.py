"""Who may take whose seat: people who would be alike if nobody influenced anybody."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from socialddm.likelihood.reading.labels import codes_of
from socialddm.likelihood.scoring.circles import conditions_of
from socialddm.likelihood.scoring.coding import Coded

_CONDITIONS = ("game", "feedback", "condition", "scripted")
_NOT_CONDITIONS = ("group", "participant", "block", "trial", "choice", "reward", "rt", "neighbours")
_NEARLY = 0.8  # as long as the longest
_MOST_STRANDED = 0.25  # the share of people with no match, beyond which order is not matched


class Strata(NamedTuple):
    """People move whole, since their habits last from block to block."""

    of_person: np.ndarray
    slot: np.ndarray  # of each run: the runs that swap are those in the same slot
    columns: list[Any]  # that set people apart
    stranded: int  # people with no match outside their own group


def strata_of(
    coded: Coded, circle: np.ndarray, length: np.ndarray, within: Sequence[Any]
) -> Strata:
    """Match people by their conditions, the order of those, and their circles' `length`."""
    columns = list(dict.fromkeys(name for name in (*_CONDITIONS, *within) if name in coded.trials))
    run, first = coded.run, coded.first
    alone = (np.bincount(circle[first]) == 1)[circle]
    if not alone.all():
        columns += _group_conditions(coded, circle, columns)
    met = pd.DataFrame({"run": run, "code": codes_of(conditions_of(coded, *columns), alone)})
    kind = codes_of(met.drop_duplicates().groupby("run")["code"].agg(tuple))
    runs = pd.DataFrame({"person": coded.person[first], "kind": kind, "circle": circle[first]})
    by_person = runs.assign(length=length[first]).groupby("person")
    people = by_person.agg({"circle": "first", "length": "sum"})

    def matched(ordered: pd.DataFrame) -> Strata:
        own = ordered.groupby("person")
        stratum = _by_length(people.assign(kind=codes_of(own["kind"].agg(tuple))))
        lonely = people["circle"].groupby(stratum).transform("nunique") == 1
        named = [name for name in columns if coded.trials[name].nunique() > 1]
        return Strata(stratum, own.cumcount().sort_index().to_numpy(), named, int(lonely.sum()))

    strict = matched(runs)
    if strict.stranded <= _MOST_STRANDED * len(people):
        return strict
    return min(strict, matched(runs.sort_values("kind", kind="stable")), key=lambda s: s.stranded)


def _group_conditions(coded: Coded, circle: np.ndarray, known: list[Any]) -> list[Any]:
    """Other columns, such as a site or a treatment, whose every value some whole groups share."""
    _, firsts = np.unique(circle, return_index=True)
    cells, group = conditions_of(coded, *known)[firsts], coded.group[firsts]
    found: list[Any] = []

    def lonely(codes: np.ndarray) -> int:
        return int((pd.Series(group).groupby(codes).transform("nunique") == 1).sum())

    for name in coded.trials.columns.difference([*known, *_NOT_CONDITIONS], sort=False):
        try:
            codes = pd.factorize(coded.trials[name])[0][coded.source]
        except TypeError:  # cells that hold lists
            continue
        if (codes == codes[firsts][circle]).all():
            finer = codes_of(cells, codes[firsts])
            if finer.max() > cells.max() and lonely(finer) == lonely(cells):
                cells, found = finer, [*found, name]
    return found


def _by_length(people: pd.DataFrame) -> np.ndarray:
    """Split each kind of person by length, longest first, into strata of two circles or more."""
    stratum, number, last_kind = np.empty(len(people), np.int64), 0, None
    circles: set[int] = set()
    longest = 0
    cells = people.assign(length=-people["length"]).groupby(["kind", "length"]).indices
    for (kind, length), members in sorted(cells.items()):
        if kind != last_kind or (len(circles) > 1 and -length < _NEARLY * longest):
            number, circles, longest = number + 1, set(), -length
        circles.update(people["circle"].to_numpy()[members].tolist())
        stratum[members], last_kind = number, kind
    return stratum
