"""The compiled loop of the ensemble: squads, then trials, then stages, with lanes innermost."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from socialddm.bandit.looking import Sightlines, looking
from socialddm.bandit.paying import Payment, paying
from socialddm.bandit.playing import Turn, playing
from socialddm.bandit.seating import Seating, take_seats
from socialddm.bandit.window import fill_place, remember_choice, window_fields
from socialddm.core.compiled import kernel
from socialddm.core.lanes import lane_of, lanes
from socialddm.ddm.sampling import Queue
from socialddm.rules.model import Model
from socialddm.rules.sight import Needs
from socialddm.rules.state import agent_record


class Tape(NamedTuple):
    """Squads x trials x blocks x lanes. Rewards and times are empty unless they are needed."""

    choices: np.ndarray
    counts: np.ndarray
    rewards: np.ndarray
    times: np.ndarray


class Engine(NamedTuple):
    record: np.dtype
    needs: Needs
    run: Callable[[np.ndarray, Seating, Sightlines, Payment, Queue, Tape], None]


@lru_cache(maxsize=64)
def engine(models: tuple[Model, ...], arms: int, words: int) -> Engine:
    """The ensemble for groups made of these models."""
    names = dict.fromkeys(name for model in models for name in model.declared)
    record = agent_record(arms, names, pay=np.float64, **window_fields(words))
    needs = Needs.of(frozenset().union(*(model.reads for model in models)))
    look, pay, timed = looking(record, needs), paying(record), any(m.timed for m in models)
    choose, learn = playing(record, models, needs)

    def run(
        state: np.ndarray, seating: Seating, sightlines: Sightlines, payment: Payment,
        queue: Queue, tape: Tape,
    ) -> None:  # fmt: skip
        for squad in range(len(tape.choices)):
            take_seats(state, seating, squad)
            for place in range(payment.window):
                for block in range(len(state)):
                    for lane in lanes(state):
                        me = lane_of(state, record, block, lane)
                        fill_place(me, place, payment.first_count, payment.window)
            for trial in range(tape.choices.shape[1]):
                turn = Turn(trial, payment.window, queue)
                look(state, seating, sightlines, squad)
                for block in range(len(state)):
                    if seating.models[block] >= 0:
                        choose(seating.models[block], state, block, turn)
                    else:
                        for lane in lanes(state):
                            me = lane_of(state, record, block, lane)
                            me.choice, me.answered = seating.scripts[block, trial], True
                            remember_choice(me, 1 if me.choice == 0 else 0, payment.window)
                pay(state, seating, payment, squad, trial)
                for block in range(len(state)):
                    learn(seating.models[block], state, block, turn)
                    for lane in lanes(state):
                        me = lane_of(state, record, block, lane)
                        tape.choices[squad, trial, block, lane] = me.choice
                        tape.counts[squad, trial, block, lane] = me.in_window
                        if timed:
                            tape.times[squad, trial, block, lane] = me.rt
                    if len(tape.rewards):
                        for lane in lanes(state):
                            me = lane_of(state, record, block, lane)
                            tape.rewards[squad, trial, block, lane] = me.pay

    identity = [model.identity for model in models], arms, words
    on_disk = all(model.built_in for model in models)
    return Engine(record, needs, kernel(run, identity, on_disk=on_disk))
