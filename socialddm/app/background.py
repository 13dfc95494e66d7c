"""Change a page from another thread, safely.

Solara loses clicks that arrive while another thread renders. So those threads take the lock under
which it handles a tab's events, which its own `use_thread` and `use_task` do not.
"""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import AbstractContextManager
from typing import Any

import solara
from solara.server.kernel_context import get_current_context

_SETTLE_SECONDS = 0.06

_warming: dict[Callable[[], Any], Future[Any]] = {}


def between_events() -> AbstractContextManager[Any]:
    return get_current_context().lock


def use_later(job: Callable[[], Any], subject: Any, delay: float = 0) -> Future[Any] | None:
    """The job's latest outcome. It runs in a thread, again whenever the subject changes."""
    outcome: solara.Reactive[Future[Any] | None] = solara.use_reactive(None)

    def start() -> Callable[[], None]:
        def work() -> None:
            future = _attempt(job, Future())
            with between_events():
                if not timer.finished.is_set():
                    outcome.set(future)

        timer = threading.Timer(delay, work)
        timer.daemon = True
        timer.start()
        return timer.cancel

    solara.use_effect(start, [subject])
    return outcome.value


def use_settled(values: dict[str, Any]) -> dict[str, Any]:
    """The values once they rest, so that dragging a slider does not queue up pictures."""
    first = solara.use_memo(lambda: values, [])
    settled = use_later(lambda: values, values, _SETTLE_SECONDS)
    return settled.result() if settled else first


def warm_up(*jobs: Callable[[], Any]) -> None:
    """Do the jobs in order, in a thread that does not hold up Ctrl+C as an executor's would."""
    _warming.update({job: Future() for job in jobs})

    def work() -> None:
        for job in jobs:
            _attempt(job, _warming[job])

    threading.Thread(target=work, daemon=True).start()


def use_warm(job: Callable[[], Any]) -> bool:
    """Whether that job of `warm_up` is over. The component renders again when it is."""
    use_later(_warming[job].exception, job)
    return _warming[job].done()


def _attempt(job: Callable[[], Any], future: Future[Any]) -> Future[Any]:
    try:
        future.set_result(job())
    except Exception as error:
        future.set_exception(error)
    return future
