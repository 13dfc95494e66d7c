"""The tables of a partial fit: people, populations and the differences between them."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtri, ndtri, stdtr, stdtrit

from socialddm.core.errors import listed
from socialddm.likelihood.hierarchy import MEAN_PRIOR, Hierarchy
from socialddm.likelihood.maxima import Maxima
from socialddm.likelihood.problem import Problem, Units

_TAILS = np.array([0.025, 0.975])
_QUANTILES = ndtri((np.arange(2000) + 0.5) / 2000)
_ALL_PAIRS_UP_TO = 12  # levels; more are each set against the first
_FEWEST_EFFECTIVE_DRAWS = 10
_DIFFERENCES = ["parameter", "level", "reference", "paired", "natural_difference", "link"]
_DIFFERENCES += ["difference", "se", "low", "high", "p"]

Place = tuple[int, int]  # a cell and a free coefficient


@dataclass(frozen=True)
class Pooled:
    """A fitted hierarchy, with what is needed to name its numbers."""

    problem: Problem
    units: Units
    hierarchy: Hierarchy
    by: list[Any]

    @property
    def cells(self) -> pd.DataFrame:
        """The labels of each cell."""
        first = np.unique(self.hierarchy.cell, return_index=True)[1]
        return self.units.labels[self.by].iloc[first].reset_index(drop=True)

    @property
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
        rows = [self._row((c, j), counts[c, j]) for c, j in np.ndindex(counts.shape)]
        table = pd.DataFrame(rows, columns=_POPULATION)
        labels = self.cells.iloc[np.repeat(np.arange(len(counts)), len(names))]
        labels = labels.rename(columns={name: f"{name}_level" for name in _POPULATION})
        return pd.concat([labels.reset_index(drop=True), table], axis=1)

    def differences(self) -> pd.DataFrame:
        """A row for each pair of levels, and each coefficient that both inform."""
        found, counts, rows = self.hierarchy, self.counts, []
        person = self.units.labels.groupby(self.problem.people, observed=True).ngroup().to_numpy()
        for names, one, other in self._pairs():
            links = [found.links.each[j] for _, j in (one, other)]
            if not (counts[one] and counts[other]) or links[0] != links[1]:
                continue
            link, ends = links[0], np.array([found.mean[one], found.mean[other]])
            variance, freedom, paired = self._variance(one, other, person)
            gap, error = link.unit * (ends[0] - ends[1]), link.unit * np.sqrt(variance)
            natural = -np.diff(link.natural(ends))[0]
            interval = gap + stdtrit(freedom, _TAILS) * error
            p = 2 * stdtr(freedom, -abs(gap) / error)
            rows.append([*names, paired, natural, link.name, gap, error, *interval, p])
        return pd.DataFrame(rows, columns=_DIFFERENCES)

    def _row(self, place: Place, people: int) -> dict[str, Any]:
        found, (cell, j) = self.hierarchy, place
        link, mean, spread = found.links.each[j], found.mean[place], found.spread[place]
        row = {"parameter": self.units.space.names[j], "people": people, "link": link.name}
        if not people:
            return row | {"note": "No one's trials depend on it."}
        slope, freedom = found.slopes[cell], max(people - 1, 1)
        error = np.sqrt(slope.covariance[j, j])
        low, high = link.natural(mean + stdtrit(freedom, _TAILS) * error)
        spread_low, spread_high = spread * self._spread_interval(place, freedom)
        notes = ["People may not differ in it."] if spread_low == 0 else []
        if error > MEAN_PRIOR / 2:
            notes = ["These data say little about it, and the prior matters."]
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
        ratios = freedom / chdtri(freedom, _TAILS) - 1
        low, high = best + (best + total - 1) * ratios[0], max(best, 0)
        high += (high + total - 1) * ratios[1]
        return np.sqrt([np.clip(low, 0, 1) if best > 0 else 0, max(high, 1)])

    def _pairs(self) -> Iterator[tuple[list[str], Place, Place]]:
        """Between the levels of `by`, then between those of each `parameter:column`."""
        cells = [", ".join(map(str, row)) for row in self.cells.to_numpy(object)]
        terms = [self.problem.terms[at] for at in self.units.space.free]
        for j, term in enumerate(terms):
            for first, second in _paired(list(range(len(cells)))):
                yield [term.name, cells[second], cells[first]], (second, j), (first, j)
        for name in dict.fromkeys(term.parameter for term in terms):
            own = [j for j, t in enumerate(terms) if t.parameter == name and not t.slope]
            for cell, label in enumerate(cells):
                for first, second in _paired(own):
                    levels = [terms[j].name[len(name) + 1 : -1] for j in (second, first)]
                    levels = [f"{label}, {level}" if self.by else level for level in levels]
                    yield [name, *levels], (cell, second), (cell, first)

    def _variance(self, one: Place, other: Place, person: np.ndarray) -> tuple[float, float, int]:
        """Of a difference in means, with its degrees of freedom and how many people are in both."""
        found, count = self.hierarchy, self.hierarchy.mean.shape[1]
        people, influences, variances, from_prior = [], [], [], 0.0
        for sign, (cell, j) in ((1, one), (-1, other)):
            slope, own = found.slopes[cell], found.cell == cell
            people.append(person[own & found.beliefs.informed[:, j]])
            influence = sign * slope.scores @ slope.covariance[j]
            influences.append(pd.Series(influence - influence.mean(), person[own]))
            variances.append(slope.covariance[j, j])
            from_prior += (slope.covariance[j, :count] ** 2).sum() / MEAN_PRIOR**2
        paired, freedoms = len(np.intersect1d(*people)), [max(len(x) - 1, 1) for x in people]
        if paired and min(freedoms) > 1:
            # A person's levels are alike, which the population does not model. Cluster by person.
            squares = (influences[0].add(influences[1], fill_value=0) ** 2).sum()
            return squares * (1 + 1 / min(freedoms)) + from_prior, min(freedoms), paired
        shared = found.slopes[one[0]].covariance[one[1], other[1]] if one[0] == other[0] else 0
        welch = sum(variances) ** 2 / np.sum(np.square(variances) / freedoms)
        return sum(variances) - 2 * shared, welch, paired


_POPULATION = ["parameter", "people", "estimate", "low", "high", "sd", "link", "mean", "mean_se"]
_POPULATION += ["spread", "spread_low", "spread_high", "note"]


def _paired(levels: list[int]) -> list[tuple[int, int]]:
    if len(levels) > _ALL_PAIRS_UP_TO:
        return [(levels[0], level) for level in levels[1:]]
    return list(combinations(levels, 2))
