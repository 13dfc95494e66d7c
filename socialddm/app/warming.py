"""Compile in the background from the start, so that no page freezes on first use."""

import threading
from collections.abc import Callable
from concurrent.futures import Future

_jobs: dict[Callable[[], object], Future[object]] = {}


def start(*jobs: Callable[[], object]) -> None:
    """Do the jobs in order, in a thread that does not hold up Ctrl+C as an executor's would."""
    _jobs.update({job: Future() for job in jobs})

    def work() -> None:
        for job in jobs:
            try:
                _jobs[job].set_result(job())
            except Exception as error:
                _jobs[job].set_exception(error)

    threading.Thread(target=work, daemon=True).start()


def outcome(job: Callable[[], object]) -> Future[object]:
    """The future of a job that has been started."""
    return _jobs[job]
