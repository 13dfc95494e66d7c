"""Each unit's posterior under a normal prior, by adaptive importance sampling.

With a few dozen trials these posteriors are far from normal, so a normal *guess* only says where to
draw. Half of the draws come from it, a quarter from a wider copy, and a quarter from the prior,
which keeps the weights bounded. The error that the same draws make on the guess is known exactly,
and is subtracted. That is what lets spreads near 0 be estimated.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import logit, ndtri

from socialddm.core.draws import derive, root
from socialddm.likelihood.maximising.search import Effort, maximise
from socialddm.likelihood.pooling.links import Links
from socialddm.likelihood.scoring.surface import Surface

IMPOSSIBLE = -1e200  # stands for a log-likelihood of minus infinity
_BITS = 16
_DRAWS_AT_ONCE = 2**15
_RETRIES = (2, 4, 8)  # times as many draws, for a unit whose weights are too uneven


class Beliefs(NamedTuple):
    """A row for each unit, in standard units. `centre` and `covariance` are the guess."""

    number: np.ndarray  # it picks the unit's draws
    informed: np.ndarray  # whether each coefficient acts on the unit's trials
    mean: np.ndarray  # of the prior
    spread: np.ndarray
    centre: np.ndarray  # as z, the distance from the mean in spreads
    covariance: np.ndarray

    def rows(self, which: np.ndarray | slice) -> "Beliefs":
        return Beliefs(*(part[which] for part in self))

    def under(self, mean: np.ndarray, spread: np.ndarray) -> "Beliefs":
        """The guesses under another prior, were each likelihood normal."""
        ratio, eye = spread / self.spread, np.eye(mean.shape[1])
        likelihood = (np.linalg.inv(self.covariance) - eye) * outer(ratio)
        covariance = inverse(likelihood + eye, 0.3)
        centre = (self.mean + self.spread * self.centre - mean) / spread
        centre += np.einsum("nij,nj->ni", covariance, ratio * self.centre - centre)
        return self._replace(mean=mean, spread=spread).guessing(centre, covariance)

    def guessing(self, centre: np.ndarray, covariance: np.ndarray) -> "Beliefs":
        """With new guesses. Where the data say nothing, the guess is the prior."""
        covariance = np.where(outer(self.informed), covariance, np.eye(centre.shape[1]))
        return self._replace(centre=centre * self.informed, covariance=covariance)


class Moments(NamedTuple):
    """A row for each unit. The moments are those of z followed by z²."""

    log_evidence: np.ndarray
    effective_draws: np.ndarray
    mean: np.ndarray
    covariance: np.ndarray
    noise: np.ndarray  # the sampling variance of `mean`, at most
    errors: np.ndarray  # posterior standard deviations, in natural units
    next_centre: np.ndarray
    next_covariance: np.ndarray

    def rows(self, which: np.ndarray) -> "Moments":
        return Moments(*(part[which] for part in self))


class Sample(NamedTuple):
    z: np.ndarray  # units x coefficients x draws
    coefficients: np.ndarray  # units x draws x all coefficients
    weights: np.ndarray
    guess_weights: np.ndarray  # as if the guess were the posterior
    log_evidence: np.ndarray


def first_guesses(surface: Surface, links: Links, prior: Beliefs) -> Beliefs:
    """Laplace's approximation at each posterior's peak, and which coefficients the data inform."""
    everyone, count = np.arange(len(surface)), prior.mean.shape[1]

    def likelihood(units: np.ndarray, z: np.ndarray) -> np.ndarray:
        standard = prior.mean[units, None] + prior.spread[units, None] * z
        return surface(units, links.coefficients(standard))

    def posterior(units: np.ndarray, points: np.ndarray) -> np.ndarray:
        z = logit(np.clip(points, 1e-6, 1 - 1e-6))
        return likelihood(units, z) - 0.5 * (z**2).sum(axis=2)

    # A long record makes peaks too narrow for later draws to stumble on.
    starts = 4 if surface.model.learns and surface.lengths.max() > 300 else 1
    peak = maximise(posterior, len(everyone), count, Effort(64 * starts, (starts,)))
    point = np.clip(peak.point, 1e-4, 1 - 1e-4)
    probes = np.vstack([np.zeros(count), np.eye(count), -np.eye(count)])
    heights = likelihood(everyone, logit(point)[:, None] + probes)
    idle = np.isclose(heights[:, 1:], heights[:, :1], rtol=0, atol=1e-10)
    prior = prior._replace(informed=~idle.reshape(-1, 2, count).all(axis=1))
    return prior.guessing(logit(point), inverse(-peak.hessian * outer(point * (1 - point)), 1.0))


def moments(surface: Surface, links: Links, beliefs: Beliefs, draws: int) -> Moments:
    """The posterior moments of every unit."""

    def of(units: np.ndarray, beliefs: Beliefs, draws: int) -> Moments:
        blocks = np.array_split(units, min(len(units), -(-len(units) * draws // _DRAWS_AT_ONCE)))
        found = (
            _summary(sample(surface, links, block, beliefs, draws), beliefs.rows(block), links)
            for block in blocks
        )
        return Moments(*map(np.concatenate, zip(*found, strict=True)))

    found = of(np.arange(len(surface)), beliefs, draws)
    for factor in _RETRIES:
        poor = np.flatnonzero(found.effective_draws < max(draws / 16, 20))
        if not len(poor):
            break
        beliefs = beliefs.guessing(found.next_centre, found.next_covariance)
        for kept, new in zip(found, of(poor, beliefs, factor * draws), strict=True):
            kept[poor] = new
    return found


def sample(
    surface: Surface, links: Links, units: np.ndarray, beliefs: Beliefs, draws: int
) -> Sample:
    """Weighted draws from some units' posteriors."""
    beliefs = beliefs.rows(units)
    count, centre = beliefs.mean.shape[1], beliefs.centre[:, :, None]
    factor, wider = np.linalg.cholesky(beliefs.covariance), 1 + 1.3 / np.sqrt(count)
    z, half, most = _normals(beliefs.number, count, draws), draws // 2, 3 * draws // 4
    z[..., half:most] *= wider
    z[..., :most] = centre + factor @ z[..., :most]
    distance = _squares(np.linalg.inv(factor) @ (z - centre))
    volume = np.log(np.diagonal(factor, axis1=1, axis2=2)).sum(axis=1, keepdims=True)
    prior, guess = -0.5 * _squares(z), -0.5 * distance - volume
    wide = -0.5 * distance / wider**2 - volume - count * np.log(wider)
    top = np.maximum(prior, wide)
    drawn = top + np.log((2 * np.exp(guess - top) + np.exp(wide - top) + np.exp(prior - top)) / 4)
    standard = beliefs.mean[:, :, None] + beliefs.spread[:, :, None] * z
    coefficients = links.coefficients(standard.transpose(0, 2, 1))
    likelihood = np.maximum(surface(units, coefficients), IMPOSSIBLE)
    weights, log_total = _normalised(likelihood + prior - drawn)
    guess_weights, log_one = _normalised(guess - drawn)
    return Sample(z, coefficients, weights, guess_weights, log_total - log_one)


def outer(rows: np.ndarray) -> np.ndarray:
    """Each row's outer product with itself."""
    return rows[..., :, None] * rows[..., None, :]


def inverse(matrices: np.ndarray, least: float) -> np.ndarray:
    """The inverses of symmetric matrices, with their eigenvalues first raised to `least`."""
    values, axes = np.linalg.eigh(matrices)
    return axes / np.clip(values, least, 1e12)[..., None, :] @ axes.swapaxes(-1, -2)


def _summary(drawn: Sample, beliefs: Beliefs, links: Links) -> Moments:
    count, centre, guess = drawn.z.shape[1], beliefs.centre, beliefs.covariance
    both = np.concatenate([drawn.z, drawn.z**2], axis=1)
    guess_mean, guess_covariance, _ = _weighted(both, drawn.guess_weights)
    mean, covariance, deviations = _weighted(both, drawn.weights)
    noise = (deviations**2 @ (drawn.weights - drawn.guess_weights)[:, :, None] ** 2)[..., 0]
    effective = 1 / (drawn.weights**2).sum(axis=1)

    plain = covariance[:, :count, :count].copy()

    mixed = 2 * guess * centre[:, None]
    squares = 2 * guess**2 + 4 * guess * outer(centre)
    mean += np.hstack([centre, centre**2 + np.diagonal(guess, axis1=1, axis2=2)]) - guess_mean
    covariance += np.block([[guess, mixed], [mixed.swapaxes(1, 2), squares]]) - guess_covariance

    aim = covariance[:, :count, :count]
    aim = np.where(np.linalg.eigvalsh(aim - plain / 2)[:, :1, None] > -1e-12, aim, plain)
    trust = (effective / (effective + 2 * count))[:, None]
    next_centre = centre + np.sqrt(trust) * (mean[:, :count] - centre)
    next_covariance = guess + trust[:, None] * (aim - guess)
    next_covariance += (1 - trust[:, None]) * outer(next_centre - centre)
    natural = _weighted(drawn.coefficients.swapaxes(1, 2)[:, links.space.free], drawn.weights)[1]
    errors = np.sqrt(np.diagonal(natural, axis1=1, axis2=2))
    return Moments(
        drawn.log_evidence, effective, mean, covariance, noise, errors, next_centre, next_covariance
    )


def _weighted(values: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, ...]:
    mean = values @ weights[:, :, None]
    deviations = values - mean
    return mean[..., 0], deviations * weights[:, None] @ deviations.swapaxes(1, 2), deviations


def _squares(z: np.ndarray) -> np.ndarray:
    return np.einsum("njs,njs->ns", z, z)


def _normalised(logs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    top = logs.max(axis=1, keepdims=True)
    weights = np.exp(np.maximum(logs - top, -100))  # smaller ones are slow to multiply
    total = weights.sum(axis=1, keepdims=True)
    return weights / total, (top + np.log(total))[:, 0]


def _normals(numbers: np.ndarray, count: int, draws: int) -> np.ndarray:
    """One set of Sobol points, with a digital shift of its own for each unit."""
    shifts = derive(derive(root(0), numbers[:, None]), np.arange(count)) >> (64 - _BITS)
    return _quantiles()[_sobol(count, draws) ^ shifts.astype(np.int64)[:, :, None]]


@cache
def _sobol(count: int, draws: int) -> np.ndarray:
    from scipy.stats import qmc  # slow to import

    return (qmc.Sobol(count, rng=0).random(draws).T * 2**_BITS).astype(np.int64, order="C")


@cache
def _quantiles() -> np.ndarray:
    return ndtri((np.arange(2**_BITS) + 0.5) / 2**_BITS)
