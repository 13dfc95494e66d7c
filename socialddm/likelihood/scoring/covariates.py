"""Columns as covariates. `previous_insula` is the column `insula`, from the person's last trial."""

from typing import Any

import numpy as np
import pandas as pd

from socialddm.core.cells import plain_name
from socialddm.likelihood.reading import person_columns

PREVIOUS = "previous_"


def source_of(trials: pd.DataFrame, name: Any) -> Any:
    """The column that a name such as `previous_insula` lags. None if it is not such a name."""
    columns = {plain_name(column): column for column in trials}
    if plain_name(name) in columns or not str(name).lower().startswith(PREVIOUS):
        return None
    return columns.get(plain_name(str(name)[len(PREVIOUS) :]))


def lagged(trials: pd.DataFrame, column: Any) -> pd.Series:
    """Blank on a block's first trial, and after a trial with no row."""
    table = trials.reset_index(drop=True)
    runs = [*person_columns(table), *(["block"] if "block" in table else [])]
    before = table.sort_values("trial").groupby(runs, observed=True, dropna=False)
    step = max(np.gcd.reduce(np.diff(np.unique(table["trial"]))), 1)
    follows = before["trial"].diff() == step
    values = before[column].shift().where(follows).sort_index()
    return values.set_axis(trials.index).rename(f"{PREVIOUS}{column}")
