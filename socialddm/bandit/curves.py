"""The history-dependent games' reward curves, against the allocation y to arm A.

The tasks are those of Nedic, Tomlin, Holmes, Prentice and Cohen, and of Egelman, Person and
Montague. The curves are our reconstruction.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from socialddm.core.errors import InputError

Curve = Callable[[Any], Any] | Sequence[tuple[float, float]]  # a function of y, or knots


def _gaussian(centre: float) -> Curve:
    return lambda y: (np.exp(-((y - centre) ** 2) / 0.08) + 0.3) / 1.3


CURVES: dict[str, tuple[Curve, Curve]] = {
    "converging_gaussians": (_gaussian(0.4), _gaussian(0.6)),
    "diverging_gaussians": (_gaussian(0.6), _gaussian(0.4)),
    "simple_rising_optimum": (
        [(0, 0.7), (0.25, 0.5), (0.5, 0.15), (1, 1)],
        [(0, 0.3), (0.25, 0.5), (0.5, 0.35), (1, 0.5)],
    ),
    "complex_rising_optimum": (
        [(0, 0.7), (0.25, 0.5), (0.5, 0.15), (0.75, 0.9), (1, 0.4)],
        [(0, 0.3), (0.25, 0.5), (0.5, 0.35), (0.75, 0.8), (1, 0.9)],
    ),
    "egelman_rising_optimum": (
        [(0, 0.7), (0.25, 0.45), (0.5, 0.15), (1, 0.85)],
        [(0, 0.25), (0.25, 0.45), (1, 1)],
    ),
    "matching_shoulders": ([(0, 0.6), (1, 0.1)], [(0, 0), (1, 1)]),
}


def checked_curve(curve: Any) -> Curve:
    """A user's function as it is, or their knots as pairs of numbers."""
    if callable(curve):
        try:
            finite = np.isfinite(heights(curve, np.linspace(0, 1, 21))).all()
        except Exception as error:
            raise InputError(f"this function fails between y = 0 and 1: {error}") from None
        if not finite:
            raise InputError("this function must give a finite reward for every y from 0 to 1.")
        return curve
    try:
        knots = [(float(y), float(reward)) for y, reward in curve]
    except (TypeError, ValueError):
        raise InputError(
            "give a curve as [y, reward] knots, such as [[0, 0.7], [1, 0.2]]."
        ) from None
    places = [y for y, _ in knots]
    rising = places[:1] == [0] and places[-1] == 1 and (np.diff(places) > 0).all()
    if not (rising and np.isfinite(knots).all()):
        raise InputError("the knots must be finite, with y rising from 0 to 1.")
    return knots


def heights(curve: Curve, allocations: np.ndarray) -> np.ndarray:
    """A curve's reward at each allocation."""
    if callable(curve):
        return np.array([curve(float(y)) for y in allocations], float)
    return np.interp(allocations, *np.transpose(curve))
