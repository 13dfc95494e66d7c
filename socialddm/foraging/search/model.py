"""The Mesa models of both worlds."""

from collections.abc import Iterator
from itertools import pairwise
from operator import attrgetter
from typing import Any, ClassVar

import mesa
import numpy as np
import pandas as pd
from mesa.experimental.continuous_space import ContinuousSpace, ContinuousSpaceAgent
from numpy.typing import ArrayLike

from socialddm.core.mesa_support import ScenarioModel
from socialddm.foraging.search import measures, moves
from socialddm.foraging.search.foragers import Step
from socialddm.foraging.search.nearby import scent_map
from socialddm.foraging.search.senses import FIELDS, RECORD
from socialddm.foraging.search.settings import ScentSettings, SearchSettings
from socialddm.foraging.search.world import DROPOUT, World, empty_world, lay_out, run_key

_record = attrgetter(*FIELDS)


class Forager(ContinuousSpaceAgent):
    """A forager. It has the attributes in `senses.FIELDS`, and is the `me` of its function."""

    model: "RandomSearch"
    position: Any
    x: float
    y: float
    heading: float
    found: int
    age: int

    def __init__(self, model: "RandomSearch", seat: int) -> None:
        super().__init__(model.space, model)
        self.__dict__.update({name: kind(0) for name, kind in FIELDS.items()})
        moves.enter(model.world, self, model.number, seat)
        self.seat = seat
        self.joiner = seat >= model.world.first_joiner
        self.position = (self.x, self.y)
        self.track = [(self.x, self.y, np.nan, np.nan, 0)]

    def choose(self) -> Step:
        """The length and heading of the next step."""
        return self.model.settings.forager.choose(self)

    def step(self) -> None:
        """Sense, choose a step, take it and eat."""
        world, group = self.model.world, self.model.foragers
        moves.sense(world, self, self.model.dropout)
        length, heading = self.choose()
        if self.joiner:
            length, heading = moves.join(world, self, group, length, heading)
        moves.move(world, self, length, heading, self.age * len(group) + self.seat)
        self.position[:] = self.x, self.y
        self.track.append((self.x, self.y, length, heading % (2 * np.pi), self.found))


class RandomSearch(ScenarioModel):
    """One run of random search. It takes the keys of a `search` scenario, and the run's number."""

    settings_class: ClassVar[type[SearchSettings]] = SearchSettings
    space: ContinuousSpace
    settings: SearchSettings
    agent_class: ClassVar[type[Forager]] = Forager

    def __init__(
        self, settings: SearchSettings | None = None, *, run: int = 0, **keys: Any
    ) -> None:
        super().__init__(settings, keys, run)
        settings = self.settings
        # Python indexes lists several times faster than arrays.
        self.world = World._make(
            one.tolist() if isinstance(one, np.ndarray) else one for one in empty_world(settings)
        )
        lay_out(self.world, self.number)
        self.dropout = run_key(self.world, self.number, DROPOUT)
        extent = (1e18, 1e18) if settings.walls == "none" else settings.boundary
        self.space = ContinuousSpace(
            np.outer(extent, (-1, 1)),
            torus=settings.walls == "periodic",
            random=self.random,
            n_agents=settings.foragers,
        )
        self.foragers = [self.agent_class(self, seat) for seat in range(settings.foragers)]
        self.datacollector = mesa.DataCollector({"reward": "reward"})
        self.datacollector.collect(self)

    def step(self) -> None:
        """Let each forager move once."""
        if not self.running:
            return
        count = len(self.foragers)
        for place in range(count):
            forager = self.foragers[moves.whose_turn(self.tick, place, count)]
            if not forager.absorbed:
                forager.step()
        self.end_step(self.settings.steps, active=not all(one.absorbed for one in self.foragers))

    @property
    def reward(self) -> float:
        """What all the foragers have earned so far."""
        return sum(forager.total for forager in self.foragers) * self.settings.targets.value

    @property
    def targets(self) -> pd.DataFrame:
        """Each target's `x` and `y`, and whether it is `live`."""
        live = np.array(self.world.ripe_at) <= self.tick
        return pd.DataFrame({"x": self.world.xs, "y": self.world.ys, "live": live})

    @property
    def paths(self) -> pd.DataFrame:
        """A row for each forager and step so far. Step 0 is the start."""
        return measures.path_table(self.settings, self.units, self.tracks(self.tick)[None])

    @property
    def scores(self) -> pd.DataFrame:
        """A row for each forager."""
        return measures.score_table(self.settings, self.units, self.records())

    def scent_map(self, xs: ArrayLike, ys: ArrayLike) -> np.ndarray:
        """The scent now, without the noise of a reading: a row for each y, a column for each x."""
        world = empty_world(self.settings)
        for array, values in zip(world, self.world, strict=True):
            if isinstance(array, np.ndarray):
                array[:] = values
        xs, ys = np.array(xs, float, ndmin=1), np.array(ys, float, ndmin=1)
        return scent_map(world, np.uint64(self.dropout), xs, ys, self.tick)

    def pieces(self, forager: Forager) -> Iterator[list[tuple[float, float]]]:
        """The ends of each straight piece of a path, bounces and wraps included."""
        for before, after in pairwise(forager.track):
            line, done = moves.line_of(self.world, *before[:2], *after[2:4]), 0.0
            for _ in range(moves.MOST_CROSSINGS):
                if done >= line[4]:
                    break
                x, y, east, north, length = moves.next_piece(self.world, line, done)
                yield [(x, y), (x + east * length, y + north * length)]
                done += length

    def records(self) -> np.ndarray:
        """The foragers' state, as the ensemble holds it."""
        return np.array([_record(forager) for forager in self.foragers], RECORD)

    def tracks(self, steps: int) -> np.ndarray:
        """The foragers' steps, as the ensemble holds them."""
        tracks = np.full((len(self.foragers), steps + 1, len(measures.TRACK)), np.nan)
        for forager in self.foragers:
            tracks[forager.seat, : len(forager.track)] = forager.track
        return tracks


class ScentFollowing(RandomSearch):
    """One run of following a scent. It takes the keys of a `scent` scenario."""

    settings_class = ScentSettings
