"""The error that a user's mistake raises, and help in wording things and reading arguments."""

from collections.abc import Iterable
from difflib import get_close_matches
from os import PathLike
from pathlib import Path
from typing import Any


class InputError(ValueError):
    """A file, setting or argument is wrong. The message says where, and what to do about it."""


def listed(items: Iterable[object], conjunction: str = "and", most: int = 20) -> str:
    """Join items as prose: 'a, b and c'."""
    words = [str(item) for item in items]
    if len(words) > most:
        words = [*words[:most], f"{len(words) - most:,} more"]
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}"


def counted(count: int, one: str, many: str = "") -> str:
    """'1 arm', '2 arms'."""
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def several(names: str | Iterable[str] | None) -> list[str]:
    """An argument that is one name, or any number of them, as a list."""
    if not isinstance(names, Iterable | None):
        raise InputError(f"Give a name or a list of names, not {names!r}.")
    return [names] if isinstance(names, str) else [] if names is None else list(names)


def expect(value: object, kind: Any, wanted: str) -> None:
    """Refuse an argument of the wrong type. `wanted` says what to give instead."""
    if not isinstance(value, kind):
        raise InputError(f"Give {wanted}, not {type(value).__name__}.")


def folder_path(folder: Any) -> Path:
    """A folder that a user named."""
    expect(folder, str | PathLike, "the name of a folder")
    if folder == "":  # as from an unset shell variable; Path would take it as the current folder
        raise InputError("The folder's name is empty.")
    return Path(folder).expanduser()


def unknown(what: str, name: object, known: Iterable[object]) -> InputError:
    """The error for a name that is not among the known ones, suggesting the nearest."""
    names = {str(item).lower(): str(item) for item in known}
    nearest = get_close_matches(str(name).lower(), names, n=1)
    if nearest:
        return InputError(f"Unknown {what} '{name}'. Did you mean '{names[nearest[0]]}'?")
    advice = f" Choose from {listed(names.values(), 'or')}." if names else ""
    return InputError(f"Unknown {what} '{name}'.{advice}")
