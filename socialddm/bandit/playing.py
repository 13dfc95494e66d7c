"""How the ensemble's agents choose and learn, a block of lanes at a time."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from socialddm.bandit.window import remember_choice
from socialddm.core.compiled import formula
from socialddm.core.lanes import LANES
from socialddm.core.passes import passes
from socialddm.ddm.sampling import Queue, draw_queue, enqueue
from socialddm.rules.diffusion import evidence_key, response_or_lapse
from socialddm.rules.model import Model
from socialddm.rules.sight import Needs, sight
from socialddm.rules.state import MISSED
from socialddm.rules.trial import CHOICE, draw_key, fleeting, respond, stages, take_reward


class Turn(NamedTuple):
    trial: int
    window: int
    queue: Queue


Play = Callable[[np.ndarray, int, Turn], None]  # on a block of the state


def playing(record: np.dtype, models: Sequence[Model], needs: Needs) -> list[Callable[..., None]]:
    """Formulas `(model's number, state, block, turn)` to choose, and to learn."""
    plays = [_plays(record, model, needs) for model in models]
    return [_by_model([own[half] for own in plays]) for half in range(2)]


def _plays(record: np.dtype, model: Model, needs: Needs) -> tuple[Play, Play]:
    _, observe, hide, incline, _, prepare, choose, _, learn = stages(model)
    take_in, may_miss, queued = sight(needs).take_in, model.timed, model.diffuses
    process: Any = model.at("choice")[0].companions.get("process")

    # Short passes overlap in the processor, where one long one would wait on itself.
    @formula
    def consider(me: Any, lane: int, turn: Turn) -> None:
        _offer_all(me)
        take_in(me)
        observe(me)
        hide(me, turn.trial)
        incline(me)

    @formula
    def weigh(me: Any, lane: int, turn: Turn) -> None:
        _offer_all(me)
        prepare(me)

    @formula
    def decide(me: Any, lane: int, turn: Turn) -> None:
        choose(me, turn.trial)
        _note_answer(me, may_miss, turn.window)

    @formula
    def join_queue(me: Any, lane: int, turn: Turn) -> None:
        key = evidence_key(draw_key(me, turn.trial, CHOICE))
        enqueue(turn.queue, lane, key, process(me.arms[0].p, me))

    @formula
    def leave_queue(me: Any, lane: int, turn: Turn) -> None:
        key, upper, rt = draw_key(me, turn.trial, CHOICE), turn.queue.upper, turn.queue.rt
        choice, time = response_or_lapse(me.arms[0].p, me, key, upper[lane] > 0, rt[lane])
        respond(me, choice, time)
        _note_answer(me, may_miss, turn.window)

    @formula
    def be_taught(me: Any, lane: int, turn: Turn) -> None:
        _offer_all(me)
        if not may_miss or me.answered:
            take_reward(me, me.pay)
            learn(me)
        else:
            me.pay = math.nan

    middle = [join_queue, leave_queue] if queued else [weigh, decide]
    considering, starting, finishing, learning = passes(
        record, [consider, *middle, be_taught], fleeting(model), ("arms.index", "arms.offered")
    )
    between = draw_queue if queued else _wait

    def choose_all(state: np.ndarray, block: int, turn: Turn) -> None:
        considering(state, block, state.shape[2], turn)
        starting(state, block, state.shape[2], turn)
        between(turn.queue, LANES)
        finishing(state, block, state.shape[2], turn)

    def learn_all(state: np.ndarray, block: int, turn: Turn) -> None:
        learning(state, block, state.shape[2], turn)

    return formula(choose_all), formula(learn_all)


@formula
def _offer_all(me: Any) -> None:
    """What is always so, said again so that the compiler knows it."""
    for index in range(len(me.arms)):
        me.arms[index].index, me.arms[index].offered = index, True


@formula
def _note_answer(me: Any, may_miss: bool, window: int) -> None:
    me.answered = not may_miss or me.choice != MISSED
    if not may_miss or me.answered:
        remember_choice(me, 1 if me.choice == 0 else 0, window)


@formula
def _wait(queue: Queue, count: int) -> None:
    pass


@formula
def _no_model(index: int, state: np.ndarray, block: int, turn: Turn) -> None:
    pass


def _by_model(plays: Sequence[Play]) -> Callable[..., None]:
    if not plays:
        return _no_model
    first, rest = plays[0], _by_model(plays[1:])

    def pick(index: int, state: np.ndarray, block: int, turn: Turn) -> None:
        if index == 0:
            first(state, block, turn)
        else:
            rest(index - 1, state, block, turn)

    return formula(pick)
