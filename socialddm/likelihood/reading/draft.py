"""A table on its way to becoming the trial table."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from socialddm.core.cells import TEXT, is_empty, numbers_in
from socialddm.core.errors import InputError, listed


@dataclass
class Draft:
    """The source's columns, what each is taken to be, and the clean columns made so far."""

    source: pd.DataFrame
    name: str = "The table"
    rows: pd.Index = field(default_factory=lambda: pd.Index([]))  # as the user would find them
    files: pd.Series | None = None  # each row's file, if there are several
    is_file: bool = False
    attrs: dict[str, Any] = field(default_factory=dict)
    roles: dict[str, list[str]] = field(default_factory=dict)
    stated: set[str] = field(default_factory=set)  # the roles that the user mapped
    clean: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.source)

    @property
    def earlier(self) -> dict[str, Any]:
        """What a previous reading decided, if there was one."""
        return self.attrs.get("reading", {})

    def has(self, role: str) -> bool:
        return bool(self.roles.get(role))

    def column(self, role: str) -> pd.Series:
        return self.source[self.roles[role][0]]

    def where(self, wrong: np.ndarray) -> str:
        """'data.csv, rows 412 and 415', for a mask of rows."""
        at = np.flatnonzero(wrong)
        if self.files is None:
            name, words = self.name, [str(row) for row in self.rows[at[:5]]]
        else:
            files = self.files.iloc[at[:5]].tolist()
            name = files[0] if len(set(files)) == 1 else self.name
            words = [
                f"{row}" if file == name else f"{row} of {file}"
                for row, file in zip(self.rows[at[:5]], files, strict=True)
            ]
        if len(at) > 5:
            words.append(f"{len(at) - 5:,} more")
        return f"{name}, row{'s' * (len(at) > 1)} {listed(words)}"

    def refuse(self, wrong: np.ndarray, problem: str, values: Any = None) -> None:
        """Raise if any row is wrong. The first wrong one of `values` replaces VALUE."""
        if wrong.any():
            if values is not None:
                value = pd.Series(values).iloc[int(np.argmax(wrong))]
                problem = problem.replace("VALUE", spelt(value)[:60], 1)
            raise InputError(f"{self.where(wrong)}: {problem}")

    def numbers(self, name: str, ignore: np.ndarray | None = None) -> np.ndarray:
        """A column as floats, NaN where it is blank or in a row to ignore."""
        column = self.source[name]
        if pd.api.types.is_timedelta64_dtype(column):
            column = column.dt.total_seconds()
        if pd.api.types.is_numeric_dtype(column):
            values = column.to_numpy(float, na_value=np.nan)
            wrong = np.isinf(values)
        else:
            text = column.astype(TEXT).fillna("").str.strip()
            values = numbers_in(text)
            if not np.isfinite(values).all():
                for word, value in (("true", 1), ("false", 0)):
                    values = np.where((text.str.lower() == word).to_numpy(bool), value, values)
            wrong = ~np.isfinite(values) & ~is_empty(text).to_numpy(bool)
        if ignore is not None and ignore.any():
            values, wrong = np.where(ignore, np.nan, values), wrong & ~ignore
        self.refuse(
            wrong,
            f"'VALUE' in the column '{name}' is not a plain number. Write numbers like 1234.5, "
            "with no units or thousands marks, or name another column with --column ROLE=NAME.",
            column,
        )
        return values


def spelt(value: object) -> str:
    """A value as a person would write it: 3.0 is 3."""
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
