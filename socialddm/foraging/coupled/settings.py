"""The settings of groups that leave a patch or make a decision."""

import math
from abc import abstractmethod
from functools import cached_property
from typing import Annotated, Any, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from socialddm.bandit.networks import Network
from socialddm.core.errors import InputError
from socialddm.core.settings import Seeded
from socialddm.foraging.coupled.rules import Terms

MOST_STEPS = 10_000_000

Positive = Annotated[float, Field(ge=1e-9, le=1e9)]
Size = Annotated[float, Field(ge=0, le=1e9)]


class CoupledSettings(Seeded):
    """What both lessons share."""

    network: Network = Network()
    drift: float = Field(1.0, ge=-1e9, le=1e9)
    noise: Size = 1.0
    coupling: Size = 0.0
    duration: Positive = 100.0  # whoever has not decided by then is undecided

    @property
    @abstractmethod
    def terms(self) -> Terms:
        """The constants of the equation."""

    @property
    @abstractmethod
    def _rates(self) -> list[float]:
        """How fast things change: each is 1 / a time that steps must resolve."""

    @cached_property
    def steps(self) -> int:
        """How many time steps make up the duration: 200 to the shortest time that matters."""
        most_seen = np.bincount(self.network.sightlines()[:, 1], minlength=1).max()
        return math.ceil(
            200 * max(1, self.duration * max([self.coupling * most_seen / 4, *self._rates]))
        )

    def _passage_rates(self, threshold: float) -> list[float]:
        return [abs(self.drift) / threshold, (self.noise / threshold) ** 2]

    @model_validator(mode="after")
    def _check_steps(self) -> Self:
        if self.steps > MOST_STEPS:
            raise InputError(
                f"These settings change so fast that a duration of {self.duration:g} needs "
                f"{self.steps:,} time steps, and the limit is {MOST_STEPS:,}. "
                "Shorten the duration, raise the threshold, or weaken the coupling."
            )
        return self


class LeavingSettings(CoupledSettings):
    """Foragers in a patch that runs down, each leaving when its evidence reaches a threshold."""

    threshold: Positive = 2.0
    intake: Size = 1.0  # the rate on arrival; at 0 the drift is constant
    depletion_time: Positive = 5.0
    travel_time: Positive = 5.0
    pulse: Size = 0.0

    @cached_property
    def terms(self) -> Terms:
        return Terms(
            self.duration / self.steps, self.drift, self.noise, self.coupling, self.threshold,
            -math.inf, self.intake, self.depletion_time, self.pulse,
        )  # fmt: skip

    @property
    def _rates(self) -> list[float]:
        return [*self._passage_rates(self.threshold), (self.intake > 0) / self.depletion_time]


def _none_by_name(value: Any) -> Any:
    return None if value == "none" else value


class DecidingSettings(CoupledSettings):
    """A choice between two options, made at ±threshold or, with none, when the time is up."""

    threshold: Annotated[Positive | None, BeforeValidator(_none_by_name)] = 1.0
    social_drift: Size = 0.0
    exponent: float = Field(1.0, ge=0, le=10)

    @cached_property
    def terms(self) -> Terms:
        bound = self.threshold or math.inf
        return Terms(
            self.duration / self.steps, self.drift, self.noise, self.coupling, bound, -bound,
            social_drift=self.social_drift, exponent=self.exponent,
        )  # fmt: skip

    @property
    def _rates(self) -> list[float]:
        return self._passage_rates(self.threshold or math.inf)
