"""Who played together, under which conditions, and with which allocation, row by row."""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from socialddm.likelihood.reading.labels import codes_of
from socialddm.likelihood.scoring.coding import WINDOW, Coded
from socialddm.rules.state import MISSED


def circles_of(coded: Coded) -> np.ndarray:
    """Each row's circle: the runs that a group, or a chain of changing groups, links in a block."""
    run, place = coded.run, codes_of(coded.block, coded.group)
    size = run[-1] + place.max() + 2
    links = coo_array((np.ones(len(run)), (run, run[-1] + 1 + place)), shape=(size, size))
    return codes_of(connected_components(links, directed=False)[1][run])


def owners_of(coded: Coded, scored_in: np.ndarray) -> np.ndarray:
    """Each row's unit: the one that scores it, or else a near row of its run. -1 if none does."""
    run, unit = coded.run, pd.Series(scored_in).where(scored_in >= 0)
    return unit.groupby(run).ffill().groupby(run).bfill().fillna(-1).to_numpy(np.int64)


def conditions_of(coded: Coded, *names: str) -> np.ndarray:
    """Each row's combination of those of these columns that the table has."""
    columns = [coded.trials[name] for name in names if name in coded.trials]
    return codes_of(np.zeros(len(coded.trials)), *columns)[coded.source]


def allocations_of(coded: Coded) -> np.ndarray:
    """The first arm's share of recent choices, each row's included. NaN until it is known."""
    if "allocation" in coded.trials:
        return coded.column("allocation")
    choice = pd.Series(coded.rows["choice"])
    answered = choice[choice != MISSED]
    run = coded.run[answered.index]
    total = (answered == 0).groupby(run).cumsum()
    return ((total - total.groupby(run).shift(WINDOW)) / WINDOW).reindex(choice.index).to_numpy()
