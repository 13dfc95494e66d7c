"""Means and intervals from sums, which add up over batches without keeping any rows."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

SUMS = ("n", "sum", "squares")
_ROUNDING = 1e-13  # of a sum of squares; a smaller excess is no spread at all


def tally(values: pd.DataFrame | Mapping[Any, np.ndarray]) -> pd.DataFrame:
    """Count, sum and sum the squares of each column. Rows are independent units; NaN is skipped."""
    if isinstance(values, pd.DataFrame):
        numbers, names = values.to_numpy(float, copy=True).T, values.columns
    else:
        numbers, names = np.array([*values.values()], float), _labels(tuple(values))
    known = ~np.isnan(numbers)
    numbers[~known] = 0.0
    sums = [known.sum(1), numbers.sum(1), np.einsum("ij,ij->i", numbers, numbers)]
    return numbers_table(sums, SUMS, names)


def numbers_table(
    columns: Sequence[np.ndarray] | np.ndarray, names: Iterable[str], index: pd.Index | None = None
) -> pd.DataFrame:
    """A table of floats. From a dict, pandas would take as long as a short simulation."""
    return pd.DataFrame(np.array(columns, float).T, index, _labels(tuple(names)), copy=False)


def describe(sums: pd.DataFrame) -> pd.DataFrame:
    """The `mean`, `sd` and 95% interval (`low`, `high`) for each row of a tally.

    Its first three columns are the `SUMS`.
    """
    n, total, squares = sums.to_numpy(float).T[:3]
    mean, freedom = total / np.where(n > 0, n, np.nan), np.where(n > 1, n - 1, np.nan)
    excess = squares - n * mean**2
    sd = np.sqrt(np.where(excess < _ROUNDING * squares, 0.0, excess) / freedom)
    counts, which = np.unique(freedom, return_inverse=True)  # the quantile is slow
    margin = stdtrit(counts, 0.975)[which] * sd / np.sqrt(freedom + 1)
    columns = [mean, sd, mean - margin, mean + margin]
    return numbers_table(columns, ("mean", "sd", "low", "high"), sums.index)


def summary_row(sums: pd.DataFrame) -> pd.DataFrame:
    """A tally of measures as one row: `<measure>`, `<measure>_low` and `<measure>_high`."""
    return interval_row(dict(zip(sums.index, describe(sums).to_numpy()[:, [0, 2, 3]], strict=True)))


def interval_row(intervals: Mapping[str, np.ndarray]) -> pd.DataFrame:
    """The same row, from each measure's mean, low and high."""
    names = [f"{name}{end}" for name in intervals for end in ("", "_low", "_high")]
    return numbers_table(np.reshape([*intervals.values()], (-1, 1)), names)


def _labels(names: tuple[Any, ...]) -> pd.Index:
    return _index(names).view()  # a view of its own, in case someone names it


@lru_cache(maxsize=256)
def _index(names: tuple[Any, ...]) -> pd.Index:
    return pd.Index(names)
