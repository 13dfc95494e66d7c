"""The cells of a text file or workbook, in whatever dialect, and the limits on its size."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import pandas as pd
from charset_normalizer import from_bytes
from python_calamine import CalamineError, CalamineWorkbook

from socialddm.core.cells import TEXT, plain_name
from socialddm.core.errors import InputError, listed

MOST_ROWS = 50_000_000
MOST_COLUMNS = 5_000
MOST_TEXT_BYTES = 1_000_000_000
MOST_WORKBOOK_BYTES = 100_000_000

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_DELIMITERS = "\t;,| "
TOP = 100  # The header is among this many first lines.

Rows = list[list[str]]


def read_cells(path: Path, names: Collection[str] = ()) -> pd.DataFrame:
    """Every row that holds something, as trimmed text, indexed by row number."""
    with reading(path):
        is_workbook = path.suffix.lower() in WORKBOOKS
        check_size(path, MOST_WORKBOOK_BYTES if is_workbook else MOST_TEXT_BYTES)
        raw = _workbook_cells(path, names) if is_workbook else _text_cells(path, names)
    cells = pd.DataFrame({at: raw[at].fillna("").str.strip() for at in raw})
    filled = (cells != "").sum(axis=1)
    if not cells.empty:
        cells = cells[filled > cells[0].str.match("```|# ").astype(int)]  # A lone remark is no row.
    if cells.empty:
        raise InputError(f"{path.name} is empty.")
    cells.attrs = raw.attrs
    return cells


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn the failures of opening and parsing a file into messages that name it."""
    try:
        yield
    except InputError:
        raise
    except FileNotFoundError:
        raise InputError(f"There is no file or folder {path}.") from None
    except (OSError, ValueError, SyntaxError, csv.Error, CalamineError) as error:
        if found := re.search(r"fields in line (\d+)", str(error)):
            raise too_many_cells(path, int(found[1])) from None
        if found := re.search(r"inside string starting at row (\d+)", str(error)):
            raise InputError(
                f"{path.name}, row {int(found[1]) + 1}: a quotation mark is never closed."
            ) from None
        raise InputError(f"{path.name} cannot be read: {error}") from None


def check_size(path: Path, most: int) -> None:
    """Refuse a file past a limit, before reading any of it."""
    if (size := path.stat().st_size) > most:
        raise InputError(
            f"{path.name} is {size / 1e6:,.0f} MB, and the limit for such a file is "
            f"{most / 1e6:,.0f} MB. Split it, or save a table as Parquet."
        )


def check_shape(name: str, rows: int, columns: int) -> None:
    """Refuse a table past the limits."""
    for count, most, what in ((rows, MOST_ROWS, "rows"), (columns, MOST_COLUMNS, "columns")):
        if count > most:
            raise InputError(f"{name} has {count:,} {what}, and the limit is {most:,}. Split it.")


def _workbook_cells(path: Path, names: Collection[str]) -> pd.DataFrame:
    with CalamineWorkbook.from_path(path) as book:
        sheets = {name: _sheet_rows(book, name) for name in book.sheet_names}
    scores = {name: _best_score(rows[:TOP], names) for name, rows in sheets.items() if rows}
    best = [name for name, score in scores.items() if score == max(scores.values())]
    if len(best) > 1:
        raise InputError(
            f"{path.name} has tables on the sheets {listed(best)}. "
            "Save each one that you want as a file of its own."
        )
    cells = pd.DataFrame(sheets[best[0]] if best else [], dtype=TEXT)
    check_shape(path.name, *cells.shape)
    return cells.set_axis(cells.index + 1)


def _sheet_rows(book: CalamineWorkbook, name: str) -> Rows:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    # An error cell, such as #DIV/0!, has its text as its value.
    return [[str(getattr(cell, "value", cell)).removesuffix(".0") for cell in row] for row in rows]


def _text_cells(path: Path, names: Collection[str]) -> pd.DataFrame:
    decoded = from_bytes(path.read_bytes(), cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=9)
    text = str(decoded.best() or "\0")
    if "\0" in text:
        raise InputError(f"{path.name} is not a table that can be read. Save it as CSV in UTF-8.")
    text = text.replace("\r\n", "\n")
    if "\r" in text:  # rare, and the pattern is slow
        text = re.sub("\r+\n?", "\n", text)
    lines = text.count("\n") + (not text.endswith("\n"))
    top = list(islice(io.StringIO(text[:5_000_000]), 2 * TOP))
    splits = {mark: _split(top, mark) for mark in _DELIMITERS}
    mark = max(splits, key=lambda m: (_best_score(splits[m], names), _regularity(splits[m], m)))
    width = max(map(len, splits[mark]), default=0)
    check_shape(path.name, lines, width)
    if not text.strip():
        return pd.DataFrame()
    cells = pd.read_csv(
        io.BytesIO(text.encode()),
        sep=r"\s+" if mark == " " else mark,
        names=range(width + 1),
        index_col=False,
        dtype=TEXT,
        na_filter=False,
        skip_blank_lines=False,
        skipinitialspace=True,
    )
    cells.index += 1
    if len(cells) < lines:  # Quoted cells run over several lines.
        extra = sum(cells[at].str.count("\n").fillna(0).to_numpy(int) for at in cells)
        cells.index += pd.Series(extra).cumsum().to_numpy() - extra
    cells.attrs["delimiter"] = mark
    return cells


def _split(lines: list[str], mark: str) -> Rows:
    if mark == " ":
        lines = [line.replace("\t", " ").strip() for line in lines]
    try:
        return list(csv.reader(lines, delimiter=mark, skipinitialspace=True))
    except csv.Error:  # With the wrong mark, a quotation can swallow the file.
        return [line.split(mark) for line in lines]


def _regularity(rows: Rows, mark: str) -> float:
    """How many rows split into the same number of cells. Spaces count least, as prose has them."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(widths.values(), default=0) * (0.6 if mark == " " else 1)


def names_in(row: list[str], names: Collection[str]) -> int:
    return len({plain_name(cell) for cell in row}.intersection(names))


def _best_score(rows: Rows, names: Collection[str]) -> int:
    """The most expected names in a row that is as wide as the table, so not in a title."""
    widths = Counter(len(row) for row in rows if row)
    usual = max(widths, key=widths.__getitem__, default=0)
    wide = [row for row in rows if row and (len(row) > 1) == (usual > 1)]
    return max((names_in(row, names) for row in wide[:TOP]), default=0)


def too_many_cells(path: Path, row: int) -> InputError:
    return InputError(
        f"{path.name}, row {row}: there are more cells than the header has names. Name every "
        "column, and put quotation marks around any cell that contains the separator."
    )
