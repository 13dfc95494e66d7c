"""Play a recorded study again, with fitted agents in the people's places. Lanes are simulations.

The ensemble runs tidy scenarios. This runs the same stages over the rows of a trial table, and so
keeps its drop-outs, changing groups, covariates, stimuli and options on offer.
"""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from socialddm.bandit.games import with_noise
from socialddm.bandit.window import fill_place, remember_choice, window_fields, words_for
from socialddm.core.compiled import formula, kernel
from socialddm.core.draws import derive, integer, root
from socialddm.core.lanes import LANES, lane_of
from socialddm.core.user_code import explaining_compile_errors
from socialddm.likelihood.predicting.payments import BY_ALLOCATION, BY_CROWD, Payments, payments_of
from socialddm.likelihood.reading.labels import codes_of
from socialddm.likelihood.scoring.circles import circles_of, owners_of
from socialddm.likelihood.scoring.kernel import Data
from socialddm.likelihood.scoring.sights import (
    Sources,
    has_outside_displays,
    neighbours_view,
    only,
    sources_of,
)
from socialddm.likelihood.scoring.wiring import Wiring, set_parameters
from socialddm.rules.model import Model
from socialddm.rules.sight import Needs, sight
from socialddm.rules.state import MISSED, agent_record, fresh_blocks
from socialddm.rules.trial import PAYMENT, draw_key, stages, take_reward

if TYPE_CHECKING:
    from socialddm.likelihood.result import Fit

_forget, _see, _take_in, _ = sight(Needs())


class Plan(NamedTuple):
    order: np.ndarray  # the rows as they are played
    meetings: np.ndarray  # where in that order each group's trial starts, and one more entry
    seats: np.ndarray  # each row's block of the state
    first: np.ndarray
    follows: np.ndarray
    owners: np.ndarray  # the unit whose coefficients it plays with; -1 repeats what was recorded
    coefficients: np.ndarray


class Tape(NamedTuple):
    """Rows x simulations."""

    choices: np.ndarray
    rewards: np.ndarray
    times: np.ndarray
    leaders: np.ndarray  # the arm that most neighbours had been seen to choose, or MISSED


class Replay:
    """Calling it with a number gives that batch of `LANES` simulations."""

    def __init__(self, fit: "Fit", game: Any, seed: int) -> None:
        coded, self.surface, self.seed = fit.problem.coded, fit.units.surface, seed
        self.payments, self.notes = payments_of(coded, game)
        self.sources = only(neighbours_view(coded), len(coded.arms))
        if has_outside_displays(coded):
            self.sources = sources_of(coded)
            self.notes.append("Agents were shown the displays that the table states.")
        circle, owners = circles_of(coded), owners_of(coded, self.surface.data.scored_in)
        if (owners < 0).any():
            self.notes.append("People or blocks that were not fitted repeat their own choices.")
        order = np.lexsort((coded.group, coded.trial, circle))
        meeting = codes_of(circle, coded.trial, coded.group)[order]
        meetings = np.flatnonzero(np.diff(meeting, prepend=-1, append=-1))
        seats = pd.Series(circle[coded.first]).groupby(circle[coded.first]).cumcount().to_numpy()
        self.plan = Plan(
            order, meetings, seats[coded.run], coded.first, coded.follows, owners,
            np.ascontiguousarray(fit.coefficients, float),
        )  # fmt: skip

    def __call__(self, batch: int) -> Tape:
        model, data, shape = self.surface.model, self.surface.data, (len(self.plan.order), LANES)
        arms = data.rows["arms"].shape[1]
        record, run = _engine(model, arms, words_for(self.payments.window))
        seats = self.plan.seats.max() + 1
        state = fresh_blocks(record, seats, highest_reward=self.surface.highest_reward)
        choices, leaders = np.full((2, *shape), MISSED, np.int8)
        tape = Tape(choices, np.full(shape, np.nan), np.full(shape, np.nan, np.float32), leaders)
        keys = derive(root(self.seed), batch * LANES + np.arange(LANES))
        with explaining_compile_errors(model.name):
            run(
                state, data, self.surface.wiring, self.plan, self.sources, self.payments, keys, tape
            )
        return tape


@lru_cache(maxsize=64)
def _engine(model: Model, arms: int, words: int) -> tuple[np.dtype, Callable[..., None]]:
    # Extra fields come last, so the likelihood's wiring finds the parameters in the same rows.
    record = agent_record(arms, model.declared, **window_fields(words))
    begin, observe, hide, incline, _, prepare, choose, _, learn = stages(model)
    timed = model.timed

    def run(
        state: np.ndarray, data: Data, wiring: Wiring, plan: Plan, sources: Sources,
        payments: Payments, keys: np.ndarray, tape: Tape,
    ) -> None:  # fmt: skip
        coefficients = np.empty((plan.coefficients.shape[1], LANES))
        crowds = np.empty((arms, LANES), np.int64)
        for meeting in range(len(plan.meetings) - 1):
            present = plan.order[plan.meetings[meeting] : plan.meetings[meeting + 1]]
            crowds.fill(0)
            for at in present:
                row, seat, owner = data.rows[at], plan.seats[at], plan.owners[at]
                for column in range(len(coefficients)):
                    coefficients[column].fill(plan.coefficients[max(owner, 0), column])
                set_parameters(state[seat:], wiring, coefficients, data.covariates, at, True)
                plays = owner >= 0 and (row.choice != MISSED or data.scored_in[at] >= 0)
                for lane in range(len(keys)):
                    me = lane_of(state, record, seat, lane)
                    if plan.first[at]:
                        begin(me)
                        _sit_down(me, derive(keys[lane], at), payments, at)
                    me.answered = me.answered and plan.follows[at]
                    _look(me, row, sources, tape, at, lane)
                    observe(me)
                    hide(me, at)
                    me.choice, me.rt = row.choice, row.rt
                    if plays:
                        incline(me)
                        prepare(me)
                        choose(me, at)
                    me.answered = me.choice != MISSED
                    tape.choices[at, lane] = me.choice
                    if timed:
                        tape.times[at, lane] = me.rt
                    crowds[max(me.choice, 0), lane] += me.answered
            for at in present:
                for lane in range(len(keys)):
                    me = lane_of(state, record, plan.seats[at], lane)
                    if me.answered:
                        crowd, repeats = crowds[me.choice, lane], plan.owners[at] < 0
                        tape.rewards[at, lane] = _pay(
                            me, data.rows[at], payments, at, crowd, repeats
                        )
                        learn(me)

    return record, kernel(run, (model.identity, arms, words), on_disk=model.built_in)


@formula
def _sit_down(me: Any, key: Any, payments: Payments, at: int) -> None:
    me.key, me.in_window = key, 0
    for word in me.history:
        word.bits = 0
    for place in range(payments.window):
        fill_place(me, place, payments.first_counts[at], payments.window)


@formula
def _look(me: Any, row: Any, sources: Sources, tape: Tape, at: int, lane: int) -> None:
    """Take in the row's task, the simulated neighbours and any stated display."""
    me.stimulus, me.deadline, me.time_range = row.stimulus, row.deadline, row.time_range
    me.tolerance = row.tolerance
    _forget(me)
    for arm in me.arms:
        arm.count, arm.offered = sources.counts[at, arm.index], row.arms[arm.index].offered
    for stated in range(2):
        view = sources.stated if stated else sources.neighbours
        for entry in range(view.starts[at], view.stops[at]):
            source = view.sources[entry]
            if source >= 0 and source != view.own[at]:
                choice = view.choices[source] if stated else tape.choices[source, lane]
                reward = view.rewards[source] if stated else tape.rewards[source, lane]
                _see(
                    me,
                    choice if view.shows_choices[at] else MISSED,
                    reward if view.shows_rewards[at] else math.nan,
                )
    _take_in(me)
    for arm in me.arms:
        if arm.leads:
            tape.leaders[at, lane] = arm.index


@formula
def _pay(me: Any, row: Any, payments: Payments, at: int, crowd: int, repeats: bool) -> float:
    """Where the table shows forgone rewards, they are what the arms pay and show again."""
    remember_choice(me, 1 if me.choice == 0 else 0, payments.window)
    key, rule, shown = draw_key(me, at, PAYMENT), payments.rules[at], 0
    entry = integer(key, payments.counts[at, me.choice])
    entry = me.in_window if rule == BY_ALLOCATION else crowd if rule == BY_CROWD else entry
    mean = payments.values[payments.starts[at, me.choice] + entry]
    pay, recorded = with_noise(mean, payments.noise, payments.sd, key), row.arms[me.choice].outcome
    for arm in row.arms:
        shown += not math.isnan(arm.outcome)
    if repeats or (shown > 1 and not math.isnan(recorded)):
        pay = recorded
    take_reward(me, 0.0 if math.isnan(pay) else pay)
    for arm in me.arms:
        outcome = row.arms[arm.index].outcome
        if shown > 1 and not arm.chosen and not math.isnan(outcome):
            arm.shown, arm.reward = True, outcome
    return pay
