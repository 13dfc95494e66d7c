"""An experiment that chooses each trial to learn the most about its participant."""

import copy
import secrets
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from socialddm.core.compiled import logger
from socialddm.core.draws import derive, named, root
from socialddm.core.errors import InputError, listed, several
from socialddm.design.fields import Array, Fields, plain
from socialddm.design.function import FunctionObserver, Predict
from socialddm.design.information import most_informative
from socialddm.design.observer import Observer, Trial
from socialddm.design.options import Options, response_labels
from socialddm.design.particles import STATISTICS, Particles, resample
from socialddm.design.priors import Priors
from socialddm.design.session import SessionFile, as_saved, same
from socialddm.design.table import DesignTable


class Experiment:
    """Bayesian adaptive design, after Vincent and Rainforth.

    Args:
        designs: A row for each candidate trial.
        predict: `predict(design, p)` gives the probability of response 1, or a list with a
            probability for each response. The fields of `design` and `p` are arrays that broadcast.
        priors: A `scipy.stats` distribution for each parameter to be learned.
        fixed: Known parameters, which `p` also holds.
        responses: Labels to use in place of 0, 1, ...
        targets: The parameters to aim at. The rest are nuisance. By default, all are aimed at.
        max_trials: Stop after so many trials, missed ones included.
        stop_at_sd: Stop once each parameter named here has at most this posterior sd.
        repeats: Whether a design may be proposed again.
        repeat_penalty: How far to shun designs near past ones. badapted uses 2.
        session: A file that takes each response at once. If it exists, the session resumes.
    """

    _particles: Particles
    _statistics: list[Array]

    def __init__(
        self,
        designs: pd.DataFrame | Mapping[str, Any],
        predict: Predict | Observer,
        priors: Mapping[str, Any],
        *,
        fixed: Mapping[str, Any] | None = None,
        responses: Iterable[Any] | int | None = None,
        targets: Iterable[str] | str = (),
        max_trials: int | None = None,
        stop_at_sd: Mapping[str, float] | None = None,
        repeats: bool = True,
        repeat_penalty: float = 0.0,
        particles: int = 4096,
        seed: int | None = None,
        session: str | Path | None = None,
    ) -> None:
        self._table, self._priors = DesignTable(designs), Priors(priors)
        self._options = Options.checked(
            {
                "targets": several(targets),
                "max_trials": max_trials,
                "stop_at_sd": stop_at_sd or {},
                "repeats": repeats,
                "repeat_penalty": repeat_penalty,
                "particles": particles,
                "seed": seed,
            }
        )
        names, fixed = self._priors.names, dict(fixed or {})
        self._options.check_names(names, fixed)
        _check_columns(self._table.names, [])
        self._targets = [names.index(name) for name in self._options.targets or names]
        if not isinstance(predict, Observer):
            columns, labels = self._table.columns, response_labels(responses)
            predict = FunctionObserver(predict, columns, names, fixed, labels)
        self._observer = predict
        self._identity = {"fixed parameters": fixed} | predict.identity(self._priors.landmarks())
        self.responses = tuple(predict.responses)

        file = None if session is None else SessionFile(session)
        if (seed := self._options.seed) is None:
            seed = file.header["seed"] if file and file.header else secrets.randbits(32)
        self._start(seed)
        if file:
            file.begin(seed, self._setup(), self._options.model_dump(exclude={"seed"}))
            self._resume(file)

    def next_design(self) -> Fields | None:
        """The most informative design, or None once the experiment is over.

        Read it as `design.level` or `design["level"]`. Asking again gives the same one.
        """
        if self._finished():
            return None
        worth = np.ones(len(self._table))
        if self._options.repeat_penalty and self._past:
            crowding = self._table.crowding([trial.design for trial in self._past])
            worth /= 1 + self._options.repeat_penalty * crowding
        rows, rng = np.flatnonzero(self._open), self._rng("design")
        forecast = partial(self._observer.chances, self._past)
        row = most_informative(rows, worth, forecast, self._particles, self._targets, rng)
        return self._table.design(row)

    def record(self, design: Any, response: Any, **notes: Any) -> None:
        """Learn from a trial, whether or not its design was proposed or is in the table.

        A `response` of None is a missed trial. `notes`, such as `rt=0.61`, are kept with it.
        If this raises an error, nothing has changed.
        """
        _check_columns(self._table.names, notes)
        trial = Trial(self._table.checked(design), self._place(response), as_saved(notes))
        particles = self._particles if trial.response is None else self._learned(trial)
        rows = self._table.rows_like(trial.design)
        if self._file:
            self._file.append(
                {
                    "trial": len(self._past) + 1,
                    "row": rows[0] if len(rows) else None,
                    "design": trial.design,
                    "response": self._label(trial),
                    "notes": trial.notes,
                }
            )
        self._particles = particles
        self._past.append(trial)
        self._statistics.append(particles.statistics)
        self._open[rows] = self._options.repeats

    def summary(self) -> pd.DataFrame:
        """Each parameter's posterior `mean`, `sd`, `median` and 95% interval (`low`, `high`)."""
        index = pd.Index(self._priors.names, name="parameter")
        return pd.DataFrame(self._particles.statistics, index, STATISTICS, copy=True)

    @property
    def designs(self) -> pd.DataFrame:
        """The candidates."""
        return self._table.frame.copy()

    @property
    def trials(self) -> pd.DataFrame:
        """A row for each trial so far: its number, design, response and notes."""
        rows = [
            {"trial": number, **trial.design, "response": self._label(trial), **trial.notes}
            for number, trial in enumerate(self._past, start=1)
        ]
        columns = ["trial", *self._table.names, "response"]
        return pd.DataFrame(rows, columns=None if rows else columns)

    @property
    def history(self) -> pd.DataFrame:
        """The summary after each trial. Trial 0 is the prior."""
        levels = [range(len(self._statistics)), self._priors.names]
        index = pd.MultiIndex.from_product(levels, names=["trial", "parameter"])
        return pd.DataFrame(np.vstack(self._statistics), index, STATISTICS).reset_index()

    @property
    def posterior(self) -> pd.DataFrame:
        """Equally weighted draws from the posterior, with a column for each parameter."""
        rng, weights = self._rng("posterior"), self._particles.weights
        drawn = rng.permutation(resample(weights, len(weights), rng))
        return pd.DataFrame(self._particles.values.T[drawn], columns=self._priors.names)

    def __repr__(self) -> str:
        return f"{type(self).__name__} after {len(self._past)} trials\n{self.summary()}"

    def _start(self, seed: int) -> None:
        self.seed = seed
        self._file: SessionFile | None = None
        self._past: list[Trial] = []
        self._open = np.ones(len(self._table), bool)
        count = self._options.particles
        self._particles = Particles.from_priors(self._priors, count, self._rng("prior"))
        self._statistics = [self._particles.statistics]

    def _restarted(self, seed: int) -> Self:
        """The same experiment for a new participant, with no session file."""
        fresh = copy.copy(self)
        fresh._start(seed)
        return fresh

    def _answer(self, design: Fields, truth: Array, rng: np.random.Generator) -> None:
        """Record the response of a simulated person."""
        place, notes = self._observer.respond(self._past, design, truth, rng)
        self.record(design, self.responses[place], **notes)

    def _setup(self) -> dict[str, Any]:
        """What must be the same for a session to resume."""
        return {
            "design columns": self._table.names,
            "number of designs": len(self._table),
            "responses": self.responses,
            "priors": dict(zip(self._priors.names, self._priors.landmarks(), strict=True)),
            **self._identity,
        }

    def _resume(self, file: SessionFile) -> None:
        labels = {repr(as_saved(label)): label for label in self.responses}
        for line in file.trials:
            design, row = line["design"], line.get("row")
            if row is not None:  # the table has the design in its own types, which JSON may lack
                if row not in range(len(self._table)) or not same(design, self._table.design(row)):
                    raise file.foreign(f"designs (trial {line['trial']} is not row {row})")
                design = self._table.design(row)
            response = labels.get(repr(line["response"]), line["response"])
            try:
                self.record(design, response, **line["notes"])
            except InputError as error:
                raise InputError(f"{file.path}, trial {line['trial']}: {error}") from None
        if file.trials:
            logger.warning("Resuming %s after trial %d.", file.path, len(file.trials))
        self._file = file

    def _rng(self, purpose: str) -> np.random.Generator:
        # Nothing carries over between trials, so a resumed session needs no generator's state.
        return np.random.default_rng(derive(named(root(self.seed), purpose), len(self._past)))

    def _finished(self) -> bool:
        sd = dict(zip(self._priors.names, self._particles.statistics[:, 1], strict=True))
        goals = self._options.stop_at_sd
        known = bool(goals) and all(sd[name] <= goal for name, goal in goals.items())
        spent = len(self._past) >= (self._options.max_trials or np.inf)
        return known or spent or not self._open.any()

    def _learned(self, trial: Trial) -> Particles:
        trials = [*self._past, trial]
        latest = self._observer.latest(trials, self._particles.values)
        if not (latest + self._particles.log_weight).max() > -np.inf:
            raise InputError(
                f"No particle allows the response {self._label(trial)!r} to {trial.design}, so it "
                "was not recorded.\nGive the model a lapse rate, or record None to go on."
            )
        evidence = partial(self._observer.log_likelihoods, trials)
        return self._particles.updated(latest, evidence, self._rng("move"))

    def _place(self, response: Any) -> int | None:
        response, labels = plain(response), self.responses
        if pd.isna(response) is True:
            return None
        if isinstance(response, np.ndarray) or response not in labels:
            raise InputError(
                f"A response must be {listed(map(repr, labels), 'or')}, or None if it was missed, "
                f"not {response!r}."
            )
        return labels.index(response)

    def _label(self, trial: Trial) -> Any:
        return None if trial.response is None else self.responses[trial.response]


def _check_columns(designs: Iterable[str], notes: Iterable[str]) -> None:
    names = ["trial", "response", *designs, *notes]
    if taken := [name for place, name in enumerate(names) if name in names[:place]]:
        raise InputError(f"The table of trials already has a column {listed(taken)}. Rename yours.")
