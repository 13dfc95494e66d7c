"""Take in a function that a user wrote, in a notebook or a file."""

import hashlib
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba.core.errors import NumbaError, UnsupportedBytecodeError

from socialddm.core.code import is_library, is_ours, names_in, reachable
from socialddm.core.compiled import formula
from socialddm.core.errors import InputError

_NOT_THE_USERS = r"(numba|socialddm)[/\\]\w+[/\\]"


def fingerprint(function: Callable[..., Any]) -> str:
    """A digest of a function's code, and of the constants and functions that it names.

    Numba freezes those when it compiles, so a change to any of them must mean a new kernel.
    """
    digest = hashlib.sha256()
    for reached in filter(_is_users, reachable(function)):
        for value in (reached.__code__, reached.__defaults__, *_surroundings(reached).values()):
            digest.update(_content(value))
    return digest.hexdigest()


def snapshot(function: Any) -> Any:
    """A formula that does what the function does now, whatever later happens to its globals."""
    copies: dict[FunctionType, FunctionType] = {}

    def copy(value: Any) -> Any:
        if not _is_users(value):
            return value.copy() if isinstance(value, np.ndarray) else value
        if value not in copies:
            code, names = value.__code__, {"__name__": "__main__"}
            cells = {name: CellType() for name in code.co_freevars}
            twin = FunctionType(code, names, None, value.__defaults__, tuple(cells.values()))
            copies[value] = formula(twin)
            for name, named in _surroundings(value).items():
                if name in cells:
                    cells[name].cell_contents = copy(named)
                else:
                    names[name] = copy(named)
        return copies[value]

    return copy(function)


@contextmanager
def explaining_compile_errors(what: str) -> Iterator[None]:
    """Turn Numba's pages of complaint about a user's code into its cause and its line."""
    try:
        yield
    except (NumbaError, UnsupportedBytecodeError) as error:
        text = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
        causes = re.findall(r"Failed in nopython mode.*\n\s*(.+)", text) or text.splitlines()
        places = re.findall(r'File "(.+?)", line (\d+)', text)
        places = [place for place in places if not re.search(_NOT_THE_USERS, place[0])]
        where = f" ({places[0][0]}, line {places[0][1]})" if places else ""
        raise InputError(
            f"{what} could not be compiled{where}: {causes[-1].split(' of type Record')[0][:200]}\n"
            "Use only arithmetic, comparisons, `if`, the math module and plain functions like that."
        ) from None


def _is_users(value: Any) -> bool:
    return isinstance(value, FunctionType) and not is_ours(value) and not is_library(value)


def _surroundings(function: FunctionType) -> dict[str, Any]:
    code, known = function.__code__, function.__globals__
    cells = zip(code.co_freevars, function.__closure__ or (), strict=True)
    # names_in lists attributes too. A global that shares a name with one is harmless here.
    named = {name: known[name] for name in names_in(code) if name in known}
    return named | {name: cell.cell_contents for name, cell in cells}


def _content(value: Any) -> bytes:
    if isinstance(value, CodeType):
        return b"".join([value.co_code, *map(_content, (value.co_names, *value.co_consts))])
    if isinstance(value, np.ndarray):
        return f"{value.dtype}{value.shape}".encode() + value.tobytes()
    if isinstance(value, FunctionType | ModuleType):
        return value.__name__.encode()
    constant = isinstance(value, int | float | str | tuple | frozenset | np.generic)
    return repr(value if constant else type(value)).encode()
