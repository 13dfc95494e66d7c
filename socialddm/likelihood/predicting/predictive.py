"""Predictive checks: does a fitted model, left to play by itself, behave as the people did?"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csc_array

from socialddm.core.errors import InputError, several
from socialddm.core.lanes import LANES
from socialddm.core.workers import Workers, map_tasks
from socialddm.likelihood.predicting.replay import Replay, Tape
from socialddm.likelihood.reading.labels import codes_of
from socialddm.likelihood.result import Fit, expect_fit
from socialddm.likelihood.scoring.circles import circles_of, conditions_of
from socialddm.likelihood.scoring.problem import Problem
from socialddm.likelihood.scoring.terms import column_named
from socialddm.rules.state import MISSED

_CONDITIONS = ("game", "feedback", "condition", "stimulus")
_MOST_CONDITIONS = 32  # by default
_QUANTILES = (10, 50, 90)
Tally = tuple[pd.DataFrame, pd.DataFrame]


@dataclass(frozen=True, repr=False)
class Check:
    """The data beside simulations. `low` and `high` hold 95% of the simulations between them."""

    summary: pd.DataFrame  # a row for each condition and measure
    by_trial: pd.DataFrame  # the same for each trial of a block
    notes: list[str]

    def __repr__(self) -> str:
        return "\n".join([*self.notes, self.summary.to_string(index=False, max_rows=60)])


def predictive_check(
    fit: Fit,
    *,
    game: Any = None,
    by: str | Sequence[str] | None = None,
    simulations: int = 128,
    seed: int = 1,
    workers: Workers = None,
) -> Check:
    """Simulate the whole study many times, with each person's estimates in that person's seat.

    Args:
        game: A game as a scenario gives it. By default it comes from the table.
        by: Columns that define conditions. By default the game, feedback, condition, stimulus
            and whatever the fit was split by.
    """
    expect_fit(fit)
    if not isinstance(simulations, int | np.integer) or simulations < 20:
        raise InputError(f"simulations must be a whole number from 20 up, not {simulations!r}.")
    replay = Replay(fit, game, seed)
    measure = _Measures(fit.problem, _conditions(fit, by))
    observed = measure(_recorded(fit.problem, replay))
    batches = range(-(-simulations // LANES))
    simulated = map_tasks(lambda batch: measure(replay(batch)), batches, workers, "Simulating")
    summary, by_trial = (
        _compared(data[0], pd.concat(tallies, axis=1).iloc[:, :simulations], measure.labels)
        for data, tallies in zip(observed, zip(*simulated, strict=True), strict=True)
    )
    notes = [f"The study was simulated {simulations:,} times from {fit.model}.", *replay.notes]
    return Check(summary, by_trial.drop(columns="p"), notes)


def simulate_fit(fit: Fit, *, game: Any = None, seed: int = 1) -> pd.DataFrame:
    """One simulation of the study, as a trial table with the same rows and design."""
    expect_fit(fit)
    problem, coded = fit.problem, fit.problem.coded
    replay, trials = Replay(fit, game, seed), fit.problem.trials
    rows = coded.as_given
    choices, rewards, times, _ = (array[rows, 0] for array in replay(0))
    stale = ["rt", "allocation", "correct", "accuracy"]
    if not len(replay.sources.stated.sources) and not replay.sources.counts.any():
        stale += [name for name in trials if str(name).startswith("seen_")]
    arms = trials["choice"].cat.categories
    new = {"choice": pd.Categorical.from_codes(choices, problem.arms).reorder_categories(arms)}
    new |= {"reward": rewards} if "reward" in trials else {}
    new |= {"rt": times.astype(float)} if problem.model.timed else {}
    forgone = np.isfinite(coded.rows["arms"]["outcome"][rows]).sum(axis=1) > 1
    for arm in problem.arms:
        if f"outcome_{arm}" in trials:
            new[f"outcome_{arm}"] = trials[f"outcome_{arm}"].where(forgone).to_numpy()
    return trials.drop(columns=[name for name in stale if name in trials]).assign(**new)


class _Cells:
    """Means over each combination of some codes. Rows are grouped once, for every simulation."""

    def __init__(self, *codes: np.ndarray) -> None:
        groups = pd.Series(codes[0]).groupby(list(codes))
        self.index, rows = groups.size().index, np.arange(len(codes[0]))
        self.members = csc_array((np.ones(len(rows)), (groups.ngroup(), rows)))

    def means(self, values: np.ndarray, counts: np.ndarray) -> pd.DataFrame:
        with np.errstate(invalid="ignore"):
            return pd.DataFrame(self.members @ values / (self.members @ counts), self.index)


class _Measures:
    """Turns a tape into two tables, with a column for each simulation. Only scored rows count."""

    def __init__(self, problem: Problem, by: list[Any]) -> None:
        coded = problem.coded
        self.arms, self.rows = problem.arms, np.flatnonzero(problem.scored)
        self.follows = coded.follows[self.rows, None]
        self.cell = codes_of(conditions_of(coded, *by)[self.rows])
        firsts = self.rows[np.unique(self.cell, return_index=True)[1]]
        self.labels = problem.trials[by].iloc[coded.source[firsts]].reset_index(drop=True)
        start = pd.Series(coded.trial).groupby(circles_of(coded)).transform("min").to_numpy()
        self.cells = _Cells(self.cell)
        self.trials = _Cells(self.cell, (coded.trial - start + 1)[self.rows])
        self.who = {"people": _Cells(self.cell, coded.person[self.rows])}
        if "group" in problem.trials:
            self.who["groups"] = _Cells(self.cell, coded.group[self.rows])

    def __call__(self, tape: Tape) -> Tally:
        choices, before = tape.choices[self.rows], tape.choices[self.rows - 1]
        answered, leaders = choices != MISSED, tape.leaders[self.rows]
        shares = {f"chose_{arm}": (choices == k, answered) for k, arm in enumerate(self.arms)}
        shares["switched"] = choices != before, answered & self.follows & (before != MISSED)
        shares["followed"] = choices == leaders, answered & (leaders != MISSED)
        shares["missed"] = ~answered, not answered.all() or np.isfinite(tape.times).any()
        shares |= {"reward": (tape.rewards[self.rows], True), "rt": (tape.times[self.rows], True)}
        whole, courses = {}, {}
        for name, (values, counted) in shares.items():
            known = counted & (values == values)
            if not known.any():
                continue
            sums = np.where(known, values, 0.0).astype(float, copy=False), known.astype(float)
            whole[name], courses[name] = self.cells.means(*sums), self.trials.means(*sums)
            if name == f"chose_{self.arms[0]}":
                for who, each in self.who.items():
                    whole[f"spread_of_{who}"] = each.means(*sums).groupby(level=0).std()
            if name == "rt":
                times = pd.DataFrame(values).groupby(self.cell)
                whole |= {f"rt_q{percent}": times.quantile(percent / 100) for percent in _QUANTILES}
        return (
            pd.concat(whole, names=["measure", "cell"]),
            pd.concat(courses, names=["measure", "cell", "trial"]),
        )


def _conditions(fit: Fit, by: str | Sequence[str] | None) -> list[Any]:
    problem = fit.problem
    if by is not None:
        return [column_named(problem.trials, name) for name in several(by)]
    split = [name for name in fit.units.labels if name not in (*problem.people, "group")]
    chosen: list[Any] = []
    for name in dict.fromkeys([*split, *_CONDITIONS]):
        before, after = (conditions_of(problem.coded, *chosen, *n).max() for n in ([], [name]))
        if before < after < _MOST_CONDITIONS:
            chosen.append(name)
    return chosen


def _recorded(problem: Problem, replay: Replay) -> Tape:
    rows = problem.coded.rows.copy()
    replay.sources.show(rows)
    leads = rows["arms"]["leads"]
    leaders = np.where(leads.any(axis=1), leads.argmax(axis=1), MISSED)
    times = rows["rt"] if problem.model.timed else np.full(len(rows), np.nan)
    return Tape(*(column[:, None] for column in (rows["choice"], rows["pay"], times, leaders)))


def _compared(observed: pd.Series, simulated: pd.DataFrame, labels: pd.DataFrame) -> pd.DataFrame:
    simulated = simulated.reindex(observed.index)
    low, high = simulated.quantile([0.025, 0.975], axis=1).to_numpy()
    tail = np.minimum(
        *(test(observed, axis=0).sum(axis=1) for test in (simulated.le, simulated.ge))
    )
    columns = {"observed": observed, "predicted": simulated.mean(axis=1), "low": low, "high": high}
    p = np.minimum(2 * (tail + 1) / (simulated.count(axis=1) + 1), 1)
    table = pd.DataFrame(columns | {"p": p}).dropna().reset_index()
    never_missed = (
        table.groupby("measure")[["observed", "predicted"]].transform("max").max(axis=1) == 0
    )
    table = table[~(never_missed & (table["measure"] == "missed"))].sort_values(
        "cell", kind="stable"
    )
    named = labels.rename(columns={name: f"{name}_level" for name in labels if name in table})
    parts = [named.iloc[table["cell"]], table.drop(columns="cell")]
    return pd.concat([part.reset_index(drop=True) for part in parts], axis=1)
