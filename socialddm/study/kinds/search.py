"""Scenarios of random search and of following a scent."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

import pandas as pd
from pydantic import Field

from socialddm import plots
from socialddm.core.batch import Batch, Engine
from socialddm.core.tallies import summary_row
from socialddm.foraging import RandomSearch, ScentFollowing
from socialddm.foraging.search.ensemble import simulate
from socialddm.foraging.search.settings import ScentSettings, SearchSettings
from socialddm.study.kind import Kind, Panel

if TYPE_CHECKING:
    from socialddm.study.result import Result

_MOST_DRAWN = 20_000  # steps of a run that a report replays


class Search(SearchSettings, Kind):
    """Many runs of random search."""

    runs: int = Field(1000, ge=1)
    record: Literal["agents", "paths"] = "agents"

    unit = "run"
    headline = ("reward", "death", "steps_per_target", "targets_per_distance")

    @property
    def units(self) -> int:
        return self.runs

    @property
    def batch_size(self) -> int:
        work = 400_000 if self.record == "paths" else 1_000_000
        return max(1, work // (self.steps * self.foragers + self.targets.count // 10))

    @property
    def rows_per_unit(self) -> dict[str, float]:
        paths = {"paths": self.foragers * (self.steps + 1.0)} if self.record == "paths" else {}
        return {"agents": self.foragers, **paths}

    def simulate(self, units: range, engine: Engine) -> Batch:
        return simulate(self, units, engine, paths=self.record == "paths")

    def mesa_model(self, unit: int) -> RandomSearch:
        return (ScentFollowing if isinstance(self, Scent) else RandomSearch)(self, run=unit)

    def summarise(self, tallies: dict[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
        rewards = tallies["rewards"].sort_index().astype(int).reset_index()
        summary = summary_row(tallies["measures"]).assign(best_reward=rewards["reward"].max())
        return {"summary": summary, "rewards": rewards}

    @classmethod
    def panels(cls, result: "Result") -> Iterator[Panel]:
        kinds: list[Any] = [condition.kind for condition in result.conditions]
        if len({kind.joiners for kind in kinds}) > 1:
            caption = "What searchers and joiners earn, as more of the group joins."
            yield Panel("Watching others", caption, partial(plots.joining, result))
        caption = "How the foragers' total rewards are distributed."
        yield Panel("Scores", caption, partial(plots.reward_histogram, result))
        for condition, kind in [*zip(result.conditions, kinds, strict=True)][
            :: max(1, len(kinds) - 1)
        ]:
            yield from kind._one_run(condition.label)

    def _one_run(self, label: str) -> Iterator[Panel]:
        model = self.mesa_model(0)
        while model.running and model.tick * self.foragers < _MOST_DRAWN:
            model.step()
        figures = {
            "Path": plots.world,
            "Step lengths": plots.length_histogram,
            "Headings": plots.headings,
        }
        if self.scent:
            figures = {"Path": plots.world, "Path, close up": partial(plots.world, zoom=True)}
        for title, figure in figures.items():
            caption = f"The first {model.tick:,} steps of the first run of {label}."
            yield Panel(title, caption, partial(figure, model))


class Scent(ScentSettings, Search):
    """Many runs of following a scent."""

    headline = ("reward", "best_reward", "death", "distance")
