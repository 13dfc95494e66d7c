"""How the ensemble's agents see their neighbours' last trial."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from socialddm.bandit.seating import Seating
from socialddm.bandit.settings import BanditSettings
from socialddm.core.compiled import formula
from socialddm.core.lanes import LANES, lane_of, lanes
from socialddm.rules.sight import FEEDBACK, Needs, sight
from socialddm.rules.state import MISSED


class Sightlines(NamedTuple):
    edges: np.ndarray  # (seat seen, seat seeing)
    spans: np.ndarray  # where each group's edges start and stop
    in_step: bool  # a squad fills its lanes, with one network
    fours: np.ndarray  # then: (seat seeing, four seats seen, how many of those are real)
    shows_choices: bool
    shows_rewards: bool


def sightlines_of(
    settings: BanditSettings, needs: Needs, groups: np.ndarray, width: int
) -> Sightlines:
    network, shown = settings.network, FEEDBACK[settings.feedback]
    if not (any(shown) and any(needs)):
        each = [np.empty((0, 2), np.int32)]
    else:
        each = list(map(network.sightlines, settings.unit_key(groups) if network.varies else [0]))
    ends = np.cumsum([0, *map(len, each)])
    spans = np.tile(np.column_stack([ends[:-1], ends[1:]]), (len(groups) // len(each), 1))
    edges, in_step = np.concatenate(each), width == LANES and len(each) == 1
    fours = _in_fours(edges if in_step else edges[:0])
    return Sightlines(edges.view(np.uint32), spans, in_step, fours, *shown)


def looking(record: np.dtype, needs: Needs) -> Callable[..., None]:
    """A formula by which every agent of a squad sees its neighbours."""
    forget, see, _, _ = sight(needs)
    social = any(needs)

    @formula
    def notice(me: Any, other: Any, lines: Sightlines, real: bool) -> None:
        choice, reward = other.choice, other.pay
        choice = choice if real & lines.shows_choices else MISSED
        see(me, choice, reward if real & lines.shows_rewards else math.nan)

    def look(state: np.ndarray, seating: Seating, lines: Sightlines, squad: int) -> None:
        if not social:
            return
        for block in range(len(state)):
            for lane in lanes(state):
                forget(lane_of(state, record, block, lane))
        if lines.in_step:
            # Seats are blocks. Four neighbours to a pass keep the sums in registers.
            fours = lines.fours
            for at in range(len(fours)):
                seat, a, b, c = fours[at, 0], fours[at, 1], fours[at, 2], fours[at, 3]
                d, count = fours[at, 4], fours[at, 5]
                for lane in lanes(state):
                    me = lane_of(state, record, seat, lane)
                    notice(me, lane_of(state, record, a, lane), lines, True)
                    notice(me, lane_of(state, record, b, lane), lines, count > 1)
                    notice(me, lane_of(state, record, c, lane), lines, count > 2)
                    notice(me, lane_of(state, record, d, lane), lines, count > 3)
            return
        for group in range(seating.width):
            number = squad * seating.width + group
            for edge in range(lines.spans[number, 0], lines.spans[number, 1]):
                source = seating.positions[lines.edges[edge, 0]] + group
                target = seating.positions[lines.edges[edge, 1]] + group
                me = lane_of(state, record, target // LANES, target % LANES)
                notice(me, lane_of(state, record, source // LANES, source % LANES), lines, True)

    return formula(look)


def _in_fours(edges: np.ndarray) -> np.ndarray:
    seen, seeing = edges.T
    place = (np.arange(len(edges)) - np.searchsorted(seeing, seeing)) % 4
    row = np.cumsum(place == 0) - 1
    fours = np.repeat(seen[place == 0, None], 6, axis=1).astype(np.int64)
    fours[row, 0], fours[row, 1 + place], fours[:, 5] = seeing, seen, np.bincount(row)
    return fours
