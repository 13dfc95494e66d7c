"""The forward filter over a model's hidden arm. Arrays are hidden arms x lanes, and hold logs."""

import math

import numpy as np

from socialddm.core.compiled import formula
from socialddm.core.lanes import upto
from socialddm.core.maths import exp, log


@formula
def redraw(belief: np.ndarray) -> None:
    """Every arm is now as likely as any other."""
    even = -math.log(len(belief))
    for hidden in range(belief.shape[0]):
        for lane in upto(belief.shape[1]):
            belief[hidden, lane] = even


@formula
def update(belief: np.ndarray, joint: np.ndarray, step: np.ndarray, width: int) -> None:
    """Learn about the hidden arm from a choice. `step` is two rows to work in.

    `joint` comes as the choice's likelihood under each arm. Its first row leaves as their average.
    """
    for lane in upto(width):
        step[0, lane], step[1, lane] = -1e300, 0.0
    for hidden in range(len(belief)):
        for lane in upto(width):
            belief[hidden, lane] += joint[hidden, lane]
            step[0, lane] = max(step[0, lane], belief[hidden, lane])
    for hidden in range(len(belief)):
        for lane in upto(width):
            step[1, lane] += exp(belief[hidden, lane] - step[0, lane])
    for lane in upto(width):
        joint[0, lane] = step[0, lane] + log(step[1, lane])
    for hidden in range(len(belief)):
        for lane in upto(width):
            belief[hidden, lane] -= joint[0, lane]
