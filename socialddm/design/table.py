"""The table of candidate designs, and which of them have been shown."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from socialddm.core.errors import InputError, listed
from socialddm.design.fields import Array, Fields, plain


class DesignTable:
    """A row for each design and a column for each of its variables."""

    def __init__(self, designs: pd.DataFrame | Mapping[str, Any]) -> None:
        try:
            self.frame = pd.DataFrame(designs).reset_index(drop=True).copy()
            coded = [
                pd.factorize(column, sort=True, use_na_sentinel=False)
                for _, column in self.frame.items()
            ]
        except (TypeError, ValueError) as error:
            raise InputError(f"designs must be a table of numbers or labels: {error}") from None
        self.names = list(self.frame.columns)
        if self.frame.empty:
            raise InputError("designs is empty. Give a row for each design.")
        if len({name for name in self.names if isinstance(name, str)}) < len(self.names):
            raise InputError(f"Give each column of designs its own name, not {listed(self.names)}.")
        self.columns = {name: self.frame[name].to_numpy() for name in self.names}
        self._codes = [codes for codes, _ in coded]
        self._levels = [levels for _, levels in coded]

    def __len__(self) -> int:
        return len(self.frame)

    def design(self, row: int) -> Fields:
        return Fields({name: plain(column[row]) for name, column in self.columns.items()})

    def checked(self, design: Any) -> Fields:
        """A design from a dict, a Series or a named tuple. It need not be in the table."""
        if isinstance(design, pd.DataFrame) and len(design) == 1:
            design = design.to_dict("records")[0]
        if isinstance(design, tuple) and hasattr(design, "_asdict"):
            design = design._asdict()
        given = design if isinstance(design, Mapping | pd.Series) else {}
        if missing := [name for name in self.names if name not in given]:
            raise InputError(f"A design needs a value for {listed(missing)}, but got {design!r}.")
        found = Fields({name: plain(given[name]) for name in self.names})
        for name, column in self.columns.items():
            if column.dtype.kind in "iuf" and found[name] is None:
                found[name] = np.nan
            if column.dtype.kind in "iufb" and not isinstance(found[name], Real):
                raise InputError(f"A design's {name} must be a number, not {found[name]!r}.")
        return found

    def rows_like(self, design: Fields) -> Array:
        """The rows that hold a design: none, one, or more if the table repeats it."""
        same = np.ones(len(self), bool)
        for name, codes, levels in zip(self.names, self._codes, self._levels, strict=True):
            if levels.dtype.kind == "f":  # a design that was saved as text may be a little off
                column = self.columns[name]
                close = np.abs(column - design[name]) <= 1e-12 * abs(design[name])
                same &= close if np.isfinite(design[name]) else codes == _code(levels, design[name])
            else:
                same &= codes == _code(levels, design[name])
        return np.flatnonzero(same)

    def crowding(self, past: Sequence[Fields]) -> Array:
        """How near each design lies to the past ones, from 0 to 1 (Vincent and Rainforth)."""
        ranks = np.array([self._rank(design) for design in past])  # past × variable
        near, near_past = np.ones((len(past), len(self))), np.ones((len(past), len(past)))
        for rank, scale, codes in zip(ranks.T, self._scales, self._codes, strict=True):
            # A Gaussian is a product over variables, each of which has few levels.
            near *= _bell(rank, scale).take(codes, 1)
            near_past *= _bell(rank, rank)
        density = near.sum(0)
        return density / max(density.max(), near_past.sum(0).max())

    @cached_property
    def _scales(self) -> list[Array]:
        return [np.linspace(0, 1, len(levels)) for levels in self._levels]

    def _rank(self, design: Fields) -> list[float]:
        ranks = []
        for name, levels, scale in zip(self.names, self._levels, self._scales, strict=True):
            code = _code(levels, design[name])
            if code < 0 and levels.dtype.kind in "iuf" and np.isfinite(design[name]):
                ranks.append(np.interp(design[name], levels, scale))
            else:
                ranks.append(scale[code] if code >= 0 else 0.5)
        return ranks


def _code(levels: pd.Index, value: Any) -> int:
    return levels.get_loc(value) if value in levels else -1


def _bell(centres: Array, points: Array) -> Array:
    return np.exp(np.maximum(-0.5 * ((points - centres[:, None]) * len(centres)) ** 2, -50.0))
