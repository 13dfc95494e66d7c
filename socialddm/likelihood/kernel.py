"""The compiled likelihood. Its lanes are candidates: rows of a table of coefficients."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from socialddm.core.compiled import formula, kernel
from socialddm.core.lanes import LANES, lane_of
from socialddm.core.maths import exp, log
from socialddm.rules.model import Model
from socialddm.rules.sight import sight
from socialddm.rules.state import MISSED, agent_record
from socialddm.rules.trial import stages, take_reward


class Data(NamedTuple):
    """A *unit* is what one set of coefficients is scored on. A *run* is one person's block."""

    rows: np.ndarray
    covariates: np.ndarray  # rows x covariates
    scored_in: np.ndarray  # the unit in which each row is scored, or -1
    runs: np.ndarray  # (first row, last row + 1), unit by unit
    first_run: np.ndarray  # of each unit, and one more entry


class Wiring(NamedTuple):
    """How coefficients add up to parameters. A *slot* is one parameter on one arm."""

    slot_rows: np.ndarray  # the slot's row of the block
    slot_limits: np.ndarray  # (lowest, highest) legal value
    slot_varies: np.ndarray
    first_link: np.ndarray  # of each slot, and one more entry
    links: np.ndarray  # (coefficient, covariate or -1)


class Trace(NamedTuple):
    """For each row, under the first candidate of its unit. Empty unless asked for."""

    values: np.ndarray  # rows x arms, before the choice
    probabilities: np.ndarray  # rows x arms
    log_likelihoods: np.ndarray
    # A timed model adds each row's density at these times to its cell, unless that is -1.
    times: np.ndarray = np.empty(0)
    cells: np.ndarray = np.empty(0, np.int64)
    densities: np.ndarray = np.empty((0, 0, 0))  # cells x arms x times


class Engine(NamedTuple):
    record: np.dtype
    run: Callable[..., None]


@lru_cache(maxsize=128)
def engine(model: Model, arms: int) -> Engine:
    """The likelihood of one model."""
    record = agent_record(arms, model.declared)
    present, teach, foresee = _presenting(model), _teaching(model), _foreseeing(model)
    begin, observe, _, incline, _, prepare, _, score, _ = stages(model)
    hidden_arms, held, timed = arms if model.hides_an_arm else 1, model.held, model.timed

    def run(
        state: np.ndarray, data: Data, wiring: Wiring, units: np.ndarray,
        candidates: np.ndarray, totals: np.ndarray, trace: Trace,
    ) -> None:  # fmt: skip
        coefficients = np.empty((candidates.shape[1], LANES))
        total, step = np.empty(LANES), np.empty((2, LANES))
        belief, joint = np.empty((hidden_arms, LANES)), np.empty((hidden_arms, LANES))
        varies, tracing = data.covariates.shape[1] > 0, len(trace.values) > 0
        done = 0
        while done < len(units):
            unit, count = units[done], _load(coefficients, total, candidates, units, done)
            width = count if timed else (count + 7) // 8 * 8  # whole vectors
            for run in range(data.first_run[unit], data.first_run[unit + 1]):
                first = data.runs[run, 0]
                for at in range(first, data.runs[run, 1]):
                    row, scored = data.rows[at], data.scored_in[at] == unit
                    if at == first or varies:
                        set_parameters(state, wiring, coefficients, data, at, at == first)
                    if at == first:
                        for lane in range(width):
                            begin(lane_of(state, record, 0, lane))
                    for lane in range(width):
                        me = lane_of(state, record, 0, lane)
                        present(me, row)
                        observe(me)
                    if hidden_arms > 1 and not (held and row.behind):
                        _fill(belief, -math.log(hidden_arms))
                    if scored or tracing or held:
                        choice, rt = row.choice, row.rt
                        informs = scored or (choice != MISSED and (not timed or rt > 0))
                        for hidden in range(hidden_arms):
                            for lane in range(width):
                                me = lane_of(state, record, 0, lane)
                                me.hidden = hidden
                                incline(me)
                                prepare(me)
                            if informs:
                                for lane in range(width):
                                    me = lane_of(state, record, 0, lane)
                                    joint[hidden, lane] = score(me, choice, rt)
                            if tracing:
                                me = lane_of(state, record, 0, 0)
                                weight = exp(belief[hidden, 0]) if hidden_arms > 1 else 1.0
                                if timed:
                                    foresee(trace, at, me, weight * scored)
                                _trace(trace, at, me, weight)
                        if informs and hidden_arms > 1:
                            _filter(belief, joint, step, width)
                        if scored:
                            for lane in range(width):
                                total[lane] += joint[0, lane]
                            if tracing:
                                trace.log_likelihoods[at] = joint[0, 0]
                    if row.choice != MISSED:
                        for lane in range(width):
                            teach(lane_of(state, record, 0, lane), row)
            for lane in range(count):
                totals[done + lane] = total[lane] if total[lane] == total[lane] else -math.inf
            done += count

    return Engine(record, kernel(run, (model.identity, arms), on_disk=model.built_in))


def _presenting(model: Model) -> Callable[[Any, Any], None]:
    copy_sight, timed, allocates = sight(model.needs).copy, model.timed, "allocation" in model.reads
    stimulated = "stimulus" in model.reads

    def present(me: Any, row: Any) -> None:
        copy_sight(me, row)
        me.answered = row.answered
        for index in range(len(me.arms)):
            me.arms[index].offered = row.arms[index].offered
        if allocates:
            me.allocation = row.allocation
        if stimulated:
            me.stimulus = row.stimulus
        if timed:
            me.deadline, me.time_range = row.deadline, row.time_range

    return formula(present)


def _foreseeing(model: Model) -> Callable[[Trace, int, Any, float], None]:
    weigh, score = stages(model).weigh, stages(model).score

    def foresee(trace: Trace, at: int, me: Any, weight: float) -> None:
        if len(trace.times) == 0:
            weigh(me)
        elif trace.cells[at] >= 0 and weight > 0:
            for arm in range(len(me.arms)):
                for index in range(len(trace.times)):
                    if trace.times[index] <= me.deadline:
                        density = exp(score(me, arm, trace.times[index]))
                        trace.densities[trace.cells[at], arm, index] += weight * density

    return formula(foresee)


def _teaching(model: Model) -> Callable[[Any, Any], None]:
    learn = stages(model).learn

    def teach(me: Any, row: Any) -> None:
        me.choice, me.answered, pay = row.choice, True, row.pay
        take_reward(me, pay if pay == pay else 0.0)
        for index in range(len(me.arms)):
            arm, outcome = me.arms[index], row.arms[index].outcome
            arm.shown = outcome == outcome
            arm.reward = outcome if outcome == outcome else 0.0
        learn(me)

    return formula(teach)


@formula
def _load(
    coefficients: np.ndarray,
    total: np.ndarray,
    candidates: np.ndarray,
    units: np.ndarray,
    done: int,
) -> int:
    """Fill the lanes with the next candidates of one unit, and say how many there are."""
    count = 1
    while count < LANES and done + count < len(units) and units[done + count] == units[done]:
        count += 1
    for lane in range(LANES):
        total[lane] = 0.0
        for column in range(candidates.shape[1]):
            coefficients[column, lane] = candidates[done + min(lane, count - 1), column]
    return count


@formula
def set_parameters(
    state: np.ndarray,
    wiring: Wiring,
    coefficients: np.ndarray,
    data: Data,
    at: int,
    all_of_them: bool,
) -> None:
    for slot in range(len(wiring.slot_rows)):
        if all_of_them or wiring.slot_varies[slot]:
            row, low, high = (
                wiring.slot_rows[slot],
                wiring.slot_limits[slot, 0],
                wiring.slot_limits[slot, 1],
            )
            for lane in range(state.shape[2]):
                state[0, row, lane] = 0.0
            for link in range(wiring.first_link[slot], wiring.first_link[slot + 1]):
                column, covariate = wiring.links[link, 0], wiring.links[link, 1]
                factor = data.covariates[at, covariate] if covariate >= 0 else 1.0
                for lane in range(state.shape[2]):
                    state[0, row, lane] += factor * coefficients[column, lane]
            for lane in range(state.shape[2]):
                state[0, row, lane] = min(max(state[0, row, lane], low), high)


@formula
def _fill(rows: np.ndarray, value: float) -> None:
    for row in range(rows.shape[0]):
        for lane in range(rows.shape[1]):
            rows[row, lane] = value


@formula
def _filter(belief: np.ndarray, joint: np.ndarray, step: np.ndarray, width: int) -> None:
    """One step of the forward filter over the hidden arm, in logs.

    `joint` comes as the choice's likelihood under each arm. Its first row leaves as their average.
    """
    for lane in range(width):
        step[0, lane], step[1, lane] = -1e300, 0.0
    for hidden in range(len(belief)):
        for lane in range(width):
            belief[hidden, lane] += joint[hidden, lane]
            step[0, lane] = max(step[0, lane], belief[hidden, lane])
    for hidden in range(len(belief)):
        for lane in range(width):
            step[1, lane] += exp(belief[hidden, lane] - step[0, lane])
    for lane in range(width):
        joint[0, lane] = step[0, lane] + log(step[1, lane])
    for hidden in range(len(belief)):
        for lane in range(width):
            belief[hidden, lane] -= joint[0, lane]


@formula
def _trace(trace: Trace, at: int, me: Any, weight: float) -> None:
    for arm in me.arms:
        trace.values[at, arm.index] = arm.value
        trace.probabilities[at, arm.index] += weight * arm.probability
