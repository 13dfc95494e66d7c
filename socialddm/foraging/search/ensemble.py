"""Many runs at once, compiled from the rules that the Mesa model calls."""

import math
from collections.abc import Callable
from functools import lru_cache, partial
from threading import Lock
from typing import Any

import numpy as np
import pandas as pd

from socialddm.core.batch import Batch, Engine
from socialddm.core.code import is_ours
from socialddm.core.compiled import kernel
from socialddm.core.errors import InputError, listed
from socialddm.core.user_code import explaining_compile_errors, fingerprint, snapshot
from socialddm.foraging.search import measures
from socialddm.foraging.search.foragers import LONGEST
from socialddm.foraging.search.model import RandomSearch
from socialddm.foraging.search.moves import enter, join, move, sense, whose_turn
from socialddm.foraging.search.senses import FIELDS, RECORD
from socialddm.foraging.search.settings import SearchSettings
from socialddm.foraging.search.strategy import Rule
from socialddm.foraging.search.world import DROPOUT, World, empty_world, lay_out, run_key

_building = Lock()


def simulate(settings: SearchSettings, runs: range, engine: Engine, *, paths: bool) -> Batch:
    """The numbered runs: a table of `agents`, and of their `paths` if asked."""
    records, tracks = (_in_mesa if engine == "mesa" else _compiled)(settings, runs, paths)
    scores = measures.score_table(settings, runs, records)
    tables: dict[str, Callable[[], pd.DataFrame]] = {"agents": scores.copy}
    if paths:
        tables["paths"] = partial(measures.path_table, settings, runs, tracks)
    return Batch(tables, measures.tallies(settings, scores))


def _in_mesa(settings: SearchSettings, runs: range, paths: bool) -> tuple[np.ndarray, np.ndarray]:
    records, tracks = _room(settings, runs, paths)
    for row, run in enumerate(runs):
        model = RandomSearch(settings, run=run).finish()
        records[row] = model.records()
        if paths:
            tracks[row] = model.tracks(settings.steps)
    return records, tracks


def _compiled(settings: SearchSettings, runs: range, paths: bool) -> tuple[np.ndarray, np.ndarray]:
    records, tracks = _room(settings, runs, paths)
    rule, arguments = settings.forager.rule, settings.forager.arguments
    with _building:
        walk = _kernel(rule, fingerprint(rule))
    world = empty_world(settings)
    try:
        with explaining_compile_errors(f"The forager '{rule.__name__}'"):
            failed = walk(world, arguments, np.asarray(runs), settings.steps, records, tracks)
    except (InputError, KeyError) as error:  # Numba raises KeyError for a field that `me` lacks
        RandomSearch(settings).finish()  # Python explains most mistakes better
        cause = f"{error} End every branch with `return length, heading`."
        if isinstance(error, KeyError):
            cause = (
                f"In the forager '{rule.__name__}', `me` has no {error}. It has {listed(FIELDS)}."
            )
        raise InputError(f'{cause} Any Python runs, more slowly, with engine="mesa".') from None
    if failed >= 0:
        RandomSearch(settings, run=failed).finish()
        raise InputError(f"The forager '{rule.__name__}' chose an impossible step in run {failed}.")
    return records, tracks


def _room(settings: SearchSettings, runs: range, paths: bool) -> tuple[np.ndarray, np.ndarray]:
    shape = (len(runs), settings.foragers)
    steps = settings.steps + 1 if paths else 0
    return np.zeros(shape, RECORD), np.full((*shape, steps, len(measures.TRACK)), np.nan)


@lru_cache(maxsize=64)
def _kernel(function: Rule, digest: str) -> Callable[..., int]:
    rule = snapshot(function)

    def walk(world: World, arguments: Any, runs: Any, steps: int, records: Any, tracks: Any) -> int:
        """Fill `records` and `tracks`. Return -1, or the run that had an impossible step."""
        foragers, tracked = records.shape[1], tracks.shape[2] > 0
        for row in range(len(runs)):
            run, group = runs[row], records[row]
            lay_out(world, run)
            dropout = run_key(world, run, DROPOUT)
            for seat in range(foragers):
                me = group[seat]
                enter(world, me, run, seat)
                if tracked:
                    start = tracks[row, seat, 0]
                    start[0], start[1], start[4] = me.x, me.y, 0.0
            for step in range(steps):
                for place in range(foragers):
                    seat = whose_turn(step, place, foragers)
                    me = group[seat]
                    if me.absorbed:
                        continue
                    sense(world, me, dropout)
                    chosen = rule(me, *arguments)
                    far, angle = chosen
                    length, heading = float(far), float(angle)
                    if not (0 <= length <= LONGEST and abs(heading) <= LONGEST):
                        return run
                    if seat >= world.first_joiner:
                        length, heading = join(world, me, group, length, heading)
                    move(world, me, length, heading, step * foragers + seat)
                    if tracked:
                        now = tracks[row, seat, step + 1]
                        now[0], now[1], now[2] = me.x, me.y, length
                        now[3], now[4] = heading % math.tau, me.found
        return -1

    return kernel(walk, function.__name__, on_disk=is_ours(function))
