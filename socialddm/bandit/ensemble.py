"""Many groups at once: lay a task out for the compiled loop, and run it."""

from typing import Any

import numpy as np

from socialddm.bandit.kernel import Tape, engine
from socialddm.bandit.looking import sightlines_of
from socialddm.bandit.paying import payment_of
from socialddm.bandit.record import Record
from socialddm.bandit.seating import seating_of
from socialddm.bandit.settings import BanditSettings
from socialddm.bandit.window import words_for
from socialddm.core.errors import listed
from socialddm.core.lanes import LANES, new_blocks
from socialddm.core.user_code import explaining_compile_errors
from socialddm.ddm.sampling import new_queue
from socialddm.rules.state import UNDEFINED
from socialddm.rules.trial import undefined_choice

WIDE_UP_TO = 1024  # seats; a larger group fills the lanes by itself


def simulate(settings: BanditSettings, groups: np.ndarray) -> Record:
    """Simulate the numbered groups."""
    game = settings.game
    models = tuple(dict.fromkeys(cohort.model for cohort in settings.agents if cohort.model))
    compiled = engine(models, game.arm_count, words_for(game.window))
    width = _width(len(groups), settings.network.size)
    padded = np.resize(groups, -(-len(groups) // width) * width)
    parameters = settings.parameters(padded)
    seating = seating_of(settings, compiled.record, models, padded, width, parameters)
    payment = payment_of(settings, padded)
    shape = (len(padded) // width, settings.trials, len(seating.template), LANES)
    small = np.empty((2, *shape), np.int8)  # as one, large enough for NumPy to ask for huge pages
    rewards, times = (
        np.empty(shape if is_needed else (0, 0, 0, 0))
        for is_needed in (not payment.by_allocation, settings.timed)
    )
    tape = Tape(small[0], small[1].view(np.uint8), rewards, times)
    sightlines = sightlines_of(settings, compiled.needs, padded, width)
    state = new_blocks(compiled.record, len(seating.template))
    with explaining_compile_errors(listed(model.name for model in models)):
        compiled.run(state, seating, sightlines, payment, new_queue(), tape)

    def by_seat(array: np.ndarray) -> Any:
        if width == LANES or not array.size:
            return array if array.size else None
        return array.reshape(*shape[:2], -1).take(seating.positions, axis=2)[..., None]

    kept = [
        {name: value[: len(groups)] if np.ndim(value) else value for name, value in own.items()}
        for own in parameters
    ]
    record = Record(settings, groups, kept, payment.means[: len(groups)], *map(by_seat, tape))
    if record.lowest_choice == UNDEFINED:
        raise undefined_choice(listed(model.name for model in models))
    return record


def _width(groups: int, size: int) -> int:
    """How many groups to play at once: whichever leaves fewer lanes idle."""
    wide, narrow = -(-groups // LANES) * size, groups * -(-size // LANES)  # in blocks
    return LANES if size <= WIDE_UP_TO and wide <= 2 * narrow else 1  # a narrow one looks slowly
