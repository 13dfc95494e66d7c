"""Write files whole or not at all, and write CSV that a spreadsheet will not execute."""

import os
from pathlib import Path
from typing import Any

import pandas as pd


def write_whole(path: Path, data: bytes) -> None:
    """Write through a hidden draft, so that no reader ever sees half a file."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.draft")
    try:
        draft.write_bytes(data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def safe_csv(table: pd.DataFrame) -> bytes:
    """A table as UTF-8 CSV. Text that would start a formula is led by an apostrophe."""
    safe = table.copy(deep=False)
    for name in table.select_dtypes(["object", "string", "category"]):
        safe[name] = table[name].astype(object).map(_inert)
    # With CRLF endings, a carriage return inside a cell is quoted too, and starts no new row.
    return safe.rename(columns=_inert).to_csv(index=False, lineterminator="\r\n").encode()


def _inert(cell: Any) -> Any:
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula else cell
