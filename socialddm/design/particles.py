"""A posterior as weighted particles, updated by resampling and moving (Chopin 2002).

The particles spread over a *flattened* posterior, a power of it below 1, and their weights make
up the difference. So tails and minor modes stay populated, and are there when a later response
shows that an earlier one was a slip.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import ndtri
from scipy.stats import qmc

from socialddm.design.fields import Array
from socialddm.design.priors import REACH, Priors
from socialddm.design.proposals import Leap, step

# For each column of parameter values: the log-likelihood of the earlier trials, and of the latest.
Evidence = Callable[[Array], tuple[Array, Array]]

STATISTICS = ["mean", "sd", "low", "median", "high"]
_THIN = 0.5  # the effective share of particles at which they are renewed
_UNMOVED = 0.2  # moves go on until at most this share is still where resampling left it
_MOST_MOVES = 12
_MOST_STAGES = 100


@dataclass(frozen=True)
class Particles:
    """An update returns new particles, so a failed one changes nothing."""

    priors: Priors
    scores: Array  # parameter × particle
    values: Array
    order: Array  # of each row of values, kept because most updates only reweight
    log_density: Array  # of the posterior over scores, up to a constant
    log_weight: Array  # toward the flattened posterior

    @classmethod
    def from_priors(cls, priors: Priors, count: int, rng: np.random.Generator) -> Self:
        size = len(priors.names)
        points = qmc.Sobol(size, rng=rng).random_base2((count - 1).bit_length())[:count]
        scores = np.ascontiguousarray(ndtri(points.T + 2.0**-31)) / np.sqrt(_power(size))
        return cls._even(priors, scores, _log_prior(scores))

    @classmethod
    def _even(cls, priors: Priors, scores: Array, log_density: Array) -> Self:
        values, log_weight = priors.values(scores), np.zeros_like(log_density)
        return cls(priors, scores, values, scores.argsort(1), log_density, log_weight)

    @cached_property
    def weights(self) -> Array:
        """Each particle's share of the posterior."""
        return _shares(self.log_weight + (1 - _power(len(self.scores))) * self.log_density)

    @cached_property
    def statistics(self) -> Array:
        """A row of `STATISTICS` for each parameter. The interval holds 95%."""
        rows = []
        for values, order in zip(self.values, self.order, strict=True):
            mean = values @ self.weights
            quantiles = order[self.weights[order].cumsum().searchsorted([0.025, 0.5, 0.975])]
            rows.append([mean, np.sqrt((values - mean) ** 2 @ self.weights), *values[quantiles]])
        return np.array(rows)

    def updated(self, latest: Array, evidence: Evidence, rng: np.random.Generator) -> Self:
        """Take in a trial, whose log-likelihood at these particles is `latest`.

        A response so surprising that it would leave few particles is taken in by stages.
        """
        power, particles, left = _power(len(self.scores)), self, 1.0
        if _effective(log_weight := self.log_weight + power * latest) >= _THIN:
            return replace(self, log_density=self.log_density + latest, log_weight=log_weight)
        for stage in reversed(range(_MOST_STAGES)):
            share = _bearable(particles.log_weight, power * latest, left) if stage else left
            left -= share
            particles = replace(
                particles,
                log_density=particles.log_density + share * latest,
                log_weight=particles.log_weight + power * share * latest,
            )
            particles, latest = particles._renewed(latest, 1 - left, evidence, rng)
            if not left:
                break
        return particles

    def _renewed(
        self, latest: Array, taken: float, evidence: Evidence, rng: np.random.Generator
    ) -> tuple[Self, Array]:
        """Resample, then make Metropolis-Hastings moves, by turns far and near."""
        size, count = self.scores.shape
        power = _power(size)
        kept = resample(_shares(self.log_weight), count, rng)
        scores, density, latest = self.scores.take(kept, 1), self.log_density[kept], latest[kept]
        unmoved = np.ones(count, bool)
        for move in range(_MOST_MOVES):
            if move % 3 == 1:
                proposed, log_odds = step(scores, rng), np.zeros(count)
            else:
                leap = Leap.fitted(scores, 1 / np.sqrt(power))
                proposed = leap.draw(count, rng)
                log_odds = leap.log_density(scores) - leap.log_density(proposed)
            earlier, new_latest = evidence(self.priors.values(proposed))
            new_density = _log_prior(proposed) + earlier + taken * new_latest
            accepted = log_odds + power * (new_density - density) > -rng.exponential(size=count)
            scores = np.where(accepted, proposed, scores)
            density = np.where(accepted, new_density, density)
            latest = np.where(accepted, new_latest, latest)
            unmoved &= ~accepted
            if move and unmoved.mean() < _UNMOVED:
                break
        return self._even(self.priors, scores, density), latest


def resample(weights: Array, count: int, rng: np.random.Generator) -> Array:
    """Systematic resampling: indices of `count` particles, in proportion to their weights."""
    total = weights.cumsum()
    ends = np.floor(total / total[-1] * count + 0.999999 * rng.random()).astype(np.intp)
    return np.bincount(ends, minlength=count + 1)[:count].cumsum()


def _power(size: int) -> float:
    """The flattening that costs a quarter of the effective particles, were the posterior normal."""
    return max(0.5, 1 - np.sqrt(1 - 0.75 ** (2 / size)))


def _log_prior(scores: Array) -> Array:
    squares = scores**2
    return np.where(squares.max(0) < REACH**2, -0.5 * squares.sum(0), -np.inf)


def _shares(log_weight: Array) -> Array:
    weights = np.exp(log_weight - log_weight.max())
    return weights / weights.sum()


def _effective(log_weight: Array) -> float:
    shares = _shares(log_weight)
    return 1 / (shares @ shares) / len(shares)


def _bearable(log_weight: Array, change: Array, share: float) -> float:
    """Halve a share of a change until it leaves enough of the particles that it allows at all."""
    enough = 0.3 * _effective(np.where(change > -np.inf, log_weight, -np.inf))
    while _effective(log_weight + share * change) < enough:
        share /= 2
    return share
