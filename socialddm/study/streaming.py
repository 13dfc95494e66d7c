"""Run a scenario into a folder, a task at a time, so that it can stop anywhere and resume.

A task is done once its checkpoint is written, which happens after its parts are.
"""

import io
import json
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from typing import NamedTuple

import pandas as pd

from socialddm.core.errors import InputError
from socialddm.core.workers import Workers, map_tasks
from socialddm.study import room, storage
from socialddm.study.folder import Folder
from socialddm.study.tables import to_parquet
from socialddm.study.tasks import Simulator, Tallies, Task

CHECKPOINTS = "checkpoints"
_MOST_RECHECKS = 8


class Checkpoint(NamedTuple):
    """What a finished task leaves, besides its parts."""

    tallies: Tallies
    tables: list[str]


def stream(simulator: Simulator, folder: Folder, workers: Workers) -> None:
    """Do every task that the folder does not hold yet, and finish the folder."""
    tasks = simulator.tasks()
    done = {i for i in range(len(tasks)) if _is_done(folder, i)}
    _recheck(simulator, folder, tasks, done, workers)
    remaining = [task for i, task in enumerate(tasks) if i not in done]
    outcomes = map_tasks(partial(_encoded, simulator), remaining, workers, "Simulating")
    large: dict[str, None] = {}

    def tallied() -> Iterator[tuple[Task, Tallies]]:
        for i, task in enumerate(tasks):
            if i in done:
                checkpoint = _read(folder, i)
            else:
                tallies, parts = next(outcomes)
                if task is remaining[0]:
                    _check_disk(simulator, folder, remaining, parts)
                for name, data in parts.items():
                    folder.write(f"{name}.parquet", data, part=i)
                checkpoint = Checkpoint(tallies, list(parts))
                folder.write(CHECKPOINTS, _packed(checkpoint), part=i)
            large.update(dict.fromkeys(checkpoint.tables))
            yield task, checkpoint.tallies

    with closing(outcomes):  # lets the workers go, also when a write fails
        small = simulator.summarise(tallied())
    storage.finish(folder, {name: build() for name, build in small.items()}, list(large))


def _encoded(simulator: Simulator, task: Task) -> tuple[Tallies, dict[str, bytes]]:
    """Workers encode, which is most of the work, and send back bytes: they need no disk."""
    tallies, parts = simulator(task)
    return tallies, {name: to_parquet(part()) for name, part in parts.items()}


def _tallies(simulator: Simulator, task: Task) -> Tallies:
    return simulator(task)[0]


def _check_disk(
    simulator: Simulator, folder: Folder, tasks: Sequence[Task], first: dict[str, bytes]
) -> None:
    """Scale up from the sizes of the first task's parts."""
    rates = [kind.rows_per_unit for kind in simulator.kinds]
    needed = 0.0
    for name, data in first.items():
        rows = [len(task.units) * rates[task.condition].get(name, 0) for task in tasks]
        if rows[0] >= 1000:  # a smaller part is mostly header
            needed += len(data) * sum(rows) / rows[0]
    room.check_disk(folder.path, needed)


def _recheck(
    simulator: Simulator, folder: Folder, tasks: list[Task], done: set[int], workers: Workers
) -> None:
    """Redo a few tasks, to notice changes that no manifest shows, as in a user's own parts."""
    latest = list({tasks[i].condition: i for i in sorted(done)}.values())
    chosen = latest[:: -(-len(latest) // _MOST_RECHECKS) or 1]
    if not chosen:
        return
    again = map_tasks(partial(_tallies, simulator), [tasks[i] for i in chosen], workers, "Checking")
    for i, tallies in zip(chosen, again, strict=True):
        before, now = _read(folder, i).tallies, _unpacked(_packed(Checkpoint(tallies, []))).tallies
        try:
            for name in before | now:
                pd.testing.assert_frame_equal(before[name], now[name], rtol=1e-9, atol=1e-12)
        except (AssertionError, KeyError):
            raise InputError(
                f"Cannot resume {folder.path}: its finished part now comes out differently, so a "
                "part, a function or a network has changed. Undo that, or use another folder."
            ) from None


def _is_done(folder: Folder, number: int) -> bool:
    if not zipfile.is_zipfile(folder.part(CHECKPOINTS, number)):
        return False
    with zipfile.ZipFile(folder.part(CHECKPOINTS, number)) as archive:
        tables = json.loads(archive.comment)
    return all(storage.is_whole(folder.part(f"{name}.parquet", number)) for name in tables)


def _read(folder: Folder, number: int) -> Checkpoint:
    return _unpacked(folder.part(CHECKPOINTS, number).read_bytes())


def _packed(checkpoint: Checkpoint) -> bytes:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.comment = json.dumps(checkpoint.tables).encode()
        for name, tally in checkpoint.tallies.items():
            archive.writestr(name, tally.to_parquet())
    return data.getvalue()


def _unpacked(data: bytes) -> Checkpoint:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        tallies = {name: pd.read_parquet(archive.open(name)) for name in archive.namelist()}
        return Checkpoint(tallies, json.loads(archive.comment))
