"""Partial pooling: the population means and spreads under which people's data are most probable.

Each person's coefficients are integrated out by sampling. Their posterior moments give the slope
and curvature of that integral, so the population moves by Newton's method, where EM would crawl.
The estimate is the posterior's peak in the means and log spreads, under weak priors.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from socialddm.likelihood.pooling.crowd import Crowd
from socialddm.likelihood.pooling.links import Links
from socialddm.likelihood.pooling.posteriors import (
    Beliefs,
    Moments,
    first_guesses,
    moments,
    outer,
)

MEAN_PRIOR = 2.5  # a normal's standard deviation, in standard units
SPREAD_PRIOR = 4  # the degrees of freedom of a half-t, of scale 1
MOST_ROUNDS = 60
_ROWS_IN_A_ROUND = 2**24  # small studies get more draws, up to this many rows times draws


class Slope(NamedTuple):
    """The log posterior of one population near a point, in its means and then its log spreads."""

    height: float
    scores: np.ndarray  # of each unit's log evidence
    step: np.ndarray
    covariance: np.ndarray
    noise: np.ndarray  # the sampling error of `step`, at most
    spread_information: np.ndarray  # in the data alone, with the means free


@dataclass(frozen=True)
class Hierarchy:
    """A *cell* is a level of `by`, and has a population of its own."""

    links: Links
    cell: np.ndarray  # of each unit
    mean: np.ndarray  # cells x free coefficients, in standard units
    spread: np.ndarray
    slopes: list[Slope]
    beliefs: Beliefs
    moments: Moments
    draws: int
    settled: bool


def pool(crowd: Crowd, cell: np.ndarray) -> Hierarchy:
    """Fit the populations, starting from wide ones."""
    shape = (len(cell), len(crowd.links.each))
    zeros, eyes = np.zeros(shape), np.tile(np.eye(shape[1]), (len(cell), 1, 1))
    prior = Beliefs(np.arange(len(cell)), np.ones(shape, bool), zeros, zeros + 1, zeros, eyes)
    fewest = 256 if shape[1] <= 6 else 512 if shape[1] <= 12 else 1024
    most = int(np.clip(2 ** np.floor(np.log2(_ROWS_IN_A_ROUND / crowd.cost)), fewest, 8 * fewest))
    rough = settle(crowd, cell, crowd.map(first_guesses, prior), max(fewest // 2, most // 8), 0.5)
    return settle(crowd, cell, rough.beliefs, most, 0.1)


def settle(
    crowd: Crowd,
    cell: np.ndarray,
    beliefs: Beliefs,
    draws: int,
    tolerance: float,
    known: Moments | None = None,
) -> Hierarchy:
    """Step until no estimate would move by more than `tolerance` standard errors.

    Moments that are `known` under these beliefs give the first step for nothing.
    """
    members = [np.flatnonzero(cell == each) for each in range(cell.max() + 1)]
    walks = [_Walk() for _ in members]
    for _ in range(MOST_ROUNDS // 2):
        found = known or crowd.map(moments, beliefs, draws)
        now = beliefs.guessing(found.next_centre, found.next_covariance)
        slopes = [_slope(now.rows(own), found.rows(own)) for own in members]
        mean, spread = (x[[own[0] for own in members]] for x in (now.mean, now.spread))
        moves = zip(walks, mean, spread, slopes, strict=True)
        enough, known = -np.inf if known else tolerance, None
        targets = np.array([walk.onward(m, s, slope, enough) for walk, m, s, slope in moves])
        if settled := all(walk.done for walk in walks):
            break
        beliefs = now.under(targets[cell, 0], targets[cell, 1])
    return Hierarchy(crowd.links, cell, mean, spread, slopes, now, found, draws, settled)


class _Walk:
    """One population's way uphill. It shortens its steps after a fall or a reversal."""

    def __init__(self) -> None:
        self.done, self._pace = False, 1.0
        self._last: tuple[np.ndarray, np.ndarray, Slope] | None = None

    def onward(
        self, mean: np.ndarray, spread: np.ndarray, slope: Slope, tolerance: float
    ) -> tuple[np.ndarray, np.ndarray]:
        errors, count = np.sqrt(np.diag(slope.covariance)), len(mean)
        self.done |= bool((np.abs(slope.step) < tolerance * errors + slope.noise).all())
        if self.done:
            return mean, spread
        if self._last is not None:
            last = self._last[2]
            before = last.step / errors
            if slope.height < last.height - 5 - len(slope.scores) / 100 and self._pace > 0.1:
                mean, spread, slope = self._last
                self._pace /= 3
            elif slope.step / errors @ before < -0.3 * before @ before:
                self._pace /= 2
            else:
                self._pace = min(1.5 * self._pace, 1)
        self._last = mean, spread, slope
        step = slope.step / max(np.abs(slope.step[:count]).max(), 1)
        # The likelihood is nearer to quadratic in a variance than in its logarithm.
        ratio = np.clip(1 + 2 * step[count:], 1 / 4, 4) ** (self._pace / 2)
        return mean + self._pace * step[:count], spread * ratio


def _slope(beliefs: Beliefs, found: Moments) -> Slope:
    mean, spread, count = beliefs.mean[0], beliefs.spread[0], beliefs.mean.shape[1]
    informed, eye = np.tile(beliefs.informed, 2), np.eye(count)
    people, scale = beliefs.informed.sum(axis=0), np.append(1 / spread, np.ones(count))
    scores = (found.mean - np.repeat([0, 1], count)) * informed * scale
    noise = (found.noise * informed).sum(axis=0) * scale**2

    # The prior's pull away from a spread of 0 is 1. It must also outweigh errors of sampling.
    pull = np.maximum(np.sqrt(noise[count:]), 1) + people / 1000
    share = spread**2 / (SPREAD_PRIOR + spread**2)
    prior_slope = np.append(-mean / MEAN_PRIOR**2, pull - (SPREAD_PRIOR + 1) * share)
    prior = -0.5 * (mean / MEAN_PRIOR) ** 2 + np.log(spread)
    prior += (SPREAD_PRIOR + 1) / 2 * np.log(1 - share)

    of_means, mixed, of_spreads = _information(beliefs, found)
    mean_covariance = np.linalg.inv(of_means + eye / MEAN_PRIOR**2)
    follows = -mean_covariance @ mixed  # how the means move with the log spreads
    both = np.vstack([follows, eye])
    # Likelihoods with plateaus say less of a spread than normal ones, and the scores show it.
    seen = ((scores @ both) ** 2).sum(axis=0) / (np.diag(of_spreads) + 1e-12)
    of_spreads *= outer(np.sqrt(np.minimum((people * seen + 10) / (people + 10), 1)))
    spread_covariance = np.linalg.inv(of_spreads + 2 * np.diag(pull))
    covariance = both @ spread_covariance @ both.T
    covariance[:count, :count] += mean_covariance
    step = covariance @ (scores.sum(axis=0) + prior_slope)
    height = found.log_evidence.sum() + prior.sum()
    return Slope(height, scores, step, covariance, np.sqrt(covariance**2 @ noise) / 2, of_spreads)


def _information(beliefs: Beliefs, found: Moments) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The curvature in the means, in means and log spreads, and in log spreads with means free.

    Louis's identity gives the first two. For the last it would need fourth moments, which are too
    noisy, so we take what normal likelihoods would give.
    """
    spread, count, pairs = beliefs.spread[0], beliefs.mean.shape[1], outer(beliefs.informed)
    eye, centres = np.eye(count), found.mean[:, :count] * beliefs.informed
    learned = (eye - found.covariance[:, :count, :count]) * pairs
    values, axes = np.linalg.eigh(learned)
    concave = axes * np.maximum(values, 0)[:, None] @ axes.swapaxes(1, 2)
    # Far from the peak the sum may curve the wrong way. Keep a share of its concave parts.
    root = np.linalg.cholesky(concave.sum(axis=0) + 1e-9 * eye)
    values, axes = np.linalg.eigh(np.linalg.solve(root, np.linalg.solve(root, learned.sum(0)).T))
    of_means = root @ (axes * np.maximum(values, 0.2)) @ axes.T @ root.T

    mixed = 2 * np.diag(centres.sum(axis=0))
    mixed -= (found.covariance[:, :count, count:] * pairs).sum(axis=0)
    # This much comes only of the means being off their peak, and would throw the step.
    mixed -= 2 * of_means * centres.sum(axis=0) / np.maximum(beliefs.informed.sum(axis=0), 1)
    return of_means / outer(spread), mixed / spread[:, None], 2 * (concave**2).sum(axis=0)
