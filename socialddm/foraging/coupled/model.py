"""The Mesa models of groups that leave a patch or make a decision."""

from operator import attrgetter
from typing import Any

import mesa
import numpy as np
import pandas as pd
from mesa.discrete_space import FixedAgent, Network

from socialddm.core.draws import Key, derive
from socialddm.core.mesa_support import ScenarioModel, network_space
from socialddm.foraging.coupled import measures, rules
from socialddm.foraging.coupled.settings import CoupledSettings, DecidingSettings, LeavingSettings

_record = attrgetter(*rules.FIELDS)


class Accumulator(FixedAgent):
    """An agent that gathers evidence. It has the attributes in `rules.FIELDS`."""

    def __init__(self, model: "CoupledGroup", seat: int, node: Any) -> None:
        super().__init__(model)
        self.__dict__.update({name: kind(0) for name, kind in rules.FIELDS.items()})
        self.key = derive(model.key, seat)
        self.cell = model.grid[node]
        self.neighbours: list[int] = []  # the seats that it sees

    def gather(self) -> None:
        """Work out this step's evidence."""
        rules.gather(self.model.terms, self, self.model.foragers, self.neighbours)

    def settle(self) -> bool:
        """Take it in, and say whether that decided it."""
        return rules.settle(self.model.terms, self)

    def hear(self) -> None:
        """Notice the neighbours who have just decided."""
        rules.hear(self.model.terms, self, self.model.foragers, self.neighbours)


class CoupledGroup(ScenarioModel):
    """One group. It takes the keys of its scenario, and the group's number."""

    settings: CoupledSettings
    key: Key
    grid: Network

    def __init__(
        self, settings: CoupledSettings | None = None, *, group: int = 0, **keys: Any
    ) -> None:
        super().__init__(settings, keys, group)
        network, self.terms = self.settings.network, self.settings.terms
        self.key = self.settings.unit_key(self.number)
        self.grid = network_space(network.graph(self.key), self.random)
        self.foragers = [Accumulator(self, *place) for place in enumerate(network.participants)]
        for seen, seeing in network.sightlines(self.key).tolist():
            self.foragers[seeing].neighbours.append(seen)
        self.datacollector = mesa.DataCollector(agent_reporters={"evidence": "evidence"})
        self.datacollector.collect(self)

    def step(self) -> None:
        """Move on by one time step. One decision may set off others within it."""
        if not self.running:
            return
        for forager in self.undecided:
            forager.gather()
        while sum(forager.settle() for forager in self.undecided):
            for forager in self.undecided:
                forager.hear()
        self.end_step(self.settings.steps, active=bool(self.undecided))

    @property
    def undecided(self) -> list[Accumulator]:
        """Those still gathering evidence."""
        return [forager for forager in self.foragers if forager.side == 0]

    @property
    def evidence(self) -> pd.DataFrame:
        """A row for each time so far, and a column for each participant."""
        collected = self.datacollector.get_agent_vars_dataframe()["evidence"].to_numpy()
        rows = collected.reshape(-1, len(self.foragers))
        time = pd.Index(np.arange(len(rows)) * self.terms.dt, name="time")
        return pd.DataFrame(rows, time, self.settings.network.participants)

    @property
    def scores(self) -> pd.DataFrame:
        """A row for each agent."""
        return measures.agent_table(self.settings, self.units, self.records())

    def records(self) -> np.ndarray:
        """The agents' state, as the ensemble holds it."""
        return np.array([_record(forager) for forager in self.foragers], rules.RECORD)


class PatchLeaving(CoupledGroup):
    """Foragers who leave a patch, alone or together: a `leaving` scenario."""

    settings_class = LeavingSettings


class GroupDecision(CoupledGroup):
    """Agents who choose between two options: a `deciding` scenario."""

    settings_class = DecidingSettings
