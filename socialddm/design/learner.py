"""A participant who learns, scored by the same compiled likelihood as every fit.

Each particle is a lane of that likelihood. To forecast a display, it is scored as one more trial.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from socialddm.design.fields import Array
from socialddm.design.observer import Observer, Trial, columns_of
from socialddm.likelihood.scoring.coding import code
from socialddm.likelihood.scoring.kernel import Data
from socialddm.likelihood.scoring.problem import Options, Problem
from socialddm.likelihood.scoring.sights import fill_sights
from socialddm.rules.model import Model
from socialddm.rules.state import MISSED

_TIMES = 8  # at which a timed model's density is judged, to choose a display
_FINE_TIMES = 2000  # among which a simulated person's time is drawn


class Learner(Observer):
    """A bandit model's view of a session. Notes hold each trial's `reward` and `rt`."""

    def __init__(
        self,
        model: Model,
        arms: list[Any],
        displays: Mapping[str, Array],
        free: list[str],
        fixed: Mapping[str, float],
        highest_reward: float,
        longest_rt: float,
    ) -> None:
        self.model, self.responses, self.longest_rt = model, arms, longest_rt
        self._displays, self._free, self._fixed = displays, free, fixed
        self._arms = pd.CategoricalDtype(arms)
        sample = {"trial": range(len(arms)), "choice": pd.Categorical(arms, arms), "rt": 1.0}
        options = Options(upper=arms[0] if model.timed else None)
        problem = Problem(pd.DataFrame(sample).assign(reward=1.0), model, options)
        self._terms = [term.name for term in problem.terms]
        # A fit takes this from the data. Here it must not change as the data come in.
        self._surface = replace(problem.units([]).surface, highest_reward=highest_reward)
        self._latest: tuple[Sequence[Trial], Array] | None = None

    def chances(self, past: Sequence[Trial], rows: Array, values: Array) -> Array:
        coded = self._coded(past)
        return self._chances(coded[: len(past)], coded[len(past) + rows], values, _TIMES)

    def log_likelihoods(self, trials: Sequence[Trial], values: Array) -> tuple[Array, Array]:
        earlier, latest = self._scored(trials, [0, 1], values)
        return earlier, latest

    def latest(self, trials: Sequence[Trial], values: Array) -> Array:
        return self._scored(trials, [1], values)[0]

    def identity(self, landmarks: Array) -> dict[str, Any]:
        self.chances([], np.arange(1), landmarks)  # compiles, so that no trial has to wait
        return {"model": sorted(part.name for part in self.model.parts)}

    def respond(
        self, past: Sequence[Trial], design: Any, truth: Array, rng: np.random.Generator
    ) -> tuple[int, dict[str, Any]]:
        found = np.all([column == design[name] for name, column in self._displays.items()], 0)
        rows = self._coded(past) if found.any() else self._rows(past, columns_of([design]))
        steps = _FINE_TIMES if self.model.timed else 1
        display = rows[[len(past) + found.argmax()]]
        chances = self._chances(rows[: len(past)], display, truth, steps).ravel()
        choice, step = divmod(rng.choice(len(chances), p=chances), steps)
        return choice, {"rt": self._times(steps)[step]} if self.model.timed else {}

    def _chances(self, past: Array, displays: Array, values: Array, steps: int) -> Array:
        """A timed model has a response for each arm at each of `steps` times."""
        _, first, alike = np.unique(self._read(displays), True, True, axis=0)
        times = self._times(steps) if self.model.timed else np.ones(1)
        arms = np.arange(len(self.responses) - (not self.model.timed))  # the last is what is left
        runs = np.empty((len(arms), len(times), len(first), len(past) + 1), _opaque(past).dtype)
        runs[..., :-1], runs[..., -1] = _opaque(past), _opaque(displays)[first]
        last = runs.view(past.dtype)[..., -1]
        last["choice"], last["rt"] = arms[:, None, None], times[:, None]
        bounds = np.arange(last.size + 1) * (len(past) + 1)
        scored_in = np.full(runs.size, -1)
        scored_in[bounds[1:] - 1] = np.arange(last.size)
        spans = np.column_stack([bounds[:-1], bounds[1:]])
        logs = self._run(runs.ravel().view(past.dtype), scored_in, spans, range(last.size), values)
        chances = np.exp(logs).reshape(-1, len(first), values.shape[1])
        if self.model.timed:
            chances = chances * np.tile(times, len(arms))[:, None, None] + 1e-300
            chances /= chances.sum(0)
        else:
            chances = np.concatenate([chances, (1 - chances.sum(0, keepdims=True)).clip(0)])
        return chances[:, alike.ravel()]

    def _scored(self, trials: Sequence[Trial], units: list[int], values: Array) -> Array:
        """Unit 0 scores the earlier trials, and unit 1 the last."""
        rows = self._coded(trials)[: len(trials)]
        scored = (rows["choice"] != MISSED) & ~(rows["rt"] > self.longest_rt)
        scored_in = np.where(scored, np.arange(len(rows)) == len(rows) - 1, -1)
        return self._run(rows, scored_in, np.array([[0, len(rows)]] * 2), units, values)

    def _run(
        self, rows: Array, scored_in: Array, runs: Array, units: Sequence[int], values: Array
    ) -> Array:
        known = dict(zip(self._free, values, strict=True), **self._fixed)
        table = np.stack(np.broadcast_arrays(*(known[name] for name in self._terms)), axis=-1)
        data = Data(rows, np.empty((len(rows), 0)), scored_in, runs, np.arange(len(runs) + 1))
        tables = np.tile(table, (len(units), 1, 1))
        return replace(self._surface, data=data)(np.array(units), tables)

    def _coded(self, past: Sequence[Trial]) -> Array:
        """The rows of these trials and of every display, kept until there is another trial."""
        if self._latest is None or self._latest[0] != past:
            self._latest = list(past), self._rows(past, self._displays)
        return self._latest[1]

    def _rows(self, past: Sequence[Trial], displays: Mapping[str, Array]) -> Array:
        """The likelihood's records of the past trials, then of each display as the next trial."""
        count = len(next(iter(displays.values())))

        def padded(cells: list[Any], blank: float) -> Array:
            return np.array([blank if cell is None else cell for cell in cells] + [blank] * count)

        table: dict[str, Any] = {
            "trial": np.arange(len(past) + count),
            "choice": self._labelled(padded([trial.response for trial in past], MISSED)),
            "reward": padded([trial.notes.get("reward") for trial in past], np.nan),
        }
        place = {arm: index for index, arm in enumerate(self.responses)}
        for name, column in displays.items():
            cells = [*(trial.design[name] for trial in past), *column]
            if name.startswith("seen_choice_"):
                table[name] = self._labelled([place.get(cell, MISSED) for cell in cells])
            elif name.startswith("seen_reward_"):
                table[name] = np.array(cells, float)
        coded = code(pd.DataFrame(table, copy=False), self.model, self.responses)
        rows = coded.rows
        for own in ("answered", "reward", "allocation"):  # every display follows the last trial
            rows[own][len(past) :] = rows[own][len(past)]
        fill_sights(coded)
        rows["stimulus"], rows["deadline"], rows["time_range"] = 1, np.inf, self.longest_rt
        if self.model.timed:
            rows["rt"] = padded([trial.notes.get("rt") for trial in past], np.nan)
        return rows

    def _labelled(self, places: Any) -> pd.Categorical:
        return pd.Categorical.from_codes(places, dtype=self._arms, validate=False)

    def _read(self, rows: Array) -> Array:
        """What the model reads of each row. Displays that agree in it are one to the model."""
        fields = [
            records[name].reshape(len(rows), -1)
            for records in (rows, rows["arms"])
            for name in sorted(self.model.reads.intersection(records.dtype.names or ()) - {"arms"})
        ]
        return np.nan_to_num(np.hstack(fields, dtype=float))

    def _times(self, steps: int) -> Array:
        """The middles of steps that are even in log time."""
        return self.longest_rt * 100.0 ** (-(np.arange(steps) + 0.5) / steps)


def _opaque(rows: Array) -> Array:
    """NumPy copies plain bytes far faster than records."""
    return rows.view(np.dtype((np.void, rows.itemsize)))
