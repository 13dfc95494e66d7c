"""Share independent tasks among workers, and say how far the work has come."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from numbers import Integral
from typing import Any, TypeVar

from socialddm.core.errors import InputError

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")
Workers = Any  # a number of threads, None for one on each core, or a Dask client or address

# The command sets this, to be told (label, tasks done, tasks in all).
progress: ContextVar[Callable[[str, int, int], None]] = ContextVar(
    "progress", default=lambda label, done, total: None
)


def map_tasks(
    function: Callable[[Task], Outcome], tasks: Sequence[Task], workers: Workers, label: str
) -> Generator[Outcome, None, None]:
    """Yield each task's outcome in order, holding only a few at a time.

    Kernels release the GIL, so local workers are threads, which share compiled code. To a cluster,
    the function is sent once, and each task as its turn comes.
    """
    report = progress.get()
    report(label, 0, len(tasks))
    for done, outcome in enumerate(_outcomes(function, tasks, workers), start=1):
        report(label, done, len(tasks))
        yield outcome


def is_cluster(workers: Workers) -> bool:
    """Whether the workers are a Dask client, cluster or scheduler's address."""
    if isinstance(workers, str):
        return not workers.isdecimal()
    return hasattr(workers, "scheduler_info")


def thread_count(workers: Workers) -> int:
    """How many tasks this process works on at once."""
    if workers is None:
        cores = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else ()
        return len(cores) or os.cpu_count() or 1
    if is_cluster(workers):
        return 1
    if not isinstance(workers, Integral) or int(workers) < 1:
        raise InputError(
            "workers must be a whole number from 1 up, a Dask client or a scheduler's address, "
            f"not {workers!r}."
        )
    return int(workers)


def _outcomes(
    function: Callable[[Task], Outcome], tasks: Sequence[Task], workers: Workers
) -> Iterator[Outcome]:
    if is_cluster(workers):
        from socialddm.core.cluster import cluster_pool

        pool = cluster_pool(function, workers)
    elif thread_count(workers) > 1 and len(tasks) > 1:
        pool = _thread_pool(function, thread_count(workers))
    else:
        yield from map(function, tasks)
        return
    with pool as (submit, threads):
        pending: deque[Any] = deque()
        for task in tasks:
            pending.append(submit(task))
            while len(pending) > 2 * max(threads(), 1):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


@contextmanager
def _thread_pool(
    function: Callable[[Any], Any], threads: int
) -> Iterator[tuple[Callable[[Any], Any], Callable[[], int]]]:
    pool = ThreadPoolExecutor(threads)
    try:
        yield lambda task: pool.submit(function, task), lambda: threads
    finally:
        pool.shutdown(cancel_futures=True)
