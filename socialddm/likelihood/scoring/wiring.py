"""From a fit's coefficients to the parameters that parts read, trial by trial."""

from typing import NamedTuple

import numpy as np

from socialddm.core.compiled import formula
from socialddm.core.lanes import lanes


class Wiring(NamedTuple):
    """How coefficients add up to parameters. A *slot* is one parameter on one arm."""

    slot_rows: np.ndarray  # the slot's row of the block
    slot_limits: np.ndarray  # (lowest, highest) legal value
    slot_varies: np.ndarray
    first_link: np.ndarray  # of each slot, and one more entry
    links: np.ndarray  # (coefficient, covariate or -1)


@formula
def set_parameters(
    state: np.ndarray, wiring: Wiring, coefficients: np.ndarray, covariates: np.ndarray, at: int,
    all_of_them: bool,
) -> None:  # fmt: skip
    """Set, in every lane, the parameters that vary with row `at`, or all of them."""
    for slot in range(len(wiring.slot_rows)):
        if all_of_them or wiring.slot_varies[slot]:
            row = wiring.slot_rows[slot]
            low, high = wiring.slot_limits[slot, 0], wiring.slot_limits[slot, 1]
            for lane in lanes(state):
                state[0, row, lane] = 0.0
            for link in range(wiring.first_link[slot], wiring.first_link[slot + 1]):
                column, covariate = wiring.links[link, 0], wiring.links[link, 1]
                factor = covariates[at, covariate] if covariate >= 0 else 1.0
                for lane in lanes(state):
                    state[0, row, lane] += factor * coefficients[column, lane]
            for lane in lanes(state):
                state[0, row, lane] = min(max(state[0, row, lane], low), high)
