"""What an agent makes of its neighbours' last trial: `forget`, `see` each one, then `take_in`."""

import math
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from socialddm.core.compiled import formula
from socialddm.rules.state import Me

EVERYONE = "*"  # in the trial table's `neighbours`: the whole group
FEEDBACK = {  # whether each condition shows choices, and rewards
    "none": (False, False),
    "choice": (True, False),
    "reward": (False, True),
    "both": (True, True),
}


class Needs(NamedTuple):
    """Which sights a model reads. Engines skip the rest."""

    choices: bool = True
    rewards: bool = True
    pairs: bool = True  # who was paid what by which arm

    @classmethod
    def of(cls, names: frozenset[str]) -> "Needs":
        return cls(
            choices=not names.isdisjoint({"count", "share", "leads", "seen"}),
            rewards=not names.isdisjoint({"rewards_seen", "richer", "behind"}),
            pairs=not names.isdisjoint({"paid", "seen_reward", "best_share", "best_reward"}),
        )


class Sight(NamedTuple):
    forget: Callable[[Me], None]
    see: Callable[[Me, int, float], None]  # a choice (MISSED if unseen), a reward (NaN if unseen)
    take_in: Callable[[Me], None]
    copy: Callable[[Me, Me], None]  # from the second to the first


@cache
def sight(needs: Needs) -> Sight:
    """The formulas that fill in what is needed."""
    choices, rewards, pairs = needs

    def forget(me: Me) -> None:
        if choices:
            for arm in me.arms:
                arm.count = 0.0
        if rewards:
            me.rewards_seen = me.richer = 0.0
        if pairs:
            me.best_reward = -math.inf
            for arm in me.arms:
                arm.paid = arm.seen_reward = arm.best_share = 0.0

    def see(me: Me, choice: int, reward: float) -> None:
        if choices:
            for index in range(len(me.arms)):
                me.arms[index].count += 1.0 if index == choice else 0.0
        if rewards:
            me.rewards_seen += 1.0 if reward == reward else 0.0
            me.richer += 1.0 if me.answered & (reward > me.reward + me.tolerance) else 0.0
        if pairs:
            whole = (choice >= 0) & (reward == reward)
            better = whole & (reward > me.best_reward + me.tolerance)
            as_good = reward >= me.best_reward - me.tolerance
            me.best_reward = reward if better else me.best_reward
            for arm in me.arms:
                here = whole & (arm.index == choice)
                arm.paid += here
                arm.seen_reward += reward if here else 0.0
                arm.best_share = (0.0 if better else arm.best_share) + (here & as_good)

    def take_in(me: Me) -> None:
        if choices:
            seen = most = runner_up = 0.0
            for arm in me.arms:
                seen += arm.count
                runner_up = max(runner_up, min(most, arm.count))
                most = max(most, arm.count)
            me.seen = seen
            each = 1.0 / seen if seen > 0 else 0.0
            for arm in me.arms:
                arm.leads = arm.count > runner_up
                arm.share = arm.count * each
        if rewards:
            me.behind = me.richer > 0
        if pairs:
            best = 0.0
            for arm in me.arms:
                best += arm.best_share
            me.best_reward = me.best_reward if best > 0 else 0.0
            for arm in me.arms:
                arm.seen_reward /= max(arm.paid, 1.0)
                arm.best_share /= max(best, 1.0)

    def copy(me: Me, source: Me) -> None:
        if choices:
            me.seen = source.seen
        if rewards:
            me.rewards_seen, me.richer, me.behind = (
                source.rewards_seen,
                source.richer,
                source.behind,
            )
        if pairs:
            me.best_reward = source.best_reward
        for index in range(len(me.arms)):
            arm, seen = me.arms[index], source.arms[index]
            if choices:
                arm.count, arm.share, arm.leads = seen.count, seen.share, seen.leads
            if pairs:
                arm.paid, arm.seen_reward = seen.paid, seen.seen_reward
                arm.best_share = seen.best_share

    return Sight(formula(forget), formula(see), formula(take_in), formula(copy))
