"""What each person saw before each choice: their neighbours' rows, or columns that say so."""

import math
import re
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from socialddm.core.compiled import formula, kernel
from socialddm.core.lanes import upto
from socialddm.likelihood.scoring.coding import Coded
from socialddm.rules.sight import EVERYONE, FEEDBACK, Needs, sight
from socialddm.rules.state import MISSED

_EVERY_SIGHT = Needs()
_AGREEING = 0.95  # the share of displays; the rest may be rounds that were shown but not logged


class View(NamedTuple):
    """Row i sees entries `sources[starts[i]:stops[i]]` of `choices` and `rewards`, but `own[i]`."""

    starts: np.ndarray
    stops: np.ndarray
    sources: np.ndarray
    own: np.ndarray
    choices: np.ndarray
    rewards: np.ndarray
    shows_choices: np.ndarray
    shows_rewards: np.ndarray


class Sources(NamedTuple):
    """All that the rows see: stated counts (rows x arms), their neighbours, and stated displays."""

    counts: np.ndarray
    neighbours: View
    stated: View

    def show(self, rows: np.ndarray, needs: Needs = _EVERY_SIGHT) -> None:
        """Fill in these sights of every row, and leave the others as they are."""
        _looking(needs)(rows, self)

    def blinded(self) -> "Sources":
        """The same rows, seeing nothing."""
        return only(self.neighbours._replace(stops=self.neighbours.starts), self.counts.shape[1])


def fill_sights(coded: Coded) -> None:
    """Fill in the sight of every row."""
    sources_of(coded).show(coded.rows)


def sources_of(coded: Coded) -> Sources:
    """Columns that state what was shown take precedence over the neighbours' rows."""
    trials, count = coded.trials, len(coded.rows)
    counts = np.zeros((count, len(coded.arms)))
    counted = [(k, f"seen_{arm}") for k, arm in enumerate(coded.arms) if f"seen_{arm}" in trials]
    shown = _stated_view(coded)
    stated_choices = shown.shows_choices.any()
    for index, name in [] if stated_choices else counted:
        counts[:, index] = np.where(coded.absent, 0, np.nan_to_num(coded.column(name)))
    seen = neighbours_view(coded)
    if counted or stated_choices:
        seen.shows_choices[:] = False
    if shown.shows_rewards.any():
        seen.shows_rewards[:] = False
    return Sources(counts, seen, shown)


def has_outside_displays(coded: Coded) -> bool:
    """Whether columns state displays other than those that the neighbours' rows would give."""
    real = sources_of(coded)
    if not (real.counts.any() or len(real.stated.sources)):
        return False
    stated, rebuilt = coded.rows.copy(), coded.rows.copy()
    real.show(stated)
    only(neighbours_view(coded), len(coded.arms)).show(rebuilt)
    same = (stated["arms"]["count"] == rebuilt["arms"]["count"]).all(axis=1)
    same &= stated["richer"] == rebuilt["richer"]
    shown = stated["seen"] + stated["rewards_seen"] + rebuilt["seen"] > 0
    return bool(same[shown].sum() < _AGREEING * shown.sum())


def only(view: View, arms: int) -> Sources:
    """The sources of rows that see this view and nothing else."""
    never = np.zeros_like(view.starts)
    return Sources(np.zeros((len(never), arms)), view, view._replace(starts=never, stops=never))


def neighbours_view(coded: Coded, same_trial: bool = False) -> View:
    """Feedback on a trial is shown at its end, so group and neighbours are those of that trial.

    A row sees the trial before its own, unless `same_trial`.
    """
    rows, here = coded.rows, np.arange(len(coded.source))
    then = here if same_trial else np.where(coded.follows, here - 1, here)
    trials, rank = np.unique(coded.trial, return_inverse=True)
    place = pd.factorize(coded.block * (coded.group.max() + 1) + coded.group)[0] * (len(trials) + 1)
    meeting, known = pd.factorize(place + rank)
    played_before = np.diff(trials, prepend=-2)[rank] == 1
    before = np.where(played_before, pd.Index(known).get_indexer(place[then] + rank - 1), -1)
    before = meeting if same_trial else before
    sources = np.argsort(meeting, kind="stable")
    ends = np.append(0, np.bincount(meeting).cumsum())
    starts, stops = ends[np.maximum(before, 0)], ends[before + 1]
    if "neighbours" in coded.trials:
        listed = (coded.trials["neighbours"] != EVERYONE).to_numpy()[coded.source[then]]
        if listed.any():
            first, last, named = _listed(coded, meeting, before, then)
            starts = np.where(listed, first + len(sources), starts)
            stops, sources = np.where(listed, last + len(sources), stops), np.append(sources, named)
    shows = np.ones((len(here), 2), bool)
    if "feedback" in coded.trials:
        codes, names = pd.factorize(coded.trials["feedback"])
        shows = np.array([*(FEEDBACK[name] for name in names), FEEDBACK["both"]])[
            codes[coded.source]
        ]
    choices, rewards = rows["choice"].astype(np.int64), rows["pay"].copy()
    return View(starts, stops, sources, then, choices, rewards, *shows.T.copy())


def _listed(
    coded: Coded, meeting: np.ndarray, before: np.ndarray, then: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Starts, stops and sources from the `neighbours` column."""
    who, ids = pd.factorize(coded.trials["participant"])
    number = {str(label): code for code, label in enumerate(ids)}
    which, texts = pd.factorize(coded.trials["neighbours"])
    lists = [[number[name] for name in str(text).split(";") if name in number] for text in texts]
    flat = np.array([code for codes in lists for code in codes], np.int64)
    sizes = np.array([*map(len, lists), 0])
    which = which[coded.source[then]]
    stops = np.cumsum(sizes[which])
    starts = stops - sizes[which]
    entry = np.arange(stops[-1]) + np.repeat(
        (np.cumsum(sizes) - sizes)[which] - starts, sizes[which]
    )
    wanted = np.repeat(before, sizes[which]) * len(ids) + flat[entry]
    return starts, stops, pd.Index(meeting * len(ids) + who[coded.source]).get_indexer(wanted)


def _stated_view(coded: Coded) -> View:
    """From `seen_choice_<i>` and `seen_reward_<i>`."""
    trials, count = coded.trials, len(coded.rows)
    found = [re.fullmatch(r"seen_(choice|reward)_(\d+)", str(name)) for name in trials]
    stated = [match for match in found if match]
    numbers = sorted({match[2] for match in stated})
    choices = np.full((count, len(numbers)), MISSED, np.int64)
    rewards = np.full((count, len(numbers)), np.nan)
    for match in stated:
        if match[1] == "choice":
            codes = trials[match[0]].cat.set_categories(coded.arms).cat.codes.to_numpy()
            choices[:, numbers.index(match[2])] = codes[coded.source]
        else:
            rewards[:, numbers.index(match[2])] = coded.column(match[0])
    starts, what = np.arange(count) * len(numbers), {match[1] for match in stated}
    return View(
        starts, starts + len(numbers), np.arange(choices.size), np.full(count, -1),
        choices.ravel(), rewards.ravel(),
        ~coded.absent & ("choice" in what), ~coded.absent & ("reward" in what),
    )  # fmt: skip


@cache
def _looking(needs: Needs) -> Callable[[np.ndarray, Sources], None]:
    forget, see, take_in, _ = sight(needs)
    counted = needs.choices

    @formula
    def look_at(row: Any, view: View, i: int) -> None:
        for at in range(view.starts[i], view.stops[i]):
            source = view.sources[at]
            if source >= 0 and source != view.own[i]:
                choice = view.choices[source] if view.shows_choices[i] else MISSED
                see(row, choice, view.rewards[source] if view.shows_rewards[i] else math.nan)

    def look(rows: np.ndarray, sources: Sources) -> None:
        for i in upto(len(rows)):
            row = rows[i]
            forget(row)
            if counted:
                for index in range(len(row.arms)):
                    row.arms[index].count = sources.counts[i, index]
            look_at(row, sources.neighbours, i)
            look_at(row, sources.stated, i)
            take_in(row)

    return kernel(look, tuple(map(bool, needs)))
