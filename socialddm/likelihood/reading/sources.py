"""Where trials come from: a DataFrame, a result, a file or a folder."""

import json
from collections.abc import Collection
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from socialddm.core import files, grids
from socialddm.core.cells import TEXT, plain_name
from socialddm.core.errors import InputError, listed
from socialddm.likelihood.reading.draft import Draft
from socialddm.likelihood.reading.roles import USUAL

MOST_FILES = 100_000
_TABLES = (".csv", ".tsv", ".tab", ".txt", ".dat", *grids.WORKBOOKS, *files.PARQUET)


def open_source(source: Any, expected: Collection[str], network: Any) -> Draft:
    """A draft of the source, whose header should have some of the `expected` names."""
    if isinstance(source, str | PathLike):
        path = Path(source).expanduser()
        with grids.reading(path):
            is_folder = path.is_dir() and path.suffix not in files.PARQUET
        if is_folder and (path / "manifest.json").exists():
            return _from_results(path)
        if is_folder:
            return _from_folder(path, expected, network)
        return _draft(files.read_table(path, expected, as_text=True), path.name, is_file=True)
    table = source if isinstance(source, pd.DataFrame) else getattr(source, "trials", None)
    if not isinstance(table, pd.DataFrame):
        raise InputError(
            f"Trials must be a DataFrame, a result or a path, not {type(source).__name__}."
        )
    if levels := [name for name in table.index.names if name and name not in table.columns]:
        table = table.reset_index(levels)
    return _draft(table, "The table")


def _draft(table: pd.DataFrame, name: str, is_file: bool = False) -> Draft:
    grids.check_shape(name, *table.shape)
    if table.empty:
        raise InputError(f"{name} has no trials.")
    if table.columns.has_duplicates:
        twice = table.columns[table.columns.duplicated()][0]
        raise InputError(f"{name} has two columns called '{twice}'. Rename or remove one.")
    draft = Draft(table.copy(deep=False), name, table.index, is_file=is_file)
    draft.source.attrs = {}  # pandas would copy them at every step
    draft.attrs = table.attrs
    draft.notes = list(table.attrs.get("notes", []))
    if is_file:
        draft.source.index = pd.RangeIndex(len(table))
    return draft


def _from_results(folder: Path) -> Draft:
    path = folder / "trials.parquet"
    try:
        manifest = json.loads((folder / "manifest.json").read_bytes())
    except (OSError, ValueError):
        raise InputError(f"{folder / 'manifest.json'} is damaged.") from None
    if manifest.get("finished") is False:
        raise InputError(f"{folder} is unfinished. Give the same run command with --resume.")
    if not path.exists():
        raise InputError(
            f"{folder} holds results but no trials. A bandit scenario keeps them unless it has "
            'record = "agents".'
        )
    table = files.read_table(path).reset_index(drop=True)
    written = manifest.get("tables", {}).get("trials", {}).get("rows", len(table))
    if len(table) != written:
        raise InputError(f"{path} has {len(table):,} rows, and should have {written:,}.")
    return _draft(table, str(path))


def _from_folder(folder: Path, expected: Collection[str], network: Any) -> Draft:
    other = Path(network).resolve() if isinstance(network, str | PathLike) else None
    with grids.reading(folder):
        paths = sorted(p for p in folder.iterdir() if _is_table(p) and p.resolve() != other)
    if not paths:
        raise InputError(f"{folder} has no CSV, Excel or Parquet files.")
    size = sum(path.stat().st_size for path in paths)
    if len(paths) > MOST_FILES or size > grids.MOST_TEXT_BYTES:
        raise InputError(
            f"{folder} has {len(paths):,} files of {size / 1e6:,.0f} MB in all. The limits are "
            f"{MOST_FILES:,} files and {grids.MOST_TEXT_BYTES / 1e6:,.0f} MB. Use one Parquet file."
        )
    spellings: dict[str, str] = {}
    tables = {}
    for path in paths:
        table = files.read_table(path, expected, as_text=True)
        names = [spellings.setdefault(plain_name(name), name) for name in table]
        tables[path.name] = (
            table.set_axis(names, axis=1) if len(set(names)) == len(names) else table
        )
    _check_alike(folder, tables, {plain_name(name) for name in expected})
    joined = pd.concat(tables.values())
    joined.attrs = {}
    for name in joined.columns[joined.dtypes == TEXT]:
        joined[name] = joined[name].fillna("")
    draft = _draft(joined, folder.resolve().name, is_file=True)
    each = pd.Series(list(tables), dtype="category").repeat([len(t) for t in tables.values()])
    draft.files = each.reset_index(drop=True)
    if "file" not in draft.source:
        draft.source["file"] = draft.files.map(lambda name: Path(name).stem).astype(TEXT)
    return draft


def _is_table(path: Path) -> bool:
    is_aside = path.name.lower().startswith((".", "~$", "readme", "licen"))
    return path.suffix.lower() in _TABLES and not is_aside and path.is_file()


def _check_alike(folder: Path, tables: dict[str, pd.DataFrame], expected: set[str]) -> None:
    """A column that matters must be in every file, or its absence would pass for missed trials."""
    expected = expected | set(USUAL)
    owners = {c: name for name, t in tables.items() for c in t if plain_name(c) in expected}
    for name, table in tables.items():
        if lacking := [column for column in owners if column not in table]:
            raise InputError(
                f"{name} lacks {listed(map(repr, lacking))}, which {owners[lacking[0]]} has. Give "
                f"every file the same columns, or move other files out of {folder}."
            )
