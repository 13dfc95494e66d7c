"""One group as a Mesa model, to read, step, subclass and watch."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping
from difflib import get_close_matches
from operator import attrgetter
from statistics import fmean
from types import SimpleNamespace
from typing import Any

import mesa
import numpy as np
import pandas as pd
from mesa.discrete_space import FixedAgent

from socialddm.bandit.cohorts import Cohort
from socialddm.bandit.games import EXACT, with_noise
from socialddm.bandit.record import Record
from socialddm.bandit.settings import BanditSettings
from socialddm.bandit.window import Player, Word, fill_place, remember_choice, words_for
from socialddm.core.errors import unknown
from socialddm.core.mesa_support import ScenarioModel, network_space
from socialddm.rules.model import Model
from socialddm.rules.sight import FEEDBACK, Needs, sight
from socialddm.rules.state import MISSED, UNDEFINED, Arm
from socialddm.rules.trial import PAYMENT, draw_key, stages, take_reward, undefined_choice


class BanditAgent(FixedAgent):
    """A player. Its `mind` is the `me` that parts read, and `mind.arms` their `arm`s."""

    model: "GroupBandit"

    def __init__(
        self,
        model: "GroupBandit",
        cell: Any,
        cohort: Cohort,
        parameters: dict[str, float],
        key: int,
    ) -> None:
        super().__init__(model)
        settings, game = model.settings, model.settings.game
        self.cell = cell
        self.participant = cell.coordinate
        self.parameters = parameters
        self.neighbours: list[BanditAgent] = []  # those whom it sees
        self.reward = math.nan  # on the last trial
        self.rule = stages(cohort.model) if cohort.model else None
        self.script = () if cohort.model else cohort.scripted_choices(game.arms, settings.trials)
        self.sight = sight(cohort.model.needs if cohort.model else Needs(False, False, False))

        arms = [Arm(SimpleNamespace(), index) for index in range(game.arm_count)]
        for name, (field, on_arms) in (
            cohort.model.slots(game.arms) if cohort.model else {}
        ).items():
            for arm in arms:
                unset = getattr(arm.p, field, 0.0)
                setattr(arm.p, field, parameters[name] if arm.index in on_arms else unset)
        history = [Word() for _ in range(words_for(game.window))]
        constants: Any = settings.constants
        self.mind = Player(arms, key=key, history=history, **constants)
        for place in range(game.window):
            fill_place(self.mind, place, settings.first_count, game.window)
        if self.rule:
            self.rule.begin(self.mind)

    @property
    def choice(self) -> str | None:
        """The arm chosen on the last trial, or None if it was missed."""
        return None if self.mind.choice == MISSED else self.model.arms[self.mind.choice]

    @property
    def rt(self) -> float:
        return self.mind.rt

    @property
    def allocation(self) -> float:
        return self.mind.in_window / self.model.settings.game.window

    @property
    def values(self) -> list[float]:
        return [arm.value for arm in self.mind.arms]

    def observe(self) -> None:
        """See what the feedback condition allows of the neighbours' last trial."""
        forget, see, take_in, _ = self.sight
        shows_choices, shows_rewards = FEEDBACK[self.model.feedback]
        forget(self.mind)
        for other in self.neighbours:
            choice = other.mind.choice if shows_choices else MISSED
            see(self.mind, choice, other.reward if shows_rewards else math.nan)
        take_in(self.mind)
        if self.rule:
            self.rule.observe(self.mind)

    def choose(self) -> int:
        """The index of an arm, or -1 to miss the trial."""
        rule, me, trial = self.rule, self.mind, self.model.tick
        if rule is None:
            return int(self.script[trial])
        rule.hide(me, trial)
        rule.incline(me)
        rule.prepare(me)
        rule.choose(me, trial)
        if me.choice == UNDEFINED:
            raise undefined_choice(f"The model of participant {self.participant}")
        return me.choice

    def learn(self) -> None:
        """Learn from the reward just paid."""
        if self.rule and self.mind.answered:
            take_reward(self.mind, self.reward)
            self.rule.learn(self.mind)


class GroupBandit(ScenarioModel):
    """A group that plays a bandit game in synchronized trials, one on each step.

    It takes a scenario's keys. For a group of one kind, `model` and its parameters may stand in
    for `agents`. With the same seed, it replays the numbered `group` of an ensemble.
    """

    settings_class = BanditSettings
    settings: BanditSettings
    agent_class = BanditAgent

    def __init__(
        self, settings: BanditSettings | None = None, *, group: int = 0, **keys: Any
    ) -> None:
        if settings is None and "agents" not in keys:
            own = [key for key in keys if key not in (*BanditSettings.model_fields, "rng")]
            keys["agents"] = [_one_kind({key: keys.pop(key) for key in own})]
        super().__init__(settings, keys, group)
        settings = self.settings
        self.feedback = settings.feedback
        self.arms = settings.game.arms

        groups = np.array([self.number])
        self._payoffs = settings.payoffs(groups)
        self._means = self._payoffs[0].tolist()
        self._crowds: Mapping[int, int] = defaultdict(int)
        self._noise = settings.game.noise
        self._parameters = settings.parameters(groups)
        self._history: list[list[tuple[int, int, float, float]]] = []
        group_key = settings.unit_key(groups)[0]
        self.graph = settings.network.graph(group_key)
        self.grid = network_space(self.graph, self.random)
        self.players = self._seat(settings.luck(settings.agent_keys(groups))[0].tolist())
        for seen, seeing in settings.network.sightlines(group_key).tolist():
            self.players[seeing].neighbours.append(self.players[seen])

        self.datacollector = mesa.DataCollector(
            model_reporters={name: name for name in ("trial", "mean_reward", "mean_allocation")},
            agent_reporters={
                name: attrgetter(name)
                for name in ("participant", "choice", "reward", "rt", "allocation")
            },
        )
        self.datacollector.collect(self)

    @property
    def trial(self) -> int:
        """How many trials have been played."""
        return self.tick

    @property
    def mean_reward(self) -> float:
        return fmean([agent.reward for agent in self.players if agent.mind.answered] or [math.nan])

    @property
    def mean_allocation(self) -> float:
        return fmean([agent.allocation for agent in self.players])

    def step(self) -> None:
        """All observe, then all choose, then all are paid, then all learn."""
        if not self.running:
            return
        self.agents.do("observe")
        for agent in self.players:
            me = agent.mind
            me.choice = agent.choose()
            me.answered = me.choice != MISSED
            if me.answered:
                remember_choice(me, int(me.choice == 0), self.settings.game.window)
        if self.settings.game.column == "crowd":
            self._crowds = Counter(agent.mind.choice for agent in self.players)
        for agent in self.players:
            agent.reward = self.pay(agent) if agent.mind.answered else math.nan
        self.agents.do("learn")

        self._history.append(
            [(a.mind.choice, a.mind.in_window, a.reward, a.rt) for a in self.players]
        )
        self.end_step(self.settings.trials)

    def pay(self, agent: BanditAgent) -> float:
        """The reward for an agent's choice on this trial."""
        game, me = self.settings.game, agent.mind
        column = me.in_window if game.column == "allocation" else self._crowds[me.choice]
        mean = self._means[min(self.tick, len(self._means) - 1)][me.choice][column]
        if self._noise[0] == EXACT:
            return mean
        return with_noise(mean, *self._noise, draw_key(me, self.trial, PAYMENT))

    def record(self) -> Record:
        """The trials so far, in the form that the ensemble gives."""
        played = np.reshape(self._history, (1, self.trial, len(self.players), 1, 4))
        choices, counts, rewards, times = np.moveaxis(played, -1, 0).copy()
        timed = self.settings.timed or not np.isnan(times).all()
        return Record(
            self.settings, np.array([self.number]), self._parameters, self._payoffs,
            choices.astype(np.int8), counts.astype(np.uint8), rewards, times if timed else None,
        )  # fmt: skip

    @property
    def trials(self) -> pd.DataFrame:
        """The trials so far, as a table that `socialddm.fit` reads."""
        return self.record().trials().assign(group=self.units.start)

    def _seat(self, keys: list[int]) -> list[BanditAgent]:
        settings, players = self.settings, []
        nodes = settings.network.participants
        for cohort, seats, drawn in zip(
            settings.agents, settings.seats, self._parameters, strict=True
        ):
            for place, seat in enumerate(seats):
                own = {name: float(x[0, place] if np.ndim(x) else x) for name, x in drawn.items()}
                players.append(
                    self.agent_class(self, self.grid[nodes[seat]], cohort, own, keys[seat])
                )
        return players


def _one_kind(keys: dict[str, Any]) -> dict[str, Any]:
    """The `agents` table that loose keys stand for, unless one is a misspelt key of the task."""
    agents = {"model": "td"} | keys
    own = (*Cohort.model_fields, *Model(agents["model"]).declared)
    for key in keys:
        if not key.startswith(own) and get_close_matches(key, BanditSettings.model_fields, 1, 0.8):
            raise unknown("key", key, BanditSettings.model_fields)
    return agents


def simulate_in_mesa(settings: BanditSettings, groups: np.ndarray) -> Record:
    """Simulate the numbered groups, a Mesa model for each."""
    records = [GroupBandit(settings, group=group).finish().record() for group in groups]

    def joined(name: str) -> Any:
        arrays = [getattr(record, name) for record in records]
        return None if arrays[0] is None else np.concatenate(arrays)

    arrays = map(joined, ("choices", "counts", "paid", "times"))
    return Record(settings, groups, settings.parameters(groups), settings.payoffs(groups), *arrays)
