"""Who played together, and what the rewards say of the game that they played."""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from socialddm.likelihood.scoring.coding import Coded
from socialddm.rules.state import MISSED

WINDOW = 20  # of choices in an allocation, where the table gives none
_STRETCH = 10  # trials over which a schedule is taken to hold still


def runs_of(coded: Coded) -> np.ndarray:
    """Each row's run: one person's block."""
    return np.cumsum(coded.first) - 1


def circles_of(coded: Coded) -> np.ndarray:
    """Each row's circle: the runs that a group, or a chain of changing groups, links in a block."""
    run, place = runs_of(coded), joined(coded.block, coded.group)
    size = run[-1] + place.max() + 2
    links = coo_array((np.ones(len(run)), (run, run[-1] + 1 + place)), shape=(size, size))
    return joined(connected_components(links, directed=False)[1][run])


def owners_of(coded: Coded, scored_in: np.ndarray) -> np.ndarray:
    """Each row's unit: the one that scores it, or else a near row of its run. -1 if none does."""
    run, unit = runs_of(coded), pd.Series(scored_in).where(scored_in >= 0)
    return unit.groupby(run).ffill().groupby(run).bfill().fillna(-1).to_numpy(np.int64)


def joined(*columns: np.ndarray | pd.Series) -> np.ndarray:
    """A number for each combination of values, counted as they first appear."""
    codes = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        own = pd.factorize(column)[0] + 1
        codes = pd.factorize(codes * (own.max(initial=0) + 1) + own)[0]
    return codes


def conditions_of(coded: Coded, *names: str) -> np.ndarray:
    """Each row's combination of those of these columns that the table has."""
    columns = [coded.trials[name] for name in names if name in coded.trials]
    return joined(np.zeros(len(coded.trials)), *columns)[coded.source]


def allocations_of(coded: Coded) -> np.ndarray:
    """The first arm's share of recent choices, each row's included. NaN until it is known."""
    if "allocation" in coded.trials:
        return coded.column("allocation")
    choice = pd.Series(coded.rows["choice"])
    answered = choice[choice != MISSED]
    run = runs_of(coded)[answered.index]
    total = (answered == 0).groupby(run).cumsum()
    return ((total - total.groupby(run).shift(WINDOW)) / WINDOW).reindex(choice.index).to_numpy()


def follows_allocation(coded: Coded, rows: np.ndarray) -> bool:
    """Whether these rows' rewards are set by the arm and one's own allocation, and not by luck."""
    allocation, pay, arm = allocations_of(coded), coded.rows["pay"], coded.rows["choice"]
    rows = rows & np.isfinite(allocation + pay)
    game = joined(conditions_of(coded, "game"), arm)[rows]
    cell = joined(game, allocation[rows])
    if rows.sum() < 2 * (cell.max(initial=0) + 1):
        return False
    return bool(_residuals(pay[rows], cell).var() < 0.1 * _residuals(pay[rows], game).var())


def has_own_schedules(coded: Coded, circle: np.ndarray, peers: np.ndarray, alone: bool) -> bool:
    """Whether an arm pays more alike within a circle than among rows with the same `peers` code.

    Luck is independent, so on a common schedule the products of residuals have mean 0. Only pairs
    of different people count, unless each circle is one person `alone`.
    """
    paid = np.isfinite(coded.rows["pay"])
    if not paid.any() or follows_allocation(coded, paid):
        return False
    arm, pay = coded.rows["choice"][paid], coded.rows["pay"][paid]
    excess = _residuals(pay, joined(peers[paid], arm))
    cell = joined(circle[paid], arm, coded.trial[paid] // _STRETCH)
    member = np.arange(len(cell)) if alone else joined(cell, coded.person[paid])
    own = np.bincount(member, excess)[member] * excess
    products = np.bincount(cell, excess) ** 2 - np.bincount(cell, own)
    return bool(products.sum() > 2.5 * np.linalg.norm(products) + 1e-9 * (pay @ pay))


def shares_luck(coded: Coded, peers: np.ndarray) -> bool:
    """Whether an arm pays a whole group the same, and that varies over both trials and groups.

    So it is with a schedule for each group that fixes every payment, and with crowded patches.
    """
    paid = np.isfinite(coded.rows["pay"])
    pay, arm = coded.rows["pay"][paid], coded.rows["choice"][paid]
    group = joined(coded.block[paid], coded.group[paid], arm)
    meeting = joined(group, coded.trial[paid])
    company = np.bincount(meeting)[meeting] > 1
    within, *across = (
        np.square(_residuals(pay, cell)[company]).sum()
        for cell in (meeting, group, joined(peers[paid], arm))
    )
    return bool(within + 1e-12 * (pay @ pay) < 0.01 * min(across))


def _residuals(values: np.ndarray, cell: np.ndarray) -> np.ndarray:
    return values - (np.bincount(cell, values) / np.maximum(np.bincount(cell), 1))[cell]
