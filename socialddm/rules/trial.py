"""One agent's trial, stage by stage. Every engine runs these same formulas.

A simulation calls `observe`, `hide`, `incline`, `prepare`, `choose` and, once an answer is paid,
`learn`. A likelihood calls `score` in place of `choose`, for each arm that might be the hidden one.
"""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from socialddm.core.compiled import formula
from socialddm.core.draws import Key, derive, integer, uniform
from socialddm.core.errors import InputError
from socialddm.core.maths import exp, log
from socialddm.core.user_code import snapshot
from socialddm.rules.model import Model
from socialddm.rules.part import Formula, Part
from socialddm.rules.state import MISSED, UNDEFINED, Me

Step = Callable[[Me], None]

HIDDEN, CHOICE, PAYMENT = range(3)  # the purposes of a trial's draws

# Fields that a stage sets afresh on every trial, before it reads them.
_SET_AFRESH = (
    "seen behind error total_weight arms.share arms.leads arms.drawn arms.drive arms.start "
    "arms.weight arms.odds arms.probability arms.chosen arms.shown arms.reward arms.error"
)


class Stages(NamedTuple):
    begin: Step  # start a block
    observe: Step  # update values from what was seen
    hide: Callable[[Me, int], None]  # on a numbered trial, draw the hidden arm
    incline: Step  # add up each arm's biases
    weigh: Step  # set each arm's probability
    prepare: Step  # weigh, unless the rule is timed and has no need to
    choose: Callable[[Me, int], None]  # on a numbered trial, draw `me.choice` and `me.rt`
    score: Callable[[Me, int, float], float]  # the log-likelihood of a choice and its time
    learn: Step  # from the reward just taken


@formula
def draw_key(me: Me, trial: int, purpose: int) -> Key:
    return derive(me.key, 3 * trial + purpose)


@formula
def take_reward(me: Me, reward: float) -> None:
    """Be paid for `me.choice`, and see no other arm's outcome."""
    me.reward = reward
    for arm in me.arms:
        chosen = arm.index == me.choice
        arm.chosen = arm.shown = chosen
        arm.reward = reward if chosen else 0.0


@formula
def respond(me: Me, choice: int, rt: float) -> None:
    """Make a timed choice, which is missed if it comes after the deadline."""
    me.choice, me.rt = (choice, rt) if rt <= me.deadline else (MISSED, math.nan)
    me.choice = me.choice if rt == rt else UNDEFINED


def undefined_choice(models: str) -> InputError:
    return InputError(
        f"{models} gave NaN or an infinite drive, so no arm could be chosen. "
        "socialddm.check_part can tell which formula is at fault."
    )


@lru_cache(maxsize=256)
def stages(model: Model) -> Stages:
    """Join a model's parts into the stages of a trial."""
    (chooser,) = model.at("choice")
    biases = [*model.at("bias"), *model.at("head_start")]
    weigh = _in_turn([_step(chooser), *map(_step, model.at("mixture"))])
    choose, score = _timed(chooser) if model.timed else (_choose, _score)
    memories = [_remember(part) for part in model.parts if "memory" in part.companions]
    return Stages(
        begin=_begin(model.learns),
        observe=_in_turn([_step(part) for part in model.at("observation")]),
        hide=_hide(model),
        incline=_in_turn([_start_drives(model), *map(_step, biases)]),
        weigh=weigh,
        prepare=_nothing if model.timed else weigh,
        choose=choose,
        score=score,
        learn=_in_turn([_note_errors, *memories, *map(_step, model.at("learning"))]),
    )


def fleeting(model: Model) -> set[str]:
    """The fields that a pass over lanes need keep only if another pass reads them."""
    if not model.built_in:  # a user's code may reach a field in ways that we cannot see
        return set()
    return {*_SET_AFRESH.split(), *{"answers", "allocation"} - model.reads}


def _step(part: Part) -> Step:
    """Apply a part's formula to every arm."""
    rule = snapshot(part.formula)

    def revalue(me: Me) -> None:
        for arm in me.arms:
            arm.value = rule(arm.p, arm, me)

    def add_to_drive(me: Me) -> None:
        for arm in me.arms:
            arm.drive += rule(arm.p, arm, me)

    def add_to_start(me: Me) -> None:
        for arm in me.arms:
            arm.start += rule(arm.p, arm, me)

    def weigh(me: Me) -> None:
        for arm in me.arms:
            weight = rule(arm.p, arm, me)
            arm.weight = weight if arm.offered else -math.inf
        _normalise(me)

    def mix(me: Me) -> None:
        top, total = -math.inf, 0.0
        for arm in me.arms:
            weight = rule(arm.p, arm, me)[1]
            top = max(top, weight if arm.offered else -math.inf)
        for arm in me.arms:
            weight = exp(rule(arm.p, arm, me)[1] - top)
            total += weight if arm.offered else 0.0
        for arm in me.arms:
            share, weight = rule(arm.p, arm, me)
            other = exp(weight - top) / total
            arm.probability += share * ((other if arm.offered else 0.0) - arm.probability)
            arm.odds = arm.probability * me.total_weight
            # The weight no longer gives the probability.
            arm.weight = -math.inf if share > 0 else arm.weight

    steps = {"bias": add_to_drive, "head_start": add_to_start, "choice": weigh, "mixture": mix}
    return formula(steps.get(part.stage, revalue))


@formula
def _normalise(me: Me) -> None:
    top, total = -math.inf, 0.0
    for arm in me.arms:
        top = max(top, arm.weight)
    for arm in me.arms:
        arm.weight -= top
    # Of two arms, one now has a log weight of 0, so a single exp serves.
    lesser = exp(me.arms[0].weight + me.arms[1].weight)
    for arm in me.arms:
        arm.odds = exp(arm.weight) if len(me.arms) > 2 else lesser if arm.weight else 1.0
        total += arm.odds
    me.total_weight, each = total, 1.0 / total
    for arm in me.arms:
        arm.probability = arm.odds * each


def _begin(learns: bool) -> Step:
    def begin(me: Me) -> None:
        me.answers = me.reward = me.error = 0.0
        me.answered = False
        for arm in me.arms:
            arm.memory = arm.reward = arm.error = 0.0
            arm.chosen = arm.shown = False
            arm.value = arm.p.initial_value if learns else 0.0

    return formula(begin)


def _start_drives(model: Model) -> Step:
    hides, timed = model.hides_an_arm, model.timed

    def start_drives(me: Me) -> None:
        for arm in me.arms:
            arm.drive = arm.value
            if hides:
                arm.drawn = arm.index == me.hidden
            if timed:
                arm.start = 0.0

    return formula(start_drives)


def _hide(model: Model) -> Formula:
    hides, held = model.hides_an_arm, model.held

    def hide(me: Me, trial: int) -> None:
        if hides:
            fresh = integer(draw_key(me, trial, HIDDEN), len(me.arms))
            me.hidden = me.hidden if held and me.behind else fresh

    return formula(hide)


@formula
def _choose(me: Me, trial: int) -> None:
    left, choice = uniform(draw_key(me, trial, CHOICE)) * me.total_weight, 0
    for index in range(len(me.arms) - 1):
        left -= me.arms[index].odds
        choice += left > 0
    me.choice = choice if left == left else UNDEFINED


@formula
def _score(me: Me, choice: int, rt: float) -> float:
    probability = weight = 0.0
    for arm in me.arms:
        probability += arm.probability * (arm.index == choice)
        weight = arm.weight if arm.index == choice else weight
    # Where the probability underflows, its log still follows from the weight.
    sign, base, rest = (
        (1.0, probability, 0.0) if probability > 1e-300 else (-1.0, me.total_weight, weight)
    )
    return sign * log(base) + rest


def _timed(part: Part) -> tuple[Formula, Formula]:
    sample, log_density, log_survival = (
        snapshot(part.companions[role]) for role in ("sample", "log_density", "log_survival")
    )

    def choose(me: Me, trial: int) -> None:
        choice, rt = sample(me.arms[0].p, me, draw_key(me, trial, CHOICE))
        respond(me, choice, rt)

    def score(me: Me, choice: int, rt: float) -> float:
        if choice == MISSED:
            return log_survival(me.arms[0].p, me, me.deadline)
        return log_density(me.arms[0].p, me, choice, rt)

    return formula(choose), formula(score)


@formula
def _note_errors(me: Me) -> None:
    me.answers += 1.0
    own = 0.0
    for arm in me.arms:
        arm.error = (arm.reward - arm.value) * arm.shown
        own += arm.error * arm.chosen
    me.error = own


def _remember(part: Part) -> Step:
    rule = snapshot(part.companions["memory"])

    def remember(me: Me) -> None:
        for arm in me.arms:
            arm.memory = rule(arm.p, arm, me)

    return formula(remember)


@formula
def _nothing(me: Me) -> None:
    pass


def _in_turn(steps: Sequence[Step]) -> Step:
    if len(steps) < 2:
        return steps[0] if steps else _nothing
    first, rest = steps[0], _in_turn(steps[1:])

    def both(me: Me) -> None:
        first(me)
        rest(me)

    return formula(both)
