"""Independent priors, as maps from standard normal scores to parameter values.

Particles move among the scores, where every prior is the same bell and no step leaves the support.
"""

import warnings
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from scipy import stats
from scipy.special import ndtr

from socialddm.core.errors import InputError
from socialddm.design.fields import Array

REACH = 12.0  # in prior standard deviations; the mass beyond is 1e-33
_STEPS = 128  # knots to a standard deviation
_KNOTS = np.arange(-REACH * _STEPS, REACH * _STEPS + 2) / _STEPS


class Priors:
    """Priors by name. SciPy's quantile functions are slow, so each is tabulated once."""

    def __init__(self, priors: Mapping[str, Any]) -> None:
        if not isinstance(priors, Mapping) or not priors:
            raise InputError("priors must name a distribution, as in {'slope': stats.norm(0, 1)}.")
        self.names = list(priors)
        self._maps = [_score_map(name, prior) for name, prior in priors.items()]

    def values(self, scores: Array) -> Array:
        """The parameter values at some scores. Both have a row for each parameter."""
        scores = np.clip(scores, -REACH, REACH)
        return np.array([value_of(row) for value_of, row in zip(self._maps, scores, strict=True)])

    def landmarks(self) -> Array:
        """Each parameter at its median, and one prior standard deviation to either side."""
        return self.values(np.tile([-1.0, 0.0, 1.0], (len(self.names), 1)))


def _score_map(name: str, prior: Any) -> Callable[[Array], Array]:
    knots = _quantiles(name, prior)
    if isinstance(getattr(prior, "dist", prior), stats.rv_discrete) or _has_mass(prior, knots):
        return lambda scores: knots[np.rint((scores + REACH) * _STEPS).astype(np.intp)]
    slopes = np.diff(knots)

    def interpolate(scores: Array) -> Array:
        position = (scores + REACH) * _STEPS
        below = position.astype(np.intp)
        return knots[below] + (position - below) * slopes[below]

    return interpolate


def _has_mass(prior: Any, knots: Array) -> bool:
    return hasattr(prior, "pmf") and bool(prior.pmf(knots[len(knots) // 2]) > 0)


def _quantiles(name: str, prior: Any) -> Array:
    methods = ("icdf", "iccdf") if hasattr(prior, "icdf") else ("ppf", "isf")
    tail = ndtr(-np.abs(_KNOTS))
    try:
        with warnings.catch_warnings(action="ignore"):  # far tails may fail, and are cut below
            lower = getattr(prior, methods[0])(tail[_KNOTS <= 0])
            upper = getattr(prior, methods[1])(tail[_KNOTS > 0])
    except (AttributeError, TypeError, ValueError):
        raise InputError(
            f"The prior of '{name}' must be a scipy.stats distribution of one variable, such as "
            f"stats.norm(0, 1), not {prior!r}. Put a known value in `fixed`."
        ) from None
    knots = np.concatenate([lower, upper]).astype(float)
    low, high = prior.support()
    # A value that rounds onto an end of the support could divide by zero in the user's function.
    usable = np.isfinite(knots) & ((knots > low) & (knots < high) | _has_mass(prior, knots))
    if not usable[len(knots) // 2]:
        raise InputError(f"The prior of '{name}' has no median. Check its arguments.")
    kept = np.flatnonzero(usable)
    return knots[kept[np.searchsorted(kept, np.arange(len(knots))).clip(max=len(kept) - 1)]]
