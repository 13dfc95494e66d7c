"""Who sees whom. In a directed network an edge u → v means that v sees u."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import networkx as nx
import numpy as np
from pydantic import Field, ValidationInfo, model_validator

from socialddm.core.draws import Key, named
from socialddm.core.errors import InputError, listed, unknown
from socialddm.core.graphs import read_network
from socialddm.core.settings import Settings

MOST_AGENTS = 1_000_000
MOST_EDGES = 20_000_000  # counting each direction

_SHAPES = ("complete", "ring", "star", "line")
_RANDOM_SHAPES = ("small-world", "random", "scale-free")


class Network(Settings):
    """A named shape, a file, or any networkx graph."""

    kind: str = "complete"
    size: int = Field(default=5, ge=1, le=MOST_AGENTS)
    neighbours: int | None = Field(default=None, ge=1)  # each agent's, on average
    rewiring: float = Field(default=0.1, ge=0, le=1)  # small-world
    probability: float | None = Field(default=None, ge=0, le=1)  # random: of each edge
    seed: int | None = None  # gives all groups the same random network
    # A file or a graph is held as these, so that a saved result needs neither.
    nodes: list[Any] | None = None
    edges: list[tuple[Any, Any]] | None = None
    directed: bool = False

    @property
    def varies(self) -> bool:
        """Whether each group draws a network of its own."""
        return self.kind in _RANDOM_SHAPES and self.seed is None

    @property
    def participants(self) -> list[Any]:
        """The nodes, in the order of the seats."""
        return self.nodes or list(range(self.size))

    @property
    def edge_count(self) -> int:
        """About how many times one agent sees another."""
        if self.edges is not None:
            return len(self.edges) * (1 if self.directed else 2)
        each = {"complete": self.size - 1, "star": 2, "line": 2}.get(self.kind, self._degree)
        return round(self.size * each)

    def graph(self, group_key: Key = 0) -> nx.Graph:
        """A group's network."""
        return self._build(int(named(group_key, "network"))) if self.varies else self._shared

    def sightlines(self, group_key: Key = 0) -> np.ndarray:
        """A row (seat seen, seat seeing) for each edge and direction, by who sees, then by whom."""
        return _sightlines(self.graph(group_key)) if self.varies else self._shared_sightlines

    @cached_property
    def _shared(self) -> nx.Graph:
        return self._build(self.seed or 0)

    @cached_property
    def _shared_sightlines(self) -> np.ndarray:
        return _sightlines(self._shared)

    @property
    def _degree(self) -> float:
        if self.probability is not None:
            return self.probability * (self.size - 1)
        return self.neighbours or (2 if self.kind == "ring" or self.size < 10 else 4)

    def _build(self, seed: int) -> nx.Graph:
        n, half = self.size, int(self._degree) // 2
        if self.edges is not None or n == 1:
            graph = nx.DiGraph() if self.directed else nx.Graph()
            graph.add_nodes_from(self.participants)
            graph.add_edges_from((u, v) for u, v in self.edges or () if u != v)
            return graph
        shapes = {
            "complete": lambda: nx.complete_graph(n),
            "ring": lambda: nx.circulant_graph(n, range(1, half + 1)),
            "star": lambda: nx.star_graph(n - 1),
            "line": lambda: nx.path_graph(n),
            "small-world": lambda: nx.watts_strogatz_graph(n, 2 * half, self.rewiring, seed),
            "random": lambda: nx.fast_gnp_random_graph(n, min(self._degree / (n - 1), 1), seed),
            "scale-free": lambda: nx.barabasi_albert_graph(n, half, seed),
        }
        return shapes[self.kind]()

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any, info: ValidationInfo) -> Any:
        if isinstance(given, nx.Graph):
            return _as_keys(given)
        if isinstance(given, str | Path):
            given = {"file": given} if Path(given).suffix else {"kind": given}
        if not isinstance(given, Mapping):
            return given
        for key in given:
            if key not in ("file", *cls.model_fields):
                raise unknown("key", key, ["file", *cls.model_fields])
        if "file" in given:
            if others := [key for key in given if key not in ("file", "directed")]:
                raise InputError(f"a network from a file takes no {listed(others, 'or')}.")
            folder = Path((info.context or {}).get("folder", "."))
            return _as_keys(read_network(folder / str(given["file"]), given.get("directed")))
        if given.get("edges") is not None and given.get("kind", "graph") == "graph":
            try:
                graph = nx.DiGraph() if given.get("directed") else nx.Graph()
                graph.add_nodes_from(given.get("nodes") or ())
                graph.add_edges_from(map(tuple, given["edges"]))
            except (nx.NetworkXError, TypeError):
                raise InputError("edges must be pairs, such as [[0, 1], [1, 2]].") from None
            return _as_keys(graph)
        return {**given, "kind": str(given.get("kind", "complete")).replace("_", "-")}

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if self.kind != "graph" or self.edges is None:
            self._check_shape()
        if self.edge_count > MOST_EDGES:
            raise InputError(
                f"this network has about {self.edge_count:,} directed edges, and the limit is "
                f"{MOST_EDGES:,}. Choose a sparser one, such as a ring."
            )
        return self

    def _check_shape(self) -> None:
        if self.kind not in (*_SHAPES, *_RANDOM_SHAPES):
            raise unknown("kind of network", self.kind, (*_SHAPES, *_RANDOM_SHAPES))
        if self.directed or self.nodes or self.edges:
            raise InputError(
                f"directed, nodes and edges describe your own graph, not a {self.kind}."
            )
        if self.neighbours and self.kind in ("ring", *_RANDOM_SHAPES):
            if self.neighbours >= self.size:
                raise InputError(f"neighbours must be fewer than the size, {self.size}.")
            if self.neighbours % 2 and self.kind != "random":
                raise InputError(f"neighbours must be even in a {self.kind} network.")
        if self.probability is not None and self.kind != "random":
            raise InputError("probability is for a random network. Did you mean rewiring?")


def _as_keys(graph: nx.Graph) -> dict[str, Any]:
    if not len(graph):
        raise InputError("this graph has no nodes.")
    plain = all(isinstance(node, int | np.integer) for node in graph)
    label = {node: int(node) if plain else str(node) for node in graph}
    if len(set(label.values())) < len(label):
        raise InputError("two of this graph's nodes have the same name when written as text.")
    return {
        "kind": "graph",
        "size": len(graph),
        "nodes": list(label.values()),
        "edges": [(label[u], label[v]) for u, v in graph.edges()],
        "directed": graph.is_directed(),
    }


def _sightlines(graph: nx.Graph) -> np.ndarray:
    seat = {node: index for index, node in enumerate(graph)}
    seen_by = graph.pred if graph.is_directed() else graph.adj
    pairs = [
        (u, v) for v, node in enumerate(graph) for u in sorted(map(seat.__getitem__, seen_by[node]))
    ]
    return np.array(pairs, np.int32).reshape(-1, 2)
