"""A group-bandit task, as both engines read it."""

from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BeforeValidator, Field, SerializeAsAny, model_validator

from socialddm.bandit.cohorts import Cohort
from socialddm.bandit.games import Game, as_game
from socialddm.bandit.networks import Network
from socialddm.core.draws import Key, derive, named
from socialddm.core.errors import InputError
from socialddm.core.settings import Seeded
from socialddm.rules.state import EQUAL_WITHIN

MOST_TRIALS = 1_000_000
_LAPSE_SECONDS = 3.0  # the span of simulated lapses, when there is no deadline

Feedback = Literal["none", "choice", "reward", "both"]
Cohorts = Annotated[list[Cohort], BeforeValidator(lambda x: [x] if isinstance(x, Mapping) else x)]
Deadline = Annotated[
    Annotated[float, Field(gt=0)] | None,
    BeforeValidator(lambda value: None if value is False or value in ("none", np.inf) else value),
]


class BanditSettings(Seeded):
    trials: int = Field(default=150, ge=1, le=MOST_TRIALS)
    game: Annotated[SerializeAsAny[Game], BeforeValidator(as_game)] = as_game(
        "converging_gaussians"
    )
    feedback: Feedback = "both"
    network: Network = Network()
    agents: Cohorts = Field(min_length=1)
    initial_allocation: float = Field(default=0.5, ge=0, le=1)
    deadline: Deadline = 2.0  # in seconds; it binds only agents whose choices are timed
    block: int = Field(default=1, ge=1)  # another block is the same agents, with fresh luck

    @cached_property
    def seats(self) -> list[range]:
        """Each cohort's seats. They are taken in the order of the network's nodes."""
        left = self.network.size - sum(cohort.count or 0 for cohort in self.agents)
        counts = [left if cohort.count is None else cohort.count for cohort in self.agents]
        ends = np.cumsum([0, *counts]).tolist()
        return list(map(range, ends[:-1], ends[1:]))

    @property
    def timed(self) -> bool:
        return any(cohort.model and cohort.model.timed for cohort in self.agents)

    @cached_property
    def learners(self) -> np.ndarray:
        """Which seats the measures count: all but demonstrators, unless there are no others."""
        modelled = [cohort.model is not None for cohort in self.agents]
        mask = np.repeat(modelled, list(map(len, self.seats)))
        return mask if mask.any() else ~mask

    @cached_property
    def reward_range(self) -> tuple[float, float]:
        return self.game.reward_range(self.network.size)

    @property
    def first_count(self) -> int:
        """How many choices in the starting window were of the first arm."""
        return round(self.initial_allocation * self.game.window)

    @property
    def constants(self) -> dict[str, float]:
        """The fields of `me` that the task sets."""
        low, high = self.reward_range
        return {
            "highest_reward": high,
            "tolerance": EQUAL_WITHIN * (high - low),
            "deadline": self.deadline or np.inf,
            "time_range": self.deadline or _LAPSE_SECONDS,
        }

    def luck(self, keys: Key) -> Key:
        """The keys for this block's draws, under groups' or agents' own."""
        return derive(named(keys, "block"), self.block)

    def agent_keys(self, groups: np.ndarray) -> Key:
        """Groups x seats."""
        return derive(self.unit_key(groups)[:, None], np.arange(self.network.size))

    def payoffs(self, groups: np.ndarray) -> np.ndarray:
        return self.game.table(self.luck(self.unit_key(groups)), self.trials, self.network.size)

    def parameters(self, groups: np.ndarray) -> list[dict[str, Any]]:
        """For each cohort, its parameters: a number, or an array of groups x its seats."""
        keys, middle = self.agent_keys(groups), sum(self.reward_range) / 2
        return [
            cohort.draw(
                self.game.arms,
                keys[:, seats.start : seats.stop],
                groups[:, None] * len(seats) + np.arange(len(seats)),
                middle,
            )
            for cohort, seats in zip(self.agents, self.seats, strict=True)
        ]

    @model_validator(mode="after")
    def _agents_fill_the_seats(self) -> Self:
        counts = [cohort.count for cohort in self.agents]
        taken, size = sum(filter(None, counts)), self.network.size
        if counts.count(None) > 1:
            raise InputError("agents: give a count in every table, or in all but one.")
        if taken > size or (taken < size and None not in counts):
            raise InputError(
                f"agents: the counts add up to {taken}, but the network has {size} seats."
            )
        for number, cohort in enumerate(self.agents):
            try:
                cohort.check(self.game.arms)
            except InputError as error:
                raise InputError(f"agents.{number}: {error}") from None
        return self
