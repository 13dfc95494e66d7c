"""Share independent tasks among workers, and say how far the work has come."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import ContextVar
from typing import Any, TypeVar

from socialddm.core.errors import InputError

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")
Workers = Any  # a number of threads, or None for one on each core

# The command sets this, to be told (label, tasks done, tasks in all).
progress: ContextVar[Callable[[str, int, int], None]] = ContextVar(
    "progress", default=lambda label, done, total: None
)


def map_tasks(
    function: Callable[[Task], Outcome], tasks: Sequence[Task], workers: Workers, label: str
) -> Iterator[Outcome]:
    """Yield each task's outcome in order, holding only a few at a time.

    Kernels release the GIL, so the workers are threads, which share compiled code.
    """
    report = progress.get()
    report(label, 0, len(tasks))
    for done, outcome in enumerate(_outcomes(function, tasks, _thread_count(workers)), start=1):
        report(label, done, len(tasks))
        yield outcome


def _thread_count(workers: Workers) -> int:
    if workers is None:
        cores = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else ()
        return len(cores) or os.cpu_count() or 1
    if not isinstance(workers, int) or workers < 1:
        raise InputError(f"workers must be a whole number, 1 or more, not {workers!r}.")
    return workers


def _outcomes(
    function: Callable[[Task], Outcome], tasks: Sequence[Task], threads: int
) -> Iterator[Outcome]:
    if threads == 1 or len(tasks) == 1:
        yield from map(function, tasks)
        return
    pool = ThreadPoolExecutor(threads)
    pending: deque[Future[Outcome]] = deque()
    try:
        for task in tasks:
            pending.append(pool.submit(function, task))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
