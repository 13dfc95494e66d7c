"""Score a model on recorded choices, or fit it to them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from socialddm.core.errors import InputError, listed, unknown
from socialddm.core.workers import Workers
from socialddm.likelihood.maxima import estimates_table, find_maxima
from socialddm.likelihood.problem import Options, Problem, Units
from socialddm.likelihood.terms import parse
from socialddm.likelihood.timing import lapses_absent
from socialddm.rules.diffusion import check_starts

POOLINGS = ("none", "complete")


@dataclass(frozen=True, repr=False)
class Fit:
    """A fitted model."""

    estimates: pd.DataFrame  # a row for each fit
    pooling: str
    problem: Problem
    units: Units
    coefficients: np.ndarray  # a row for each unit, with numbers where estimates are missing

    @property
    def model(self) -> str:
        return self.problem.name

    @property
    def notes(self) -> list[str]:
        """How the data were read, coded and selected."""
        return [*self.problem.trials.attrs.get("notes", ()), *self.problem.notes]

    @property
    def log_likelihood(self) -> float:
        return float(self.estimates["log_likelihood"].sum())

    @cached_property
    def social(self) -> pd.DataFrame:
        """A row for each social part: its gain, its gain with shuffled groups, and p."""
        from socialddm.likelihood.social import shuffle_test

        return shuffle_test(self)

    @cached_property
    def by_trial(self) -> pd.DataFrame:
        """For each row of the trials: values, prediction error, probabilities and standing."""
        from socialddm.likelihood.by_trial import trial_table

        return trial_table(self)

    def __repr__(self) -> str:
        return f"Fit of {self.model}, pooling {self.pooling}\n{self.estimates}"


def log_likelihood(
    trials: Any,
    model: str,
    *,
    where: Any = None,
    upper: Any = None,
    deadline: float | None = None,
    **parameters: Any,
) -> Any:
    """The log-likelihood of all the choices. Parameters may be arrays, which broadcast."""
    lapse = lapses_absent(parse(model)[0], parameters)
    problem = Problem(trials, model, Options(lapse, where=where, upper=upper, deadline=deadline))
    names = [term.name for term in problem.terms]
    for name in parameters:
        if name not in names:
            raise unknown(f"parameter of {problem.name},", name, names)
    values = {
        t.name: t.kind.default for t in problem.terms if not t.slope and t.kind.default is not None
    }
    values |= parameters
    if missing := [name for name in names if name not in values]:
        raise InputError(f"{problem.name} needs a value for {listed(missing)}.")
    for term in problem.terms:
        term.check(values[term.name])
    check_starts(values)
    table = np.stack(
        np.broadcast_arrays(*(np.asarray(values[name], float) for name in names)), axis=-1
    )
    totals = problem.units([]).surface(np.zeros(1, int), table[None])[0]
    return totals if totals.ndim else float(totals)


def fit(
    trials: Any,
    model: str,
    *,
    pooling: str | None = None,
    by: str | Sequence[str] = (),
    fixed: Mapping[str, float] | None = None,
    free: str | Sequence[str] = (),
    bounds: Mapping[str, tuple[float, float]] | None = None,
    where: Any = None,
    min_trials: int = 1,
    upper: Any = None,
    deadline: float | None = None,
    workers: Workers = None,
) -> Fit:
    """Fit a model to recorded or simulated choices.

    Args:
        trials: Anything that `read_trials` takes.
        model: Parts joined by "+". "v~coherence" makes a parameter linear in a column, and
            "a:condition" gives it a value at each level of one.
        pooling: "none" fits each participant, and "complete" all of them as one.
        by: Columns whose every combination is fitted apart.
        fixed: Parameters to hold at a value.
        free: Parameters to fit that are otherwise held, such as the diffusion's `z`.
        bounds: Limits to search within, in place of those that follow the data's scale.
        where: A pandas query, or a mask, that picks the choices to score.
        min_trials: Leave out people with fewer scored choices. Their groups still see them.
        upper: The choice at a timed model's upper boundary.
        deadline: In seconds. A timed model then counts missed trials as slower than this.
        workers: A number of threads (all cores by default), or a Dask client.
    """
    pooling = pooling or "none"
    if pooling not in POOLINGS:
        raise unknown("pooling", pooling, POOLINGS)
    options = Options(fixed or {}, _several(free), bounds or {}, where, min_trials, upper, deadline)
    problem = Problem(trials, model, options)
    units = problem.units([*(problem.people if pooling == "none" else ()), *_several(by)])
    found = find_maxima(units, workers, f"Fitting {problem.name}")
    return Fit(estimates_table(problem, units, found), pooling, problem, units, found.coefficients)


def _several(names: str | Sequence[str] | None) -> list[str]:
    return [names] if isinstance(names, str) else list(names or ())
