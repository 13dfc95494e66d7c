"""What people would have seen in other company.

People change seats, and a seat keeps its group and neighbours. A *cell* is a seat on one trial.
Seats have cells for every trial that any possible occupant played, so drop-outs can move too.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from socialddm.core.errors import listed
from socialddm.likelihood.reading.labels import codes_of
from socialddm.likelihood.scoring.circles import circles_of
from socialddm.likelihood.scoring.coding import Coded
from socialddm.likelihood.scoring.sights import (
    Sources,
    has_outside_displays,
    neighbours_view,
    only,
    sources_of,
)
from socialddm.likelihood.shuffling.schedules import has_own_schedules, shares_luck
from socialddm.likelihood.shuffling.strata import strata_of
from socialddm.rules.state import MISSED


class Shuffler:
    """`sources(generator)` is what the rows see in one shuffle, and `sources(None)` in none."""

    def __init__(self, coded: Coded, within: Sequence[Any]) -> None:
        self.arms, self.real = len(coded.arms), sources_of(coded)
        self.choices, self.rewards = coded.rows["choice"].copy(), coded.rows["pay"].copy()
        self.own_view = neighbours_view(coded)
        # Displays that the group's rows do not explain cannot be rebuilt, only handed around.
        self.swaps_displays = has_outside_displays(coded)
        self.run, circle = coded.run, circles_of(coded)
        together = self.run if self.swaps_displays else circle

        numbers, rank = np.unique(coded.trial, return_inverse=True)
        trial = np.minimum(np.diff(numbers, prepend=numbers[0]), 2).cumsum()[rank]
        start = _each(trial, circle, "min")
        self.step = trial - start
        self.length = _each(self.step, together, "max") + 1
        self.strata = strata = strata_of(coded, together, self.length, within)
        self.person = coded.person[coded.first]
        self.run_in_slot = np.zeros((len(strata.of_person), strata.slot.max() + 1), np.int64)
        self.run_in_slot[self.person, strata.slot] = np.arange(len(self.person))

        peers = codes_of(strata.of_person[coded.person], strata.slot[self.run])
        at_once = codes_of(peers, self.step)
        self.swaps_trials = has_own_schedules(coded, together, at_once, self.swaps_displays)
        self.is_hopeless = shares_luck(coded, at_once)
        # Rows that have company in every shuffle.
        self.comparable = self.swaps_trials | (self.step < _each(self.length, peers, "min"))
        widths = _each(self.length, peers, "max")[coded.first]
        self.first_cell = np.cumsum(widths) - widths
        self.seat = np.repeat(np.arange(len(widths)), widths)
        self.place = np.arange(len(self.seat)) - self.first_cell[self.seat]
        self.row = np.full(len(self.seat), -1)
        self.row[self.first_cell[self.run] + self.step] = np.arange(len(self.run))
        known = pd.Series(self.row).where(self.row >= 0).groupby(self.seat).ffill().bfill()
        near = known.to_numpy(np.int64)
        self.circle, self.last = circle[near], self.length[near] - 1
        cells = replace(
            coded,
            **{name: getattr(coded, name)[near] for name in ("source", "person", "block", "group")},
            trial=start[near] + self.place,
            first=self.place == 0,
        )
        self.seats_view = neighbours_view(cells)

    @property
    def method(self) -> str:
        """How the shuffle is done, in words."""
        if self.swaps_trials:
            return (
                "Rewards follow schedules that differ between groups or people, so no one can "
                "stand in for a neighbour. What was seen was swapped between adjacent trials."
            )
        what = "The stated displays" if self.swaps_displays else "People"
        among = "people" if self.swaps_displays else "groups"
        columns, stranded = self.strata.columns, self.strata.stranded
        said = f"{what} were shuffled among {among}"
        said += f" of the same {listed(columns)}." if columns else "."
        if 0 < stranded < len(self.strata.of_person):
            said += f" {stranded:,} had no match outside their own group."
        return said

    def sources(self, generator: np.random.Generator | None) -> Sources:
        moves = generator is not None and not self.swaps_trials
        seat = self._seats(generator)[self.run] if generator and moves else self.run
        cell = self.first_cell[seat] + self.step
        swapped = self._swapped(generator) if generator and self.swaps_trials else slice(None)
        if self.swaps_displays:
            return self._displays(self.row[swapped][cell])
        choices, rewards = np.full(len(self.row), MISSED), np.full(len(self.row), np.nan)
        choices[cell], rewards[cell] = self.choices, self.rewards
        seats = self.seats_view
        view = self.own_view._replace(
            starts=seats.starts[cell], stops=seats.stops[cell], own=seats.own[cell],
            sources=seats.sources, choices=choices[swapped], rewards=rewards[swapped],
        )  # fmt: skip
        return only(view, self.arms)

    def _seats(self, generator: np.random.Generator) -> np.ndarray:
        """For each run, the run whose seat it takes."""
        stratum = self.strata.of_person
        other = np.empty(len(stratum), np.int64)
        other[np.argsort(stratum)] = np.lexsort((generator.random(len(stratum)), stratum))
        return self.run_in_slot[other[self.person], self.strata.slot]

    def _swapped(self, generator: np.random.Generator) -> np.ndarray:
        """Each cell, or its neighbour in time. A circle swaps a pair of trials as one."""
        first = 1 if self.swaps_displays else 0  # the first trial has no display
        pair, second = np.divmod(self.place - first, 2)
        pairs = np.zeros(self.circle.max() + 1, np.int64)
        np.maximum.at(pairs, self.circle, pair + 1)
        heads = generator.random(pairs.sum() + 1) < 0.5
        swaps = heads[(np.cumsum(pairs) - pairs)[self.circle] + pair]
        swaps &= (pair >= 0) & (2 * pair + first < self.last)
        return np.arange(len(pair)) + swaps * (1 - 2 * second)

    def _displays(self, donor: np.ndarray) -> Sources:
        """Each row gets the display of a donor row, or none where that is -1."""
        there = donor >= 0
        views = [
            view._replace(
                starts=view.starts[donor], stops=view.stops[donor], own=view.own[donor],
                shows_choices=view.shows_choices[donor] & there,
                shows_rewards=view.shows_rewards[donor] & there,
            )
            for view in self.real[1:]
        ]  # fmt: skip
        return Sources(self.real.counts[donor] * there[:, None], *views)


def _each(values: np.ndarray, cell: np.ndarray, how: str) -> np.ndarray:
    return pd.Series(values).groupby(cell).transform(how).to_numpy()
