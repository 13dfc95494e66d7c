"""Scenarios of groups that play a bandit game."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, ClassVar, Literal, cast

import numpy as np
import pandas as pd
from pydantic import Field

from socialddm import plots
from socialddm.bandit.ensemble import simulate
from socialddm.bandit.games import CurveGame
from socialddm.bandit.measures import Measures, summarise
from socialddm.bandit.record import Record
from socialddm.bandit.settings import BanditSettings
from socialddm.core.batch import Batch, Engine
from socialddm.core.lanes import LANES
from socialddm.study.kind import Kind, Panel

if TYPE_CHECKING:
    from socialddm.bandit.model import GroupBandit
    from socialddm.study.result import Result

# Few enough that the allocator reuses each batch's memory, and that a part of `trials` is small.
_BATCH_CHOICES = {"trials": 3_000_000, "agents": 4_100_000}
_MOST_OVERLAID = 8  # conditions in one figure; beyond that, the sweep's own figures serve
_MOST_DRAWN = 500  # nodes


class Bandit(BanditSettings, Kind):
    groups: int = Field(default=100, ge=1)
    record: Literal["trials", "agents"] = "trials"

    unit: ClassVar[str] = "group"

    @property
    def headline(self) -> tuple[str, ...]:  # type: ignore[override]
        """Finding the optimum is no news when agents start there."""
        starts_there = isinstance(self.game, CurveGame) and self.game.at_optimum[self.first_count]
        timed = ("mean_rt", "missed_share") if self.deadline else ("mean_rt",)
        found = () if starts_there else ("found_optimum",)
        return ("mean_reward", "allocation_variance", *found, "best_arm_share", *timed)

    @property
    def units(self) -> int:
        return self.groups

    @property
    def batch_size(self) -> int:
        groups = _BATCH_CHOICES[self.record] // (self.network.size * max(self.trials, 50))
        return groups // LANES * LANES or max(groups, 1)

    @property
    def rows_per_unit(self) -> dict[str, float]:
        size = self.network.size
        return {"agents": size} | (
            {"trials": size * self.trials} if self.record == "trials" else {}
        )

    def simulate(self, units: range | np.ndarray, engine: Engine) -> Batch:
        record = recorded(self, np.asarray(units), engine)
        measures = Measures(record)
        tables = {"agents": measures.agents}
        if self.record == "trials":
            tables["trials"] = record.trials
        return Batch(tables, measures.tallies())

    def mesa_model(self, unit: int) -> "GroupBandit":
        from socialddm.bandit.model import GroupBandit  # Mesa is slow to import

        return GroupBandit(self, group=unit)

    def summarise(self, tallies: dict[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
        return summarise(self, tallies)

    @classmethod
    def panels(cls, result: "Result") -> Iterator[Panel]:
        conditions = [cast(Bandit, condition.kind) for condition in result.conditions]
        games = list({repr(each.game): each.game for each in conditions}.values())
        curves = [game for game in games if isinstance(game, CurveGame)]
        for game in curves[:_MOST_OVERLAID]:
            caption = (
                "What each arm pays, and the average, against one's recent share of the first."
            )
            yield Panel(f"The game: {game.title}", caption, partial(plots.reward_curves, game))
        if len(conditions) <= _MOST_OVERLAID:
            figures = [*_ALWAYS, *(_OF_CURVES if curves else _OF_ARMS)]
            if any(game.trap is not None for game in curves):
                figures += _OF_TRAPS
            for title, caption, name in figures:
                yield Panel(title, caption, partial(getattr(plots, name), result))
        networks = {repr(each.network): each for each in conditions}
        for each in list(networks.values())[:_MOST_OVERLAID]:
            is_obvious = each.network.kind == "complete" and len(networks) > 1
            if 1 < each.network.size <= _MOST_DRAWN and not is_obvious:
                graph = each.network.graph(each.unit_key(np.zeros(1, int))[0])
                caption = "Who sees whom in the first group."
                caption += " An arrow points to the one who sees." * graph.is_directed()
                title = f"The network: {each.network.kind}, of {each.network.size}"
                yield Panel(title, caption, partial(plots.network, graph))


def recorded(settings: BanditSettings, groups: np.ndarray, engine: Engine) -> Record:
    if engine == "mesa":
        from socialddm.bandit.model import simulate_in_mesa  # Mesa is slow to import

        return simulate_in_mesa(settings, groups)
    return simulate(settings, groups)


_ALWAYS = [("Reward over time", "Means, with 95% intervals over groups.", "reward_over_time")]
_OF_ARMS = [("Choices over time", "The share of agents who chose each arm.", "choices_over_time")]
_OF_CURVES = [
    ("Allocations", "Over all agents, once the starting window has been played out.", "allocations")
]
_OF_TRAPS = [
    (
        "Explorers and exploiters",
        "Explorers settle nearer the optimum than the matching point.",
        "explorers",
    ),
    (
        "Who found the optimum",
        "The share of agents who have come near it by each trial.",
        "found_optimum",
    ),
    ("How many in each group found it", "The share of groups with that many finders.", "finders"),
]
