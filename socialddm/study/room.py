"""Refuse at once what would not fit in memory or on disk."""

import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import psutil
from rich.filesize import decimal

from socialddm.core.errors import InputError
from socialddm.study.kind import Kind

BYTES_IN_MEMORY = 140  # a row's share of the peak while its table is built
LEAST_BYTES_ON_DISK = 0.5  # a row in Parquet, until the first part gives the true figure

SMALLER = 'Keep fewer rows (a smaller run, or record = "agents")'


def rows_of(kinds: Sequence[Kind]) -> int:
    """About how many rows all the tables will have."""
    return sum(kind.units * max(1, round(sum(kind.rows_per_unit.values()))) for kind in kinds)


def check_memory(what: str, rows: float, remedy: str) -> None:
    """Refuse to hold that many rows if they would not fit."""
    needed, free = int(rows * BYTES_IN_MEMORY), free_memory()
    if needed > free:
        raise InputError(
            f"{what} would have about {int(rows):,} rows and need {decimal(needed)} of memory, "
            f"but {decimal(free)} is free. {remedy}"
        )


def check_disk(path: Path, needed: float, reclaimed: int = 0) -> None:
    """Refuse to write that many bytes if they would not fit."""
    existing = next(place for place in (path, *path.absolute().parents) if place.exists())
    free = shutil.disk_usage(existing).free + reclaimed
    if needed > free:
        raise InputError(
            f"The results would need {decimal(int(needed))} or more in {path}, "
            f"but {decimal(free)} is free. {SMALLER}, or choose a folder on a larger disk."
        )


def free_memory() -> int:
    """The bytes that this process could still take, within its container's limit if it has one."""
    free = psutil.virtual_memory().available
    with suppress(OSError, ValueError):
        limit = int(Path("/sys/fs/cgroup/memory.max").read_text())
        free = min(free, limit - psutil.Process().memory_info().rss)
    return free


def size_of_results(path: Path) -> int:
    """The bytes that overwriting a folder's large tables would free."""
    return sum(part.stat().st_size for part in path.glob("*.parquet/part-*.parquet"))
