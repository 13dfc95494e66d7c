"""What a kind of scenario provides, so that runs, sweeps, saved results and reports serve all."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, ClassVar

import pandas as pd

from socialddm.core.batch import Batch, Engine
from socialddm.core.errors import InputError
from socialddm.core.settings import Seeded
from socialddm.plots.report import Panel

if TYPE_CHECKING:
    from socialddm.study.result import Result

__all__ = ["Kind", "Panel"]


class Kind(Seeded):
    """One condition of a scenario: its keys, less `kind`, `description`, `sweep`, `conditions`.

    Conditions share their seed, and so their random numbers.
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

    def mesa_model(self, unit: int) -> Any:
        """The numbered unit as a Mesa model, before its first step."""
        raise InputError("This kind of scenario has no Mesa model of a single unit to replay.")

    @classmethod
    @abstractmethod
    def panels(cls, result: "Result") -> Iterator[Panel]:
        """The report's figures, drawn from small tables or replayed units, never from all rows."""
