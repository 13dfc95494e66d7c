"""The compiled loop of the ensemble: squads, then trials, then stages, with lanes innermost."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from socialddm.bandit.games import EXACT, with_noise
from socialddm.bandit.window import fill_place, remember_choice, window_fields
from socialddm.core.compiled import formula, kernel
from socialddm.core.lanes import LANES, lane_of, lanes
from socialddm.rules.model import Model
from socialddm.rules.sight import Needs, sight
from socialddm.rules.state import MISSED, agent_record
from socialddm.rules.trial import PAYMENT, draw_key, stages, take_reward


class Seating(NamedTuple):
    """Agent (seat, group g of its squad) has position `positions[seat] + g` in the blocks."""

    width: int  # groups in a squad: LANES, or 1
    positions: np.ndarray
    models: np.ndarray  # each block's model; a demonstrators' block has none (-1)
    scripts: np.ndarray  # blocks x trials
    occupied: np.ndarray  # how many of each block's lanes hold an agent
    template: np.ndarray  # the blocks as every squad starts
    own_rows: np.ndarray  # the rows that differ between agents ...
    own_values: np.ndarray  # ... and their contents, as those rows x squads x blocks x lanes


class Wiring(NamedTuple):
    edges: np.ndarray  # (seat seen, seat seeing)
    spans: np.ndarray  # where each group's edges start and stop
    in_step: bool  # a squad fills its lanes, with one network
    fours: np.ndarray  # then: (seat seeing, four seats seen, how many of those are real)
    shows_choices: bool
    shows_rewards: bool


class Payment(NamedTuple):
    means: np.ndarray  # Game.table
    by_allocation: bool
    by_crowd: bool
    noise: int
    sd: float
    window: int
    first_count: int


class Tape(NamedTuple):
    """Squads x trials x blocks x lanes."""

    choices: np.ndarray
    counts: np.ndarray
    rewards: np.ndarray
    times: np.ndarray


class Engine(NamedTuple):
    record: np.dtype
    needs: Needs
    run: Callable[[np.ndarray, Seating, Wiring, Payment, Tape], None]


@lru_cache(maxsize=64)
def engine(models: tuple[Model, ...], arms: int, words: int) -> Engine:
    """The ensemble for groups made of these models."""
    names = dict.fromkeys(name for model in models for name in model.declared)
    record = agent_record(arms, names, pay=np.float64, **window_fields(words))
    needs = Needs.of(frozenset().union(*(model.reads for model in models)))
    look, pay = _looking(record, needs), _paying(record)
    choose = _by_model([_choosing(record, model, needs) for model in models])
    learn = _by_model([_learning(record, model) for model in models])
    timed = any(model.timed for model in models)

    def run(
        state: np.ndarray, seating: Seating, wiring: Wiring, payment: Payment, tape: Tape
    ) -> None:
        crowds = np.zeros((seating.width, arms), np.int64)
        for squad in range(len(tape.choices)):
            _seat(state, seating, squad)
            for block in range(len(state)):
                for place in range(payment.window):
                    for lane in lanes(state):
                        me = lane_of(state, record, block, lane)
                        fill_place(me, place, payment.first_count, payment.window)
            for trial in range(tape.choices.shape[1]):
                look(state, seating, wiring, squad)
                for block in range(len(state)):
                    if seating.models[block] >= 0:
                        choose(seating.models[block], state, block, trial, payment.window)
                    else:
                        for lane in lanes(state):
                            me = lane_of(state, record, block, lane)
                            me.choice, me.answered = seating.scripts[block, trial], True
                            remember_choice(me, 1 if me.choice == 0 else 0, payment.window)
                pay(state, seating, payment, crowds, squad, trial)
                for block in range(len(state)):
                    learn(seating.models[block], state, block, trial, payment.window)
                    for lane in lanes(state):
                        me = lane_of(state, record, block, lane)
                        tape.choices[squad, trial, block, lane] = me.choice
                        tape.counts[squad, trial, block, lane] = me.in_window
                        tape.rewards[squad, trial, block, lane] = me.pay
                        if timed:
                            tape.times[squad, trial, block, lane] = me.rt

    identity = [model.identity for model in models], arms, words
    on_disk = all(model.built_in for model in models)
    return Engine(record, needs, kernel(run, identity, on_disk=on_disk))


@formula
def _seat(state: np.ndarray, seating: Seating, squad: int) -> None:
    for block in range(len(state)):
        for row in range(state.shape[1]):
            for lane in lanes(state):
                state[block, row, lane] = seating.template[block, row, lane]
        for own in range(len(seating.own_rows)):
            row = seating.own_rows[own]
            for lane in lanes(state):
                state[block, row, lane] = seating.own_values[own, squad, block, lane]


def _looking(record: np.dtype, needs: Needs) -> Callable[..., None]:
    forget, see, _, _ = sight(needs)
    social = any(needs)

    @formula
    def notice(me: Any, other: Any, wiring: Wiring, real: bool) -> None:
        choice, reward = other.choice, other.pay
        choice = choice if real & wiring.shows_choices else MISSED
        see(me, choice, reward if real & wiring.shows_rewards else math.nan)

    def look(state: np.ndarray, seating: Seating, wiring: Wiring, squad: int) -> None:
        if not social:
            return
        for block in range(len(state)):
            for lane in lanes(state):
                forget(lane_of(state, record, block, lane))
        if wiring.in_step:
            # Seats are blocks. Four neighbours to a pass keep the sums in registers.
            fours = wiring.fours
            for at in range(len(fours)):
                seat, a, b, c = fours[at, 0], fours[at, 1], fours[at, 2], fours[at, 3]
                d, count = fours[at, 4], fours[at, 5]
                for lane in lanes(state):
                    me = lane_of(state, record, seat, lane)
                    notice(me, lane_of(state, record, a, lane), wiring, True)
                    notice(me, lane_of(state, record, b, lane), wiring, count > 1)
                    notice(me, lane_of(state, record, c, lane), wiring, count > 2)
                    notice(me, lane_of(state, record, d, lane), wiring, count > 3)
            return
        for group in range(seating.width):
            number = squad * seating.width + group
            for edge in range(wiring.spans[number, 0], wiring.spans[number, 1]):
                source = seating.positions[wiring.edges[edge, 0]] + group
                target = seating.positions[wiring.edges[edge, 1]] + group
                me = lane_of(state, record, target // LANES, target % LANES)
                notice(me, lane_of(state, record, source // LANES, source % LANES), wiring, True)

    return formula(look)


def _choosing(record: np.dtype, model: Model, needs: Needs) -> Callable[..., None]:
    take_in, may_miss = sight(needs).take_in, model.timed
    rule = stages(model)
    observe, hide, incline, prepare, choose = (
        rule.observe,
        rule.hide,
        rule.incline,
        rule.prepare,
        rule.choose,
    )

    def choose_all(state: np.ndarray, block: int, trial: int, window: int) -> None:
        # Three short loops overlap in the processor, where one long one would wait on itself.
        for lane in lanes(state):
            me = lane_of(state, record, block, lane)
            take_in(me)
            observe(me)
            hide(me, trial)
            incline(me)
        for lane in lanes(state):
            prepare(lane_of(state, record, block, lane))
        for lane in lanes(state):
            me = lane_of(state, record, block, lane)
            choose(me, trial)
            me.answered = not may_miss or me.choice != MISSED
            if not may_miss or me.answered:
                remember_choice(me, 1 if me.choice == 0 else 0, window)

    return formula(choose_all)


def _paying(record: np.dtype) -> Callable[..., None]:
    def pay(
        state: np.ndarray,
        seating: Seating,
        payment: Payment,
        crowds: np.ndarray,
        squad: int,
        trial: int,
    ) -> None:
        means, spread = payment.means, 1 if seating.width > 1 else 0
        when = min(trial, means.shape[1] - 1)
        if payment.by_crowd:
            for group in range(crowds.shape[0]):
                for arm in range(crowds.shape[1]):
                    crowds[group, arm] = 0
            for block in range(len(state)):
                for lane in range(seating.occupied[block]):
                    choice = lane_of(state, record, block, lane).choice
                    crowds[lane * spread, max(choice, 0)] += choice != MISSED
        for block in range(len(state)):
            # A loop for each kind of game, as a look-up cannot be vectorised and must be lean.
            if payment.by_allocation:
                for lane in lanes(state):
                    me = lane_of(state, record, block, lane)
                    me.pay = means[0, 0, np.uint64(me.choice > 0), np.uint64(me.in_window)]
            else:
                for lane in lanes(state):
                    me = lane_of(state, record, block, lane)
                    arm = max(me.choice, 0)
                    group = min(squad * seating.width + lane * spread, len(means) - 1)
                    me.pay = means[group, when, arm, crowds[lane * spread, arm]]
            if payment.noise != EXACT:
                for lane in lanes(state):
                    me = lane_of(state, record, block, lane)
                    key = draw_key(me, trial, PAYMENT)
                    me.pay = with_noise(me.pay, payment.noise, payment.sd, key)

    return formula(pay)


def _learning(record: np.dtype, model: Model) -> Callable[..., None]:
    learn, may_miss = stages(model).learn, model.timed

    def learn_all(state: np.ndarray, block: int, trial: int, window: int) -> None:
        for lane in lanes(state):
            me = lane_of(state, record, block, lane)
            if not may_miss or me.answered:
                take_reward(me, me.pay)
                learn(me)
            else:
                me.pay = math.nan

    return formula(learn_all)


@formula
def _no_model(index: int, state: np.ndarray, block: int, trial: int, window: int) -> None:
    pass


def _by_model(steps: Sequence[Callable[..., None]]) -> Callable[..., None]:
    """A formula that runs the numbered step."""
    if not steps:
        return _no_model
    first, rest = steps[0], _by_model(steps[1:])

    def pick(index: int, state: np.ndarray, block: int, trial: int, window: int) -> None:
        if index == 0:
            first(state, block, trial, window)
        else:
            rest(index - 1, state, block, trial, window)

    return formula(pick)
