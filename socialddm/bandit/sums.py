"""One compiled pass over a record, for the sums from which every measure follows."""

from typing import Any, NamedTuple

import numpy as np

from socialddm.bandit.games import ArmedGame, CurveGame, flat_curves, on_curves
from socialddm.bandit.record import Record
from socialddm.core.compiled import formula, kernel
from socialddm.core.lanes import upto
from socialddm.core.maths import accumulate

_HISTOGRAMS = 8  # side by side, or every increment would wait for the one before


class Sums(NamedTuple):
    # For each agent, as squads x seats x a squad's groups
    missed: np.ndarray
    reward: np.ndarray
    held: np.ndarray  # of the first arm in the window, over the settled trials
    square: np.ndarray
    found_at: np.ndarray  # the first trial at the optimum, or 0
    on_best: np.ndarray  # how many choices were of an arm with the highest mean
    # Over the learners of all groups
    by_trial: np.ndarray  # trials x (groups, sum and sum of squares of their mean rewards)
    choices: np.ndarray  # trials x arms
    visits: np.ndarray  # how many settled trials ended at each count


class _Task(NamedTuple):
    counted: np.ndarray  # squads x seats x groups: a learner, in a group that is not padding
    settling: int  # trials before allocations count; all of them, if the game has none
    optimum: np.ndarray  # a row (first, last + 1) for each stretch of counts at the optimum
    best: np.ndarray  # squads x trials x groups: a bit for each best arm, if the game has such
    may_miss: bool
    curves: np.ndarray  # `flat_curves`, for a record that holds no rewards


def settling_trials(record: Record) -> int:
    """Allocations count once the starting window has been played out, if the block is that long."""
    window = record.settings.game.window
    return window if record.choices.shape[1] > window else 0


def sums_of(record: Record) -> Sums:
    settings, game = record.settings, record.settings.game
    squads, trials, seats, width = record.choices.shape
    real = (np.arange(squads * width) < len(record.groups)).reshape(squads, 1, width)
    goal = game.at_optimum if isinstance(game, CurveGame) else np.zeros(1, bool)
    task = _Task(
        (real & settings.learners[:, None]).view(np.uint8),
        settling_trials(record) if isinstance(game, CurveGame) else trials,
        np.flatnonzero(np.diff(goal, prepend=False, append=False)).reshape(-1, 2),
        _best_arms(record) if isinstance(game, ArmedGame) else np.empty((0, 0, 0), np.uint32),
        record.lowest_choice < 0,
        flat_curves(record.means),
    )
    missed, reward, held, square = np.zeros((4, squads, seats, width))
    found_at, on_best = np.zeros((2, squads, seats, width), np.int32)
    sums = Sums(
        missed, reward, held, square, found_at, on_best, np.zeros((trials, 3)),
        np.zeros((trials, game.arm_count), np.int64),
        np.zeros((_HISTOGRAMS, game.window + 1), np.int64),
    )  # fmt: skip
    paid = np.empty((0, 0, 0, 0)) if record.paid is None else record.paid
    _add_up(record.choices, record.counts, paid, task, sums)
    return sums._replace(visits=sums.visits.sum(axis=0))


def _best_arms(record: Record) -> np.ndarray:
    by_arm = np.moveaxis(record.means[..., 0], -1, 0).copy()
    top = by_arm.max(axis=0)
    bits: Any = sum((means >= top) * np.uint32(1 << arm) for arm, means in enumerate(by_arm))
    squads, trials, _, width = record.choices.shape
    squads = squads if len(top) > 1 else 1
    return np.resize(bits[:, :trials], (squads, width, trials)).swapaxes(1, 2).copy()


@kernel
def _add_up(
    choices: np.ndarray, counts: np.ndarray, rewards: np.ndarray, task: _Task, sums: Sums
) -> None:
    squads, trials, seats, width = choices.shape
    agents, by_group = seats * width, np.zeros((2, width))
    pay, curves = np.empty(agents), task.curves
    for squad in range(squads):
        # Agents lie side by side, so that these loops vectorise however wide the squad is.
        counted, found_at = task.counted[squad].reshape(-1), sums.found_at[squad].reshape(-1)
        missed, reward = sums.missed[squad].reshape(-1), sums.reward[squad].reshape(-1)
        held, square = sums.held[squad].reshape(-1), sums.square[squad].reshape(-1)
        chosen, count = choices[squad].reshape(trials, -1), counts[squad].reshape(trials, -1)
        paid = rewards[squad : squad + 1].reshape(-1)
        for trial in upto(trials):
            if len(paid):
                for agent in upto(agents):
                    pay[agent] = paid[trial * np.uint64(agents) + agent]
            else:
                for agent in upto(agents):
                    place = on_curves(chosen[trial, agent], count[trial, agent])
                    pay[agent] = curves[np.uint64(place)]
            for agent in upto(agents):
                reward[agent] += _or_zero(pay[agent])
            if task.may_miss:
                for agent in upto(agents):
                    missed[agent] += 1.0 if chosen[trial, agent] < 0 else 0.0
            for stretch in range(len(task.optimum)):
                first, end = np.uint8(task.optimum[stretch, 0]), np.uint8(task.optimum[stretch, 1])
                for agent in upto(agents):
                    there = (first <= count[trial, agent]) & (count[trial, agent] < end)
                    is_new = there & (found_at[agent] == 0)
                    found_at[agent] = np.int32(trial + 1) if is_new else found_at[agent]
            if trial >= task.settling:
                for agent in upto(agents):
                    now = float(count[trial, agent])
                    held[agent] += now
                    square[agent] += now * now
                for agent in upto(agents):
                    own = agent % np.uint64(_HISTOGRAMS)
                    sums.visits[own, count[trial, agent]] += counted[agent]
            for arm in range(1, sums.choices.shape[1]):
                takers = np.int32(0)
                for agent in upto(agents):
                    takes = chosen[trial, agent] == np.int8(arm)
                    takers = np.int32(takers + (counted[agent] if takes else np.uint8(0)))
                sums.choices[trial, arm] += takers
                sums.choices[trial, 0] -= takers
            if len(task.best):
                _add_best(choices, task.best, squad, trial, sums.on_best)
            sums.choices[trial, 0] += _add_group_means(pay, counted, trial, by_group, sums.by_trial)


@formula
def _add_best(
    choices: np.ndarray, best: np.ndarray, squad: int, trial: int, on_best: np.ndarray
) -> None:
    for seat in upto(choices.shape[2]):
        for group in upto(choices.shape[3]):
            choice, bits = choices[squad, trial, seat, group], best[squad % len(best), trial, group]
            on_best[squad, seat, group] += (bits >> (choice & 31)) & (choice >= 0)


@formula
def _add_group_means(
    pay: np.ndarray, counted: np.ndarray, trial: int, by_group: np.ndarray, by_trial: np.ndarray
) -> int:
    """Also say how many answered."""
    width = np.uint64(by_group.shape[1])
    for seat in upto(len(pay) // width):
        for group in upto(width):
            got = pay[seat * width + group]
            counts = (counted[seat * width + group] > 0) & (got == got)
            by_group[0, group] += got if counts else 0.0
            by_group[1, group] += 1.0 if counts else 0.0
    answers = groups = total = squares = 0.0
    for group in upto(width):
        mean = by_group[0, group] / max(by_group[1, group], 1.0)
        answers = accumulate(answers, by_group[1, group])
        groups = accumulate(groups, min(by_group[1, group], 1.0))
        total, squares = accumulate(total, mean), accumulate(squares, mean * mean)
        by_group[0, group] = by_group[1, group] = 0.0
    by_trial[trial, 0] += groups
    by_trial[trial, 1] += total
    by_trial[trial, 2] += squares
    return int(answers)


@formula
def _or_zero(value: float) -> float:
    return value if value == value else 0.0
