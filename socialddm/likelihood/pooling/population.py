"""A partial fit, and its tables of people and of populations."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtri, ndtri, stdtrit

from socialddm.core.errors import InputError, listed
from socialddm.core.workers import Workers
from socialddm.likelihood.maximising.maxima import Maxima
from socialddm.likelihood.pooling.crowd import Crowd
from socialddm.likelihood.pooling.hierarchy import MEAN_PRIOR, Hierarchy, pool
from socialddm.likelihood.pooling.limits import limits_reached
from socialddm.likelihood.pooling.links import links_of
from socialddm.likelihood.pooling.posteriors import IMPOSSIBLE
from socialddm.likelihood.scoring.problem import Problem, Units

MOST_POOLED = 30  # free coefficients
TAILS = np.array([0.025, 0.975])
_QUANTILES = ndtri((np.arange(2000) + 0.5) / 2000)
_FEWEST_EFFECTIVE_DRAWS = 10
_POPULATION = ["parameter", "people", "estimate", "low", "high", "sd", "link", "mean", "mean_se"]
_POPULATION += ["spread", "spread_low", "spread_high", "note"]

Place = tuple[int, int]  # a cell and a free coefficient


@dataclass(frozen=True)
class Pooled:
    """A fitted hierarchy, with what is needed to name its numbers."""

    problem: Problem
    units: Units
    hierarchy: Hierarchy
    by: list[Any]
    limits: np.ndarray  # cells x free coefficients: a limit that everyone may be at, or NaN

    @property
    def cells(self) -> pd.DataFrame:
        """The labels of each cell."""
        first = np.unique(self.hierarchy.cell, return_index=True)[1]
        return self.units.labels[self.by].iloc[first].reset_index(drop=True)

    @cached_property
    def counts(self) -> np.ndarray:
        """How many people inform each coefficient in each cell."""
        found = self.hierarchy
        return pd.DataFrame(found.beliefs.informed).groupby(found.cell).sum().to_numpy()

    @property
    def doubts(self) -> list[str]:
        """Why the fit cannot be called converged."""
        found, doubts = self.hierarchy, []
        if not found.settled:
            doubts.append("the population's estimates were still moving")
        poor = found.moments.effective_draws < _FEWEST_EFFECTIVE_DRAWS
        if poor.mean() > 0.02:
            doubts.append(f"the posteriors of {poor.sum():,} people could not be sampled well")
        if not doubts:
            return []
        return [
            f"The fit has not converged: {listed(doubts)}. Do not rely on it. Fix a parameter that "
            "these data say little about, or fit a smaller model."
        ]

    def people(self) -> Maxima:
        """Each person's posterior mean on the link scale, in natural units."""
        found, count = self.hierarchy, len(self.units.space.free)
        beliefs, informed = found.beliefs, found.beliefs.informed
        z = found.moments.mean[:, :count] * informed
        coefficients = found.links.coefficients(beliefs.mean + beliefs.spread * z)
        # An estimate that leans on the population's mean shares that mean's uncertainty.
        own = beliefs.covariance
        lean = own / beliefs.spread[:, None]
        of_mean = np.array([slope.covariance[:count, :count] for slope in found.slopes])[found.cell]
        shared = np.einsum("nij,njk,nik->ni", lean, of_mean, lean)
        errors = found.moments.errors * np.sqrt(1 + shared / np.einsum("nii->ni", own))
        return Maxima(
            coefficients,
            np.where(informed, errors, np.nan),
            self.units.surface(np.arange(len(z)), coefficients),
            found.moments.effective_draws >= _FEWEST_EFFECTIVE_DRAWS,
            np.zeros_like(informed),
            ~informed,
            ~informed,
        )

    def population(self) -> pd.DataFrame:
        """A row for each cell and free coefficient."""
        counts, names = self.counts, self.units.space.names
        rows = [self._row((c, j)) for c, j in np.ndindex(counts.shape)]
        table = pd.DataFrame(rows, columns=_POPULATION)
        labels = self.cells.iloc[np.repeat(np.arange(len(counts)), len(names))]
        labels = labels.rename(columns={name: f"{name}_level" for name in _POPULATION})
        return pd.concat([labels.reset_index(drop=True), table], axis=1)

    def _row(self, place: Place) -> dict[str, Any]:
        found, people, (cell, j) = self.hierarchy, self.counts[place], place
        link, mean, spread = found.links.each[j], found.mean[place], found.spread[place]
        row = {"parameter": self.units.space.names[j], "people": people, "link": link.name}
        if not people:
            return row | {"note": "No one's trials depend on it."}
        slope, freedom = found.slopes[cell], max(people - 1, 1)
        error = np.sqrt(slope.covariance[j, j])
        low, high = link.natural(mean + stdtrit(freedom, TAILS) * error)
        spread_low, spread_high = spread * self._spread_interval(place, freedom)
        notes = ["No sign that people differ in it."] if spread_low == 0 else []
        if error > MEAN_PRIOR / 2:
            notes = ["These data say little about it, and the prior matters."]
        if not np.isnan(limit := self.limits[place]):
            low, high, spread_low = min(low, limit), max(high, limit), 0
            notes = [f"It may be {limit:.4g} for everyone."]
        if np.count_nonzero(self.units.space.uncentre[j]) > 1:
            notes.append("It is given at the covariates' means.")
        return row | {
            "estimate": link.natural(mean),
            "low": low,
            "high": high,
            "sd": link.natural(mean + spread * _QUANTILES).std(),
            "mean": link.linked(mean),
            "mean_se": link.unit * error,
            "spread": link.unit * spread,
            "spread_low": link.unit * spread_low,
            "spread_high": link.unit * spread_high,
            "note": " ".join(notes),
        }

    def _spread_interval(self, place: Place, freedom: int) -> np.ndarray:
        """In multiples of the estimate. True and error variance add up to a scaled chi-square."""
        slope, count = self.hierarchy.slopes[place[0]], self.hierarchy.mean.shape[1]
        j = place[1]
        # The other spreads keep their priors, and this one is left to the data.
        others = np.linalg.inv(slope.covariance[count:, count:])
        prior = others[j, j] - slope.spread_information[j, j]
        information = max(1 / slope.covariance[count + j, count + j] - prior, 1e-6)
        total = max(np.sqrt(2 * (freedom + 1) / information), 1.0)
        score = slope.scores[:, count + j].sum() + 1 / total
        best = 1 + 2 * score / information
        ratios = freedom / chdtri(freedom, TAILS) - 1
        low, high = best + (best + total - 1) * ratios[0], max(best, 0)
        high += (high + total - 1) * ratios[1]
        return np.sqrt([np.clip(low, 0, 1) if best > 0 else 0, max(high, 1)])


def pool_partially(problem: Problem, units: Units, by: list[Any], workers: Workers) -> Pooled:
    """Fit a population at each level of `by`."""
    cell, count = cells_of(units, by), len(units.space.free)
    if np.bincount(cell).max() < 2:
        where = f" at a level of {listed(by)}" if by else ""
        raise InputError(f'Partial pooling needs two or more people{where}. Use pooling "none".')
    if not 0 < count <= MOST_POOLED:
        raise InputError(
            f"Partial pooling takes 1 to {MOST_POOLED} free parameters, and this fit has {count}. "
            'Use pooling "none".'
        )
    crowd = Crowd(units.surface, links_of(problem, units.space), workers, f"Fitting {problem.name}")
    found = pool(crowd, cell)
    if (impossible := found.moments.log_evidence < IMPOSSIBLE / 2).any():
        who = listed(units.labels["participant"][impossible].unique(), most=5)
        raise InputError(
            f"{problem.name} cannot produce the choices of participant {who}, whatever its free "
            "parameters. Check the fixed values and the bounds."
        )
    legal = [not problem.terms[at].kind.strict for at in units.space.free]
    return Pooled(problem, units, found, by, limits_reached(crowd, found, legal))


def cells_of(units: Units, by: Sequence[Any]) -> np.ndarray:
    """The level of `by` that each unit belongs to."""
    if not by:
        return np.zeros(len(units.labels), int)
    return units.labels.groupby(list(by), observed=True, dropna=False).ngroup().to_numpy()
