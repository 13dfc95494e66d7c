"""Check what users pass to the diffusion functions, and lay it out for kernels."""

import math
import secrets
from collections.abc import Callable
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from socialddm.core.draws import Key, root
from socialddm.core.errors import InputError, listed

Numbers = Any  # a float, or an array of floats
Limit = tuple[Callable[[Numbers], Any], str]

BOUNDS = ("lower", "upper")
NAMES = ("v", "a", "z", "t0", "sv", "sz", "st0", "s")

FINITE: Limit = (lambda x: abs(x) < 1e30, "a finite number, smaller than 1e30")
POSITIVE: Limit = (lambda x: (x > 1e-30) & (x < 1e30), "above 0 and finite")
NOT_NEGATIVE: Limit = (lambda x: (x >= 0) & (x < 1e30), "0 or more, and finite")
_START: Limit = (lambda x: (x > 1e-30) & (x < 1), "between 0 and 1, as it is relative to a")
_LIMITS = (FINITE, POSITIVE, _START, *[NOT_NEGATIVE] * 4, POSITIVE)


def numbers(name: str, value: ArrayLike, limit: Limit | None = None) -> Numbers:
    """A float or an array of floats, all within a limit."""
    try:
        found = float(value) if isinstance(value, float | int) else np.asarray(value, dtype=float)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{name} must be a number or numbers, not {value!r:.60}.") from None
    if limit is not None:
        _require(limit[0](found), found, f"{name} must be {limit[1]}")
    return found


def number(name: str, value: Any, limit: Limit = FINITE) -> float:
    """One float within a limit."""
    found = numbers(name, value, limit)
    if np.ndim(found):
        raise InputError(f"{name} must be a single number here.")
    return float(found)


def parameters(*values: ArrayLike) -> list[Numbers]:
    """The eight parameters, in the order of NAMES, if they are possible."""
    found = list(map(numbers, NAMES, values, _LIMITS))
    z, sz = found[2], found[5]
    if not isinstance(sz, float) or sz > 0:
        common_shape(z=z, sz=sz)
        fits = sz <= 2.000000000001 * np.minimum(z, 1 - z)
        rule = "sz, a full width relative to a, must keep z ± sz/2 between 0 and 1"
        _require(fits, sz, rule)
    return found


def is_upper(choice: Any) -> Numbers:
    """1.0 for the upper bound, 0.0 for the lower, and NaN for a missed trial."""
    sides = {"upper": 1.0, "lower": 0.0, 1: 1.0, 0: 0.0, -1: 0.0}
    if isinstance(choice, str) and choice in sides:
        return sides[choice]
    if isinstance(getattr(choice, "dtype", None), pd.CategoricalDtype):
        categorical = pd.Categorical(choice)
        codes, labels = categorical.codes, categorical.categories.tolist()
    else:
        array = np.asarray(choice, dtype=None if hasattr(choice, "dtype") else object)
        if array.dtype == bool:
            return array.astype(float)
        if array.dtype.kind == "U" and ((upper := array == "upper") | (array == "lower")).all():
            return upper.astype(float)
        codes, uniques = pd.factorize(array.ravel())
        codes, labels = codes.reshape(array.shape), uniques.tolist()
    for code, label in enumerate(labels):
        if label not in sides and (codes == code).any():
            raise InputError(
                f"choice must be 'upper' or 'lower' (or True or False), not {label!r}."
            )
    return np.array([*(sides.get(label, math.nan) for label in labels), math.nan]).take(codes)


def common_shape(**arguments: Numbers) -> tuple[int, ...]:
    """The shape to which the arguments broadcast."""
    shapes = {name: x.shape for name, x in arguments.items() if not isinstance(x, float)}
    try:
        return np.broadcast_shapes(*set(shapes.values()))
    except ValueError:
        sizes = listed(f"{name} has shape {shape}" for name, shape in shapes.items() if shape)
        raise InputError(f"These arguments do not broadcast together: {sizes}.") from None


def columns(values: list[Numbers], shape: tuple[int, ...]) -> tuple[np.ndarray, ...]:
    """Flat arrays, of one element or of all, and all of one type so that kernels compile once."""
    flat = []
    for value in values:
        array = np.asarray(value)
        if array.size != 1 and array.shape != shape:
            array = np.broadcast_to(array, shape)
        array = array.ravel()
        array.setflags(write=False)
        flat.append(array)
    return tuple(flat)


def count(name: str, value: Any, most: int = 10**9) -> int:
    """A whole number of things, which may be written as 1e6."""
    whole = isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
    if not whole or not 0 <= value <= most:
        raise InputError(f"{name} must be a whole number from 0 to {most:,}, not {value!r:.60}.")
    return int(value)


def seed_key(seed: int | None) -> Key:
    """The key of a seed, or a fresh one."""
    return root(secrets.randbits(63) if seed is None else count("seed", seed, 2**64 - 1))


def _require(holds: Any, values: Numbers, rule: str) -> None:
    if holds is True or np.all(holds):
        return
    first = int(np.argmin(holds))
    where = f" at position {first}" if np.size(holds) > 1 else ""
    raise InputError(
        f"{rule}, but is {np.broadcast_to(values, np.shape(holds)).flat[first]:g}{where}."
    )
