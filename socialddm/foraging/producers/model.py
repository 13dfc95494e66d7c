"""The Mesa model of the producer-scrounger game."""

from typing import Any

import mesa

from socialddm.core.draws import Key
from socialddm.core.mesa_support import ScenarioModel
from socialddm.foraging.producers.rules import ProducerSettings


class Player(mesa.Agent):
    """A forager that is `producing` or else scrounging."""

    def __init__(self, model: "ProducerScrounger", seat: int) -> None:
        super().__init__(model)
        self.seat = seat
        self.producing = model.settings.starts_producing(model.key, seat)
        self.found = False
        self.history: list[tuple[bool, float]] = []  # its role and payoff in each round

    def search(self) -> None:
        """Look for a patch, if a producer."""
        model = self.model
        self.found = model.settings.finds(model.key, model.tick, self.seat, self.producing)

    def eat_and_revise(self, producers: int, patches: int) -> None:
        """Be paid, and perhaps change role."""
        model, rules = self.model, self.model.settings
        payoff = rules.payoff(self.producing, self.found, producers, patches)
        self.history.append((self.producing, payoff))
        self.producing ^= rules.switches(
            model.key, model.tick, self.seat, self.producing, producers
        )


class ProducerScrounger(ScenarioModel):
    """One group. It takes the keys of a `producers` scenario, and the group's number."""

    settings_class = ProducerSettings
    settings: ProducerSettings
    key: Key

    def __init__(
        self, settings: ProducerSettings | None = None, *, group: int = 0, **keys: Any
    ) -> None:
        super().__init__(settings, keys, group)
        self.key = self.settings.unit_key(self.number)
        self.foragers = [Player(self, seat) for seat in range(self.settings.foragers)]
        self.datacollector = mesa.DataCollector({"producers": "producers"})
        self.datacollector.collect(self)

    @property
    def producers(self) -> int:
        """How many are producing now."""
        return sum(forager.producing for forager in self.foragers)

    def step(self) -> None:
        """Play one round."""
        if not self.running:
            return
        self.agents.do("search")
        patches = sum(forager.found for forager in self.foragers)
        self.agents.do("eat_and_revise", self.producers, patches)
        self.end_step(self.settings.rounds)
