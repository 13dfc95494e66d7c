"""Whether a parameter might be at its limit for everyone, as a reward bias of 0 would be.

No interval on a log or logit scale can reach a limit. So where an estimate lies near one, we refit
with everyone held there, and see how much evidence is lost.
"""

from dataclasses import replace

import numpy as np
from scipy.special import chdtri, expit

from socialddm.likelihood.pooling.crowd import Crowd
from socialddm.likelihood.pooling.hierarchy import Hierarchy, settle
from socialddm.likelihood.pooling.links import Link
from socialddm.likelihood.pooling.posteriors import moments

_NEAR = 8  # standard errors, in natural units
_TOLERATED = chdtri(2, 0.05) / 2  # a mean and a spread are given up


def limits_reached(crowd: Crowd, found: Hierarchy, allowed: list[bool]) -> np.ndarray:
    """Cells x free coefficients: the limit that the data cannot rule out, or NaN."""
    reached = np.full(found.mean.shape, np.nan)
    for j, link in enumerate(found.links.each):
        if link.name == "identity" or not allowed[j]:
            continue
        error = np.sqrt([slope.covariance[j, j] for slope in found.slopes])
        informed = np.bincount(found.cell, found.beliefs.informed[:, j]) > 0
        for limit, side in ((link.low, -1), (link.high, 1)):
            closeness = expit(side * link.linked(found.mean[:, j])) if link.name == "logit" else 1
            near = informed & (closeness >= 0.5) & (error * closeness * _NEAR > 1)
            if np.isfinite(limit) and near.any():
                reached[near & (_loss(crowd, found, j, limit, near) < _TOLERATED), j] = limit
    return reached


def _loss(crowd: Crowd, found: Hierarchy, j: int, limit: float, near: np.ndarray) -> np.ndarray:
    """The log evidence that each cell loses when coefficient j is held at a limit."""
    each = [*found.links.each]
    each[j] = Link(-np.inf, np.inf, origin=limit, unit=0.0)
    crowd = crowd.under(replace(found.links, each=each))
    beliefs = found.beliefs._replace(informed=found.beliefs.informed & (np.arange(len(each)) != j))
    beliefs = beliefs.guessing(beliefs.centre, beliefs.covariance)
    held = crowd.map(moments, beliefs, found.draws)
    loss = np.bincount(found.cell, found.moments.log_evidence - held.log_evidence)
    # Refitting the other parameters may win back a modest loss.
    if (near & (loss > _TOLERATED) & (loss < 15 + np.bincount(found.cell) / 10)).any():
        held = settle(crowd, found.cell, beliefs, found.draws, 0.3, held).moments
        refitted = np.bincount(found.cell, found.moments.log_evidence - held.log_evidence)
        loss = np.minimum(loss, refitted)
    return loss
