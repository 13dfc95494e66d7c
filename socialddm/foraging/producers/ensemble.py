"""Many groups at once, as arrays, and their measures."""

import numpy as np
import pandas as pd

from socialddm.core.batch import Batch, Engine
from socialddm.core.tallies import tally
from socialddm.foraging.producers.model import ProducerScrounger
from socialddm.foraging.producers.rules import ProducerSettings


def simulate(settings: ProducerSettings, groups: range, engine: Engine) -> Batch:
    """The numbered groups, as a table of `agents` with their last role and their mean payoff."""
    roles, payoffs = (_in_mesa if engine == "mesa" else _as_arrays)(settings, groups)
    agents = pd.DataFrame(
        {
            "group": np.repeat(groups, settings.foragers),
            "participant": np.tile(np.arange(settings.foragers), len(groups)),
            "producing": roles[..., -1].ravel() == 1,
            "payoff": payoffs.mean(2).ravel(),
        }
    )
    producers = roles.sum(1).astype(int)
    scores = pd.DataFrame({"producers": producers[:, -1], "payoff": payoffs.mean((1, 2))})
    earned = {"rounds": np.ones_like(producers), "producer": (payoffs * roles).sum(1)}
    earned["scrounger"] = (payoffs * (1 - roles)).sum(1)
    by_count = {
        name: np.bincount(producers.ravel(), sums.ravel(), settings.foragers + 1)
        for name, sums in earned.items()
    }
    tallies = {"measures": tally(scores), "rounds": tally(pd.DataFrame(producers))}
    return Batch({"agents": agents.copy}, tallies | {"payoffs": pd.DataFrame(by_count)})


def _in_mesa(settings: ProducerSettings, groups: range) -> np.ndarray:
    models = (ProducerScrounger(settings, group=group).finish() for group in groups)
    histories = [[forager.history for forager in model.foragers] for model in models]
    return np.moveaxis(np.array(histories), -1, 0).copy()


def _as_arrays(settings: ProducerSettings, groups: range) -> np.ndarray:
    """Roles and payoffs, each by group, forager and round."""
    keys, seats = settings.unit_key(np.asarray(groups)[:, None]), np.arange(settings.foragers)
    history = np.empty((2, len(groups), settings.foragers, settings.rounds))
    producing = settings.starts_producing(keys, seats)
    for turn in range(settings.rounds):
        found = settings.finds(keys, turn, seats, producing)
        producers, patches = producing.sum(1, keepdims=True), found.sum(1, keepdims=True)
        history[..., turn] = producing, settings.payoff(producing, found, producers, patches)
        producing ^= settings.switches(keys, turn, seats, producing, producers)
    return history
