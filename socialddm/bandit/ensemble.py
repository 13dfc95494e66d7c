"""Many groups at once: lay a task out for the compiled loop, and run it."""

from typing import Any

import numpy as np

from socialddm.bandit.kernel import Engine, Payment, Seating, Tape, Wiring, engine
from socialddm.bandit.record import Record
from socialddm.bandit.settings import BanditSettings
from socialddm.bandit.window import words_for
from socialddm.core.errors import listed
from socialddm.core.lanes import LANES, new_blocks, rows_of
from socialddm.core.user_code import explaining_compile_errors
from socialddm.rules.model import Model
from socialddm.rules.sight import FEEDBACK
from socialddm.rules.state import UNDEFINED, fresh_blocks
from socialddm.rules.trial import undefined_choice

WIDE_UP_TO = 1024  # seats; a larger group fills the lanes by itself


def simulate(settings: BanditSettings, groups: np.ndarray) -> Record:
    """Simulate the numbered groups."""
    game = settings.game
    models = tuple(dict.fromkeys(cohort.model for cohort in settings.agents if cohort.model))
    compiled = engine(models, game.arm_count, words_for(game.window))
    width = LANES if len(groups) >= LANES // 4 and settings.network.size <= WIDE_UP_TO else 1
    padded = np.resize(groups, -(-len(groups) // width) * width)
    parameters = settings.parameters(padded)
    seating = _seating(settings, compiled, models, padded, width, parameters)
    payment = Payment(
        np.ascontiguousarray(settings.payoffs(padded), float),
        game.column == "allocation",
        game.column == "crowd",
        *game.noise,
        game.window,
        settings.first_count,
    )
    shape = (len(padded) // width, settings.trials, len(seating.models), LANES)
    times = np.empty(shape if settings.timed else (0, 0, 0, 0))
    tape = Tape(np.empty(shape, np.int8), np.empty(shape, np.uint8), np.empty(shape), times)
    state = new_blocks(compiled.record, len(seating.models))
    with explaining_compile_errors(listed(model.name for model in models)):
        compiled.run(state, seating, _wiring(settings, compiled, padded, width), payment, tape)

    def by_seat(array: np.ndarray) -> np.ndarray:
        if width == LANES:
            return array
        return array.reshape(*shape[:2], -1).take(seating.positions, axis=2)[..., None]

    kept = [
        {name: value[: len(groups)] if np.ndim(value) else value for name, value in own.items()}
        for own in parameters
    ]
    choices, counts, rewards = map(by_seat, tape[:3])
    if choices.min() == UNDEFINED:
        raise undefined_choice(listed(model.name for model in models))
    return Record(
        settings, groups, kept, choices, counts, rewards, by_seat(times) if settings.timed else None
    )


def _seating(
    settings: BanditSettings,
    compiled: Engine,
    models: tuple[Model, ...],
    groups: np.ndarray,
    width: int,
    parameters: list[dict[str, Any]],
) -> Seating:
    """Give each cohort whole blocks, so that a block's lanes all follow one model."""
    record, arms, cohorts = compiled.record, settings.game.arms, settings.agents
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


def _wiring(settings: BanditSettings, compiled: Engine, groups: np.ndarray, width: int) -> Wiring:
    network, shown = settings.network, FEEDBACK[settings.feedback]
    if not (any(shown) and any(compiled.needs)):
        each = [np.empty((0, 2), np.int32)]
    else:
        each = list(map(network.sightlines, settings.group_keys(groups) if network.varies else [0]))
    ends = np.cumsum([0, *map(len, each)])
    spans = np.tile(np.column_stack([ends[:-1], ends[1:]]), (len(groups) // len(each), 1))
    edges, in_step = np.concatenate(each), width == LANES and len(each) == 1
    return Wiring(edges, spans, in_step, _in_fours(edges if in_step else edges[:0]), *shown)


def _in_fours(edges: np.ndarray) -> np.ndarray:
    seen, seeing = edges.T
    place = (np.arange(len(edges)) - np.searchsorted(seeing, seeing)) % 4
    row = np.cumsum(place == 0) - 1
    fours = np.repeat(seen[place == 0, None], 6, axis=1).astype(np.int64)
    fours[row, 0], fours[row, 1 + place], fours[:, 5] = seeing, seen, np.bincount(row)
    return fours
