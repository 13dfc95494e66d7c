"""What each arm would have paid on each row of a trial table, had it been chosen."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from socialddm.bandit.curves import CURVES
from socialddm.bandit.games import EXACT, Game, as_game
from socialddm.core.errors import InputError, listed
from socialddm.likelihood.reading.labels import codes_of
from socialddm.likelihood.scoring.circles import allocations_of, circles_of, conditions_of
from socialddm.likelihood.scoring.coding import WINDOW, Coded
from socialddm.likelihood.shuffling.schedules import follows_allocation

DRAWN, BY_ALLOCATION, BY_CROWD = range(3)
_NEAREST = 10  # payments, from which one is drawn


class Payments(NamedTuple):
    """A row's arm pays one of `values[start : start + count]`, which its `rule` picks."""

    values: np.ndarray
    starts: np.ndarray  # rows x arms
    counts: np.ndarray
    rules: np.ndarray
    noise: int
    sd: float
    window: int
    first_counts: np.ndarray  # of the first arm in the window, where a row starts a block


class _Source(NamedTuple):
    values: np.ndarray
    starts: np.ndarray
    counts: np.ndarray | int
    rule: int
    note: str


def payments_of(coded: Coded, game: Any) -> tuple[Payments, list[str]]:
    """From the game given, the games that the table names, or the rewards that it records."""
    given = None if game is None else as_game(game)
    window = given.window if given else _window(coded)
    starts, counts = np.zeros((2, len(coded.rows), len(coded.arms)), np.int64)
    rules, values, notes = np.zeros(len(coded.rows), np.int64), np.empty(0), []
    games = conditions_of(coded, "game")
    for code in np.unique(games):
        rows = games == code
        source = _from_game(coded, rows, given) if given else _from_table(coded, rows, window)
        starts[rows], counts[rows] = len(values) + source.starts, source.counts
        rules[rows], values = source.rule, np.append(values, source.values)
        notes.append(source.note)
    first_counts = np.rint(np.nan_to_num(allocations_of(coded), nan=0.5) * window).astype(np.int64)
    noise, sd = given.noise if given else (EXACT, 0.0)
    payments = Payments(values, starts, counts, rules, noise, float(sd), window, first_counts)
    return payments, list(filter(None, dict.fromkeys(notes)))


def _window(coded: Coded) -> int:
    """The one that the table's allocations step by."""
    if "allocation" not in coded.trials:
        return WINDOW
    steps = np.diff(np.unique(coded.column("allocation").round(9)))
    least = steps[steps > 0].min(initial=1.0)
    return round(1 / least) if 1e-3 <= least < 1 else WINDOW


def _from_table(coded: Coded, rows: np.ndarray, window: int) -> _Source:
    name = str(coded.trials["game"].iloc[coded.source[rows][0]]) if "game" in coded.trials else ""
    pay, arm = coded.rows["pay"], coded.rows["choice"]
    if not np.isfinite(pay[rows]).any():
        return _Source(np.array([np.nan]), np.zeros(1, int), 1, DRAWN, "")
    if name == "patches":
        raise InputError(
            "Patches pay by how crowded they are, and the table does not give their quality. "
            'Give the game, as in game={"kind": "patches", "quality": [2, 1]}.'
        )
    share = allocations_of(coded)
    known = rows & np.isfinite(pay + share)
    if (kind := name.removesuffix("_mirrored")) in CURVES and len(coded.arms) == 2:
        game = as_game({"kind": kind, "mirrored": kind != name, "window": window})
        source = _from_game(coded, rows, game)
        count = np.rint(share[known].clip(0, 1) * window).astype(int)
        due = source.values[source.starts[known[rows], arm[known]] + count]
        # A lab's game of the same name may pay in other units, or by other curves.
        if np.abs(due - pay[known]).sum() <= 0.01 * known.sum():
            return source
    if len(coded.arms) == 2 and follows_allocation(coded, rows) and len(set(arm[known])) == 2:
        means = pd.Series(pay[known]).groupby([arm[known], share[known]]).mean()
        grid = np.arange(window + 1) / window
        curves = np.concatenate([np.interp(grid, means[k].index, means[k]) for k in range(2)])
        note = "Rewards follow the curves against allocation that the data trace out."
        return _Source(curves, np.arange(2) * len(grid), 1, BY_ALLOCATION, note)
    return _resampled(coded, rows)


def _from_game(coded: Coded, rows: np.ndarray, game: Game) -> _Source:
    if game.arm_count != len(coded.arms):
        raise InputError(
            f"The game has {game.arm_count} arms, and the data have {len(coded.arms)} "
            f"({listed(coded.arms)})."
        )
    if getattr(game, "drift", 0):
        raise InputError(
            "A fresh drift would not be the one that these people met. Leave the game out, and "
            "rewards are drawn from those that each group was paid around each trial."
        )
    labels = list(map(str, coded.arms))
    order = [*map(game.arms.index, labels)] if set(labels) == set(game.arms) else range(len(labels))
    step = (coded.trial - pd.Series(coded.trial).groupby(circles_of(coded)).transform("min"))[rows]
    crowd = np.bincount(codes_of(coded.block, coded.group, coded.trial)).max()
    table = game.table(np.zeros(1, np.uint64), step.max() + 1, crowd)[0][:, order]
    if game.column == "allocation" and order[0]:  # the window counts the table's first arm
        table = table[..., ::-1]
    when = np.minimum(step.to_numpy(), len(table) - 1)
    starts = (when[:, None] * len(labels) + np.arange(len(labels))) * table.shape[2]
    rule = {"allocation": BY_ALLOCATION, "crowd": BY_CROWD}.get(game.column, DRAWN)
    return _Source(table.ravel(), starts, 1, rule, f"Rewards are those of {game.title}.")


def _resampled(coded: Coded, rows: np.ndarray) -> _Source:
    """Nearness in time and company keeps drifts, reversals and each block's own means."""
    circle, trial = circles_of(coded)[rows], np.unique(coded.trial, return_inverse=True)[1][rows]
    span = trial.max() + 1
    starts, counts = np.zeros((2, rows.sum(), len(coded.arms)), np.int64)
    values, outcomes = np.empty(0), coded.rows["arms"]["outcome"][rows]
    for arm, outcome in enumerate(outcomes.T):
        seen = np.isfinite(outcome)
        moments = (circle * span + trial)[seen]
        order = np.argsort(moments, kind="stable")
        pool = outcome[seen][order] if seen.any() else outcomes[np.isfinite(outcomes)]
        low, here, high = (
            np.searchsorted(moments[order], circle * span + t) for t in (0, trial, span)
        )
        count = np.minimum(high - low, _NEAREST)
        start = np.clip(here - count // 2, low, high - count)
        # Where a circle never tried the arm, any of its payments may be drawn.
        starts[:, arm] = len(values) + np.where(count, start, 0)
        counts[:, arm] = np.where(count, count, len(pool))
        values = np.append(values, pool)
    note = (
        f"Each reward is drawn from the {_NEAREST} that its arm paid nearest in time, in the same "
        "group and block."
    )
    return _Source(values, starts, counts, DRAWN, note)
