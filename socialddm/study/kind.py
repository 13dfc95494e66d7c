"""What a kind of scenario provides, so that runs, sweeps, saved results and reports serve all."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import TYPE_CHECKING, ClassVar

import pandas as pd

from socialddm.core.batch import Batch, Engine
from socialddm.core.settings import Settings
from socialddm.plots.report import Panel

if TYPE_CHECKING:
    from socialddm.study.result import Result

__all__ = ["Kind", "Panel"]


class Kind(Settings):
    """One condition of a scenario: its keys, less `kind`, `description`, `sweep`, `conditions`.

    It has a `seed`. A unit's draws depend on that and on the unit's number alone, so conditions
    share random numbers, and any unit can be replayed.
    """

    unit: ClassVar[str]  # the column that numbers the units in every table: "group", "run", ...
    headline: ClassVar[tuple[str, ...]]  # the summary's measures to print and to plot over a sweep
    cells: ClassVar[tuple[str, ...]] = ()  # the columns that split a condition's summary, if any

    @property
    @abstractmethod
    def units(self) -> int:
        """How many independent units (groups, runs or trials) there are."""

    @property
    @abstractmethod
    def batch_size(self) -> int:
        """How many units to simulate at once. It depends on the settings alone."""

    @property
    @abstractmethod
    def rows_per_unit(self) -> dict[str, float]:
        """About how many rows a unit adds to each table, to tell whether a run will fit."""

    @abstractmethod
    def simulate(self, units: range, engine: Engine) -> Batch:
        """Simulate the numbered units, which count from 0."""

    @abstractmethod
    def summarise(self, tallies: dict[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
        """Small tables from the summed tallies. `summary` is among them: a row for each cell."""

    @classmethod
    @abstractmethod
    def panels(cls, result: "Result") -> Iterator[Panel]:
        """The report's figures, drawn from small tables or replayed units, never from all rows."""
