"""Special functions without branches or library calls, so that loops over them vectorise."""

import math

import numpy as np
from numba.extending import register_jitable
from numpy.polynomial import Chebyshev, Polynomial
from scipy.special import erfcx

# Formulas whose sums may be fused and reordered, without which a sum cannot be vectorised.
_reordered = register_jitable(
    forceinline=True, error_model="numpy", _nrt=False, fastmath={"contract", "reassoc"}
)
fused = register_jitable(forceinline=True, error_model="numpy", _nrt=False, fastmath={"contract"})


def _scaled_mills_ratio(y: np.ndarray) -> np.ndarray:
    x = 5 * (1 + y) / (1 - y)
    return (x + 5) * math.sqrt(math.pi / 2) * erfcx(x / math.sqrt(2))


_SINE = tuple((-1) ** n * math.pi ** (2 * n + 1) / math.factorial(2 * n + 1) for n in range(10))
_MILLS: tuple[float, ...] = tuple(
    map(float, Chebyshev.interpolate(_scaled_mills_ratio, 21).convert(kind=Polynomial).coef)
)


@_reordered
def accumulate(total: float, term: float) -> float:
    """total + term, in a loop whose order does not matter."""
    return total + term


@fused
def sin_pi(x: float) -> float:
    """sin(πx) for |x| ≤ 1/2."""
    total = 0.0
    for n in range(9, -1, -1):
        total = total * (x * x) + _SINE[n]
    return x * total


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
