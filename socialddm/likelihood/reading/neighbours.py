"""Who sees whom."""

import re
from os import PathLike
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from socialddm.core.cells import NO_VALUE, key, tidy
from socialddm.core.errors import InputError, counted, listed
from socialddm.core.graphs import read_network
from socialddm.likelihood.reading.draft import Draft
from socialddm.likelihood.reading.labels import codes_of
from socialddm.rules.sight import EVERYONE


def read_neighbours(draft: Draft, network: Any) -> None:
    """Make `neighbours` from the network or from the source's own column, if there is either."""
    if network is not None:
        graph = read_network(network) if isinstance(network, str | PathLike) else network
        if not isinstance(graph, nx.Graph):
            raise InputError(f"network must be a graph or a file, not {type(network).__name__}.")
        draft.roles.pop("neighbours", None)
        _from_graph(draft, graph)
    elif draft.has("neighbours"):
        _from_column(draft)


def _finder(people: pd.Index) -> dict[str, int]:
    """Each spelling's participant. An id such as 007 is also found as 7, if that is nobody's."""
    keys = [key(person) for person in people]
    unpadded = {str(int(k)): at for at, k in enumerate(keys) if k.startswith("0") and k.isdecimal()}
    return unpadded | {k: at for at, k in enumerate(keys)}


def _from_column(draft: Draft) -> None:
    column, people = draft.column("neighbours"), draft.clean["participant"].categories
    is_clean = isinstance(column.dtype, pd.CategoricalDtype) and not column.hasnans
    if is_clean and pd.api.types.is_string_dtype(column.cat.categories) and not draft.is_file:
        draft.clean["neighbours"] = column.array
    else:
        if column.dtype == object:
            column = column.map(_as_text, na_action="ignore")
        codes, cells = pd.factorize(column)
        known = {spelling: str(people[at]) for spelling, at in _finder(people).items()}
        known[EVERYONE] = EVERYONE
        lists, strangers = [], {}
        for at, cell in enumerate(cells.tolist()):
            words = {key(word): tidy(word) for word in str(cell).split(";")}
            words = {k: word for k, word in words.items() if k in known or k not in NO_VALUE}
            strangers.update({word: at for k, word in words.items() if k not in known})
            lists.append(";".join(known.get(k, word) for k, word in words.items()))
        if strangers:
            _report_strangers(draft, codes, strangers)
        draft.clean["neighbours"] = pd.Categorical([*lists, ""])[codes]
    if "group" not in draft.clean and not draft.earlier:
        _set_groups(draft, np.zeros(len(people), int))


def _as_text(cell: Any) -> str:
    return ";".join(map(str, cell)) if pd.api.types.is_list_like(cell) else str(cell)


def _report_strangers(draft: Draft, codes: np.ndarray, strangers: dict[str, int]) -> None:
    # Someone may have been removed from the data, but '2,3' is a list with the wrong separator.
    for word, at in strangers.items():
        if set(word) & set(", |[") or re.fullmatch(r"[0-9]+\.[0-9]+", word):
            draft.refuse(
                codes == at,
                f"the neighbour '{word}' is not a participant. Separate ids with semicolons: 2;3.",
            )
    draft.notes.append(
        f"The neighbours {listed(strangers, most=5)} have no rows, and show nothing."
    )


def _from_graph(draft: Draft, graph: nx.Graph) -> None:
    participant = draft.clean["participant"]
    ids = [str(person) for person in participant.categories]
    finder = _finder(participant.categories)
    if strangers := [node for node in graph if key(node) not in finder]:
        raise InputError(
            f"The network's nodes {listed(strangers, most=5)} match no participant in "
            f"{draft.name}, whose ids are {listed(ids, most=5)}. Name the nodes by those ids."
        )
    if any(";" in name for name in ids):
        raise InputError("With a network, participants' ids cannot contain a semicolon.")
    sight = nx.DiGraph()
    sight.add_nodes_from(range(len(ids)))
    edges = graph.to_directed(as_view=True).edges()
    sight.add_edges_from((finder[key(u)], finder[key(v)]) for u, v in edges if key(u) != key(v))
    if "group" not in draft.clean:
        parts = np.zeros(len(ids), int)
        for number, members in enumerate(nx.weakly_connected_components(sight)):
            parts[list(members)] = number
        _set_groups(draft, parts)
    seat = codes_of(draft.clean["group"], participant)
    firsts = np.unique(seat, return_index=True)[1]
    groups, people = draft.clean["group"].codes[firsts], participant.codes[firsts]
    seats = list(zip(groups.tolist(), people.tolist(), strict=True))
    present = set(seats)
    seen = [[u for u in sorted(sight.pred[v]) if (group, u) in present] for group, v in seats]
    draft.clean["neighbours"] = pd.Categorical([";".join(ids[u] for u in us) for us in seen])[seat]
    way = "an edge u → v means that v sees u" if graph.is_directed() else "edges go both ways"
    draft.notes.append(f"People see their neighbours in the network, where {way}.")
    used = {(u, v) for (_, v), us in zip(seats, seen, strict=True) for u in us}
    if unused := (sight.number_of_edges() - len(used)) // (1 if graph.is_directed() else 2):
        draft.notes.append(f"Left out, as joining different groups: {counted(unused, 'edge')}.")
    if absent := sorted(set(people.tolist()) - {finder[key(node)] for node in graph}):
        names = listed((ids[at] for at in absent), most=5)
        draft.notes.append(f"Not in the network, and so seeing nobody: {names}.")


def _set_groups(draft: Draft, parts: np.ndarray) -> None:
    codes = parts[draft.clean["participant"].codes]
    draft.clean["group"] = pd.Categorical.from_codes(codes, np.arange(parts.max() + 1) + 1)
    draft.notes.append("No column names the group, so people who are connected form one.")
