"""The game's settings and rules. They take one forager's numbers, or arrays for many groups."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from socialddm.core.draws import Key, derive, named, uniform
from socialddm.core.errors import InputError
from socialddm.core.settings import Seeded
from socialddm.foraging.theory import role_payoffs


class ProducerSettings(Seeded):
    """Producers find patches and keep a share. They split the rest with all the scroungers."""

    rounds: int = Field(100, ge=1, le=10_000)
    foragers: int = Field(10, ge=2, le=1000)
    items: float = Field(10.0, gt=0, le=1e9)  # in a patch
    finders_share: float = Field(3.0, ge=0)  # how many of them the finder keeps
    find_rate: float = Field(0.5, gt=0, le=1)  # a producer's chance of a patch in a round
    revision: Literal["compare", "best_response"] = "compare"

    def starts_producing(self, key: Key, seat: Any) -> Any:
        """Groups start with any number of producers, from none to all, with equal chances."""
        return seat < uniform(named(key, "start")) * (self.foragers + 1) // 1

    def finds(self, key: Key, turn: int, seat: Any, producing: Any) -> Any:
        """Whether a forager finds a patch in this round."""
        return producing & (uniform(derive(derive(key, turn), seat)) < self.find_rate)

    def payoff(self, producing: Any, found: Any, producers: Any, patches: Any) -> Any:
        """What a forager eats in a round in which the group finds so many patches."""
        to_finder = self._payoffs(producers)[0]
        return found * to_finder + (1 - producing) * patches * (to_finder - self.finders_share)

    def switches(self, key: Key, turn: int, seat: Any, producing: Any, producers: Any) -> Any:
        """One forager a round may change its role, and does if it expects more from the other."""
        chosen = seat == uniform(named(derive(key, turn), "reviser")) * self.foragers // 1
        own = int(self.revision == "best_response")  # it allows for what its own switch would do
        as_producer = self._payoffs(producers + own * (1 - producing))[0]
        as_scrounger = self._payoffs(producers - own * producing)[1]
        return chosen & ((as_scrounger - as_producer) * (2 * producing - 1) > 1e-9 * self.items)

    def _payoffs(self, producers: Any) -> Any:
        return role_payoffs(producers, self.foragers, self.items, self.finders_share)

    @model_validator(mode="after")
    def _check_share(self) -> Self:
        if self.finders_share > self.items:
            raise InputError(
                f"finders_share is {self.finders_share:g}, but a patch has only {self.items:g} "
                "items. Lower it, or raise items."
            )
        return self
