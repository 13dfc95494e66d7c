"""Tables from files as people save them: delimited text, Excel and Parquet."""

import re
from collections.abc import Collection
from os import PathLike
from pathlib import Path

import pandas as pd
import pyarrow.dataset

from socialddm.core.cells import plain_name, respelt, typed
from socialddm.core.errors import InputError
from socialddm.core.grids import TOP, check_shape, names_in, read_cells, reading, too_many_cells

PARQUET = (".parquet", ".pq")
_UNIT = r"(?i)|[-–]|[(\[].*[)\]]|m?s|m?secs?|(milli)?seconds|points|cents|units?|[%#$€£]"
_SUMMARY = r"(?i)(grand )?(totals?|sum|mean|average):?"


def read_table(
    path: str | PathLike[str], expected: Collection[str] = (), *, as_text: bool = False
) -> pd.DataFrame:
    """The table in a file, indexed by the row numbers that an editor shows.

    `expected` column names help to tell the header from a title above it. With `as_text`,
    cells of text files and workbooks stay text, with numbers spelt plainly and "" for a blank.
    """
    path = Path(path).expanduser()
    if path.suffix.lower() in PARQUET:
        return _read_parquet(path)
    names = {plain_name(name) for name in expected}
    cells = read_cells(path, names)
    header = _header_row(cells.head(TOP).to_numpy().tolist(), names)
    table = _under_header(path, cells.iloc[header], cells.iloc[header + 1 :])
    decimal_comma = cells.attrs.get("delimiter") == ";"
    columns = {name: respelt(table[name], decimal_comma) for name in table}
    return pd.DataFrame(columns if as_text else {k: typed(v) for k, v in columns.items()})


def _read_parquet(path: Path) -> pd.DataFrame:
    with reading(path):
        parts = pyarrow.dataset.dataset(path, format="parquet")
        check_shape(path.name, parts.count_rows(), len(parts.schema))
        table = pd.read_parquet(path)
    table = table.reset_index(drop=not any(table.index.names))
    return table.set_axis(table.index + 1)


def _header_row(rows: list[list[str]], names: Collection[str]) -> int:
    filled = [sum(map(bool, row)) for row in rows]
    usual = sorted(filled)[len(filled) // 2]
    return max(range(len(rows)), key=lambda at: (2 * filled[at] > usual, names_in(rows[at], names)))


def _under_header(path: Path, header: pd.Series, body: pd.DataFrame) -> pd.DataFrame:
    named = [at for at, name in header.items() if name]
    # Files that were joined end to end repeat their header.
    body = without_margins(body[~(body[named] == header[named]).all(axis=1)])
    if body.empty:
        raise InputError(f"{path.name} has no rows under its header, row {header.name}.")
    used = (body != "").any()
    if beyond := [at for at in body if at > named[-1] and used[at]]:
        if not _has_row_names(header, body, beyond):
            raise too_many_cells(path, (body[beyond] != "").any(axis=1).idxmax())
        header = header.shift(1, fill_value="")
    columns: dict[str, pd.Series] = {}
    for at, name in header.items():
        if name in columns and not columns[name].equals(body[at]):
            columns[f"{name} (column {at + 1})"] = body[at]
        elif name or used[at]:
            columns[name or f"column {at + 1}"] = body[at]
    return pd.DataFrame(columns)


def without_margins(body: pd.DataFrame) -> pd.DataFrame:
    """The rows under a header, less one of units above them and any of totals below."""
    if len(body) > 1 and body.iloc[0].str.fullmatch(_UNIT).all():
        body = body.iloc[1:]
    while len(body) > 1:
        at = (body.iloc[-1] != "").idxmax()
        label = body[at].iloc[-1]
        if not re.fullmatch(_SUMMARY, label) or (body[at] == label).sum() > 1:
            break
        body = body.iloc[:-1]
    return body


def _has_row_names(header: pd.Series, body: pd.DataFrame, beyond: list[int]) -> bool:
    """R's write.table numbers the rows in a first column, for which it writes no name."""
    counted = body[0].tolist() == [str(n) for n in range(1, len(body) + 1)]
    is_counter = re.search("trial|round|^t$|^id$|^n$", header[0].lower())
    return len(beyond) == 1 and counted and not is_counter
