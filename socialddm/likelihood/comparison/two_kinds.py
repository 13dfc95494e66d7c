"""Whether people come in two kinds, as to one parameter.

Separate estimates pile up on bounds, and shrunken ones are drawn into one hump, so neither is fit
for clustering. We keep each person's whole likelihood along the parameter, and ask whether two
humps explain those better than any one hump does, however skewed or heavy in its tails.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import chdtrc, softmax

from socialddm.core.errors import InputError, unknown
from socialddm.core.workers import Workers
from socialddm.likelihood.comparison.validation import persons_of
from socialddm.likelihood.fitting import fit_problem
from socialddm.likelihood.pooling.crowd import Crowd
from socialddm.likelihood.pooling.links import Links
from socialddm.likelihood.pooling.posteriors import Beliefs, sample
from socialddm.likelihood.result import Fit, expect_fit
from socialddm.likelihood.scoring.problem import Problem
from socialddm.likelihood.scoring.surface import Surface

FEWEST_PEOPLE = 20
_GRID = np.linspace(-5, 5, 101)  # in spreads of the one normal population
_SMALLEST_SHARE = 0.1
_DRAWS = 1024
_NAMES = np.array(["low", "high"], object)


@dataclass(frozen=True, repr=False)
class Kinds:
    """The best split in two, and whether the data support it."""

    parameter: str
    gain: float  # in log evidence, of two humps over one
    p: float
    table: pd.DataFrame  # a row for each kind
    people: pd.DataFrame  # who, their estimate and kind, and the chance that it is the high one
    curves: pd.DataFrame  # the population along the parameter, as one hump and as two
    _whole: Fit
    _workers: Workers

    @property
    def model(self) -> str:
        return self._whole.model

    @property
    def two(self) -> bool:
        """Whether there are two kinds, at the 5% level."""
        return self.p < 0.05

    @cached_property
    def fit(self) -> Fit:
        """The model refitted with a population for each kind."""
        problem, coded = self._whole.problem, self._whole.problem.coded
        by_person = np.full(coded.person.max() + 1, "unknown", object)
        by_person[persons_of(problem, self._whole.units)] = self.people["kind"]
        kind = np.empty(len(problem.trials), object)
        kind[coded.source] = by_person[coded.person]
        column = "kind_of_person" if "kind" in problem.trials else "kind"
        trials = problem.trials.assign(**{column: pd.Categorical(kind, [*_NAMES, "unknown"])})
        split = Problem(trials, problem.name, problem.options)
        return fit_problem(split, "partial", [column], self._workers)

    def __repr__(self) -> str:
        verdict = "Two kinds of people" if self.two else "No evidence of two kinds of people"
        table = self.table.to_string(index=False, float_format="{:.4g}".format)
        headline = f"{verdict} in {self.parameter} (gain {self.gain:.1f}, p = {self.p:.2g})"
        return f"{headline}\n{table}" if self.two else headline


class _Histograms(NamedTuple):
    weights: np.ndarray  # units x grid


def two_kinds(fit: Fit, parameter: str, *, workers: Workers = None) -> Kinds:
    """Test one parameter of a fit for two clusters. A fit that is not partial is first made so."""
    expect_fit(fit)
    if parameter not in fit.units.space.names:
        raise unknown("free parameter", parameter, fit.units.space.names)
    if fit.by:
        raise InputError("Kinds are found in one population. Fit with `where` in place of `by`.")
    fit = fit if fit.pooled else fit_problem(fit.problem, "partial", [], workers)
    assert fit.pooled
    found, j = fit.pooled.hierarchy, fit.units.space.names.index(parameter)
    informed, link = found.beliefs.informed[:, j], found.links.each[j]
    if informed.sum() < FEWEST_PEOPLE:
        raise InputError(
            f"Only {informed.sum()} people's trials depend on {parameter}, and a test for two "
            f"kinds needs {FEWEST_PEOPLE}."
        )
    crowd = Crowd(fit.units.surface, found.links, workers, f"Sorting people by {parameter}")
    posteriors = crowd.map(_histograms, found.beliefs, j).weights
    likelihoods = posteriors / softmax(-0.5 * _GRID**2)
    one, one_height = _best(likelihoods[informed], _one_hump, _ONE_STARTS, _ONE_BOUNDS)
    two, two_height = _best(likelihoods[informed], _two_humps, _TWO_STARTS, _TWO_BOUNDS)
    gain, density = two_height - one_height, two.sum(axis=0)
    dips = (np.diff(np.sign(np.diff(density))) > 0) & (_GRID @ two[0] / two[0].sum() < _GRID[1:-1])
    p = float(chdtrc(2, 2 * gain)) if gain > 0 and dips.any() else 1.0

    either = likelihoods @ two.T
    high = np.where(informed, either[:, 1] / either.sum(axis=1), np.nan)
    kind = np.where(informed, _NAMES[(high > 0.5).astype(int)], "unknown")
    standard, shares = found.mean[0, j] + found.spread[0, j] * _GRID, two.sum(axis=1)
    centres = two @ standard / shares
    table = {"kind": _NAMES, "people": [(kind == name).sum() for name in _NAMES], "share": shares}
    table["estimate"] = link.natural(centres)
    own = link.natural((likelihoods * density) @ standard / either.sum(axis=1))
    people = fit.units.labels.assign(
        estimate=np.where(informed, own, np.nan), kind=kind, probability_high=high
    )
    curves = {"value": link.natural(standard), "linked": link.linked(standard), "one": one[0]}
    curves |= {"low": two[0], "high": two[1]}
    return Kinds(
        parameter, gain, p, pd.DataFrame(table), people, pd.DataFrame(curves), fit, workers
    )


def _histograms(surface: Surface, links: Links, beliefs: Beliefs, j: int) -> _Histograms:
    weights = np.zeros((len(surface), len(_GRID)))
    for block in np.array_split(np.arange(len(surface)), -(-len(surface) // 32)):
        drawn = sample(surface, links, block, beliefs, _DRAWS)
        bins = np.searchsorted((_GRID[1:] + _GRID[:-1]) / 2, drawn.z[:, j])
        np.add.at(weights, (block[:, None], bins), drawn.weights)
    return _Histograms(weights)


def _best(
    likelihoods: np.ndarray,
    family: Callable[..., np.ndarray],
    starts: list[tuple[float, ...]],
    bounds: list[tuple[float, float]],
) -> tuple[np.ndarray, float]:
    """The family's most likely member, as humps x grid, and its log-likelihood."""

    def cost(shape: np.ndarray) -> float:
        return -np.log(likelihoods @ family(*shape).sum(axis=0) + 1e-300).sum()

    best = min((minimize(cost, start, bounds=bounds) for start in starts), key=lambda r: r.fun)
    return family(*best.x), -best.fun


def _one_hump(centre: float, width: float, skew: float, lightness: float) -> np.ndarray:
    """The sinh-arcsinh distribution of Jones and Pewsey (2009), which has one mode."""
    x = (_GRID - centre) / width
    bent = lightness * np.arcsinh(x) - skew
    return softmax(np.log(np.cosh(bent)) - 0.5 * np.log1p(x**2) - 0.5 * np.sinh(bent) ** 2)[None]


def _two_humps(low: float, gap: float, share: float, *widths: float) -> np.ndarray:
    distances = (_GRID - np.array([[low], [low + gap]])) / np.array(widths)[:, None]
    return softmax(-0.5 * distances**2, axis=1) * [[1 - share], [share]]


_ONE_BOUNDS = [(-4.0, 4.0), (0.1, 10.0), (-2.0, 2.0), (0.4, 2.5)]
_ONE_STARTS: list[tuple[float, ...]] = [(-skew, 1.0, skew, 1.0) for skew in (-0.7, 0.0, 0.7)]
_TWO_BOUNDS = [(-4.0, 2.0), (0.0, 6.0), (_SMALLEST_SHARE, 1 - _SMALLEST_SHARE), *[(0.1, 2.0)] * 2]
_TWO_STARTS: list[tuple[float, ...]] = [(-2 * s, 2.0, s, 0.5, 0.5) for s in (0.2, 0.5, 0.8)]
