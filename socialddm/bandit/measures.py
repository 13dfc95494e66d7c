"""Scores for each agent, and tallies over groups, which are the independent unit."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from socialddm.bandit.games import ArmedGame, CurveGame
from socialddm.bandit.record import Record, identities
from socialddm.bandit.settings import BanditSettings
from socialddm.bandit.sums import settling_trials, sums_of
from socialddm.core.tallies import SUMS, describe, interval_row, numbers_table, tally


class Measures:
    """What a record shows."""

    def __init__(self, record: Record) -> None:
        self.record, self.settings, self.game = record, record.settings, record.settings.game
        self.trials = record.choices.shape[1]
        self.sums = sums_of(record)
        self.scores = self._scores()

    @property
    def agents(self) -> Callable[[], pd.DataFrame]:
        """What builds the table of agents. It holds none of the trials."""
        record = self.record
        return partial(_agent_table, self.settings, record.groups, record.parameters, self.scores)

    def tallies(self) -> dict[str, pd.DataFrame]:
        sums, learners = self.sums, self.settings.learners
        counted = slice(None) if learners.all() else learners  # a slice copies nothing
        scores = {name: values[:, counted] for name, values in self.scores.items()}
        found_at = scores.pop("found_at", None)
        groups = {name: _row_means(values) for name, values in scores.items()}
        trials = pd.RangeIndex(1, self.trials + 1, name="trial")
        by_trial = dict(zip(SUMS, sums.by_trial.T, strict=True))
        by_trial |= {f"chose_{arm}": sums.choices[:, k] for k, arm in enumerate(self.game.arms)}
        tallies = {}
        if found_at is not None:
            squares = _row_means(self._settled_mean(sums.square, self.game.window**2)[:, counted])
            groups |= {"_square": squares, "_both": squares + groups["mean_allocation"]}
            firsts = self.record.by_group(sums.found_at)[:, counted].ravel()
            by_trial["found"] = np.bincount(firsts, minlength=len(trials) + 1)[1:]
            each = np.rint(groups["found_optimum"] * learners.sum()).astype(int)
            finders = numbers_table([np.bincount(each, minlength=learners.sum() + 1)], ["groups"])
            tallies = {"finders": finders, "counts": self._by_count(scores)}
        by_trials = numbers_table([*by_trial.values()], by_trial, trials)
        return tallies | {"measures": tally(groups), "by_trial": by_trials}

    def _scores(self) -> dict[str, np.ndarray]:
        """Each as groups x seats."""
        record, game = self.record, self.game
        answers = self.trials - record.by_group(self.sums.missed)
        answered = np.where(answers > 0, answers, np.nan)
        scores = {"mean_reward": record.by_group(self.sums.reward) / answered}
        if isinstance(game, CurveGame):
            found_at = record.by_group(self.sums.found_at)
            scores["mean_allocation"] = self._settled_mean(self.sums.held, game.window)
            scores["found_optimum"] = found_at > 0
            scores["found_at"] = np.where(found_at > 0, found_at, np.nan)
            if game.trap is not None:
                scores["explorer"] = game.explores(scores["mean_allocation"])
        if isinstance(game, ArmedGame):
            scores["best_arm_share"] = record.by_group(self.sums.on_best) / answered
        if record.times is not None:
            timed = record.by_group((~np.isnan(record.times)).sum(axis=1))
            total = record.by_group(np.nansum(record.times, axis=1))
            scores["mean_rt"] = total / np.where(timed > 0, timed, np.nan)
            scores["missed_share"] = 1 - answers / self.trials
        return scores

    def _settled_mean(self, sums: np.ndarray, unit: int) -> np.ndarray:
        return self.record.by_group(sums) / (unit * (self.trials - settling_trials(self.record)))

    def _by_count(self, scores: dict[str, np.ndarray]) -> pd.DataFrame:
        rewards, places = scores["mean_reward"].ravel(), self.game.window + 1
        paid = ~np.isnan(rewards)
        nearest = np.rint(scores["mean_allocation"].ravel()[paid] * self.game.window).astype(int)
        agents, reward = (
            np.bincount(nearest, weights, places) for weights in (None, rewards[paid])
        )
        return numbers_table([self.sums.visits, agents, reward], ["visits", "agents", "reward"])


def _agent_table(
    settings: BanditSettings,
    groups: np.ndarray,
    parameters: list[dict[str, Any]],
    scores: dict[str, np.ndarray],
) -> pd.DataFrame:
    """A row for each agent: who, their true parameters and their scores."""
    models = [cohort.model.name if cohort.model else "script" for cohort in settings.agents]
    codes, names = pd.factorize(np.repeat(models, list(map(len, settings.seats))))
    columns: dict[str, Any] = {}
    for seats, own in zip(settings.seats, parameters, strict=True):
        for name, value in own.items():
            column = columns.setdefault(name, np.full((len(groups), len(codes)), np.nan))
            column[:, seats.start : seats.stop] = value
    flat = {name: values.ravel() for name, values in (columns | scores).items()}
    model = pd.Categorical.from_codes(np.tile(codes, len(groups)), names)
    return pd.DataFrame(identities(settings, groups) | {"model": model} | flat)


def summarise(
    settings: BanditSettings, tallies: dict[str, pd.DataFrame]
) -> dict[str, pd.DataFrame]:
    """The small tables of a result, from the tallies of all its groups."""
    measures, course = tallies["measures"], tallies["by_trial"]
    sums = dict(zip(course, course.to_numpy().T, strict=True))
    described = dict(zip(measures.index, describe(measures).to_numpy(), strict=True))
    intervals = {name: row[[0, 2, 3]] for name, row in described.items() if name[0] != "_"}
    reward, _, low, high = describe(course).to_numpy().T
    by_trial = {"trial": course.index, "reward": reward, "reward_low": low, "reward_high": high}
    choices = {name: counts for name, counts in sums.items() if name.startswith("chose_")}
    tables = {}
    with np.errstate(invalid="ignore"):
        by_trial |= {name: counts / sum(choices.values()) for name, counts in choices.items()}
        if "counts" in tallies:
            visits, agents, reward = tallies["counts"].to_numpy().T
            (groups,) = tallies["finders"].to_numpy().T
            intervals["allocation_variance"] = _allocation_variance(described)
            everyone = groups.sum() * settings.learners.sum()
            by_trial["found_optimum"] = sums["found"].cumsum() / everyone
            tables["finders"] = {"finders": np.arange(len(groups)), "share": groups / groups.sum()}
            tables["allocations"] = {
                "allocation": np.arange(len(visits)) / settings.game.window,
                "share_of_trials": visits / visits.sum(),
                "share_of_agents": agents / agents.sum(),
                "mean_reward": reward / agents,
            }
    frames = {
        name: pd.DataFrame(table) for name, table in ({"by_trial": by_trial} | tables).items()
    }
    return {"summary": interval_row(intervals)} | frames


def _allocation_variance(described: dict[str, np.ndarray]) -> np.ndarray:
    """E[y²] − E[y]² over all agents and settled trials, with an interval by the delta method."""
    means, _, _, highs = np.transpose(
        [described[n] for n in ("mean_allocation", "_square", "_both")]
    )
    (y, square, _), widths = means, (highs - means) ** 2
    covariance = (widths[2] - widths[0] - widths[1]) / 2
    margin = np.sqrt(np.maximum(widths[1] - 4 * y * covariance + 4 * y**2 * widths[0], 0))
    return square - y**2 + np.array([0.0, -margin, margin])


def _row_means(values: np.ndarray) -> np.ndarray:
    ones = np.ones(values.shape[1])  # a product beats a sum of short rows
    if not np.isnan(totals := values @ ones).any():
        return totals / len(ones)
    with np.errstate(invalid="ignore"):
        return np.nan_to_num(values) @ ones / (~np.isnan(values) @ ones)
