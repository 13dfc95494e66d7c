"""What a function's code mentions and calls, from which engines know what to fill in and keep."""

import dis
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import pairwise
from types import CodeType, FunctionType, ModuleType
from typing import Any, cast

_PRIMITIVES = ("socialddm.core.draws", "socialddm.core.maths", "socialddm.core.lanes")


def reachable(function: Callable[..., Any]) -> list[FunctionType]:
    """A function and those that it calls by name, short of library code."""
    found = [cast(FunctionType, getattr(function, "py_func", function))]
    for caller in found:
        if is_library(caller):
            continue
        names = list(names_in(caller.__code__))
        values = [caller.__globals__.get(name) for name in names]
        values += [cell.cell_contents for cell in caller.__closure__ or ()]
        opened: list[ModuleType] = []
        for value in values:
            if isinstance(value, ModuleType) and value not in opened:  # as in `helpers.tanh(x)`
                opened.append(value)
                values += [vars(value).get(name) for name in names]
            value = getattr(value, "py_func", value)
            if isinstance(value, FunctionType) and value not in found:
                found.append(value)
    return found


def names_in(code: CodeType) -> Iterator[str]:
    """The global names and attributes that some code mentions."""
    for own in _with_inner(code):
        yield from own.co_names


def attributes_in(
    function: Callable[..., Any], operation: str = "LOAD_ATTR"
) -> set[tuple[str, str]]:
    """Each (owner, attribute) that a function, or one that it calls, loads or stores.

    The owner is the name before the dot, where there is one.
    """
    codes = (own for reached in reachable(function) for own in _with_inner(reached.__code__))
    return set().union(*(_attributes(code, operation) for code in codes))


@lru_cache(maxsize=4096)
def _attributes(code: CodeType, operation: str) -> frozenset[tuple[str, str]]:
    found = set()
    for before, step in pairwise(dis.get_instructions(code)):
        if step.opname == operation:  # from Python 3.13, one instruction may load two names
            owner = before.argval[-1:] if isinstance(before.argval, tuple) else [before.argval]
            found.add(("".join(map(str, owner)), step.argval))
    return frozenset(found)


def _with_inner(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _with_inner(constant)


def is_ours(function: Callable[..., Any]) -> bool:
    """Whether a function is the package's own, so that the source digest covers it."""
    return (function.__module__ or "").startswith("socialddm.")


def is_library(function: FunctionType) -> bool:
    package = (function.__module__ or "").partition(".")[0]
    return package in ("numpy", "scipy", "numba") or function.__module__ in _PRIMITIVES
