"""One compiled pass over a record, for the sums from which every measure follows."""

from typing import NamedTuple

import numpy as np

from socialddm.bandit.games import CurveGame
from socialddm.bandit.record import Record
from socialddm.bandit.settings import BanditSettings
from socialddm.core.compiled import kernel


class Sums(NamedTuple):
    # For each agent, as squads x seats x a squad's groups
    answers: np.ndarray
    reward: np.ndarray
    held_total: np.ndarray  # of the first arm in the window, over the settled trials
    square: np.ndarray
    found_at: np.ndarray  # the first trial at the optimum, or 0
    # Over the learners of all groups
    by_trial: np.ndarray  # trials x (groups, sum and sum of squares of their mean rewards)
    choices: np.ndarray  # trials x arms
    visits: np.ndarray  # how many settled trials ended at each count


def settling_trials(settings: BanditSettings) -> int:
    """Allocations count once the starting window has been played out, if the block is that long."""
    return settings.game.window if settings.trials > settings.game.window else 0


def sums_of(record: Record) -> Sums:
    game, (squads, trials, seats, width) = record.settings.game, record.choices.shape
    goal = game.at_optimum if isinstance(game, CurveGame) else np.zeros(game.window + 1, bool)
    overall = [
        np.zeros((trials, 3)),
        np.zeros((trials, game.arm_count), np.int64),
        np.zeros(game.window + 1, np.int64),
    ]
    sums = Sums._make([*np.zeros((5, squads, seats, width)), *overall])
    stretches = np.flatnonzero(np.diff(goal, prepend=False, append=False)).reshape(-1, 2)
    _add_up(
        record.choices, record.counts, record.rewards, len(record.groups), record.settings.learners,
        settling_trials(record.settings), stretches, sums,
    )  # fmt: skip
    return sums


@kernel
def _add_up(
    choices: np.ndarray, counts: np.ndarray, rewards: np.ndarray, groups: int,
    learners: np.ndarray, settling: int, optimum: np.ndarray, sums: Sums,
) -> None:  # fmt: skip
    """`optimum` holds a row (first, last + 1) for each stretch of counts at the optimum."""
    squads, trials, seats, width = choices.shape
    agents = seats * width
    earned, paid = np.zeros(width), np.zeros(width)
    # Each lane has a histogram of its own, or every increment would wait for the one before.
    visits = np.zeros((len(sums.visits), 8), np.int64)
    counted = np.repeat(learners, width)
    for squad in range(squads):
        real = min(width, groups - squad * width)
        for agent in range(agents):
            counted[agent] &= agent % width < real
        answers, reward = sums.answers[squad].reshape(-1), sums.reward[squad].reshape(-1)
        count, square = sums.held_total[squad].reshape(-1), sums.square[squad].reshape(-1)
        found_at = sums.found_at[squad].reshape(-1)
        chosen = choices[squad].reshape(trials, -1)
        held, pay = counts[squad].reshape(trials, -1), rewards[squad].reshape(trials, -1)
        for trial in range(trials):
            for agent in range(agents):
                answers[agent] += 1.0 if pay[trial, agent] == pay[trial, agent] else 0.0
                reward[agent] += (
                    pay[trial, agent] if pay[trial, agent] == pay[trial, agent] else 0.0
                )
            for stretch in range(len(optimum)):
                first, end = optimum[stretch, 0], optimum[stretch, 1]
                for agent in range(agents):
                    there = (first <= held[trial, agent]) & (held[trial, agent] < end)
                    found_at[agent] += trial + 1.0 if there & (found_at[agent] == 0) else 0.0
            if trial >= settling:
                for agent in range(agents):
                    count[agent] += held[trial, agent]
                    square[agent] += float(held[trial, agent]) * held[trial, agent]
                for agent in range(agents):
                    visits[np.uint64(held[trial, agent]), agent & 7] += counted[agent]
            for arm in range(sums.choices.shape[1]):
                takers = 0
                for agent in range(agents):
                    takers += counted[agent] & (chosen[trial, agent] == arm)
                sums.choices[trial, arm] += takers
            for group in range(width):
                earned[group] = paid[group] = 0.0
            for seat in range(seats):
                for group in range(width if learners[seat] else 0):
                    got = rewards[squad, trial, seat, group]
                    earned[group] += got if got == got else 0.0
                    paid[group] += 1.0 if got == got else 0.0
            n = total = squares = 0.0
            for group in range(real):
                mean = earned[group] / max(paid[group], 1.0)
                n, total, squares = n + (paid[group] > 0), total + mean, squares + mean * mean
            sums.by_trial[trial, 0] += n
            sums.by_trial[trial, 1] += total
            sums.by_trial[trial, 2] += squares
    for held_count in range(len(visits)):
        for lane in range(8):
            sums.visits[held_count] += visits[held_count, lane]
