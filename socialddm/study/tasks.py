"""Cut a scenario into tasks, and add up what they tally.

The cut depends on the settings alone and sums are taken in order, so that a result is the same
to the last bit whatever the workers, and whether or not the run was interrupted.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import NamedTuple

import pandas as pd
import pyarrow as pa

from socialddm.core.batch import Engine
from socialddm.study.kind import Kind
from socialddm.study.scenario import Condition
from socialddm.study.tables import Labels, joined, labels, stacked

Tallies = dict[str, pd.DataFrame]
Part = Callable[[], pa.Table]  # some rows of a table, built or read when called
Small = Callable[[], pd.DataFrame]  # the whole of a small table, likewise

_ENOUGH_TASKS = 64  # batches are joined only when there would be more tasks than this
_MOST_BATCHES = 32
_MOST_ROWS = 500_000


class Task(NamedTuple):
    """Consecutive batches of one condition."""

    condition: int
    units: range


@dataclass(frozen=True)
class Simulator:
    """Does any task of a scenario. It holds all that a worker on another machine needs."""

    kinds: list[Kind]
    labels: list[Labels]
    engine: Engine

    @classmethod
    def of(cls, conditions: Sequence[Condition], engine: Engine) -> "Simulator":
        return cls([condition.kind for condition in conditions], labels(conditions), engine)

    def tasks(self) -> list[Task]:
        """All the work, in order."""
        tasks = []
        for i, kind in enumerate(self.kinds):
            size, units = task_size(kind), range(kind.units)
            tasks += [Task(i, units[start : start + size]) for start in units[::size]]
        return tasks

    def __call__(self, task: Task) -> tuple[Tallies, dict[str, Part]]:
        kind, label = self.kinds[task.condition], self.labels[task.condition]
        tallies: Tallies = {}
        builders: dict[str, list[Callable[[], pd.DataFrame]]] = {}
        for start in range(0, len(task.units), kind.batch_size):
            batch = kind.simulate(task.units[start : start + kind.batch_size], self.engine)
            tallies = added(tallies, batch.tallies)
            for name, build in batch.tables.items():
                builders.setdefault(name, []).append(build)
        return tallies, {name: partial(_part, label, builds) for name, builds in builders.items()}

    def summarise(self, tallied: Iterable[tuple[Task, Tallies]]) -> dict[str, Small]:
        """The small tables, from every task's tallies in order."""
        tables: dict[str, list[tuple[Labels, pd.DataFrame]]] = {}
        for i, outcomes in groupby(tallied, key=lambda outcome: outcome[0].condition):
            total: Tallies = {}
            for _, tallies in outcomes:
                total = added(total, tallies)
            for name, frame in self.kinds[i].summarise(total).items():
                tables.setdefault(name, []).append((self.labels[i], frame))
        return {name: partial(_small, frames) for name, frames in tables.items()}


def task_size(kind: Kind) -> int:
    """How many units make a task."""
    rows = max(1.0, kind.batch_size * sum(kind.rows_per_unit.values()))
    batches = min(kind.units // kind.batch_size // _ENOUGH_TASKS, _MOST_ROWS // rows, _MOST_BATCHES)
    return kind.batch_size * max(1, int(batches))


def added(total: Tallies, more: Tallies) -> Tallies:
    """The sum of two sets of tallies, row by row and column by column."""
    return total | {
        name: _sum(total[name], tally) if name in total else tally for name, tally in more.items()
    }


def _sum(one: pd.DataFrame, other: pd.DataFrame) -> pd.DataFrame:
    if one.index.equals(other.index) and one.columns.equals(other.columns):
        return pd.DataFrame(one.to_numpy() + other.to_numpy(), one.index, one.columns, copy=False)
    return one.add(other, fill_value=0)


def _part(label: Labels, builders: list[Callable[[], pd.DataFrame]]) -> pa.Table:
    return joined([label.applied(build()) for build in builders])


def _small(frames: list[tuple[Labels, pd.DataFrame]]) -> pd.DataFrame:
    return stacked([label.applied(frame) for label, frame in frames])
