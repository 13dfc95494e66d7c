"""What a part may read: `arm` and `me`.

Mesa agents hold these as Python objects. Kernels hold the same fields as records in lanes.
"""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from functools import cache
from typing import Any

import numpy as np

from socialddm.core.lanes import field, layout, new_blocks, rows_of

MISSED = -1  # the choice on a missed trial
UNDEFINED = -2  # the choice when a part has given NaN
MOST_ARMS = 32
EQUAL_WITHIN = 1e-9  # rewards that differ by less than this share of their range are equal

Values = Any  # `p`: the parameters, as attributes


@dataclass(slots=True)
class Arm:
    """One arm, as one agent knows it."""

    p: Values  # the agent's parameters; one that is `per_arm` has this arm's value
    index: int = 0  # counts from 0
    value: float = 0.0
    memory: float = 0.0  # kept by the part that has a `memory` formula
    offered: bool = True

    # My latest answered trial
    chosen: bool = False
    shown: bool = False  # I saw what it paid, or would have paid
    reward: float = 0.0  # that reward, if shown
    error: float = 0.0  # that reward less the value it had then, if shown; otherwise 0

    # My neighbours' choices on the last trial
    count: float = 0.0  # how many chose it
    share: float = 0.0  # that count, over all that I saw
    leads: bool = False  # more chose it than any other

    # Their choices and rewards together
    paid: float = 0.0  # how many I saw being paid by it
    seen_reward: float = 0.0  # their mean reward, or 0
    best_share: float = 0.0  # the share of the best-paid neighbours who chose it

    # This trial
    drawn: bool = False  # it is the hidden arm, drawn at random
    drive: float = 0.0  # its value plus every bias
    start: float = 0.0  # its head start, for a timed choice
    weight: float = 0.0  # its log weight, less the greatest
    odds: float = 0.0  # its probability, times `me.total_weight`
    probability: float = 0.0


@dataclass(slots=True)
class Me:
    """One agent."""

    arms: list[Arm]

    # My own past
    answers: float = 0.0  # how many trials of this block I have answered
    answered: bool = False  # I answered the last trial
    reward: float = 0.0  # my latest reward
    error: float = 0.0  # my latest prediction error
    allocation: float = 0.5  # the first arm's share of my recent choices

    # My neighbours' last trial
    seen: float = 0.0  # how many choices I saw
    rewards_seen: float = 0.0
    richer: float = 0.0  # how many were paid more than I was
    behind: bool = False  # at least one was
    best_reward: float = 0.0  # the most that I saw an arm pay a neighbour

    # The task
    highest_reward: float = 1.0
    tolerance: float = EQUAL_WITHIN
    stimulus: float = 1.0  # +1 if it favours the first arm, -1 if the second
    deadline: float = np.inf
    time_range: float = 0.0  # the span of seconds over which lapses fall evenly

    # This trial
    key: int = 0  # from which my random draws derive
    hidden: int = 0  # the index of the hidden arm
    total_weight: float = 1.0
    choice: int = MISSED
    rt: float = np.nan


def agent_record(arms: int, parameters: Iterable[str], **extra: Any) -> np.dtype:
    """The layout of `Me` in lanes, with any fields that an engine adds for itself."""
    values = layout(dict.fromkeys(parameters, np.float64))
    arm = layout(_numbers(Arm) | {"p": values})
    return layout(_numbers(Me) | {"arms": (arm, (arms,))} | extra)


def fresh_blocks(record: np.dtype, count: int, **constants: float) -> np.ndarray:
    """Blocks of agents who have done nothing yet, with some float fields of `me` set."""
    blocks = new_blocks(record, count)
    blocks[:] = _fresh_block(record)
    for name, value in constants.items():
        blocks[:, rows_of(record, name)] = value
    return blocks


@cache
def _fresh_block(record: np.dtype) -> np.ndarray:
    block = new_blocks(record, 1)
    for name, value in _defaults(Me).items():
        field(block, record, name)[:] = value
    field(block, record, "arms", "offered")[:] = True
    field(block, record, "arms", "index")[:] = np.arange(record["arms"].shape[0])[:, None]
    return block


def _defaults(state: type) -> dict[str, Any]:
    return {f.name: f.default for f in fields(state) if f.type in (float, int, bool)}


def _numbers(state: type) -> dict[str, type]:
    return {
        name: np.float64 if isinstance(default, float) else np.int64
        for name, default in _defaults(state).items()
    }
