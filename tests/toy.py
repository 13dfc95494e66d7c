"""A small kind of scenario, with known answers, for testing what runs every kind."""

import time
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from socialddm.core import draws
from socialddm.core.batch import Batch
from socialddm.core.settings import Settings
from socialddm.core.tallies import summary_row, tally
from socialddm.study.kind import Kind, Panel


class Coin(Settings):
    kind: str = "fair"
    shift: float = 0.0


class Toy(Kind):
    """Each run draws `steps` uniform numbers, times `scale`, plus the shifts of the coins."""

    unit = "run"
    headline = ("mean",)

    seed: int = 1
    runs: int = 20
    steps: int = 3
    scale: float = 1.0
    tag: str = "plain"
    coin: Coin = Coin()
    players: list[Coin] = [Coin()]  # noqa: RUF012
    extra: Any = None
    transform: Any = None
    pause: float = 0.0

    units = property(lambda self: self.runs)
    batch_size = property(lambda self: 8)
    rows_per_unit = property(lambda self: {"trials": self.steps, "agents": 1})

    def simulate(self, units, engine):
        time.sleep(self.pause)
        runs = np.array(units)
        keys = draws.derive(
            draws.derive(draws.root(self.seed), runs)[:, None], np.arange(self.steps)
        )
        x = self.scale * draws.uniform(keys) + sum(c.shift for c in [self.coin, *self.players])
        x = self.transform(x) if self.transform else x
        trials = {"run": runs.repeat(self.steps), "x": x.ravel(), "tag": self.tag}
        agents = {"run": runs, "mean": x.mean(1)}
        if self.extra is not None:
            agents["extra"] = self.extra
        tenths = pd.Series((x.ravel() * 10).astype(int), name="tenth").value_counts().to_frame()
        return Batch(
            {"trials": partial(pd.DataFrame, trials), "agents": partial(pd.DataFrame, agents)},
            {"measures": tally(pd.DataFrame({"mean": x.mean(1)})), "tenths": tenths},
        )

    def summarise(self, tallies):
        return {"summary": summary_row(tallies["measures"]), "tenths": tallies["tenths"]}

    @classmethod
    def panels(cls, result):
        first = result.conditions[0].kind.simulate(range(1), "ensemble").tables["trials"]()
        yield Panel("First run", "Its draws.", lambda ax: ax.plot(first.x))


def assert_same(one, other):
    """Two results have the same tables, to the last bit."""
    assert one.tables == other.tables
    for name in one.tables:
        pd.testing.assert_frame_equal(getattr(one, name), getattr(other, name), check_exact=True)
