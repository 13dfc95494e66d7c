"""A run's tables in a folder: small ones as files, large ones as directories of parts."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from socialddm.core.errors import InputError
from socialddm.core.writing import safe_csv, write_whole
from socialddm.study.folder import MOST_CSV_ROWS, Folder
from socialddm.study.tables import common_schema, conformed, stacked, to_parquet
from socialddm.study.tasks import Part, Small


def finish(folder: Folder, small: Mapping[str, pd.DataFrame], large: list[str]) -> None:
    """Complete a folder in which every part of the large tables has been written."""
    tables: dict[str, dict[str, int]] = {}
    for name, table in small.items():
        folder.write_table(name, table)
        tables[name] = {"rows": len(table)}
    for name in large:
        paths = folder.parts(f"{name}.parquet")
        tables[name] = {"rows": _harmonise(paths), "parts": len(paths)}
        if tables[name]["rows"] <= MOST_CSV_ROWS:
            folder.write(f"{name}.csv", safe_csv(stacked([_read(path) for path in paths])))
    folder.update(finished=True, tables=tables)


def stored(folder: Folder) -> tuple[dict[str, Small], dict[str, list[Part]]]:
    """A finished folder's small tables, and the parts of its large ones, unread."""
    small: dict[str, Small] = {}
    large: dict[str, list[Part]] = {}
    for name, table in folder.manifest["tables"].items():
        path, paths = folder.path / f"{name}.parquet", folder.parts(f"{name}.parquet")
        if "parts" not in table:
            small[name] = partial(stacked, [_read(path)])
        elif len(paths) == table["parts"]:
            large[name] = [partial(_read, p.absolute(), p.stat().st_mtime_ns) for p in paths]
        else:  # the other tables can still be used
            large[name] = [partial(_missing, path, len(paths), table["parts"])]
    return small, large


def is_whole(path: Path) -> bool:
    """Whether a Parquet file was written to its end, which a power cut can undo."""
    try:
        pq.read_metadata(path)
    except (OSError, pa.ArrowException):
        return False
    return True


def _harmonise(paths: list[Path]) -> int:
    """Give all parts one schema, as readers take it from the first part. Returns their rows."""
    schema = common_schema(map(pq.read_schema, paths))
    rows = 0
    for path in paths:
        with pq.ParquetFile(path) as file:
            rows += file.metadata.num_rows
            is_alike = file.schema_arrow.equals(schema)
        if not is_alike:
            write_whole(path, to_parquet(conformed(_read(path), schema)))
    return rows


def _read(path: Path, modified: int | None = None) -> pa.Table:
    try:
        if modified not in (None, path.stat().st_mtime_ns):
            raise InputError(f"{path} has changed since this result was loaded. Load it again.")
        with pq.ParquetFile(path) as file:
            return file.read()
    except (OSError, pa.ArrowException) as error:
        raise InputError(f"{path} is missing or damaged: {error}") from None


def _missing(path: Path, found: int, expected: int) -> pa.Table:
    raise InputError(f"{path} has {found} parts, and should have {expected}.")
