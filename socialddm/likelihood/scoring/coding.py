"""The trial table as the compiled likelihood reads it: a record for each row, in playing order."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np
import pandas as pd

from socialddm.core.errors import InputError
from socialddm.likelihood.reading import person_columns
from socialddm.likelihood.reading.labels import codes_of
from socialddm.rules.model import Model
from socialddm.rules.state import EQUAL_WITHIN, MISSED

WINDOW = 20  # for allocations, where the table does not give them


@cache
def row_record(arms: int) -> np.dtype:
    """Its sight has the fields of `Me` and `Arm`, so that the same formulas fill it in."""
    arm = [
        (name, "f8") for name in ("count", "share", "paid", "seen_reward", "best_share", "outcome")
    ]
    arm += [(name, "?") for name in ("leads", "offered")] + [("index", "i1")]
    sight = ("seen", "rewards_seen", "richer", "best_reward", "reward", "tolerance")
    own = ("pay", "rt", "allocation", "stimulus", "deadline", "time_range")
    fields: list[Any] = [(name, "f8") for name in (*sight, *own)]
    fields += [("behind", "?"), ("answered", "?"), ("choice", "i1")]
    return np.dtype([*fields, ("arms", np.dtype(arm, align=True), (arms,))], align=True)


@dataclass
class Coded:
    """Arrays have an entry for each of the `rows`, sorted by person, block and trial."""

    trials: pd.DataFrame
    arms: list[Any]
    rows: np.ndarray
    source: np.ndarray  # its position in `trials`; for a trial with no row, that of a later one
    absent: np.ndarray  # it stands for a trial with no row
    person: np.ndarray
    block: np.ndarray
    group: np.ndarray
    trial: np.ndarray  # counted so that consecutive trials differ by 1
    first: np.ndarray  # it starts a person's block

    def column(self, name: Any) -> np.ndarray:
        """A numerical column of the table, in the rows' order."""
        return self.trials[name].to_numpy(float, na_value=np.nan)[self.source]

    @cached_property
    def run(self) -> np.ndarray:
        """Each row's run: one person's block."""
        return np.cumsum(self.first) - 1

    @property
    def as_given(self) -> np.ndarray:
        """The rows that the table has, in its order."""
        return np.flatnonzero(~self.absent)[np.argsort(self.source[~self.absent])]

    @property
    def follows(self) -> np.ndarray:
        """Whether the row before is the same person's trial before."""
        return ~self.first & (np.diff(self.trial, prepend=0) == 1)

    @property
    def rewards(self) -> np.ndarray:
        """Every reward that anyone was paid or shown."""
        shown = self.rows["arms"]["outcome"]
        return shown[~np.isnan(shown)]


def code(trials: pd.DataFrame, model: Model, arms: list[Any]) -> Coded:
    """Everything but sights and timing."""
    if "reward" not in trials and (model.learns or model.needs.rewards):
        raise InputError(
            f"{model.name} needs rewards. Name their column with --column reward=NAME."
        )
    coded = _ordered(trials, arms, fill_gaps=bool(model.at("observation")))
    rows, by_arm = coded.rows, coded.rows["arms"]
    choice = trials["choice"].cat.reorder_categories(arms).cat.codes.to_numpy()
    rows["choice"] = np.where(coded.absent, MISSED, choice[coded.source])
    answered = rows["choice"] != MISSED
    rows["pay"] = (
        np.where(answered, coded.column("reward"), np.nan) if "reward" in trials else np.nan
    )
    by_arm["index"], by_arm["offered"], by_arm["outcome"] = np.arange(len(arms)), True, np.nan
    for index, arm in enumerate(arms):
        if f"offered_{arm}" in trials:
            by_arm["offered"][:, index] = coded.column(f"offered_{arm}") != 0
        forgone = coded.column(f"outcome_{arm}") if f"outcome_{arm}" in trials else np.nan
        outcome = np.where(rows["choice"] == index, rows["pay"], forgone)
        by_arm["outcome"][:, index] = np.where(answered, outcome, np.nan)
    rewards = coded.rewards
    rows["tolerance"] = EQUAL_WITHIN * np.ptp(rewards) if len(rewards) else 0
    rows["answered"] = coded.follows & np.roll(answered, 1)
    rows["reward"] = np.roll(rows["pay"], 1)
    if "allocation" in model.reads:
        rows["allocation"] = _allocations_before(coded)
    return coded


def _ordered(trials: pd.DataFrame, arms: list[Any], fill_gaps: bool) -> Coded:
    def codes(*names: str) -> np.ndarray:
        columns = [trials[name] for name in names if name in trials]
        return codes_of(*columns) if columns else np.zeros(len(trials), np.int64)

    person, trial = codes(*person_columns(trials)), trials["trial"].to_numpy(np.int64)
    together = "group" in trials or "neighbours" in trials
    places = {"person": person, "block": codes("block"), "trial": trial - trial.min()}
    places |= {"group": codes("group") if together else person, "source": np.arange(len(trials))}
    places["trial"] //= max(np.gcd.reduce(pd.unique(places["trial"])), 1)
    places["absent"] = np.zeros(len(trials), bool)
    if fill_gaps:
        places = {name: x.to_numpy() for name, x in _with_gaps(pd.DataFrame(places)).items()}
    order = np.lexsort([places[name] for name in ("trial", "block", "person")])
    places = {name: values[order] for name, values in places.items()}
    first = (np.diff(places["person"], prepend=-1) != 0) | (
        np.diff(places["block"], prepend=-1) != 0
    )
    return Coded(trials, arms, np.zeros(len(order), row_record(len(arms))), first=first, **places)


def _with_gaps(places: pd.DataFrame) -> pd.DataFrame:
    """Add a missed trial wherever someone has no row, yet had their group's last trial to see."""
    stays = places.sort_values("trial").groupby(["person", "block", "group"], as_index=False).last()
    played = places[["block", "group", "trial"]].drop_duplicates()
    gaps = stays.rename(columns={"trial": "last"}).merge(played.assign(trial=played.trial + 1))
    gaps = gaps[gaps.trial < gaps["last"]].sort_values("last").drop(columns="last")
    both = pd.concat([places, gaps.assign(absent=True)])
    return both.drop_duplicates(["person", "block", "trial"])


def _allocations_before(coded: Coded) -> np.ndarray:
    """As each trial starts. A block starts from a window that is evenly shared."""
    even, run = 1 / len(coded.arms), coded.run
    answered = coded.rows["choice"] != MISSED
    after = np.full(len(run), np.nan)
    if "allocation" in coded.trials:
        after[answered] = coded.column("allocation")[answered]
    else:
        excess = (
            pd.Series((coded.rows["choice"][answered] == 0) - even).groupby(run[answered]).cumsum()
        )
        dropped = excess.groupby(run[answered]).shift(WINDOW, fill_value=0)
        after[answered] = even + (excess - dropped) / WINDOW
    return pd.Series(after).groupby(run).ffill().groupby(run).shift().fillna(even).to_numpy()
