"""What the likelihood can note on each trial, beside its total."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from socialddm.core.compiled import formula
from socialddm.core.maths import exp
from socialddm.rules.model import Model
from socialddm.rules.trial import stages


class Trace(NamedTuple):
    """For each row, under the first candidate of its unit. Empty unless asked for."""

    values: np.ndarray  # rows x arms, before the choice
    probabilities: np.ndarray  # rows x arms
    log_likelihoods: np.ndarray
    # A timed model adds each row's density at these times to its cell, unless that is -1.
    times: np.ndarray = np.empty(0)
    cells: np.ndarray = np.empty(0, np.int64)
    densities: np.ndarray = np.empty((0, 0, 0))  # cells x arms x times


def noting(model: Model) -> Callable[[Trace, int, Any, int, float, bool], None]:
    """A formula that adds row `at` to a trace, weighted by the chance of a hidden arm."""
    rule, timed = stages(model), model.timed
    incline, prepare, weigh, score = rule.incline, rule.prepare, rule.weigh, rule.score

    def note(trace: Trace, at: int, me: Any, hidden: int, weight: float, scored: bool) -> None:
        me.hidden = hidden  # the passes kept no drives or probabilities, so find them again
        incline(me)
        prepare(me)
        if timed:
            if len(trace.times) == 0:
                weigh(me)
            elif trace.cells[at] >= 0 and scored:
                for index in range(len(me.arms)):
                    for time in range(len(trace.times)):
                        if trace.times[time] <= me.deadline:
                            density = exp(score(me, index, trace.times[time]))
                            trace.densities[trace.cells[at], index, time] += weight * density
        for arm in me.arms:
            trace.values[at, arm.index] = arm.value
            trace.probabilities[at, arm.index] += weight * arm.probability

    return formula(note)
