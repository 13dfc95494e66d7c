"""Foragers' scores and paths as tables, whichever engine ran them."""

import numpy as np
import pandas as pd

from socialddm.core.tallies import tally
from socialddm.foraging.search.settings import SearchSettings

TRACK = ("x", "y", "length", "heading", "found")  # what is recorded of each step
SCORES = ("reward", "distance", "death", "steps_per_target", "targets_per_distance", "first_target")


def score_table(settings: SearchSettings, runs: range, records: np.ndarray) -> pd.DataFrame:
    """A row for each forager, from its last record. Scores that are undefined are NaN."""
    seat = np.tile(np.arange(settings.foragers), len(runs))
    records = records.ravel()
    found, distance = records["total"], records["distance"]
    return pd.DataFrame(
        {
            "run": np.repeat(runs, settings.foragers),
            "participant": seat,
            "joiner": seat >= settings.foragers - settings.joiners,
            "steps": records["age"],
            "found": found,
            "reward": found * settings.targets.value,
            "distance": distance,
            "death": found == 0,
            "steps_per_target": records["age"] / np.where(found, found, np.nan),
            "targets_per_distance": found / np.where(distance, distance, np.nan),
            "first_target": np.where(found, records["first"], np.nan),
        }
    )


def path_table(settings: SearchSettings, runs: range, tracks: np.ndarray) -> pd.DataFrame:
    """A row for each step, from tracks by run, forager, step and `TRACK`. Step 0 is the start."""
    run, seat, step = taken = np.nonzero(~np.isnan(tracks[..., 0]))
    columns = dict(zip(TRACK, tracks[taken].T, strict=True))
    columns["reward"] = columns.pop("found") * settings.targets.value
    return pd.DataFrame(
        {"run": np.asarray(runs)[run], "participant": seat, "step": step, **columns}
    )


def tallies(settings: SearchSettings, scores: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Sums of each run's mean scores, and how many foragers earned each reward."""
    measures = scores[list(SCORES)].astype(float)
    if settings.foragers > 1:
        measures["searcher_reward"] = scores["reward"].where(~scores["joiner"])
        measures["joiner_reward"] = scores["reward"].where(scores["joiner"])
        measures = measures.groupby(scores["run"]).mean()
    rewards = scores["reward"].value_counts(sort=False).sort_index().to_frame("foragers")
    return {"measures": tally(measures), "rewards": rewards}
