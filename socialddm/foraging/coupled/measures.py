"""Who decided what and when, as tables, whichever engine ran the groups."""

import numpy as np
import pandas as pd

from socialddm.core.tallies import tally
from socialddm.foraging.coupled.settings import CoupledSettings, DecidingSettings, LeavingSettings
from socialddm.foraging.theory import patch_gain

_STEPS_TO_A_BIN = 5


def agent_table(settings: CoupledSettings, groups: range, records: np.ndarray) -> pd.DataFrame:
    """A row for each agent. The `time` of one that never decided is NaN."""
    size, side = settings.network.size, records["side"].ravel()
    spent, evidence = records["age"].ravel() * settings.terms.dt, records["evidence"].ravel()
    if isinstance(settings, DecidingSettings) and settings.threshold is None:
        side = np.sign(evidence)
    table = pd.DataFrame(
        {
            "group": np.repeat(groups, size),
            "participant": np.tile(settings.network.participants, len(groups)),
            "time": np.where(side, spent, np.nan),
            "undecided": side == 0,
        }
    )
    if isinstance(settings, LeavingSettings):
        food = patch_gain(spent, settings.intake, settings.depletion_time)
        return table.assign(stay=spent, food=food)
    order = table.groupby("group")["time"].rank(method="first")
    correct = np.where(side, side == (-1 if settings.drift < 0 else 1), np.nan)
    return table.assign(order=order, correct=correct, evidence=evidence)


def tallies(settings: CoupledSettings, agents: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Sums over groups, which are the independent units."""

    def by_seat(column: str) -> pd.DataFrame:
        return pd.DataFrame(agents[column].to_numpy(float).reshape(-1, settings.network.size))

    times = by_seat("time")
    scores = {"undecided": by_seat("undecided").mean(axis=1), "first_time": times.min(axis=1)}
    if isinstance(settings, LeavingSettings):
        scores |= {name: by_seat(name).mean(axis=1) for name in ("stay", "food")}
        steps = (agents["time"].dropna() / settings.terms.dt).round()
        bin_ends = np.ceil(steps / _STEPS_TO_A_BIN) * _STEPS_TO_A_BIN * settings.terms.dt
        more = {"departures": bin_ends.value_counts(sort=False).to_frame("foragers")}
    else:
        correct = by_seat("correct")
        in_order = np.take_along_axis(
            correct.to_numpy(), np.argsort(by_seat("order").to_numpy()), 1
        )
        scores |= {"time": times.mean(axis=1), "accuracy": correct.mean(axis=1)}
        more = {"orders": tally(pd.DataFrame(in_order)), "evidence": tally(by_seat("evidence"))}
    return {"measures": tally(pd.DataFrame(scores)), **more}
