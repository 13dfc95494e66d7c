"""Compile plain Python with Numba, and keep the package's own kernels on disk safely.

A *formula* or *routine* stays a Python function, which Mesa calls as it is, and also compiles
into any *kernel* that calls it. Kernels are called from Python only, never from each other.
"""

import hashlib
import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.extending import register_jitable

F = TypeVar("F", bound=Callable[..., Any])

logger = logging.getLogger("socialddm")

_LAYERS = ("core", "ddm", "rules", "bandit", "foraging", "likelihood", "design")


def formula(function: F) -> F:
    """Mark a small function that allocates nothing, to be inlined into kernels."""
    return register_jitable(forceinline=True, error_model="numpy", _nrt=False)(function)


def routine(function: F) -> F:
    """Mark a larger function of numbers and arrays, which kernels call without inlining.

    Closures must be formulas: two routines of one name would share one symbol in the cache.
    """
    return register_jitable(forceinline=False, error_model="numpy")(function)


def kernel(function: F, identity: object = "", *, on_disk: bool = True) -> F:
    """Compile a function when it is first called. It releases the GIL, so threads can share work.

    A closure must give as `identity` all that it closes over, in a form with a stable `repr`.
    One that reaches a user's code must not go `on_disk`, as we could not tell when that changed.
    """
    # Numba names cache files and symbols after __qualname__ and notices edits to one file only.
    # Without this digest, it can hand back another model's code, or stale code.
    digest = hashlib.sha256(f"{_source_digest(function.__module__)}{identity!r}".encode())
    function.__qualname__ = f"{function.__name__}_{digest.hexdigest()[:20]}"
    dispatcher: Any = numba.njit(nogil=True, error_model="numpy")(function)
    dispatcher._cache = _NoCache()
    if on_disk:
        with suppress(RuntimeError):  # nowhere to write
            dispatcher._cache = _DiskCache(function)
    return cast(F, dispatcher)


@cache
def _source_digest(module: str) -> str:
    """A digest of all the source that a module may import."""
    layer = [*module.split("."), ""][1]
    layers = _LAYERS[: _LAYERS.index(layer) + 1] if layer in _LAYERS else _LAYERS
    digest = hashlib.sha256()
    for name in layers:
        for path in sorted((Path(__file__).parents[1] / name).rglob("*.py")):
            digest.update(path.read_bytes())
    return digest.hexdigest()


class _NoCache(numba.core.caching.NullCache):
    def load_overload(self, sig: Any, target_context: Any) -> None:
        logger.info("Compiling. This is needed once in each process.")


class _DiskCache(FunctionCache):
    def _index_key(self, sig: Any, codegen: Any) -> Any:
        # Numba would add a pickle of the closure, which differs from one process to the next.
        return sig, codegen.magic_tuple()

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        found = super().load_overload(sig, target_context)
        # Two processes that save different signatures at once can cross index and data.
        if found is not None and tuple(found.signature.args) == tuple(sig):
            return found
        logger.info("Compiling. This is needed only the first time.")
        return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):  # a full disk costs the next run time, and nothing else
            super().save_overload(sig, data)
