"""The scales on which people's coefficients are taken to be normally distributed."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import logit

from socialddm.likelihood.scoring.problem import Problem
from socialddm.likelihood.scoring.space import Space

_FARTHEST = 30.0  # on a log or logit scale; beyond it, a value would round to its limit


class Link(NamedTuple):
    """Logit between two limits, log beside one, and otherwise the identity.

    The fit works in *standard* units, `(linked - origin) / unit`, which follow the data's scale,
    so that one prior serves every coefficient.
    """

    low: float
    high: float
    origin: float = 0.0
    unit: float = 1.0

    @property
    def name(self) -> str:
        return ("identity", "log", "logit")[np.isfinite([self.low, self.high]).sum()]

    def linked(self, standard: np.ndarray) -> np.ndarray:
        return self.origin + self.unit * standard

    def natural(self, standard: np.ndarray) -> np.ndarray:
        if self.name == "identity":
            return self.linked(standard)
        linked = self.linked(np.clip(standard, -_FARTHEST, _FARTHEST))
        if self.name == "logit":
            return self.low + (self.high - self.low) / (1 + np.exp(-linked))
        return self.low + np.exp(linked) if np.isfinite(self.low) else self.high - np.exp(-linked)


@dataclass(frozen=True)
class Links:
    """A link for each free coefficient."""

    each: list[Link]
    space: Space

    def coefficients(self, standard: np.ndarray) -> np.ndarray:
        """All the coefficients, given the free ones in standard units along the last axis."""
        natural = [link.natural(standard[..., j]) for j, link in enumerate(self.each)]
        return self.space.completed(np.stack(natural, axis=-1))


def links_of(problem: Problem, space: Space) -> Links:
    """Each link follows from the legal values, and its origin from where a search would look."""
    low, high = (np.median(bounds, axis=0, keepdims=True) for bounds in (space.low, space.high))
    typical = replace(space, low=low, high=high)
    cube = np.tile([[0.25], [0.5], [0.75]], (1, 1, len(space.free)))
    quartiles = typical.centred(np.zeros(1, int), cube)[0].T
    given, each = problem.options.bounds, []
    for j, (lower, middle, upper) in enumerate(quartiles):
        term, bounds = problem.terms[space.free[j]], (low[0, j], high[0, j])
        if term.name in given or (
            not term.slope and (term.parameter in given or term.kind.unit == "value")
        ):
            link = Link(*bounds)
        else:
            link = Link(-np.inf, np.inf) if term.slope else Link(term.kind.low, term.kind.high)
        if link.name == "identity":
            link = link._replace(origin=middle, unit=(upper - lower) / 2)
        elif link.name == "log":
            above = np.isfinite(link.low)
            origin = np.log(middle - link.low) if above else -np.log(link.high - middle)
            link = link._replace(origin=origin)
        elif (link.low, link.high) != bounds:
            link = link._replace(origin=logit((middle - link.low) / (link.high - link.low)))
        each.append(link)
    return Links(each, typical)
