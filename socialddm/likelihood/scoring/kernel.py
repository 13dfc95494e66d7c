"""The compiled likelihood. Its lanes are candidates: rows of a table of coefficients."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from socialddm.core.compiled import formula, kernel
from socialddm.core.lanes import LANES, lane_of, upto, whole_vectors
from socialddm.core.maths import exp
from socialddm.likelihood.scoring.hidden import redraw, update
from socialddm.likelihood.scoring.steps import Steps, steps_of
from socialddm.likelihood.scoring.tracing import Trace, noting
from socialddm.likelihood.scoring.wiring import Wiring, set_parameters
from socialddm.rules.model import Model
from socialddm.rules.state import MISSED, agent_record
from socialddm.rules.trial import stages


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
    record = agent_record(arms, model.declared, score=np.float64)
    hidden_arms, held = arms if model.hides_an_arm else 1, model.held
    steps, begin = steps_of(model, record), stages(model).begin
    present, teach, judge = steps.present, steps.teach, _judging(model, record, steps)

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
            width = whole_vectors(count)
            for run in range(data.first_run[unit], data.first_run[unit + 1]):
                first = data.runs[run, 0]
                for at in range(first, data.runs[run, 1]):
                    row, scored = data.rows[at], data.scored_in[at] == unit
                    if at == first or data.covariates.shape[1]:
                        set_parameters(
                            state, wiring, coefficients, data.covariates, at, at == first
                        )
                    if at == first:
                        for lane in upto(width):
                            begin(lane_of(state, record, 0, lane))
                    present(state, 0, width, row)
                    if scored or held or len(trace.values):
                        judge(state, count, row, at, scored, work, trace)
                    if row.choice != MISSED:
                        teach(state, 0, width, row)
            for lane in range(count):
                totals[done + lane] = total[lane] if total[lane] == total[lane] else -math.inf
            done += count

    return Engine(record, kernel(run, (model.identity, arms), on_disk=model.built_in))


def _judging(model: Model, record: np.dtype, steps: Steps) -> Callable[..., None]:
    """A formula that scores a row. One that is not scored still tells of a held arm."""
    weigh, score, note = steps.weigh, steps.score, noting(model)
    hides, held, timed = model.hides_an_arm, model.held, model.timed

    def judge(
        state: np.ndarray, count: int, row: Any, at: int, scored: bool, work: _Work, trace: Trace
    ) -> None:
        (total, belief, joint, step), width = work, whole_vectors(count)
        choice, rt, tracing = row.choice, row.rt, len(trace.values) > 0
        informs = scored or (choice != MISSED and (not timed or rt > 0))
        if hides and not (held and row.behind):
            redraw(belief)
        for hidden in range(len(belief)):
            weigh(state, 0, width, hidden)
            if informs:
                score(state, width, count, choice, rt)
                for lane in upto(width):
                    joint[hidden, lane] = lane_of(state, record, 0, lane).score
            if tracing:
                weight = exp(belief[hidden, 0]) if hides else 1.0
                note(trace, at, lane_of(state, record, 0, 0), hidden, weight, scored)
        if hides and informs:
            update(belief, joint, step, width)
        if scored:
            for lane in upto(width):
                total[lane] += joint[0, lane]
            if tracing:
                trace.log_likelihoods[at] = joint[0, 0]

    return formula(judge)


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
