"""Networks from files. An edge u → v means that v sees u."""

from os import PathLike
from pathlib import Path

import networkx as nx
import pandas as pd

from socialddm.core.cells import NUMBER, WHOLE, is_empty, key, plain_name, tidy
from socialddm.core.errors import InputError
from socialddm.core.files import without_margins
from socialddm.core.grids import check_size, read_cells, reading

MOST_BYTES = 200_000_000

# Headers, as (who is seen, who sees). Only the last few say that seeing goes one way.
_ENDS = [("source", "target"), ("from", "to"), ("u", "v"), ("i", "j"), ("src", "dst")]
_ONE_WAY = [("seen", "observer"), ("observed", "observer"), ("sender", "receiver")]
_NAMES = {name for pair in _ENDS + _ONE_WAY for name in pair}
_SHEET_ERROR = r"#[A-Z/0]+[!?A]"
_NODE_WORDS = r"(node|id|agent|player|participant|subject|person|vertex|v)[12ab]?"


def read_network(path: str | PathLike[str], directed: bool | None = None) -> nx.Graph:
    """The network in a GraphML file, or in an edge list with or without a header.

    Unless `directed` says, GraphML is as it declares. An edge list is directed if its header is
    like `seen,observer`, or if it gives some edges both ways and others one way only.
    Nodes are integers if all are written as such.
    """
    path = Path(path).expanduser()
    graph = (
        _read_graphml(path) if path.suffix.lower() in (".graphml", ".xml") else _read_edges(path)
    )
    if not graph:
        raise InputError(f"{path.name} has no nodes.")
    if directed is None:
        directed = graph.graph.get("one_way", graph.is_directed())
    graph = nx.DiGraph(graph) if directed else nx.Graph(graph)
    graph.graph.clear()
    graph.remove_edges_from(list(nx.selfloop_edges(graph)))
    return nx.relabel_nodes(graph, int) if all(map(WHOLE.fullmatch, graph)) else graph


def _read_graphml(path: Path) -> nx.Graph:
    with reading(path):
        check_size(path, MOST_BYTES)
        try:
            return nx.read_graphml(path, node_type=tidy)
        except (nx.NetworkXError, LookupError, AttributeError) as error:
            raise InputError(f"{path.name} is not valid GraphML: {error}") from None


def _read_edges(path: Path) -> nx.DiGraph:
    with reading(path):
        check_size(path, MOST_BYTES)
    cells = read_cells(path, _NAMES)
    cells = cells.loc[:, (cells != "").any()]
    is_remark = cells.iloc[:, 0].str.match("[#%]") & ~cells.iloc[:, 0].str.fullmatch(_SHEET_ERROR)
    cells = cells[~is_remark]
    if cells.shape[1] < 2 or cells.empty:
        raise InputError(f"{path.name} needs two nodes on each row, such as 1,2.")
    header, ends, one_way = _find_header(cells)
    if header:
        rows = cells.loc[header + 1 :]
        rows = without_margins(rows[(rows != cells.loc[header]).any(axis=1)])
        weights = [at for at, name in cells.loc[header].items() if plain_name(name) == "weight"]
    else:
        rows, weights = _without_title(path, cells, ends), []
    if not (rows[ends[1]] != "").any():
        raise InputError(f"{path.name} has no edges. Give two nodes on each row, such as 1,2.")
    _check_nodes(path, rows[ends[0]], rows[ends[1]])
    spellings: dict[str, str] = {}
    nodes = {
        cell: spellings.setdefault(key(cell), tidy(cell))
        for cell in pd.unique(rows[ends].to_numpy().ravel())
        if cell
    }
    graph = nx.DiGraph()
    graph.add_nodes_from(nodes.values())
    for at in weights:
        rows = rows[~rows[at].str.fullmatch(r"0([.,]0*)?")]
    pairs = rows[ends].to_numpy().tolist()
    graph.add_edges_from((nodes[u], nodes[v]) for u, v in pairs if v and nodes[u] != nodes[v])
    graph.graph["one_way"] = one_way or (bool(graph.edges) and 0 < nx.reciprocity(graph) < 1)
    return graph


def _check_nodes(path: Path, first: pd.Series, second: pd.Series) -> None:
    """A node alone on a row has no edge. Anything else that is missing or odd is a mistake."""
    nodes = pd.concat([first, second[second != ""]]).sort_index()
    is_number = nodes.str.fullmatch(NUMBER)
    wrong = ~is_number if is_number.sum() > 0.75 * len(nodes) else is_empty(nodes) & (nodes != "NA")
    if wrong.any():
        raise InputError(
            f"{path.name}, row {wrong.idxmax()}: '{nodes[wrong].iloc[0]}' is not a node like the "
            "others. Give two nodes on each row, or one in the first column if it has no edges."
        )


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
