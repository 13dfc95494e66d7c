"""The compiled likelihood. Its lanes are candidates: rows of a table of coefficients."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from socialddm.core.compiled import formula, kernel
from socialddm.core.lanes import LANES, lane_of
from socialddm.core.maths import exp
from socialddm.likelihood.scoring.hidden import redraw, update
from socialddm.likelihood.scoring.tracing import Trace, noting
from socialddm.likelihood.scoring.wiring import Wiring, set_parameters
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


class Engine(NamedTuple):
    record: np.dtype
    run: Callable[..., None]


class _Work(NamedTuple):
    """Arrays with lanes on their last axis."""

    total: np.ndarray
    belief: np.ndarray
    joint: np.ndarray
    step: np.ndarray


@lru_cache(maxsize=128)
def engine(model: Model, arms: int) -> Engine:
    """The likelihood of one model."""
    record = agent_record(arms, model.declared)
    hidden_arms, held, timed = arms if model.hides_an_arm else 1, model.held, model.timed
    present, judge, teach = _presenting(model), _judging(model, record), _teaching(model)
    begin, observe = stages(model).begin, stages(model).observe

    def run(
        state: np.ndarray, data: Data, wiring: Wiring, units: np.ndarray,
        candidates: np.ndarray, totals: np.ndarray, trace: Trace,
    ) -> None:  # fmt: skip
        coefficients, total = np.empty((candidates.shape[1], LANES)), np.empty(LANES)
        belief, joint = np.empty((hidden_arms, LANES)), np.empty((hidden_arms, LANES))
        work = _Work(total, belief, joint, np.empty((2, LANES)))
        done = 0
        while done < len(units):
            unit, count = units[done], _load(coefficients, total, candidates, units, done)
            width = count if timed else (count + 7) // 8 * 8  # whole vectors
            for run in range(data.first_run[unit], data.first_run[unit + 1]):
                first = data.runs[run, 0]
                for at in range(first, data.runs[run, 1]):
                    row, scored = data.rows[at], data.scored_in[at] == unit
                    if at == first or data.covariates.shape[1]:
                        set_parameters(
                            state, wiring, coefficients, data.covariates, at, at == first
                        )
                    if at == first:
                        for lane in range(width):
                            begin(lane_of(state, record, 0, lane))
                    for lane in range(width):
                        me = lane_of(state, record, 0, lane)
                        present(me, row)
                        observe(me)
                    if scored or held or len(trace.values):
                        judge(state, width, row, at, scored, work, trace)
                    if row.choice != MISSED:
                        for lane in range(width):
                            teach(lane_of(state, record, 0, lane), row)
            for lane in range(count):
                totals[done + lane] = total[lane] if total[lane] == total[lane] else -math.inf
            done += count

    return Engine(record, kernel(run, (model.identity, arms), on_disk=model.built_in))


def _judging(model: Model, record: np.dtype) -> Callable[..., None]:
    """A formula that scores a row. One that is not scored still tells of a held arm."""
    rule, note = stages(model), noting(model)
    incline, prepare, score = rule.incline, rule.prepare, rule.score
    hides, held, timed = model.hides_an_arm, model.held, model.timed

    def judge(
        state: np.ndarray, width: int, row: Any, at: int, scored: bool, work: _Work, trace: Trace
    ) -> None:
        total, belief, joint, step = work
        choice, rt, tracing = row.choice, row.rt, len(trace.values) > 0
        informs = scored or (choice != MISSED and (not timed or rt > 0))
        if hides and not (held and row.behind):
            redraw(belief)
        for hidden in range(len(belief)):
            for lane in range(width):
                me = lane_of(state, record, 0, lane)
                me.hidden = hidden
                incline(me)
                prepare(me)
            for lane in range(width if informs else 0):
                joint[hidden, lane] = score(lane_of(state, record, 0, lane), choice, rt)
            if tracing:
                weight = exp(belief[hidden, 0]) if hides else 1.0
                note(trace, at, lane_of(state, record, 0, 0), weight, scored)
        if hides and informs:
            update(belief, joint, step, width)
        if scored:
            for lane in range(width):
                total[lane] += joint[0, lane]
            if tracing:
                trace.log_likelihoods[at] = joint[0, 0]

    return formula(judge)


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
