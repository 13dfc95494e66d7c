"""Scores for each agent, and tallies over groups, which are the independent unit."""

from typing import Any

import numpy as np
import pandas as pd

from socialddm.bandit.games import ArmedGame, CurveGame
from socialddm.bandit.record import Record
from socialddm.bandit.settings import BanditSettings
from socialddm.bandit.sums import settling_trials, sums_of
from socialddm.core.tallies import describe, summary_row, tally


class Measures:
    """What a record shows."""

    def __init__(self, record: Record) -> None:
        self.record, self.settings, self.game = record, record.settings, record.settings.game
        self.sums = sums_of(record)
        self.scores = self._scores()

    def agents(self) -> pd.DataFrame:
        """A row for each agent: who, their true parameters and their scores."""
        settings, groups = self.settings, len(self.record.groups)
        models = [cohort.model.name if cohort.model else "script" for cohort in settings.agents]
        codes, names = pd.factorize(np.repeat(models, list(map(len, settings.seats))))
        columns: dict[str, Any] = {}
        for seats, parameters in zip(settings.seats, self.record.parameters, strict=True):
            for name, value in parameters.items():
                column = columns.setdefault(name, np.full((groups, settings.network.size), np.nan))
                column[:, seats.start : seats.stop] = value
        flat = {name: values.ravel() for name, values in (columns | self.scores).items()}
        model = pd.Categorical.from_codes(np.tile(codes, groups), names)
        return pd.DataFrame(self.record.identities() | {"model": model} | flat, copy=False)

    def tallies(self) -> dict[str, pd.DataFrame]:
        sums, learners = self.sums, self.settings.learners
        counted = slice(None) if learners.all() else learners  # a slice copies nothing
        scores = {name: values[:, counted] for name, values in self.scores.items()}
        found_at = scores.pop("found_at", None)
        groups = {name: _row_means(values) for name, values in scores.items()}
        trials = pd.RangeIndex(1, self.settings.trials + 1, name="trial")
        by_trial = dict(zip(("n", "sum", "squares"), sums.by_trial.T, strict=True))
        by_trial |= {f"chose_{arm}": sums.choices[:, k] for k, arm in enumerate(self.game.arms)}
        tallies = {}
        if found_at is not None:
            squares = self._settled_mean(sums.square, self.game.window**2)[:, learners].mean(axis=1)
            groups |= {"_square": squares, "_both": squares + groups["mean_allocation"]}
            firsts = np.nan_to_num(found_at).astype(int).ravel()
            by_trial["found"] = np.bincount(firsts, minlength=len(trials) + 1)[1:]
            finders = np.bincount(scores["found_optimum"].sum(axis=1), minlength=learners.sum() + 1)
            tallies = {
                "finders": pd.DataFrame({"groups": finders}),
                "counts": self._by_count(scores),
            }
        return tallies | {
            "measures": tally(pd.DataFrame(groups)),
            "by_trial": pd.DataFrame(by_trial, index=trials, dtype=float),
        }

    def _scores(self) -> dict[str, np.ndarray]:
        """Each as groups x seats."""
        record, game = self.record, self.game
        answers = record.by_group(self.sums.answers)
        answered = np.where(answers > 0, answers, np.nan)
        scores = {"mean_reward": record.by_group(self.sums.reward) / answered}
        if isinstance(game, CurveGame):
            found_at = record.by_group(self.sums.found_at)
            scores["mean_allocation"] = self._settled_mean(self.sums.held_total, game.window)
            scores["found_optimum"] = found_at > 0
            scores["found_at"] = np.where(found_at > 0, found_at, np.nan)
            if game.trap is not None:
                scores["explorer"] = game.explores(scores["mean_allocation"])
        if isinstance(game, ArmedGame):
            means = self.settings.payoffs(record.groups)[..., 0]
            best = means >= means.max(axis=-1, keepdims=True)
            choices = record.by_group(record.choices)
            right = np.take_along_axis(best, choices, axis=-1) & (choices >= 0)
            scores["best_arm_share"] = right.sum(axis=1) / answered
        if record.times is not None:
            timed = record.by_group((~np.isnan(record.times)).sum(axis=1))
            total = record.by_group(np.nansum(record.times, axis=1))
            scores["mean_rt"] = total / np.where(timed > 0, timed, np.nan)
            scores["missed_share"] = 1 - answers / self.settings.trials
        return scores

    def _settled_mean(self, sums: np.ndarray, unit: int) -> np.ndarray:
        return self.record.by_group(sums) / (
            unit * (self.settings.trials - settling_trials(self.settings))
        )

    def _by_count(self, scores: dict[str, np.ndarray]) -> pd.DataFrame:
        rewards, places = scores["mean_reward"].ravel(), self.game.window + 1
        paid = ~np.isnan(rewards)
        nearest = np.rint(scores["mean_allocation"].ravel()[paid] * self.game.window).astype(int)
        agents, reward = (
            np.bincount(nearest, weights, places) for weights in (None, rewards[paid])
        )
        return pd.DataFrame(
            {"visits": self.sums.visits, "agents": agents, "reward": reward}, dtype=float
        )


def summarise(
    settings: BanditSettings, tallies: dict[str, pd.DataFrame]
) -> dict[str, pd.DataFrame]:
    """The small tables of a result, from the tallies of all its groups."""
    measures = tallies["measures"]
    sums = {name: column.to_numpy() for name, column in tallies["by_trial"].items()}
    summary = summary_row(measures[~measures.index.str.startswith("_")])
    reward, _, low, high = describe(tallies["by_trial"]).to_numpy().T
    by_trial = {"trial": tallies["by_trial"].index, "reward": reward}
    by_trial |= {"reward_low": low, "reward_high": high}
    choices = {name: counts for name, counts in sums.items() if name.startswith("chose_")}
    tables = {}
    with np.errstate(invalid="ignore"):
        by_trial |= {name: counts / sum(choices.values()) for name, counts in choices.items()}
        if "counts" in tallies:
            visits, agents, reward = tallies["counts"].to_numpy().T
            groups = tallies["finders"]["groups"].to_numpy()
            summary = pd.DataFrame([summary.iloc[0].to_dict() | _allocation_variance(measures)])
            everyone = groups.sum() * settings.learners.sum()
            by_trial["found_optimum"] = sums["found"].cumsum() / everyone
            tables["finders"] = {"finders": np.arange(len(groups)), "share": groups / groups.sum()}
            tables["allocations"] = {
                "allocation": np.arange(len(visits)) / settings.game.window,
                "share_of_trials": visits / visits.sum(),
                "share_of_agents": agents / agents.sum(),
                "mean_reward": reward / agents,
            }
    tables = {"by_trial": by_trial} | tables
    return {"summary": summary} | {name: pd.DataFrame(table) for name, table in tables.items()}


def _allocation_variance(measures: pd.DataFrame) -> dict[str, float]:
    """E[y²] − E[y]² over all agents and settled trials, with an interval by the delta method."""
    y, square, both = describe(measures.loc[["mean_allocation", "_square", "_both"]]).itertuples()
    variance = square.mean - y.mean**2
    widths = [(moment.high - moment.mean) ** 2 for moment in (y, square, both)]
    covariance = (widths[2] - widths[0] - widths[1]) / 2
    margin = np.sqrt(np.maximum(widths[1] - 4 * y.mean * covariance + 4 * y.mean**2 * widths[0], 0))
    name = "allocation_variance"
    return {name: variance, f"{name}_low": variance - margin, f"{name}_high": variance + margin}


def _row_means(values: np.ndarray) -> np.ndarray:
    known, ones = values == values, np.ones(values.shape[1])  # a product beats a sum of short rows
    with np.errstate(invalid="ignore"):
        return np.einsum("ij,j->i", np.where(known, values, 0.0), ones) / np.einsum(
            "ij,j->i", known, ones
        )
