"""Means and intervals from sums, which add up over batches without keeping any rows."""

import numpy as np
import pandas as pd
from scipy.special import stdtrit

_SUMS = pd.Index(["n", "sum", "squares"])


def tally(values: pd.DataFrame) -> pd.DataFrame:
    """Count, sum and sum the squares of each column. Rows are independent units; NaN is skipped."""
    numbers = values.to_numpy(float)
    known = ~np.isnan(numbers)
    numbers = np.where(known, numbers, 0.0)
    sums = np.column_stack([known.sum(0), numbers.sum(0), (numbers**2).sum(0)])
    return pd.DataFrame(sums, values.columns, _SUMS)


def describe(sums: pd.DataFrame) -> pd.DataFrame:
    """The `mean`, `sd` and 95% interval (`low`, `high`) for each row of a tally."""
    n, total, squares = (sums[name].to_numpy(float) for name in _SUMS)
    mean, freedom = total / np.where(n > 0, n, np.nan), np.where(n > 1, n - 1, np.nan)
    sd = np.sqrt(np.maximum(squares - n * mean**2, 0) / freedom)
    margin = stdtrit(freedom, 0.975) * sd / np.sqrt(freedom + 1)
    columns = np.column_stack([mean, sd, mean - margin, mean + margin])
    return pd.DataFrame(columns, sums.index, ["mean", "sd", "low", "high"])


def summary_row(sums: pd.DataFrame) -> pd.DataFrame:
    """A tally of measures as one row: `<measure>`, `<measure>_low` and `<measure>_high`."""
    names = [f"{name}{end}" for name in sums.index for end in ("", "_low", "_high")]
    return pd.DataFrame(describe(sums).to_numpy()[:, [0, 2, 3]].reshape(1, -1), columns=names)
