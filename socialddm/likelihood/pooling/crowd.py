"""The units of a partial fit, cut into tasks that are worked on again and again."""

import pickle
import zlib
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from socialddm.core.workers import Workers, map_tasks
from socialddm.likelihood.pooling.links import Links
from socialddm.likelihood.pooling.posteriors import Beliefs
from socialddm.likelihood.scoring.kernel import Data
from socialddm.likelihood.scoring.surface import Surface

Rows = TypeVar("Rows", bound=tuple[np.ndarray, ...])

_ROWS_IN_A_TASK = 20_000
_FEWEST_TASKS = 4


class Crowd:
    """The cuts depend on the data alone, so no result depends on the workers."""

    def __init__(self, surface: Surface, links: Links, workers: Workers, label: str) -> None:
        self.links, self.workers, self.label = links, workers, label
        cost = np.maximum(surface.lengths, 50) * (10 if surface.model.timed else 1)
        self.cost = int(cost.sum())
        size = min(_ROWS_IN_A_TASK, self.cost // _FEWEST_TASKS)
        cuts = np.flatnonzero(np.diff((np.cumsum(cost) - cost) // size, prepend=-1)).tolist()
        spans = list(map(range, cuts, [*cuts[1:], len(cost)]))
        self._parts = [(slice(s.start, s.stop), _Parcel(surface.part(s))) for s in spans]

    def under(self, links: Links) -> "Crowd":
        """The same tasks, with other links."""
        other = copy(self)
        other.links = links
        return other

    def map(self, job: Callable[..., Rows], beliefs: Beliefs, *more: Any) -> Rows:
        """`job(surface, links, beliefs, *more)` for all the units, task by task."""
        tasks = [(job, part, self.links, beliefs.rows(span), *more) for span, part in self._parts]
        found = list(map_tasks(_work, tasks, self.workers, self.label))
        return type(found[0])(*map(np.concatenate, zip(*found, strict=True)))


@dataclass(frozen=True)
class _Parcel:
    """A cluster is sent the rows in every round. They are mostly zeros, and are packed once."""

    surface: Surface

    @cached_property
    def _packed(self) -> bytes:
        return zlib.compress(pickle.dumps(self.surface.data), 1)

    def __reduce__(self) -> tuple[Any, ...]:
        empty = Data(*(part[:0] for part in self.surface.data))
        return _unpacked, (replace(self.surface, data=empty), self._packed)


def _unpacked(empty: Surface, packed: bytes) -> _Parcel:
    return _Parcel(replace(empty, data=pickle.loads(zlib.decompress(packed))))


def _work(task: tuple[Any, ...]) -> Any:
    job, parcel, *arguments = task
    return job(parcel.surface, *arguments)
