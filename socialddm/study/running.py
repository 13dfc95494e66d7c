"""Run a scenario."""

from collections.abc import Iterator
from typing import Any, get_args

from socialddm.core.batch import Engine
from socialddm.core.errors import unknown
from socialddm.core.workers import Workers, map_tasks
from socialddm.study.result import Result
from socialddm.study.scenario import Source, resolve
from socialddm.study.tasks import Part, Simulator, Tallies, Task


def run(
    scenario: Source, *, engine: Engine = "ensemble", workers: Workers = None, **overrides: Any
) -> Result:
    """Run a shipped scenario, a TOML file or a dict. Other keywords override its keys."""
    if engine not in get_args(Engine):
        raise unknown("engine", engine, get_args(Engine))
    resolved = resolve(scenario, overrides)
    simulator = Simulator.of(resolved.conditions, engine)
    tasks = simulator.tasks()
    large: dict[str, list[Part]] = {}

    def tallied() -> Iterator[tuple[Task, Tallies]]:
        outcomes = map_tasks(simulator, tasks, workers, "Simulating")
        for task, (tallies, parts) in zip(tasks, outcomes, strict=True):
            for name, more in parts.items():
                large.setdefault(name, []).extend(more)
            yield task, tallies

    return Result(resolved, simulator.summarise(tallied()), large)
