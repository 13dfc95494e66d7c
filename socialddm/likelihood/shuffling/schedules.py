"""What the rewards say of the game that was played."""

import numpy as np

from socialddm.likelihood.reading.labels import codes_of
from socialddm.likelihood.scoring.circles import allocations_of, conditions_of
from socialddm.likelihood.scoring.coding import Coded

_STRETCH = 10  # trials over which a schedule is taken to hold still


def follows_allocation(coded: Coded, rows: np.ndarray) -> bool:
    """Whether these rows' rewards are set by the arm and one's own allocation, and not by luck."""
    allocation, pay, arm = allocations_of(coded), coded.rows["pay"], coded.rows["choice"]
    rows = rows & np.isfinite(allocation + pay)
    game = codes_of(conditions_of(coded, "game"), arm)[rows]
    cell = codes_of(game, allocation[rows])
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
    excess = _residuals(pay, codes_of(peers[paid], arm))
    cell = codes_of(circle[paid], arm, coded.trial[paid] // _STRETCH)
    member = np.arange(len(cell)) if alone else codes_of(cell, coded.person[paid])
    own = np.bincount(member, excess)[member] * excess
    products = np.bincount(cell, excess) ** 2 - np.bincount(cell, own)
    return bool(products.sum() > 2.5 * np.linalg.norm(products) + 1e-9 * (pay @ pay))


def shares_luck(coded: Coded, peers: np.ndarray) -> bool:
    """Whether an arm pays a whole group the same, and that varies over both trials and groups.

    So it is with a schedule for each group that fixes every payment, and with crowded patches.
    """
    paid = np.isfinite(coded.rows["pay"])
    pay, arm = coded.rows["pay"][paid], coded.rows["choice"][paid]
    group = codes_of(coded.block[paid], coded.group[paid], arm)
    meeting = codes_of(group, coded.trial[paid])
    company = np.bincount(meeting)[meeting] > 1
    within, *across = (
        np.square(_residuals(pay, cell)[company]).sum()
        for cell in (meeting, group, codes_of(peers[paid], arm))
    )
    return bool(within + 1e-12 * (pay @ pay) < 0.01 * min(across))


def _residuals(values: np.ndarray, cell: np.ndarray) -> np.ndarray:
    return values - (np.bincount(cell, values) / np.maximum(np.bincount(cell), 1))[cell]
