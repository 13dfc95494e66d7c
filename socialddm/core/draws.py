"""Random draws as hashes (SplitMix64; Steele, Lea and Flood 2014).

A *key* names a draw: `derive(derive(derive(root(seed), group), agent), trial)`, and so on down to
its purpose. No generator has state, so Mesa and the ensembles agree, whatever the order of work.
A rejection sampler numbers its own attempts: `uniform(derive(key, attempt))`.

`root`, `derive` and `uniform` also take NumPy arrays of integers.
"""

import math
import zlib
from typing import Any

import numpy as np
from numba.extending import overload

from socialddm.core.compiled import formula
from socialddm.core.maths import log, sin_pi

Key = Any  # an int in Python, a uint64 in a kernel, or an array of uint64


def as_key(number: Any) -> Key:
    """Wrap an integer to 64 unsigned bits. Pass keys into kernels as `np.uint64`."""
    if type(number) is int:
        return number & 0xFFFFFFFFFFFFFFFF
    if isinstance(number, np.ndarray):
        return number.astype(np.uint64, copy=False)
    return int(number) & 0xFFFFFFFFFFFFFFFF


@overload(as_key, jit_options={"forceinline": True})
def _as_key(number):  # type: ignore[no-untyped-def]
    return lambda number: np.uint64(number)


@formula
def derive(key: Key, number: Any) -> Key:
    """The key of the numbered draw, or family of draws, under a key."""
    x = as_key(as_key(key) + as_key(as_key(number + 1) * 0x9E3779B97F4A7C15))
    x = as_key((x ^ (x >> 30)) * 0xBF58476D1CE4E5B9)
    x = as_key((x ^ (x >> 27)) * 0x94D049BB133111EB)
    return x ^ (x >> 31)


@formula
def root(seed: Any) -> Key:
    """The key from which all of a seed's draws derive."""
    return derive(0, seed)


def named(key: Key, name: str) -> Key:
    """The key for a purpose known by name, such as a parameter. It is clear of numbered ones."""
    return derive(key, (1 << 62) + zlib.crc32(name.encode()))


@formula
def uniform(key: Key) -> Any:
    """Uniform on (0, 1), never at either end."""
    return ((key >> 12) + 0.5) * 2.0**-52


@formula
def integer(key: Key, count: int) -> int:
    """Uniform on 0, 1, ..., count - 1."""
    return int(uniform(key) * count)


@formula
def exponential(key: Key) -> float:
    """Exponential with mean 1."""
    return -math.log(uniform(key))


@formula
def normal(key: Key) -> float:
    """Standard normal, by the Box-Muller transform."""
    return math.sqrt(2.0 * exponential(key)) * math.cos(math.tau * uniform(derive(key, 0)))


@formula
def normal_in_lanes(key: Key) -> float:
    """`normal` in a form that vectorises. Python and kernels then differ in the last bits."""
    cosine = sin_pi(abs(2.0 * uniform(derive(key, 0)) - 1.0) - 0.5)
    return math.sqrt(-2.0 * log(uniform(key))) * cosine
