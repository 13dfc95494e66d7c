"""Where a particle might move. Points are columns of prior scores."""

from dataclasses import dataclass
from math import lgamma, log, pi
from typing import Self

import numpy as np

from socialddm.design.fields import Array

_FREEDOM = 4
_FROM_PRIOR = 0.05


def step(points: Array, rng: np.random.Generator) -> Array:
    """Add part of the gap between two other points (ter Braak 2006), which suits any scale."""
    size, count = points.shape
    gaps = points.take(rng.integers(count, size=count), 1)
    gaps -= points.take(rng.integers(count, size=count), 1)
    return points + gaps * rng.uniform(0.1, 1.7 / np.sqrt(size), count)


@dataclass(frozen=True)
class Leap:
    """A fresh start: mostly from a Student t fitted to the points, sometimes from the prior."""

    centre: Array
    root: Array  # the Cholesky factor of the scale matrix
    prior_sd: float

    @classmethod
    def fitted(cls, points: Array, prior_sd: float) -> Self:
        """A few rounds of EM, so that stragglers do not blur the bulk."""
        points = points[:, :: max(1, points.shape[1] // 512)]
        size, count = points.shape
        weights = np.ones(count)
        for _ in range(4):
            weights /= weights.sum()
            centre = (points @ weights)[:, None]
            offsets = points - centre
            scale = (offsets * weights) @ offsets.T
            # If one particle alone survived, its copies have no spread to learn from.
            scale += np.eye(size) * (1e-9 * scale.trace() if scale.trace() > 1e-26 else 1e-4)
            leap = cls(centre, np.linalg.cholesky(scale), prior_sd)
            weights = 1 / (_FREEDOM + leap._distance(points))
        return leap

    def draw(self, count: int, rng: np.random.Generator) -> Array:
        normal = rng.standard_normal((len(self.centre), count))
        spread = np.sqrt(_FREEDOM / rng.chisquare(_FREEDOM, count))
        near = self.centre + self.root @ normal * spread
        return np.where(rng.random(count) < _FROM_PRIOR, self.prior_sd * normal, near)

    def log_density(self, points: Array) -> Array:
        # scipy.stats.multivariate_t would take longer than the rest of the move.
        size = len(self.centre)
        half = (_FREEDOM + size) / 2
        near = lgamma(half) - lgamma(_FREEDOM / 2) - size / 2 * log(_FREEDOM * pi)
        near += log(1 - _FROM_PRIOR) - np.log(self.root.diagonal()).sum()
        far = log(_FROM_PRIOR) - size / 2 * log(2 * pi * self.prior_sd**2)
        student = near - half * np.log(1 + self._distance(points) / _FREEDOM)
        prior = far - 0.5 * (points**2).sum(0) / self.prior_sd**2
        return student + np.log(1 + np.exp((prior - student).clip(-40, 700)))

    def _distance(self, points: Array) -> Array:
        return ((np.linalg.inv(self.root) @ (points - self.centre)) ** 2).sum(0)
