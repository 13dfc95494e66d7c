"""The Mills ratio without branches or library calls, so that loops over it vectorise."""

import math

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial
from scipy.special import erfcx

from socialddm.core.maths import fused


def _scaled_mills_ratio(y: np.ndarray) -> np.ndarray:
    x = 5 * (1 + y) / (1 - y)
    return (x + 5) * math.sqrt(math.pi / 2) * erfcx(x / math.sqrt(2))


_MILLS: tuple[float, ...] = tuple(
    map(float, Chebyshev.interpolate(_scaled_mills_ratio, 21).convert(kind=Polynomial).coef)
)


@fused
def mills_ratio(x: float) -> float:
    """The normal's upper tail over its density, for x ≥ 0."""
    scale = 1.0 / (x + 5.0)
    y = (x - 5.0) * scale
    even = odd = 0.0
    for n in range(20, -1, -2):
        even = even * (y * y) + _MILLS[n]
        odd = odd * (y * y) + _MILLS[n + 1]
    return (even + y * odd) * scale
