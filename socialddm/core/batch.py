"""What any simulation hands back for a stretch of independent units, such as groups or runs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import pandas as pd

Engine = Literal["ensemble", "mesa"]


@dataclass(frozen=True)
class Batch:
    """Rows to keep and sums to add up.

    `tables` are stacked over batches. Each is given as a function, which builds it on first use.
    `tallies` are small, and are added over batches by their index, so that a summary of any number
    of units takes no memory. Both must survive pickling.
    """

    tables: dict[str, Callable[[], pd.DataFrame]]
    tallies: dict[str, pd.DataFrame]
