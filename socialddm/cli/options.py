"""Options that several subcommands share, and how they are read."""

import os
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from socialddm.core.errors import InputError, folder_path

Out = Annotated[
    Path | None,
    Option(
        "--out",
        metavar="DIR",
        parser=folder_path,
        help="Where to write. By default, a new folder in results/.",
    ),
]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace the results in that folder.")]
Workers = Annotated[
    int | None, Option("--workers", metavar="N", help="How many cores to use. By default, all.")
]
Cluster = Annotated[
    str | None, Option("--cluster", metavar="ADDRESS", help="Work on this Dask scheduler.")
]
Parts = Annotated[
    list[Path] | None,
    Option("--parts", metavar="FILE", help="Run this Python file, which defines your own parts."),
]


def chosen_workers(workers: int | None, cluster: str | None) -> int | str | None:
    """The library's `workers` argument."""
    if workers is not None and cluster is not None:
        raise InputError("Give --workers or --cluster, not both. A cluster has its own workers.")
    return cluster or workers


def load_parts(files: list[Path] | None) -> None:
    """Make the parts in the user's files known."""
    for file in files or ():
        from socialddm import rules

        rules.load_parts(file)


def pairs(option: str, entries: list[str] | None) -> dict[str, str]:
    """Split each NAME=VALUE."""
    split = {}
    for entry in entries or ():
        name, equals, value = (piece.strip() for piece in entry.partition("="))
        if not (name and equals and value):
            raise InputError(f"{option} {entry}: write this as NAME=VALUE, without spaces.")
        split[name] = value
    return split


def settings(option: str, entries: list[str] | None) -> dict[str, Any]:
    """Read each NAME=VALUE. A value is written as in TOML, but a word needs no quotes."""
    values = {}
    for name, text in pairs(option, entries).items():
        try:
            values[name] = tomllib.loads(f"value = {text}")["value"]
        except tomllib.TOMLDecodeError:
            if text.startswith(("[", "{")):
                raise InputError(
                    f"{option} {name}={text}: this is not a TOML list or table. Put words in "
                    f"""quotes, and quote the whole for the shell: '{name}=["a", "b"]'."""
                ) from None
            values[name] = text
    return values


def default_folders(name: str) -> list[Path]:
    """results/NAME, results/NAME-2 and so on, ending with the first that does not exist."""
    folders = [Path("results", name)]
    numbers = count(2)
    while os.path.lexists(folders[-1]):
        folders.append(Path("results", f"{name}-{next(numbers)}"))
    return folders


@contextmanager
def out_folder(out: Path | None, name: str, overwrite: bool) -> Iterator[Path]:
    """The folder to write to. A new default one is reserved, as another run may start at once."""
    if out is not None or overwrite:
        yield out or default_folders(name)[0]
        return
    folder = default_folders(name)[-1]
    try:
        folder.parent.mkdir(exist_ok=True)
        while not _reserved(folder):
            folder = default_folders(name)[-1]
    except OSError as error:
        raise InputError(f"Cannot create {folder}: {error.strerror}. Give --out DIR.") from None
    try:
        yield folder
    finally:
        with suppress(OSError):  # this removes it only if nothing was written
            os.removedirs(folder)


def _reserved(folder: Path) -> bool:
    with suppress(FileExistsError):
        folder.mkdir()
        return True
    return False
