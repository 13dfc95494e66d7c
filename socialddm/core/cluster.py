"""Run tasks on a Dask cluster, whose workers have socialddm but none of the user's files."""

import logging
import sys
import sysconfig
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import lru_cache
from types import ModuleType
from typing import Any

import socialddm
from socialddm.core.errors import InputError

try:
    import cloudpickle
    from distributed import Client, KilledWorker
except ImportError:
    raise InputError("A cluster needs Dask: pip install distributed") from None

logger = logging.getLogger("socialddm")

_CONNECT_SECONDS = 10


@contextmanager
def cluster_pool(
    function: Callable[[Any], Any], cluster: Any
) -> Iterator[tuple[Callable[[Any], Any], Callable[[], int]]]:
    """A way to submit a task, and a way to count the cluster's threads."""
    with _client(cluster) as client:
        if not client.nthreads():
            logger.warning("Waiting for a worker to join the cluster.")
        own = _own_modules()
        # A task rather than scattered data, so that the scheduler can restore it if a worker dies.
        shared = client.submit(bytes, _by_value(function, own), pure=False)

        def submit(task: Any) -> Any:
            packed = _by_value(task, own)
            return client.submit(_call, shared, packed, socialddm.__version__, pure=False)

        try:
            yield submit, lambda: sum(client.nthreads().values())
        except KilledWorker:
            raise InputError(
                "Workers kept dying on one task. Look in their logs; they may need more memory."
            ) from None
        except (OSError, CancelledError) as error:
            raise InputError(f"The connection to the scheduler was lost: {error}") from None


@contextmanager
def _client(cluster: Any) -> Iterator[Client]:
    if isinstance(cluster, Client):
        yield cluster
        return
    try:
        client = Client(cluster, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot reach a Dask scheduler at {cluster!r}: {error}\n"
            "Give the address that `dask scheduler` printed."
        ) from None
    with client:
        yield client


def _own_modules() -> list[ModuleType]:
    """The user's modules: those that are neither installed nor ours."""
    library = sysconfig.get_path("stdlib")
    return [
        module
        for name, module in list(sys.modules.items())
        if isinstance(module, ModuleType)
        and (file := vars(module).get("__file__"))
        and name == module.__name__
        and name.partition(".")[0] != "socialddm"
        and name not in cloudpickle.list_registry_pickle_by_value()
        and not (file.startswith(library) or "site-packages" in file or "dist-packages" in file)
    ]


def _by_value(thing: Any, modules: list[ModuleType]) -> bytes:
    """Pickle, including the code of whatever comes from those modules."""
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        return cloudpickle.dumps(thing)
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


def _call(function: bytes, task: bytes, version: str) -> Any:
    if version != socialddm.__version__:
        raise InputError(
            f"A worker has socialddm {socialddm.__version__}, and this is {version}. "
            "Install the same version everywhere."
        )
    return _unpacked(function)(cloudpickle.loads(task))


@lru_cache(maxsize=4)
def _unpacked(function: bytes) -> Callable[[Any], Any]:
    """Each worker keeps one copy, so that it compiles a user's parts only once."""
    return cloudpickle.loads(function)
