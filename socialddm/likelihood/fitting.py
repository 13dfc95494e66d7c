"""Score a model on recorded choices, or fit it to them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from socialddm.core.errors import InputError, listed, several, unknown
from socialddm.core.workers import Workers
from socialddm.ddm.arguments import common_shape
from socialddm.likelihood.maximising.maxima import estimates_table, find_maxima
from socialddm.likelihood.pooling.population import MOST_POOLED, cells_of, pool_partially
from socialddm.likelihood.result import Fit
from socialddm.likelihood.scoring.problem import Options, Problem
from socialddm.likelihood.scoring.terms import column_named, parse
from socialddm.likelihood.scoring.timing import lapses_absent
from socialddm.rules.diffusion import check_starts

POOLINGS = ("none", "complete", "partial")
ENOUGH_PEOPLE = 5  # for partial pooling to be the default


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
    common_shape(**{name: np.asarray(value, float) for name, value in values.items()})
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
        pooling: "none" fits each participant, "complete" all of them as one, and "partial" each
            as a member of a population. That is the default for a learning model with five or
            more people, and "none" is otherwise.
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
    options = Options(fixed or {}, several(free), bounds or {}, where, min_trials, upper, deadline)
    return fit_problem(Problem(trials, model, options), pooling, several(by), workers)


def fit_problem(problem: Problem, pooling: str | None, by: Sequence[Any], workers: Workers) -> Fit:
    """`fit`, once the data are ready."""
    pooling = pooling or default_pooling([problem], by)
    if pooling not in POOLINGS:
        raise unknown("pooling", pooling, POOLINGS)
    by = list(dict.fromkeys(column_named(problem.trials, name) for name in by))
    units = problem.units([*(() if pooling == "complete" else problem.people), *by])
    if pooling != "partial":
        found = find_maxima(units, workers, f"Fitting {problem.name}")
        table = estimates_table(problem, units, found)
        return Fit(table, pooling, problem, units, found.coefficients, by)
    pooled = pool_partially(problem, units, by, workers)
    found = pooled.people()
    table = estimates_table(problem, units, found)
    table.insert(table.shape[1] - 2, "log_evidence", pooled.hierarchy.moments.log_evidence)
    return Fit(table, pooling, problem, units, found.coefficients, by, pooled)


def default_pooling(problems: Sequence[Problem], by: Sequence[Any]) -> str:
    """Partial, if some model learns and the usual level of `by` has enough people."""
    first, sizes = problems[0], [len(p.terms) - len(p.fixed) for p in problems]
    if not any(p.model.learns for p in problems) or min(sizes) == 0 or max(sizes) > MOST_POOLED:
        return "none"
    by = list(dict.fromkeys(column_named(first.trials, name) for name in by))
    people = np.bincount(cells_of(first.units([*first.people, *by]), by))
    return "partial" if np.median(people) >= ENOUGH_PEOPLE else "none"
