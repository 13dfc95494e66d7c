"""What every Mesa model here shares, including all that differs between Mesa 3.3 and 3.5."""

import inspect
from numbers import Integral
from random import Random
from typing import Any, ClassVar, Self

import mesa
import networkx as nx
import numpy as np
from mesa.discrete_space import Network

from socialddm.core.errors import InputError
from socialddm.core.settings import Seeded

# Later versions otherwise work out a slow spring layout, from the global random state.
_NO_LAYOUT = {"layout": None} if "layout" in inspect.signature(Network).parameters else {}


class ScenarioModel(mesa.Model):
    """One numbered group or run, built from settings, from a scenario's keys, or from both.

    The seed is `seed`, or Mesa's `rng`. Without either it is fresh, as in any Mesa model.
    """

    settings_class: ClassVar[type[Seeded]]
    settings: Any
    number: int
    first_unit = 0  # what its tables add to its number, when it replays part of a sweep
    tick = 0  # steps taken; Mesa's own count differs between its versions

    def __init__(self, settings: Seeded | None, keys: dict[str, Any], number: int) -> None:
        if not isinstance(settings, Seeded | None):
            raise InputError(f"Give settings by name, such as seed=1, not as {settings!r}.")
        if not isinstance(number, Integral) or number < 0:
            raise InputError(f"Runs and groups are numbered 0, 1, 2 and so on, not {number!r}.")
        rng = keys.pop("rng", None)
        if rng is not None and keys.get("seed") not in (None, rng):
            raise InputError("Give the seed as seed or as rng, not both.")
        if rng is not None or (settings is None and keys.get("seed") is None):
            keys["seed"] = _whole_seed(rng)
        if keys:
            fields = self.settings_class.model_fields if settings else ()
            settings = self.settings_class.checked({k: getattr(settings, k) for k in fields} | keys)
        self.settings, self.number = settings, int(number)
        super().__init__(rng=self.settings.seed)

    def __repr__(self) -> str:
        state = "running" if self.running else "finished"
        return f"<{type(self).__name__}, seed {self.settings.seed}: {state}, at step {self.tick:,}>"

    @property
    def units(self) -> range:
        """Its number, as tables give it."""
        return range(self.first_unit + self.number, self.first_unit + self.number + 1)

    def finish(self) -> Self:
        """Take all the steps that are left."""
        self.run_model()
        return self

    def end_step(self, last: int, *, active: bool = True) -> None:
        """Count the step, collect its data, and stop after the last or when nobody is active."""
        self.tick += 1
        self.datacollector.collect(self)
        if self.tick >= last or not active:
            self.running = False
            # Mesa 3.3's batch_run reports only the steps before `steps`, and would lose the last.
            if not hasattr(self.datacollector, "_collection_steps"):
                self.steps += 1


def network_space(graph: nx.Graph, random: Random) -> Network:
    """A space in which a cell's neighbours are those that it sees: u → v means that v sees u."""
    return Network(graph.reverse() if graph.is_directed() else graph, random=random, **_NO_LAYOUT)


def _whole_seed(rng: Any) -> int:
    """The plain int that Mesa and hashed draws both take, from any `rng` that Mesa accepts."""
    if isinstance(rng, int | np.integer):
        return int(rng)
    try:
        return int(np.random.default_rng(rng).integers(2**63))
    except (TypeError, ValueError):
        raise InputError(f"rng must be a whole number or a NumPy generator, not {rng!r}.") from None
