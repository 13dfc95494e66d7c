"""A model and a trial table, made ready to be scored and fitted."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from socialddm.core.errors import InputError, expect, listed
from socialddm.core.lanes import rows_of
from socialddm.likelihood.reading import person_columns, read_trials
from socialddm.likelihood.scoring import boundaries, starts, timing
from socialddm.likelihood.scoring.coding import code
from socialddm.likelihood.scoring.kernel import Data, engine
from socialddm.likelihood.scoring.sights import fill_sights
from socialddm.likelihood.scoring.space import Space, fixed_values, space_of
from socialddm.likelihood.scoring.surface import Surface
from socialddm.likelihood.scoring.terms import column_named, parse, same_trial_notes, terms_of
from socialddm.likelihood.scoring.wiring import Wiring
from socialddm.rules.model import Model
from socialddm.rules.state import MISSED


@dataclass(frozen=True)
class Options:
    """What `fit` documents under the same names."""

    fixed: Mapping[str, float] = field(default_factory=dict)
    free: Sequence[str] = ()
    bounds: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    where: Any = None
    min_trials: int = 1
    upper: Any = None
    deadline: float | None = None

    def __post_init__(self) -> None:
        expect(self.fixed, Mapping, 'fixed as a dict, such as {"learning_rate": 0.3}')
        expect(self.bounds, Mapping, 'bounds as a dict, such as {"learning_rate": (0, 0.5)}')
        if not isinstance(self.min_trials, Integral) or self.min_trials < 0:
            raise InputError(f"min_trials is a whole number from 0 up, not {self.min_trials!r}.")


@dataclass(frozen=True)
class Units:
    """The scored rows, split into units that each have their own coefficients."""

    labels: pd.DataFrame  # a row for each unit
    sizes: np.ndarray  # how many rows each scores
    surface: Surface
    space: Space


class Problem:
    """Every row drives learning and what others see. Only the `scored` ones count."""

    def __init__(self, trials: Any, name: str | Model, options: Options) -> None:
        self.model, effects = parse(name)
        self.name = "+".join([self.model.name, *map(str, effects)])
        self.options = options
        if not self.model.timed and (options.upper, options.deadline) != (None, None):
            raise InputError(f"upper and deadline are for timed models, such as {self.name}+ddm.")
        trials = read_trials(trials)
        self.trials = trials = boundaries.with_both_choices(trials) if self.model.timed else trials
        self.people = person_columns(trials)
        self.arms = list(trials["choice"].cat.categories)
        if self.model.timed:
            self.arms = boundaries.upper_first(self.arms, options.upper, self.model.learns)
        self.terms = terms_of(self.model, effects, trials, self.arms)
        self.fixed = fixed_values(self.terms, options.fixed, options.free)
        self.coded = coded = code(trials, self.model, self.arms)
        self.notes: list[str] = []
        if any(self.model.needs):
            fill_sights(coded)
        self.scored = coded.rows["choice"] != MISSED
        if self.model.timed:
            self.scored, self.notes = timing.code_times(coded, options.deadline, self._lapses)
        if "stimulus" in self.model.reads:
            self.notes += boundaries.code_stimulus(coded, effects)
            self._leave_out(np.isnan(coded.rows["stimulus"]), "have no stimulus")
        for note in same_trial_notes(self.model, effects, trials):
            self.notes.append(note)
            logging.getLogger("socialddm").warning(note)
        varying = [
            term.covariate[coded.source] for term in self.terms if term.covariate is not None
        ]
        self._covariates = np.column_stack(varying) if varying else np.empty((len(coded.rows), 0))
        self._select(listed(dict.fromkeys(effect.column for effect in effects), "or"))

    def units(self, by: Sequence[Any], scored: np.ndarray | None = None) -> Units:
        """A unit for each combination of these columns. `scored` narrows the rows further."""
        coded = self.coded
        scored = self.scored if scored is None else self.scored & scored
        by = list(dict.fromkeys(column_named(self.trials, name) for name in by))
        scored_in = np.where(scored, 0, -1)
        labels = pd.DataFrame(index=range(1))
        if by:
            keys = self.trials[by].iloc[coded.source[scored]]
            cells = keys.groupby(by, observed=True, dropna=False)
            scored_in[scored], labels = cells.ngroup(), cells.size().index.to_frame(index=False)
        starts = np.flatnonzero(coded.first)
        at = np.flatnonzero(scored)
        pairs = scored_in[at] * len(starts) + coded.run[at]
        ends = pd.Series(at + 1).groupby(pairs).max()  # a run can stop at its last scored row
        unit, run = np.divmod(ends.index.to_numpy(), len(starts))
        runs = np.column_stack([starts[run], ends.to_numpy()])
        first_run = np.searchsorted(unit, np.arange(len(labels) + 1))
        data = Data(coded.rows, self._covariates, scored_in, runs, first_run)
        surface = Surface(
            self.model, data, self._wiring(), float(coded.rewards.max(initial=-np.inf))
        )
        space = space_of(self.terms, self.fixed, self._scales(scored_in), self._bounds, len(labels))
        return Units(labels, np.bincount(scored_in[at]), surface, space)

    @property
    def _bounds(self) -> Mapping[str, tuple[float, float]]:
        own = starts.bounds_on_z(self.terms, self.fixed) if self.model.timed else {}
        return {**own, **self.options.bounds}

    @property
    def _lapses(self) -> bool:
        """Whether the model expects some responses to be contaminants."""
        return any(t.parameter == "lapse" and self.fixed.get(t.name) != 0 for t in self.terms)

    def _select(self, covariates: str) -> None:
        coded, options = self.coded, self.options
        if options.where is not None:
            self.scored &= _chosen(self.trials, options.where)[coded.source]
        if "scripted" in self.trials:
            scripted = self.trials["scripted"].isin([True, "True", "true", "TRUE"]).to_numpy()
            self._leave_out(scripted[coded.source], "are of scripted demonstrators")
        blank = np.isnan(self._covariates)
        self._leave_out(np.asarray(blank.any(axis=1)), f"have no {covariates}")
        if blank.any():  # they still drive learning, at the covariates' means
            self._covariates = np.where(
                blank, np.nanmean(self._covariates, axis=0), self._covariates
            )
        counts = np.bincount(coded.person, self.scored)
        few = (counts > 0) & (counts < options.min_trials)
        self._leave_out(
            few[coded.person],
            f"are of the {few.sum():,} people with fewer than {options.min_trials}",
        )
        if not self.scored.any():
            raise InputError(" ".join(["No choices are left to fit.", *self.notes]))

    def _leave_out(self, rows: np.ndarray, reason: str) -> None:
        if count := (rows & self.scored).sum():
            self.notes.append(f"{count:,} choices {reason}, and are not scored.")
            self.scored &= ~rows

    def _scales(self, scored_in: np.ndarray) -> dict[str, tuple[float, Any]]:
        """The zero and the size of each kind of unit, in these data."""
        rewards = self.coded.rewards if self.model.learns else np.empty(0)
        rewards = rewards if len(rewards) else np.array([0.0, 1.0])
        # The central range, so that one jackpot does not set the scale.
        spread = (
            np.ptp(np.quantile(rewards, [0.025, 0.975])) or np.ptp(rewards) or abs(rewards[0]) or 1
        )
        lowest, highest = min(0, rewards.min()), max(0, rewards.max())
        noise = self.fixed.get("s", 1.0)
        scales: dict[str, tuple[float, Any]] = {
            "none": (0, 1),
            "reward": (0, spread if self.model.learns else noise),
            "per_reward": (0, noise / spread),
            "value": (lowest, highest - lowest or 1),
            "noise": (0, noise),
            "seconds": (0, 1),
            "onset": (0, 1),
        }
        if self.model.timed:
            scales |= timing.time_scales(
                self.coded, scored_in, self.terms, self.fixed, self._lapses
            )
        return scales

    def _wiring(self) -> Wiring:
        record = engine(self.model, len(self.arms)).record
        covariate = np.cumsum([term.covariate is not None for term in self.terms]) - 1
        rows, limits, links = [], [], []
        for name, (declared, arms) in self.model.slots(self.arms).items():
            kind = self.model.declared[declared]
            own = [
                (at, -1 if term.covariate is None else covariate[at])
                for at, term in enumerate(self.terms)
                if term.parameter == name
            ]
            for row in rows_of(record, "arms", "p", declared)[arms]:
                rows.append(row)
                limits.append((kind.low + 1e-9 * kind.strict, kind.high - 1e-9 * kind.strict))
                links.append(own)
        return Wiring(
            np.array(rows, np.int64),
            np.array(limits, float).reshape(-1, 2),
            np.array([any(covariate >= 0 for _, covariate in own) for own in links], bool),
            np.cumsum([0, *map(len, links)]),
            np.array([link for own in links for link in own], np.int64).reshape(-1, 2),
        )


def _chosen(trials: pd.DataFrame, where: Any) -> np.ndarray:
    """The rows that a pandas query, or a mask, picks."""
    try:
        mask = (
            trials.eval(where, local_dict={}, global_dict={}) if isinstance(where, str) else where
        )
    except Exception as error:
        raise InputError(f"where: {where!r} cannot be worked out ({error}).") from None
    if isinstance(mask, pd.Series) and not mask.index.equals(trials.index) and mask.index.is_unique:
        mask = mask.reindex(trials.index)
    if np.shape(mask) != (len(trials),) or not pd.api.types.is_bool_dtype(pd.Series(mask)):
        raise InputError('where must be true or false for each row, as in "trial > 10".')
    return pd.Series(mask).to_numpy(bool, na_value=False)
