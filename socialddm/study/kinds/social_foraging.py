"""Scenarios of leaving a patch, deciding together, and finding or joining."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from pydantic import Field

from socialddm import plots
from socialddm.core.batch import Batch, Engine
from socialddm.core.tallies import describe, summary_row
from socialddm.foraging import GroupDecision, PatchLeaving, ProducerScrounger
from socialddm.foraging.coupled import ensemble as coupled
from socialddm.foraging.coupled.settings import CoupledSettings, DecidingSettings, LeavingSettings
from socialddm.foraging.producers import ensemble as producers
from socialddm.foraging.producers.rules import ProducerSettings
from socialddm.study.kind import Kind, Panel

if TYPE_CHECKING:
    from socialddm.study.result import Result


class _Groups(Kind):
    groups: int = Field(1000, ge=1)

    unit = "group"

    @property
    def units(self) -> int:
        return self.groups


class _Coupled(CoupledSettings, _Groups):
    @property
    def batch_size(self) -> int:
        return max(1, 2500 // self.network.size)

    @property
    def rows_per_unit(self) -> dict[str, float]:
        return {"agents": self.network.size}

    def simulate(self, units: range, engine: Engine) -> Batch:
        return coupled.simulate(self, units, engine)


class Leaving(LeavingSettings, _Coupled):
    """Many groups that leave a patch."""

    headline = ("stay", "intake_rate", "first_time", "undecided")

    def mesa_model(self, unit: int) -> PatchLeaving:
        return PatchLeaving(self, group=unit)

    def summarise(self, tallies: dict[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
        summary = summary_row(tallies["measures"])
        summary["intake_rate"] = summary["food"] / (summary["stay"] + self.travel_time)
        gone = tallies["departures"]["foragers"].sort_index().cumsum()
        share = gone / (self.groups * self.network.size)
        return {"summary": summary, "departures": share.rename("departed").reset_index()}

    @classmethod
    def panels(cls, result: "Result") -> Iterator[Panel]:
        if any(kind.intake for kind in _kinds(result)):
            caption = "The long-run rate of intake, travel included, against the mean stay."
            yield Panel("When to leave a patch", caption, partial(plots.intake_rate, result))
        yield Panel(
            "Leaving", "The share who have left, by time.", partial(plots.departures, result)
        )


class Deciding(DecidingSettings, _Coupled):
    """Many groups that choose between two options."""

    headline = ("accuracy", "time", "undecided")

    def mesa_model(self, unit: int) -> GroupDecision:
        return GroupDecision(self, group=unit)

    def summarise(self, tallies: dict[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
        evidence = describe(tallies["evidence"])
        seats = {"participant": self.network.participants, "mean": evidence["mean"]}
        orders = describe(tallies["orders"]).drop(columns="sd").rename(columns={"mean": "accuracy"})
        return {
            "summary": summary_row(tallies["measures"]),
            "evidence": pd.DataFrame(seats | {"variance": evidence["sd"] ** 2}),
            "orders": orders.set_axis(orders.index + 1).reset_index(names="order"),
        }

    @classmethod
    def panels(cls, result: "Result") -> Iterator[Panel]:
        if any(kind.threshold is None for kind in _kinds(result)):
            caption = "The variance of each agent's evidence when the time is up."
            yield Panel("Sharing evidence", caption, partial(plots.evidence_variance, result))
        if any(kind.threshold for kind in _kinds(result)):
            caption = "Accuracy by order of deciding, with 95% intervals."
            yield Panel("Following others", caption, partial(plots.accuracy_by_order, result))


class Producers(ProducerSettings, _Groups):
    """Many groups of producers and scroungers."""

    headline = ("producers", "payoff")

    @property
    def batch_size(self) -> int:
        return max(1, 1_000_000 // (self.foragers * self.rounds))

    @property
    def rows_per_unit(self) -> dict[str, float]:
        return {"agents": self.foragers}

    def simulate(self, units: range, engine: Engine) -> Batch:
        return producers.simulate(self, units, engine)

    def mesa_model(self, unit: int) -> ProducerScrounger:
        return ProducerScrounger(self, group=unit)

    def summarise(self, tallies: dict[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
        sums, count = tallies["payoffs"], np.arange(self.foragers + 1)
        payoffs = {
            "producers": count,
            "rounds": sums["rounds"].astype(int),
            "producer_payoff": sums["producer"] / (sums["rounds"] * count),
            "scrounger_payoff": sums["scrounger"] / (sums["rounds"] * count[::-1]),
        }
        course = describe(tallies["rounds"]).rename(columns={"mean": "producers"})
        return {
            "summary": summary_row(tallies["measures"]),
            "payoffs": pd.DataFrame(payoffs),
            "course": course.set_axis(course.index + 1).reset_index(names="round"),
        }

    @classmethod
    def panels(cls, result: "Result") -> Iterator[Panel]:
        caption = "What each role earns in a round, in the first condition."
        yield Panel("Find or join", caption, partial(plots.role_payoffs, result))
        caption = "The number of producers: its mean, and a standard deviation over groups."
        yield Panel("Producers", caption, partial(plots.producers, result))


def _kinds(result: "Result") -> list[Any]:
    return [condition.kind for condition in result.conditions]
