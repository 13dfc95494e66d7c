"""Run a scenario, in memory or into a folder."""

from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import Any, get_args

import socialddm
from socialddm.core.batch import Engine
from socialddm.core.errors import InputError, folder_path, listed, unknown
from socialddm.core.workers import Workers, map_tasks, thread_count
from socialddm.study import room
from socialddm.study.folder import MANIFEST, REPORT, Folder, writing
from socialddm.study.manifest import changes, described
from socialddm.study.result import Result, create_folder, open_folder
from socialddm.study.scenario import Scenario, Source, resolve
from socialddm.study.storage import stored
from socialddm.study.streaming import CHECKPOINTS, stream
from socialddm.study.tasks import Part, Simulator, Tallies, Task, task_size


def run(
    scenario: Source,
    *,
    engine: Engine = "ensemble",
    workers: Workers = None,
    out: str | PathLike[str] | None = None,
    resume: bool = False,
    overwrite: bool = False,
    **overrides: Any,
) -> Result:
    """Run a shipped scenario, a TOML file or a dict. Other keywords override its keys.

    `workers` is a number (all cores by default), a Dask client or a scheduler's address. With
    `out`, rows stream to that folder instead of staying in memory, and `resume` completes a run
    that was stopped.
    """
    folder = None if out is None else folder_path(out)
    return execute(resolve(scenario, overrides), engine, workers, folder, resume, overwrite)


def execute(
    scenario: Scenario,
    engine: Engine,
    workers: Workers,
    out: Path | None,
    resume: bool,
    overwrite: bool,
) -> Result:
    """Run a scenario that has been checked."""
    if engine not in get_args(Engine):
        raise unknown("engine", engine, get_args(Engine))
    if resume and out is None:
        raise InputError("To resume, name the run's folder with out=.")
    if resume and overwrite:
        raise InputError("To resume a run, do not ask to overwrite it.")
    if engine == "mesa" and workers is None:
        workers = 1  # Python threads would only take turns
    simulator = Simulator.of(scenario.conditions, engine)
    about = described(scenario, engine)
    _check_tasks_fit(simulator, thread_count(workers))
    if out is None:
        return _in_memory(scenario, about, simulator, workers)

    if resume and (out / MANIFEST).exists():
        folder = _resumed(out, about)
    else:
        with writing(out):
            reclaimed = room.size_of_results(out) if overwrite else 0
            room.check_disk(
                out, room.rows_of(simulator.kinds) * room.LEAST_BYTES_ON_DISK, reclaimed
            )
        tables = {"summary"}.union(*(kind.rows_per_unit for kind in simulator.kinds))
        folder = create_folder(out, about, tables, overwrite)
    with writing(out, " What was finished is safe; put that right and go on with --resume."):
        if not folder.manifest["finished"]:
            stream(simulator, folder, workers)
        if CHECKPOINTS in folder.manifest["files"]:
            folder.remove(CHECKPOINTS)
            folder.update(files=[name for name in folder.manifest["files"] if name != CHECKPOINTS])
        result = Result(about, *stored(folder), scenario.conditions, folder)
        if not (out / REPORT).exists():
            folder.write(REPORT, result.report().encode())
    return result


def _in_memory(
    scenario: Scenario, about: dict[str, Any], simulator: Simulator, workers: Workers
) -> Result:
    remedy = f'{room.SMALLER}, or stream them to disk with out="folder".'
    room.check_memory("This run", room.rows_of(simulator.kinds), remedy)
    tasks = simulator.tasks()
    large: dict[str, list[Part]] = {}

    def tallied() -> Iterator[tuple[Task, Tallies]]:
        outcomes = map_tasks(simulator, tasks, workers, "Simulating")
        for task, (tallies, parts) in zip(tasks, outcomes, strict=True):
            for name, part in parts.items():
                large.setdefault(name, []).append(part)
            yield task, tallies

    return Result(about, simulator.summarise(tallied()), large, scenario.conditions)


def _check_tasks_fit(simulator: Simulator, threads: int) -> None:
    rows = max(
        min(task_size(kind) * threads, kind.units) * sum(kind.rows_per_unit.values())
        for kind in simulator.kinds
    )
    room.check_memory(
        "The pieces worked on at once", rows, f"{room.SMALLER}, or use fewer workers."
    )


def _resumed(out: Path, about: dict[str, Any]) -> Folder:
    folder = open_folder(out)
    changed = changes(folder.manifest["run"], about)
    if folder.manifest["versions"]["socialddm"] != socialddm.__version__:
        changed.append("the version of socialddm")
    if changed:
        raise InputError(
            f"Cannot resume {out}: there are changes to {listed(changed)}. "
            "Undo them, or use another folder."
        )
    return folder
