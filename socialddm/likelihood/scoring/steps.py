"""The stages of a trial as the likelihood takes them: one recorded row, under many candidates."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from socialddm.core.compiled import formula
from socialddm.core.lanes import lane_of, upto
from socialddm.core.passes import passes
from socialddm.rules.diffusion import is_simple
from socialddm.rules.model import Model
from socialddm.rules.sight import sight
from socialddm.rules.state import MISSED
from socialddm.rules.trial import fleeting, stages, take_reward


class Steps(NamedTuple):
    present: Callable[[np.ndarray, int, int, Any], None]  # (state, block, width, row)
    weigh: Callable[[np.ndarray, int, int, int], None]  # (state, block, width, hidden arm)
    score: Callable[[np.ndarray, int, int, int, float], None]  # (state, width, count, choice, rt)
    teach: Callable[[np.ndarray, int, int, Any], None]  # (state, block, width, row)


def steps_of(model: Model, record: np.dtype) -> Steps:
    """Each runs over the lanes. `score` leaves its answer in `me.score`."""
    _, observe, _, incline, _, prepare, _, score, learn = stages(model)
    copy_sight, timed, diffuses = sight(model.needs).copy, model.timed, model.diffuses
    allocates, stimulated = "allocation" in model.reads, "stimulus" in model.reads
    simple_density: Any = model.at("choice")[0].companions.get("log_simple_density")

    @formula
    def present(me: Any, lane: int, row: Any) -> None:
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
        observe(me)

    @formula
    def weigh(me: Any, lane: int, hidden: int) -> None:
        me.hidden = hidden
        incline(me)
        prepare(me)

    @formula
    def score_any(me: Any, lane: int, choice: int, rt: float) -> None:
        me.score = score(me, choice, rt)

    @formula
    def score_simple(me: Any, lane: int, choice: int, rt: float) -> None:
        me.score = simple_density(me.arms[0].p, me, choice, rt)

    @formula
    def teach(me: Any, lane: int, row: Any) -> None:
        me.choice, me.answered, pay = row.choice, True, row.pay
        take_reward(me, pay if pay == pay else 0.0)
        for index in range(len(me.arms)):
            arm, outcome = me.arms[index], row.arms[index].outcome
            arm.shown = outcome == outcome
            arm.reward = outcome if outcome == outcome else 0.0
        learn(me)

    presenting, weighing, teaching, scoring, scoring_simply = passes(
        record,
        [present, weigh, teach, score_any, score_simple if diffuses else score_any],
        fleeting(model),
    )

    @formula
    def score_all(state: np.ndarray, width: int, count: int, choice: int, rt: float) -> None:
        # A time's density is dear, and vectorises only where it needs no integral.
        scoring(state, 0, count if timed else width, choice, rt)

    @formula
    def score_diffusions(state: np.ndarray, width: int, count: int, choice: int, rt: float) -> None:
        simple = choice != MISSED
        for lane in upto(width):
            simple &= is_simple(lane_of(state, record, 0, lane).arms[0].p)
        if simple:
            scoring_simply(state, 0, width, choice, rt)
        else:
            score_all(state, width, count, choice, rt)

    return Steps(presenting, weighing, score_diffusions if diffuses else score_all, teaching)
