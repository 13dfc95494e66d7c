"""Means and intervals from sums, which add up over batches without keeping any rows."""

import numpy as np
import pandas as pd
from scipy.special import stdtrit


def tally(values: pd.DataFrame) -> pd.DataFrame:
    """Count, sum and sum the squares of each column. Rows are independent units; NaN is skipped."""
    numbers = values.to_numpy(float)
    known = ~np.isnan(numbers)
    numbers = np.where(known, numbers, 0.0)
    sums = {"n": known.sum(0), "sum": numbers.sum(0), "squares": (numbers**2).sum(0)}
    return pd.DataFrame(sums, index=values.columns)


def describe(sums: pd.DataFrame) -> pd.DataFrame:
    """The `mean`, `sd` and 95% interval (`low`, `high`) for each row of a tally."""
    n = sums["n"].where(sums["n"] > 0)
    mean = sums["sum"] / n
    freedom = (n - 1).where(n > 1)
    sd = np.sqrt((sums["squares"] - n * mean**2).clip(lower=0) / freedom)
    margin = stdtrit(freedom, 0.975) * sd / np.sqrt(n)
    return pd.DataFrame({"mean": mean, "sd": sd, "low": mean - margin, "high": mean + margin})


def summary_row(sums: pd.DataFrame) -> pd.DataFrame:
    """A tally of measures as one row: `<measure>`, `<measure>_low` and `<measure>_high`."""
    row: dict[str, float] = {}
    for name, measure in describe(sums).iterrows():
        row |= {name: measure["mean"], f"{name}_low": measure.low, f"{name}_high": measure.high}
    return pd.DataFrame([row])
