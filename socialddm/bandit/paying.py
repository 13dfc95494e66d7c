"""How the ensemble pays a squad for its choices."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from socialddm.bandit.games import BERNOULLI, GAUSSIAN, flat_curves, on_curves, with_noise
from socialddm.bandit.seating import Seating
from socialddm.bandit.settings import BanditSettings
from socialddm.core.compiled import formula
from socialddm.core.lanes import LANES, lane_of, lanes
from socialddm.rules.state import MISSED
from socialddm.rules.trial import PAYMENT, draw_key


class Payment(NamedTuple):
    means: np.ndarray  # Game.table
    curves: np.ndarray  # `flat_curves`
    by_allocation: bool
    by_crowd: bool
    noise: int
    sd: float
    window: int
    first_count: int
    crowds: np.ndarray  # room to count each group's choices of each arm


def payment_of(settings: BanditSettings, groups: np.ndarray) -> Payment:
    game, means = settings.game, np.ascontiguousarray(settings.payoffs(groups), float)
    return Payment(
        means,
        flat_curves(means),
        game.column == "allocation",
        game.column == "crowd",
        *game.noise,
        game.window,
        settings.first_count,
        np.zeros((LANES, game.arm_count), np.uint64),
    )


def paying(record: np.dtype) -> Callable[..., None]:
    """A formula that sets the `pay` of every agent of a squad."""

    @formula
    def count_crowds(state: np.ndarray, seating: Seating, crowds: np.ndarray) -> None:
        for group in range(crowds.shape[0]):
            for arm in range(crowds.shape[1]):
                crowds[group, arm] = 0
        for block in range(len(state)):
            for lane in range(seating.occupied[block]):
                choice = lane_of(state, record, block, lane).choice
                crowds[lane if seating.width > 1 else 0, max(choice, 0)] += choice != MISSED

    @formula
    def add_noise(state: np.ndarray, block: int, trial: int, kind: int, sd: float) -> None:
        for lane in lanes(state):
            me = lane_of(state, record, block, lane)
            me.pay = with_noise(me.pay, kind, sd, draw_key(me, trial, PAYMENT))

    def pay(state: np.ndarray, seating: Seating, payment: Payment, squad: int, trial: int) -> None:
        means, curves, crowds = payment.means, payment.curves, payment.crowds
        when, spread = min(trial, means.shape[1] - 1), np.uint64(seating.width > 1)
        first = np.uint64(squad * seating.width if len(means) > 1 else 0)
        stride = spread * np.uint64(len(means) > 1)
        if payment.by_crowd:
            count_crowds(state, seating, crowds)
        for block in range(len(state)):
            # A loop for each kind of game, as a look-up cannot be vectorised and must be lean.
            if payment.by_allocation:
                for lane in lanes(state):
                    me = lane_of(state, record, block, lane)
                    me.pay = curves[np.uint64(on_curves(me.choice, me.in_window))]
            else:
                for lane in lanes(state):
                    me = lane_of(state, record, block, lane)
                    arm = np.uint64(max(me.choice, 0))
                    me.pay = means[first + lane * stride, when, arm, crowds[lane * spread, arm]]
            # Likewise for each kind of noise, or the vectors would work out both.
            if payment.noise == BERNOULLI:
                add_noise(state, block, trial, BERNOULLI, 0.0)
            elif payment.noise == GAUSSIAN:
                add_noise(state, block, trial, GAUSSIAN, payment.sd)

    return formula(pay)
