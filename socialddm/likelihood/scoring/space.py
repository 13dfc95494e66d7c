"""Where a fit looks: the unit cube, warped onto each free coefficient's bounds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from socialddm.core.errors import InputError, unknown
from socialddm.likelihood.scoring.terms import Term


@dataclass(frozen=True)
class Space:
    """Bounds are units x free coefficients. A point is even in asinh(coefficient / knee)."""

    names: list[str]  # of the free coefficients
    free: np.ndarray  # their places among all the coefficients
    fixed: np.ndarray  # all the coefficients, with 0 for the free ones
    low: np.ndarray
    high: np.ndarray
    knee: np.ndarray
    # Where there are slopes, bases are searched at the covariates' means. This moves them to 0.
    uncentre: np.ndarray
    moves: list[str]  # the parameter that each free coefficient sets, or "" for a slope

    def centred(self, units: np.ndarray, points: np.ndarray) -> np.ndarray:
        """The free coefficients at points of the cube (units x ... x free), before `uncentre`."""
        low, high = (
            x[units].reshape(len(units), *[1] * (points.ndim - 2), -1)
            for x in (self.low, self.high)
        )
        start, end = np.arcsinh(low / self.knee), np.arcsinh(high / self.knee)
        inside = self.knee * np.sinh(start + points * (end - start))
        return np.where(points <= 0, low, np.where(points >= 1, high, inside))

    def coefficients(self, units: np.ndarray, points: np.ndarray) -> np.ndarray:
        """All the coefficients at points of the cube."""
        return self.completed(self.centred(units, points))

    def completed(self, centred: np.ndarray) -> np.ndarray:
        """All the coefficients, given the free ones before `uncentre`."""
        whole = np.empty((*centred.shape[:-1], len(self.fixed)))
        whole[:] = self.fixed
        whole[..., self.free] = centred @ self.uncentre.T if self._has_slopes else centred
        return whole

    def jacobian(self, units: np.ndarray, points: np.ndarray) -> np.ndarray:
        """How each free coefficient changes with each coordinate: units x free x free."""
        width = np.arcsinh(self.high[units] / self.knee) - np.arcsinh(self.low[units] / self.knee)
        return self.uncentre * (width * np.hypot(self.knee, self.centred(units, points)))[:, None]

    def part(self, units: range) -> "Space":
        return replace(self, low=self.low[units], high=self.high[units])

    @property
    def _has_slopes(self) -> bool:
        return bool(np.count_nonzero(self.uncentre) > len(self.free))


def fixed_values(
    terms: Sequence[Term], fixed: Mapping[str, float], free: Sequence[str]
) -> dict[str, float]:
    """The coefficients that are not fitted. Naming a parameter covers it at all its levels."""
    known = dict.fromkeys(name for term in terms for name in (term.parameter, term.name))
    for name in (*fixed, *free):
        if name not in known:
            raise unknown("parameter", name, known)
        if name in fixed and name in free:
            raise InputError(f"{name} cannot be both fixed and free.")
    moved = {term.parameter for term in terms if term.covariate is not None}
    values = {}
    for term in terms:
        names = [term.name] if term.slope else [term.name, term.parameter]
        given = next((fixed[name] for name in names if name in fixed), None)
        if given is not None:
            if np.ndim(given):
                raise InputError(f"{term.name} must be fixed at one number, not {given!r}.")
            term.check(given)
            values[term.name] = float(given)
        elif not (term.kind.free or term.parameter in moved or set(names) & set(free)):
            values[term.name] = float(term.kind.default or 0)
    return values


def space_of(
    terms: Sequence[Term],
    fixed: Mapping[str, float],
    scales: Mapping[str, tuple[float, np.ndarray | float]],
    bounds: Mapping[str, tuple[float, float]],
    units: int,
) -> Space:
    """`scales` gives each kind of unit its zero and its size, which may differ between units."""
    free = [term for term in terms if term.name not in fixed]
    for name in bounds:
        if name not in {n for term in free for n in (term.name, term.parameter)}:
            raise unknown("free parameter", name, [term.name for term in free])
    low, high = np.empty((2, units, len(free)))
    knee, uncentre = np.empty(len(free)), np.eye(len(free))
    for j, term in enumerate(free):
        zero, size = scales.get(f"{term.kind.unit} of {term.name}") or scales[term.kind.unit]
        low[:, j], high[:, j] = (zero + size * bound for bound in term.kind.search_bounds)
        span = (high[:, j] - low[:, j]).max()
        knee[j] = min(term.kind.knee * np.max(size), 100 * span)
        if term.slope and term.covariate is not None:
            spread = 2 * np.nanstd(term.covariate) or 1.0
            low[:, j], high[:, j], knee[j] = (
                -span / spread,
                span / spread,
                min(knee[j], span / 20) / spread,
            )
            for i, base in enumerate(free):
                if base.parameter == term.parameter and not base.slope:
                    uncentre[i, j] = -np.nanmean(term.covariate)
        given = bounds.get(term.name, None if term.slope else bounds.get(term.parameter))
        if given is not None:
            if np.shape(given) != (2,) or not given[0] < given[1]:
                raise InputError(
                    f"The bounds of {term.name} are a pair, low then high, not {given!r}."
                )
            term.check(given)
            low[:, j], high[:, j] = given
    places = np.array([at for at, term in enumerate(terms) if term.name not in fixed], int)
    constants = np.array([fixed.get(term.name, 0.0) for term in terms])
    moves = ["" if term.slope else term.parameter for term in free]
    return Space([term.name for term in free], places, constants, low, high, knee, uncentre, moves)
