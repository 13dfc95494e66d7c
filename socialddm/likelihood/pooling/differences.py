"""Population means compared between conditions, within people or between them."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from socialddm.core.cells import BLANK, tidy
from socialddm.likelihood.pooling.hierarchy import MEAN_PRIOR, Hierarchy
from socialddm.likelihood.pooling.population import TAILS, Place, Pooled

_ALL_PAIRS_UP_TO = 12  # levels; more are each set against the first
_DIFFERENCES = ["parameter", "level", "reference", "paired", "natural_difference", "link"]
_DIFFERENCES += ["difference", "se", "low", "high", "p"]


def differences(pooled: Pooled) -> pd.DataFrame:
    """A row for each pair of levels, and each coefficient that both inform."""
    found, counts, rows = pooled.hierarchy, pooled.counts, []
    person = pooled.units.labels.groupby(pooled.problem.people, observed=True).ngroup().to_numpy()
    for names, one, other in _pairs(pooled):
        links = [found.links.each[j] for _, j in (one, other)]
        if not (counts[one] and counts[other]) or links[0] != links[1]:
            continue
        link, ends = links[0], np.array([found.mean[one], found.mean[other]])
        variance, freedom, paired = _variance(found, one, other, person)
        gap, error = link.unit * (ends[0] - ends[1]), link.unit * np.sqrt(variance)
        natural = -np.diff(link.natural(ends))[0]
        interval = gap + stdtrit(freedom, TAILS) * error
        p = 2 * stdtr(freedom, -abs(gap) / error)
        rows.append([*names, paired, natural, link.name, gap, error, *interval, p])
    return pd.DataFrame(rows, columns=_DIFFERENCES)


def _pairs(pooled: Pooled) -> Iterator[tuple[list[str], Place, Place]]:
    """Between the levels of `by`, then between those of each `parameter:column`."""
    cells = [
        ", ".join(map(tidy, row)) for row in pooled.cells.astype(object).fillna(BLANK).to_numpy()
    ]
    terms = [pooled.problem.terms[at] for at in pooled.units.space.free]
    for j, term in enumerate(terms):
        for first, second in _paired(list(range(len(cells)))):
            yield [term.name, cells[second], cells[first]], (second, j), (first, j)
    for name in dict.fromkeys(term.parameter for term in terms):
        own = [j for j, t in enumerate(terms) if t.parameter == name and not t.slope]
        for cell, label in enumerate(cells):
            for first, second in _paired(own):
                levels = [terms[j].name[len(name) + 1 : -1] for j in (second, first)]
                levels = [f"{label}, {level}" if pooled.by else level for level in levels]
                yield [name, *levels], (cell, second), (cell, first)


def _variance(
    found: Hierarchy, one: Place, other: Place, person: np.ndarray
) -> tuple[float, float, int]:
    """Of a difference in means, with its degrees of freedom and how many people are in both."""
    count = found.mean.shape[1]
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


def _paired(levels: list[int]) -> list[tuple[int, int]]:
    if len(levels) > _ALL_PAIRS_UP_TO:
        return [(levels[0], level) for level in levels[1:]]
    return list(combinations(levels, 2))
