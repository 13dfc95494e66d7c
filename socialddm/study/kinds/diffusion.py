"""Scenarios of independent diffusion trials."""

import math
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from socialddm import ddm, plots
from socialddm.core.batch import Batch, Engine
from socialddm.core.draws import derive, root
from socialddm.core.tallies import summary_row, tally
from socialddm.ddm.arguments import BOUNDS, NAMES, parameters
from socialddm.ddm.sampling import draw_response
from socialddm.ddm.simulation import numbered_trials, trial_table
from socialddm.study.kind import Kind, Panel

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from socialddm.study.result import Result

_MOST_DRAWN = 8  # conditions; beyond that, the sweep's own figures serve
_MOST_REPLAYED = 200_000  # trials


class Diffusion(Kind):
    trials: int = Field(1000, ge=1)
    v: float
    a: float
    z: float = 0.5
    t0: float = 0.0
    sv: float = 0.0
    sz: float = 0.0
    st0: float = 0.0
    s: float = 1.0
    deadline: float | None = Field(None, gt=0)

    unit: ClassVar[str] = "trial"
    headline: ClassVar[tuple[str, ...]] = ("upper_share", "missed_share", "mean_rt")

    @model_validator(mode="after")
    def _possible(self) -> Self:
        parameters(*self.process.values())
        return self

    @property
    def process(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in NAMES}

    @property
    def units(self) -> int:
        return self.trials

    @property
    def batch_size(self) -> int:
        return 250_000

    @property
    def rows_per_unit(self) -> dict[str, float]:
        return {"trials": 1}

    def simulate(self, units: range, engine: Engine) -> Batch:
        key, p, deadline = root(self.seed), list(self.process.values()), self.deadline or math.inf
        if engine == "mesa":  # there are no agents, so this is the plain Python that they call
            upper, rt = zip(*(draw_response(derive(key, unit), *p) for unit in units), strict=True)
            trials = trial_table(np.array(upper, np.int8), np.array(rt), deadline)
        else:
            trials = numbered_trials(key, units, p, deadline)
        trials.insert(0, "trial", np.arange(units.start, units.stop) + 1)
        reached = {bound: trials["choice"] == bound for bound in reversed(BOUNDS)}
        measures = pd.DataFrame(
            {f"{bound}_share": here for bound, here in reached.items()}
            | {"missed_share": trials["missed"], "mean_rt": trials["rt"]}
            | {f"{bound}_rt": trials["rt"].where(here) for bound, here in reached.items()}
        )
        return Batch({"trials": trials.copy}, {"measures": tally(measures)})

    def summarise(self, tallies: dict[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
        sums, deadline = tallies["measures"], self.deadline or math.inf
        summary = summary_row(sums)
        shares = list(summary.filter(like="_share"))
        summary[shares] = summary[shares].clip(0, 1)
        summary["missed"] = int(sums["sum"]["missed_share"])
        summary["exact_upper_share"] = ddm.cdf(deadline, "upper", **self.process)
        summary["exact_missed_share"] = math.exp(ddm.logsf(deadline, **self.process))
        if self.deadline is None:
            summary = summary.drop(columns=list(summary.filter(like="missed")))
        return {"summary": summary}

    @classmethod
    def panels(cls, result: "Result") -> Iterator[Panel]:
        shown = {each.label: each.kind for each in result.conditions if isinstance(each.kind, cls)}
        if len(shown) > _MOST_DRAWN:
            return
        for label, each in shown.items():
            n = min(each.trials, _MOST_REPLAYED)
            caption = (
                f"Some simulated paths and the mean drift. On each bound are the times of "
                f"{'the first ' * (n < each.trials)}{n:,} simulated trials, and the exact density."
            )
            yield Panel(label, caption, partial(_paths, each, n))
        if len(shown) > 1 and result.summary["mean_rt"].notna().any():
            caption = (
                "Upper responses above the line and lower ones below, as shares of all trials."
            )
            yield Panel("Response times", caption, partial(_compare, shown))


def _paths(each: Diffusion, n: int, ax: "Axes") -> None:
    plots.evidence_paths(n, **each.process, deadline=each.deadline, seed=each.seed, ax=ax)


def _compare(conditions: dict[str, Diffusion], ax: "Axes") -> None:
    tables = []
    for label, each in conditions.items():
        batch = each.simulate(range(min(each.trials, _MOST_REPLAYED)), "ensemble")
        tables.append(batch.tables["trials"]().assign(condition=label))
    plots.response_times(pd.concat(tables), "condition", ax=ax)
