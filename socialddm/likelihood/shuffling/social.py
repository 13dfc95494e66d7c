"""Is it really social? Compare what a part gains in the real groups and in shuffled ones.

The p-value needs no refitting. Other coefficients stay where they fit best with the part blind,
which no shuffle changes. A few small settings of the part are scored in every shuffle, each is
standardised over the shuffles, and the largest is the statistic. So the test is exact, and finds
contrarians as well as followers.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import qmc

from socialddm.core.errors import InputError, listed, several
from socialddm.core.workers import Workers, map_tasks
from socialddm.likelihood.maximising.search import Effort, climb, maximise
from socialddm.likelihood.result import Fit, expect_fit
from socialddm.likelihood.scoring.problem import Problem
from socialddm.likelihood.scoring.terms import column_named, parse
from socialddm.likelihood.shuffling.shuffles import Shuffler
from socialddm.rules.part import PARTS, Part
from socialddm.rules.sight import Needs

RIVALS = ("arm_bias", "stickiness")
COLUMNS = ["part", "gain", "gain_shuffled", "p", "shuffles", "note"]

_LARGE = 30_000  # rows, from which fewer shuffles are taken
_SHUFFLES_IN_A_TASK = 50
_ONE = np.zeros(1, np.int64)


def shuffle_test(
    fit: Fit,
    *,
    rivals: str | Sequence[str] = RIVALS,
    within: str | Sequence[str] = (),
    shuffles: int | None = None,
    seed: int = 1,
    workers: Workers = None,
) -> pd.DataFrame:
    """A row for each social part: its gain in log-likelihood, that with shuffled groups, and p.

    Args:
        fit: Gives the data, the model and its options. Gains are those of one pooled fit.
        rivals: Parts that need no company, added to the model with and without the social part.
        within: More columns whose values people must share to change places.
        shuffles: How many. By default 999, or 199 for large data.
    """
    expect_fit(fit)
    problem = fit.problem
    by = [name for name in fit.units.labels if name not in (*problem.people, "group")]
    within = [column_named(problem.trials, name) for name in (*several(within), *by)]
    if not problem.model.social_parts:
        return pd.DataFrame(columns=COLUMNS)
    rivalled = Problem(problem.trials, with_rivals(problem.name, rivals), problem.options)
    return social_table(rivalled, within, shuffles, seed, workers)


def with_rivals(model: str, rivals: str | Sequence[str] = RIVALS) -> str:
    """The model's name with each rival that it lacks."""
    declared = parse(model)[0].declared
    lacking = [
        name
        for name in several(rivals)
        if name not in PARTS or declared.keys().isdisjoint(PARTS[name].parameters)
    ]
    return "+".join([model, *lacking])


def social_table(
    problem: Problem,
    within: Sequence[Any] = (),
    shuffles: int | None = None,
    seed: int = 1,
    workers: Workers = None,
    gains: bool = True,
) -> pd.DataFrame:
    """As `shuffle_test`, for a problem that has its rivals. Without `gains`, only p is found."""
    large = len(problem.scored) * (10 if problem.model.timed else 1) > _LARGE
    shuffles = (199 if large else 999) if shuffles is None else shuffles
    if not isinstance(shuffles, int | np.integer) or shuffles < 19:
        raise InputError(f"shuffles must be a whole number from 19 up, not {shuffles!r}.")
    shuffler, rows = Shuffler(problem.coded, within), []
    for parts, needs in _by_sight(problem.model.social_parts):
        test = _Test(problem, shuffler, needs, seed)
        found = test.outcome(shuffles, (2 if large else 10) * gains, workers)
        if len(parts) > 1:
            names = listed(part.name for part in parts)
            found["note"] += f" {names} read the same sight, so they are tested as one."
        rows += [{"part": part.name} | found for part in parts]
    return pd.DataFrame(rows, columns=COLUMNS)


class _Test:
    """The test of the parts that read some of the sights. The other sights stay real."""

    def __init__(self, problem: Problem, shuffler: Shuffler, needs: Needs, seed: int) -> None:
        self.shuffler, self.seed, self.real = shuffler, seed, problem.coded.rows
        self.needs = needs
        self.units = problem.units([])
        self.comparable = problem.units([], shuffler.comparable).surface
        self.blind = self.real.copy()
        shuffler.real.blinded().show(self.blind, needs)

    def outcome(self, shuffles: int, refits: int, workers: Workers) -> dict[str, Any]:
        found: dict[str, Any] = {"shuffles": 0}
        blind_height, points = self._fit_blind()
        if np.ptp([*self._heights(self.real, points), blind_height]) < 1e-9 * abs(blind_height):
            return found | {"note": "Nobody saw anything that this part could act on."}
        if refits:
            found["gain"] = max(self._refit(self.real, points) - blind_height, 0)
        if self.shuffler.is_hopeless:
            return found | {"note": _SHARED_LUCK}
        # Mild settings make for a score test. A spare shuffle picks them, so as not to peek.
        spare = self._heights(self._shown(self.real.copy(), shuffles + 1), points)
        mild = points[np.argsort(np.abs(spare - blind_height))[:8]]
        numbers = range(shuffles + 1)
        tasks = [numbers[at : at + _SHUFFLES_IN_A_TASK] for at in numbers[::_SHUFFLES_IN_A_TASK]]
        scores = np.vstack(
            list(map_tasks(partial(self._scores, mild), tasks, workers, "Shuffling"))
        )
        p, ties = _p_value(scores, self.shuffler.swaps_displays and not self.shuffler.swaps_trials)
        if ties > 0.05:
            return found | {"note": _TOO_FEW}
        if refits:
            heights = map_tasks(
                partial(self._refit_shuffle, points), range(1, refits + 1), workers, "Refitting"
            )
            found["gain_shuffled"] = np.maximum(np.array(list(heights)) - blind_height, 0).mean()
        return found | {"p": p, "shuffles": shuffles, "note": self.shuffler.method}

    def _fit_blind(self) -> tuple[float, np.ndarray]:
        """The best height with the part blind, and that point with many settings of the part."""
        count = len(self.units.space.free)
        point = np.resize([0.57, 0.41, 0.52], count)
        probes = self._heights(self.blind, np.vstack([point, point - 0.11 * np.eye(count)]))
        social = np.isclose(probes[1:], probes[0], rtol=1e-13, atol=0) & np.isfinite(probes[0])

        def objective(units: np.ndarray, others: np.ndarray) -> np.ndarray:
            points = np.tile(point, (*others.shape[:-1], 1))
            points[..., ~social] = others
            return self._objective(self.blind, units, points)

        if not social.all():
            point[~social] = maximise(objective, 1, (~social).sum(), Effort(128, (3,))).point[0]
        points = np.tile(point, (32 if social.any() else 1, 1))
        if social.any():
            points[:, social] = qmc.Sobol(social.sum(), rng=0).random(len(points))
        return float(self._heights(self.blind, point[None])[0]), points

    def _refit(self, rows: np.ndarray, points: np.ndarray) -> float:
        heights = self._heights(rows, points)
        if not points.shape[1]:
            return float(heights[0])
        return float(
            climb(partial(self._objective, rows), _ONE, points[[heights.argmax()]]).height[0]
        )

    def _refit_shuffle(self, points: np.ndarray, number: int) -> float:
        return self._refit(self._shown(self.real.copy(), number), points)

    def _scores(self, points: np.ndarray, numbers: range) -> np.ndarray:
        rows = self.real.copy()
        surface = self.comparable.seeing(rows)
        candidates = self.units.space.coefficients(_ONE, points[None])
        return np.array([(self._shown(rows, n), surface(_ONE, candidates))[1][0] for n in numbers])

    def _shown(self, rows: np.ndarray, number: int) -> np.ndarray:
        """Give the rows the sights of the numbered shuffle. Number 0 is the real seating."""
        generator = np.random.default_rng([self.seed, number]) if number else None
        self.shuffler.sources(generator).show(rows, self.needs)
        return rows

    def _objective(self, rows: np.ndarray, units: np.ndarray, points: np.ndarray) -> np.ndarray:
        return self.units.surface.seeing(rows)(units, self.units.space.coefficients(units, points))

    def _heights(self, rows: np.ndarray, points: np.ndarray) -> np.ndarray:
        return self._objective(rows, _ONE, points[None])[0]


_SHARED_LUCK = (
    "Each group has rewards of its own, which all its members share on each trial. They would act "
    "alike without influence, and no shuffle of groups or of trials can allow for that."
)
_TOO_FEW = (
    "There are too few groups in the same game and condition to shuffle, or all were shown the "
    "same, so these data cannot tell influence from acting alike."
)


def _p_value(scores: np.ndarray, one_way: bool) -> tuple[float, float]:
    """From shuffles x settings, the real seating first. Also the share of shuffles that tie."""
    scores = scores[:, np.isfinite(scores).all(axis=0)]
    scores = scores[:, scores.std(axis=0) > 1e-11 * np.abs(scores[0])]
    if not scores.size:
        return np.nan, 1.0
    statistic = ((scores - scores.mean(axis=0)) / scores.std(axis=0)).max(axis=1)
    ties = np.abs(statistic[1:] - statistic[0]) < 1e-6
    # If I see you and you see me, our likeness counts twice. A handed-on display counts it once.
    real = statistic[0] / np.sqrt(2) if one_way and statistic[0] > 0 else statistic[0]
    return (1 + (statistic[1:] > real - 1e-6).sum()) / len(statistic), ties.mean()


def _by_sight(parts: Sequence[Part]) -> list[tuple[list[Part], Needs]]:
    """The parts, joined where they read the same sight."""
    sets: list[tuple[list[Part], Needs]] = []
    for part in parts:
        needs = Needs.of(part.reads)
        sharing = [each for each in sets if np.logical_and(each[1], needs).any()]
        own = [*(other for each in sharing for other in each[0]), part]
        sets = [each for each in sets if each not in sharing]
        sets.append((own, Needs.of(frozenset().union(*(each.reads for each in own)))))
    return sets
