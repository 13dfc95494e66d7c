"""Functions that a kernel can run on many lanes at once.

A call to the C library stops a loop from being vectorised. In kernels, `exp` and `log` are
polynomials without branches, good to a few units in the last place. In Python they are the
library's own, but return infinities as kernels do, rather than raise.
"""

import math
from typing import Any

import numpy as np
from numba.extending import overload, register_jitable

from socialddm.core.compiled import formula

_OPTIONS: Any = {"forceinline": True, "error_model": "numpy", "fastmath": {"contract"}}
_LN2_HIGH, _LN2_LOW = 0.6931471803691238, 1.9082149292705877e-10
_ROUNDER = 1.5 * 2.0**52  # adding it leaves the nearest integer in the low bits
_E = tuple(1 / math.factorial(n) for n in range(14))
_L = tuple(2 / (2 * n + 1) for n in range(11))
_SQRT_HALF_BITS = 0x3FE6A09E667F3BCD
_SINE = tuple((-1) ** n * math.pi ** (2 * n + 1) / math.factorial(2 * n + 1) for n in range(10))

# Formulas whose sums may be fused and reordered, without which a sum cannot be vectorised.
_reordered = register_jitable(
    forceinline=True, error_model="numpy", _nrt=False, fastmath={"contract", "reassoc"}
)
fused = register_jitable(forceinline=True, error_model="numpy", _nrt=False, fastmath={"contract"})


def exp(x: float) -> float:
    """e to the x. In a kernel, results below 1e-307 are 0."""
    return math.inf if x > 709.0 else math.exp(x)


def log(x: float) -> float:
    """The natural logarithm."""
    return math.log(x) if x > 0 else -math.inf if x == 0 else math.nan


@formula
def log_add(x: float, y: float) -> float:
    """log(exp(x) + exp(y)), without overflow."""
    top = max(x, y)
    return top + log(1.0 + exp(-abs(x - y))) if top > -math.inf else top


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


@overload(exp, jit_options=_OPTIONS)
def _exp(x):  # type: ignore[no-untyped-def]
    def polynomial(x):  # type: ignore[no-untyped-def]
        shifted = x * (1 / math.log(2.0)) + _ROUNDER
        power = shifted - _ROUNDER
        r = x - power * _LN2_HIGH - power * _LN2_LOW
        r2 = r * r
        r4 = r2 * r2
        low = _E[2] + r * _E[3] + r2 * (_E[4] + r * _E[5])
        middle = _E[6] + r * _E[7] + r2 * (_E[8] + r * _E[9])
        high = _E[10] + r * _E[11] + r2 * (_E[12] + r * _E[13])
        series = 1.0 + (r + r2 * (low + r4 * (middle + r4 * high)))
        scale = np.int64((np.float64(shifted).view(np.int64) + 1023) << 52).view(np.float64)
        return 0.0 if x < -708.0 else math.inf if x > 709.0 else series * scale

    return polynomial


@overload(log, jit_options=_OPTIONS)
def _log(x):  # type: ignore[no-untyped-def]
    def polynomial(x):  # type: ignore[no-untyped-def]
        tiny = x < 1e-300
        bits = np.float64(x * (2.0**64 if tiny else 1.0)).view(np.int64)
        exponent = (bits - _SQRT_HALF_BITS) >> 52
        mantissa = np.int64(bits - (exponent << 52)).view(np.float64)
        power = np.int32(exponent) - (64.0 if tiny else 0.0)
        s = (mantissa - 1.0) / (mantissa + 1.0)
        z = s * s
        z2 = z * z
        z4 = z2 * z2
        low = _L[1] + z * _L[2] + z2 * (_L[3] + z * _L[4])
        middle = _L[5] + z * _L[6] + z2 * (_L[7] + z * _L[8])
        series = 2.0 * s + s * z * (low + z4 * (middle + z4 * (_L[9] + z * _L[10])))
        result = power * _LN2_HIGH + (series + power * _LN2_LOW)
        edge = -math.inf if x == 0 else math.inf if x > 0 else math.nan
        return result if (x > 0) & (x < math.inf) else edge

    return polynomial
