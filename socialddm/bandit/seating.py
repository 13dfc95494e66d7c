"""Where the ensemble's agents sit in the lanes, and what each starts with.

A *squad* is the groups that are played at once: one in each lane, or a single large one.
"""

from typing import Any, NamedTuple

import numpy as np

from socialddm.bandit.settings import BanditSettings
from socialddm.core.compiled import formula
from socialddm.core.lanes import LANES, lanes, rows_of
from socialddm.rules.model import Model
from socialddm.rules.state import fresh_blocks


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


def seating_of(
    settings: BanditSettings,
    record: np.dtype,
    models: tuple[Model, ...],
    groups: np.ndarray,
    width: int,
    parameters: list[dict[str, Any]],
) -> Seating:
    """Give each cohort whole blocks, so that a block's lanes all follow one model."""
    arms, cohorts = settings.game.arms, settings.agents
    agents = np.array([len(seats) * width for seats in settings.seats])
    blocks = -(-agents // LANES)
    firsts = np.cumsum([0, *blocks])
    positions = np.concatenate(
        [first * LANES + np.arange(0, n, width) for first, n in zip(firsts, agents, strict=False)]
    )
    places = positions[:, None] + np.arange(width)
    template = fresh_blocks(record, firsts[-1], pay=np.nan, **settings.constants)
    own: dict[int, np.ndarray] = {}

    def deal(row: int, values: np.ndarray, seats: range) -> None:
        if row not in own:
            own[row] = np.tile(template[:, row].ravel(), (len(groups) // width, 1))
        by_squad = values.reshape(-1, width, len(seats)).swapaxes(1, 2)
        own[row][:, places[seats.start : seats.stop]] = by_squad

    drawn = []
    scripts = np.zeros(
        (firsts[-1], settings.trials if not settings.learners.all() or not models else 0), np.int8
    )
    for number, (cohort, seats) in enumerate(zip(cohorts, settings.seats, strict=True)):
        mine = slice(firsts[number], firsts[number + 1])
        if cohort.model is None:
            scripts[mine] = cohort.scripted_choices(arms, scripts.shape[1])
            continue
        for name, (declared, on_arms) in cohort.model.slots(arms).items():
            rows = rows_of(record, "arms", "p", declared)[on_arms].tolist()
            if name == "initial_value":
                rows += rows_of(record, "arms", "value").tolist()
            value = parameters[number][name]
            if np.ndim(value):
                drawn += [(row, value, seats) for row in rows if seats]
            else:
                template[mine, rows] = value
    keys = settings.luck(settings.agent_keys(groups)).view(np.float64)
    for row, values, seats in [*drawn, (int(rows_of(record, "key")), keys, range(len(positions)))]:
        deal(row, values, seats)

    indices = [models.index(cohort.model) if cohort.model else -1 for cohort in cohorts]
    occupied = np.bincount(places.ravel() // LANES)
    own_values = np.stack(list(own.values())).reshape(len(own), -1, firsts[-1], LANES)
    return Seating(
        width, positions, np.repeat(indices, blocks), scripts, occupied, template,
        np.array(list(own)), own_values,
    )  # fmt: skip


@formula
def take_seats(state: np.ndarray, seating: Seating, squad: int) -> None:
    for block in range(len(state)):
        for row in range(state.shape[1]):
            for lane in lanes(state):
                state[block, row, lane] = seating.template[block, row, lane]
        for own in range(len(seating.own_rows)):
            row = seating.own_rows[own]
            for lane in lanes(state):
                state[block, row, lane] = seating.own_values[own, squad, block, lane]
