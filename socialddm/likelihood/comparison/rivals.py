"""Models to be compared: fit them to the same choices, or check that they were."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Any

import numpy as np
import pandas as pd

from socialddm.core.errors import InputError, several, unknown
from socialddm.core.workers import Workers
from socialddm.likelihood.fitting import default_pooling, fit_problem
from socialddm.likelihood.reading import read_trials
from socialddm.likelihood.result import Fit
from socialddm.likelihood.scoring.problem import Options, Problem
from socialddm.likelihood.scoring.terms import parse


def fit_each(
    trials: Any, models: Sequence[str], workers: Workers, given: dict[str, Any]
) -> tuple[list[Fit], list[str]]:
    """A fit of each model, all pooled alike, to the choices that every one of them can score."""
    known = ["pooling", "by", *(field.name for field in fields(Options))]
    for name in given:
        if name not in known:
            raise unknown("option", name, known)
    if not (names := list(dict.fromkeys(several(models)))):
        raise InputError("Name at least one model to compare.")
    _check_timing({name: parse(name)[0].timed for name in names})
    given = {name: value for name, value in given.items() if value is not None}
    pooling, by = given.pop("pooling", None), several(given.pop("by", ()))
    problems = _problems(read_trials(trials), names, Options(**given))
    masks = np.array([_scored(problem) for problem in problems])
    notes = []
    if lost := (masks.any(axis=0) & ~masks.all(axis=0)).sum():
        notes.append(f"{lost:,} choices are scored by no model, since some could not score them.")
        shared = masks.all(axis=0)
        problems = [
            Problem(p.trials, name, replace(p.options, where=shared))
            for p, name in zip(problems, names, strict=True)
        ]
    pooling = pooling or default_pooling(problems, by)
    return [fit_problem(problem, pooling, by, workers) for problem in problems], notes


def named(fits: Sequence[Fit]) -> dict[str, Fit]:
    """Fits by their models' names, with the pooling and then a number where those repeat."""
    models = Counter(fit.model for fit in fits)
    names = [fit.model + f" ({fit.pooling})" * (models[fit.model] > 1) for fit in fits]
    return {
        name + f" {names[:at].count(name) + 1}" * (names.count(name) > 1): fit
        for at, (name, fit) in enumerate(zip(names, fits, strict=True))
    }


def check_alike(fits: dict[str, Fit]) -> None:
    """Refuse fits whose likelihoods are not of the same things."""
    _check_timing({name: fit.problem.model.timed for name, fit in fits.items()})
    (first, wanted), *others = ((name, _hashes(fit.problem)) for name, fit in fits.items())
    for name, hashes in others:
        if not np.array_equal(hashes, wanted):
            raise InputError(
                f"{first} and {name} were fitted to different choices ({len(wanted):,} and "
                f"{len(hashes):,} of them), so their likelihoods cannot be ranked. "
                "compare(trials, models) fits them all to the same ones."
            )


def _check_timing(timed: dict[str, bool]) -> None:
    example = {is_timed: name for name, is_timed in timed.items()}
    if len(example) > 1:
        raise InputError(
            f"{example[True]} gives a likelihood of choices and times, and {example[False]} one of "
            "choices alone, so they cannot be ranked. Compare timed models with each other."
        )


def _problems(trials: pd.DataFrame, names: list[str], options: Options) -> list[Problem]:
    """Each model takes those of the fixed values, freed names and bounds that it has."""
    bare = replace(options, fixed={}, free=(), bounds={})
    problems = [Problem(trials, name, bare) for name in names]
    owns = [{n for term in p.terms for n in (term.name, term.parameter)} for p in problems]
    free = several(options.free)
    for name in (*options.fixed, *free, *options.bounds):
        if not any(name in own for own in owns):
            raise unknown("parameter", name, sorted(set().union(*owns)))
    for at, own in enumerate(owns):
        fixed = {name: value for name, value in options.fixed.items() if name in own}
        bounds = {name: value for name, value in options.bounds.items() if name in own}
        freed = [name for name in free if name in own]
        if fixed or bounds or freed:
            suited = replace(options, fixed=fixed, free=freed, bounds=bounds)
            problems[at] = Problem(trials, names[at], suited)
    return problems


def _scored(problem: Problem) -> np.ndarray:
    """Whether each row of the table is scored."""
    return np.bincount(problem.coded.source[problem.scored], minlength=len(problem.trials)) > 0


def _hashes(problem: Problem) -> np.ndarray:
    """One for each scored choice, in playing order. Rewards may be in any unit."""
    names = [*problem.people, "block", "trial", "choice", *["rt"] * problem.model.timed]
    rows = problem.trials[[name for name in names if name in problem.trials]]
    hashes = pd.util.hash_pandas_object(rows, index=False).to_numpy()
    return hashes[problem.coded.source[problem.scored]]
