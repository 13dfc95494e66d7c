"""What either engine recorded of some groups, and the trial table built from it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from socialddm.bandit.games import flat_curves, on_curves
from socialddm.bandit.settings import BanditSettings
from socialddm.rules.sight import EVERYONE


@dataclass(frozen=True)
class Record:
    """Arrays are squads x trials x seats x the groups of a squad, as the ensemble writes them.

    The last squad may be padded.
    """

    settings: BanditSettings
    groups: np.ndarray
    parameters: list[dict[str, Any]]
    means: np.ndarray  # what the arms paid on average: `Game.table`
    choices: np.ndarray
    counts: np.ndarray  # of the first arm in the window, this choice included
    paid: np.ndarray | None  # the rewards, NaN when missed; None if they follow from the counts
    times: np.ndarray | None

    @cached_property
    def lowest_choice(self) -> int:
        """Below 0 if any trial was missed."""
        return int(self.choices.min(initial=0))

    def by_group(self, array: np.ndarray) -> np.ndarray:
        """An array of squads x ... x a squad's groups, as groups x ...."""
        moved = np.moveaxis(array, -1, 1)
        return moved.reshape(len(moved) * moved.shape[1], *moved.shape[2:])[: len(self.groups)]

    def trials(self) -> pd.DataFrame:
        """A row for each participant and trial."""
        settings, game = self.settings, self.settings.game
        agents, trials = len(self.groups) * settings.network.size, self.choices.shape[1]
        same = np.zeros(agents * trials, np.int8)

        def rows(array: np.ndarray) -> np.ndarray:
            return self.by_group(array.swapaxes(1, 2)).reshape(-1)

        def each_trial(of_agents: np.ndarray) -> np.ndarray:
            return np.repeat(np.resize(of_agents, agents), trials)

        choices, counts = rows(self.choices), rows(self.counts)
        if self.paid is None:
            rewards = flat_curves(self.means).take(on_curves(choices, counts))
        else:
            rewards = rows(self.paid)
        columns = identities(settings, self.groups, trials) | {
            "block": np.full(len(same), settings.block, np.int16),
            "trial": np.tile(np.arange(1, trials + 1, dtype=np.int32), agents),
            "choice": _labels(choices, game.arms),
            "reward": rewards,
            "rt": np.full(len(same), np.nan) if self.times is None else rows(self.times),
            "game": _labels(same, [game.title]),
            "feedback": _labels(same, [settings.feedback]),
            "allocation": counts / game.window,
        }
        if settings.network.kind == "complete":  # said outright, so that tables can be stacked
            columns["neighbours"] = _labels(same, [EVERYONE])
        else:
            codes, lists = pd.factorize(np.array(self._neighbour_lists(), object))
            columns["neighbours"] = _labels(each_trial(codes), lists)
        if settings.timed and settings.deadline:
            columns["deadline"] = np.full(len(same), settings.deadline)
        if not settings.learners.all():
            columns["scripted"] = each_trial(~settings.learners)
        return pd.DataFrame(columns, copy=False)

    def _neighbour_lists(self) -> list[str]:
        network = self.settings.network
        names = list(map(str, network.participants))
        lists: list[str] = []
        for key in self.settings.unit_key(self.groups) if network.varies else [0]:
            seen: list[list[str]] = [[] for _ in names]
            for source, target in network.sightlines(key).tolist():
                seen[target].append(names[source])
            lists += map(";".join, seen)
        return lists


def identities(settings: BanditSettings, groups: np.ndarray, repeats: int = 1) -> dict[str, Any]:
    """The `group` and `participant` columns, with so many rows for each agent."""
    names = np.array(settings.network.participants)
    is_numbered = names.dtype.kind == "i"
    own = np.tile(np.repeat(names if is_numbered else np.arange(len(names)), repeats), len(groups))
    return {
        "group": np.repeat(groups, len(names) * repeats),
        "participant": own if is_numbered else _labels(own, names),
    }


def _labels(codes: np.ndarray, labels: Any) -> pd.Categorical:
    return pd.Categorical.from_codes(codes, labels, validate=False)
