"""Networks from files. An edge u → v means that v sees u."""

from os import PathLike
from pathlib import Path

import networkx as nx
import pandas as pd

from socialddm.core.cells import NUMBER, plain_name
from socialddm.core.errors import InputError
from socialddm.core.files import check_size, read_cells, reading

MOST_BYTES = 200_000_000

# Headers, as (who is seen, who sees). Only the last few say that seeing goes one way.
_ENDS = [("source", "target"), ("from", "to"), ("u", "v"), ("i", "j"), ("src", "dst")]
_ONE_WAY = [("seen", "observer"), ("observed", "observer"), ("sender", "receiver")]
_NAMES = {name for pair in _ENDS + _ONE_WAY for name in pair}
_NODE_WORDS = r"(node|id|agent|player|participant|subject|person|vertex|v)[12ab]?"


def read_network(path: str | PathLike[str], directed: bool | None = None) -> nx.Graph:
    """The network in a GraphML file, or in an edge list with or without a header.

    Unless `directed` says, GraphML is as it declares, and an edge list is undirected unless
    its header is like `seen,observer`. Nodes are integers if all are written as such.
    """
    path = Path(path).expanduser()
    graph = (
        _read_graphml(path) if path.suffix.lower() in (".graphml", ".xml") else _read_edges(path)
    )
    if not graph:
        raise InputError(f"{path.name} has no nodes. Give an edge on each row, such as 1,2.")
    if directed is None:
        directed = graph.graph.get("one_way", graph.is_directed())
    graph = nx.DiGraph(graph) if directed else nx.Graph(graph)
    graph.graph.clear()
    graph.remove_edges_from(list(nx.selfloop_edges(graph)))
    whole = pd.Series(list(graph), dtype=str).str.fullmatch(r"(0|-?[1-9][0-9]{0,17})(\.0+)?").all()
    return nx.relabel_nodes(graph, lambda node: int(node.split(".")[0])) if whole else graph


def _read_graphml(path: Path) -> nx.Graph:
    with reading(path):
        check_size(path, MOST_BYTES)
        try:
            return nx.read_graphml(path, node_type=lambda node: node.strip())
        except (nx.NetworkXError, LookupError, AttributeError) as error:
            raise InputError(f"{path.name} is not valid GraphML: {error}") from None


def _read_edges(path: Path) -> nx.DiGraph:
    with reading(path):
        check_size(path, MOST_BYTES)
    cells = read_cells(path, _NAMES)
    cells = cells.loc[:, (cells != "").any()]
    cells = cells[~cells.iloc[:, 0].str.startswith(("#", "%"))]
    if cells.shape[1] < 2 or cells.empty:
        raise InputError(f"{path.name} needs two nodes on each row, such as 1,2.")
    header, ends, one_way = _find_header(cells)
    names = cells.loc[header].map(plain_name) if header else pd.Series()
    rows = cells.loc[header + 1 :]
    if header:
        rows = rows[rows[ends[0]] != cells.at[header, ends[0]]]
    else:
        rows = _without_title(path, rows, ends)
    graph = nx.DiGraph(one_way=one_way)
    absent = pd.Series(False, rows.index)
    for at in names.index[names == "weight"]:
        absent = rows[at].str.fullmatch(r"0([.,]0*)?")
    for seen, observer, skip in zip(rows[ends[0]], rows[ends[1]], absent, strict=True):
        graph.add_nodes_from(filter(None, (seen, observer)))
        if seen and observer and not skip:
            graph.add_edge(seen, observer)
    return graph


def _find_header(cells: pd.DataFrame) -> tuple[int, list[int], bool]:
    """The header's row (0 if none), the columns of seen and observer, and if edges are one-way."""
    for row, words in cells.head(20).iterrows():
        names = words.map(plain_name)
        places = {name: at for at, name in names.items()}
        for pair in _ONE_WAY + _ENDS:
            # Single letters may be nodes, if they occur again.
            is_node = len(pair[0]) == 1 and cells.drop(row).isin(pair).any(axis=None)
            if set(pair) <= set(places) and not is_node:
                return row, [places[name] for name in pair], pair in _ONE_WAY
        ends = list(names.index[names.str.fullmatch(_NODE_WORDS)])
        below = cells.loc[row + 1 :, ends[:1]].head(1).map(plain_name).to_numpy().ravel()
        if len(ends) == 2 and not any(name.startswith(names[ends[0]][:-1]) for name in below):
            return row, ends, False
    return 0, list(cells.columns[:2]), False


def _without_title(path: Path, rows: pd.DataFrame, ends: list[int]) -> pd.DataFrame:
    """Drop words above numbered nodes, and refuse what is no edge list."""
    numbered = rows[ends[0]].str.fullmatch(NUMBER) & rows[ends[1]].str.fullmatch(f"(?:{NUMBER})?")
    if numbered.any() and numbered.loc[numbered.idxmax() :].all():
        rows = rows[numbered]
    else:
        rows = rows.loc[(rows[ends[1]] != "").idxmax() :]
    filled = rows.loc[:, (rows != "").any()]
    is_matrix = filled.shape[1] > 2 and filled.iloc[1:, 1:].isin(["0", "1"]).all(axis=None)
    if filled.shape[1] > 2 and (is_matrix or not _is_edge_data(filled.iloc[:, 2:])):
        raise InputError(
            f"{path.name}, row {(filled.iloc[:, 2] != '').idxmax()}: there are more than two "
            "cells. Give one edge on each row, or head the nodes' columns source and target."
        )
    return rows


def _is_edge_data(cells: pd.DataFrame) -> bool:
    """NetworkX writes an edge's attributes after its nodes, in braces, or else its weight."""
    first = cells.iloc[:, 0]
    is_weight = cells.shape[1] == 1 and first.str.fullmatch(r"\d*\.\d+|1").all()
    return bool(is_weight or first.str.startswith("{").all())
