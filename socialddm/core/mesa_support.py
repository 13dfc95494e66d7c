"""What differs between Mesa 3.3 and 3.5, in one place."""

import inspect
from random import Random
from typing import Any

import mesa
import networkx as nx
import numpy as np
from mesa.discrete_space import Network

# Later versions otherwise work out a slow spring layout, from the global random state.
_NO_LAYOUT = {"layout": None} if "layout" in inspect.signature(Network).parameters else {}


def whole_seed(rng: Any) -> int:
    """The plain int that Mesa and hashed draws both take, from any `rng` that Mesa accepts."""
    if isinstance(rng, int | np.integer):
        return int(rng)
    return int(np.random.default_rng(rng).integers(2**63))


def network_space(graph: nx.Graph, random: Random) -> Network:
    """A space in which a cell's neighbours are those that it sees: u → v means that v sees u."""
    return Network(graph.reverse() if graph.is_directed() else graph, random=random, **_NO_LAYOUT)


def finish(model: mesa.Model) -> None:
    """Stop a model after its last step."""
    model.running = False
    # Mesa 3.3's batch_run reports only the steps before `model.steps`, and would lose the last.
    if not hasattr(model.datacollector, "_collection_steps"):
        model.steps += 1
