"""Rank models of the same choices."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from html import escape
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from socialddm.core.errors import InputError
from socialddm.core.workers import Workers
from socialddm.likelihood.comparison.exceedance import exceedance
from socialddm.likelihood.comparison.rivals import check_alike, fit_each, named
from socialddm.likelihood.comparison.validation import (
    NotPredictableError,
    clusters_of,
    held_out,
    persons_of,
)
from socialddm.likelihood.result import Fit


@dataclass(frozen=True, repr=False)
class Comparison:
    """Models side by side."""

    table: pd.DataFrame  # a row for each model, lowest BIC first
    fits: dict[str, Fit]  # in the same order
    notes: list[str]

    @property
    def best(self) -> Fit:
        """The fit with the lowest BIC, which for a partial fit is the integrated BIC."""
        return next(iter(self.fits.values()))

    @cached_property
    def gains(self) -> pd.DataFrame:
        """For each social model, game and feedback condition: its gain in `mean_likelihood`."""
        keys = [name for name in ("game", "feedback") if name in self.best.problem.trials]
        social = {name: fit for name, fit in self.fits.items() if fit.problem.model.social_parts}
        baselines = {name: self._baseline(fit) for name, fit in social.items()}
        wanted = {*social, *filter(None, baselines.values())}
        scores = {name: _by_condition(self.fits[name], keys) for name in wanted}
        columns = ["model", "baseline", *keys, "n", "mean_likelihood"]
        columns += ["baseline_mean_likelihood", "gain"]
        tables = []
        for name, baseline in baselines.items():
            base = scores[baseline]["mean_likelihood"] if baseline else np.nan
            table = scores[name].assign(
                model=name, baseline=baseline, baseline_mean_likelihood=base
            )
            tables.append(table.assign(gain=table["mean_likelihood"] - base)[columns])
        return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=columns)

    def __repr__(self) -> str:
        table = self.overview.to_string(index=False, float_format="{:,.2f}".format)
        return "\n".join([table, *self.notes])

    def _repr_html_(self) -> str:
        table = self.overview.to_html(index=False, border=0, float_format="{:,.2f}".format)
        return table + "".join(f"<p>{escape(note)}</p>" for note in self.notes)

    @property
    def overview(self) -> pd.DataFrame:
        hidden = ["n", "aic", "ibic", "cv_log_likelihood", "frequency", "converged"]
        return self.table.drop(columns=hidden).dropna(axis=1, how="all")

    def _baseline(self, fit: Fit) -> str | None:
        """The same model without its social parts, or else the best one that has none."""
        model = fit.problem.model
        alone = {n: f for n, f in self.fits.items() if not f.problem.model.social_parts}
        wanted = {part.name for part in model.parts if part not in model.social_parts}

        def unlike(name: str) -> tuple[bool, bool]:
            parts = {part.name for part in alone[name].problem.model.parts}
            return alone[name].pooling != fit.pooling, parts != wanted

        return min(alone, key=unlike, default=None)


def compare(
    fits_or_trials: Any,
    models: Sequence[str] | None = None,
    *,
    folds: int = 5,
    workers: Workers = None,
    **options: Any,
) -> Comparison:
    """Compare fits, as in `compare([one, other])`, or models, as in `compare(trials, ["td", ...])`.

    Args:
        fits_or_trials: A list of fits, a dict of them by name, or anything that `fit` takes.
        models: The models to fit to the trials.
        folds: Of the cross-validation by group; 0 skips it.
        workers: A number of threads (all cores by default), or a Dask client.
        options: Any of `fit`'s. `fixed`, `free` and `bounds` go to the models that they suit.
    """
    check_folds(folds)
    notes: list[str] = []
    given = fits_or_trials
    if models is not None:
        given, notes = fit_each(fits_or_trials, models, workers, options)
    elif options:
        raise InputError(f"{next(iter(options))} is an option for fitting. Give it to `fit`.")
    values = list(given.values()) if isinstance(given, Mapping) else given
    if not (
        isinstance(values, list | tuple) and values and all(isinstance(f, Fit) for f in values)
    ):
        raise InputError(
            'Give a list of fits, or trials and models: compare(trials, ["td", "td+stickiness"]).'
        )
    fits = dict(given) if isinstance(given, Mapping) else named(given)
    check_alike(fits)
    scores = {name: _scores(fit) for name, fit in fits.items()}
    # Rounding error must not put a part that never acts ahead of the model without it.
    ranks = {name: (round(scores[name]["bic"], 6), len(fits[name].problem.terms)) for name in fits}
    fits = {name: fits[name] for name in sorted(fits, key=ranks.__getitem__)}
    table = pd.DataFrame([{"model": name, **scores[name]} for name in fits])
    behind = (table.bic - table.bic.min()).round(9)
    table.insert(table.columns.get_loc("ibic") + 1, "bic_difference", behind)
    table = table.assign(**_cross_validated(fits, folds, workers, notes))
    evidence = np.column_stack([_evidence(fit) for fit in fits.values()])
    table["frequency"], table["pxp"] = exceedance(evidence)
    table["converged"] = [fit.converged for fit in fits.values()]
    notes += [f"{name}: {doubt}" for name, fit in fits.items() for doubt in fit.doubts]
    return Comparison(table, fits, notes)


def check_folds(folds: int) -> None:
    if not isinstance(folds, Integral) or folds < 0 or folds == 1:
        raise InputError(f"folds is a whole number from 2 up, or 0 for none, not {folds!r}.")


def _scores(fit: Fit) -> dict[str, Any]:
    """A partial fit is scored with people's parameters integrated out."""
    rows = fit.estimates
    if fit.pooled:
        k, height = 2 * np.count_nonzero(fit.pooled.counts), rows["log_evidence"].sum()
    else:
        k, height = rows["k"].sum(), fit.log_likelihood
    return {
        "pooling": fit.pooling,
        "n": rows["n"].sum(),
        "k": k,
        "log_likelihood": height,
        "aic": 2 * k - 2 * height,
        "bic": fit.criterion[1],
        "ibic": fit.ibic if fit.pooled else np.nan,
    }


def _cross_validated(
    fits: dict[str, Fit], folds: int, workers: Workers, notes: list[str]
) -> dict[str, np.ndarray]:
    """Each model's held-out score, and how far it falls below the best, with a standard error."""
    first = next(iter(fits.values())).problem
    cluster, kind = clusters_of(first)
    scores = np.full((len(fits), cluster.max() + 1), np.nan)
    for row, (name, fit) in zip(scores, fits.items() if folds else (), strict=False):
        try:
            row[:] = np.bincount(cluster, held_out(fit, cluster, folds, workers))
        except NotPredictableError as reason:
            notes.append(f"{name} is not cross-validated: {reason}.")
    scores = scores[:, np.unique(cluster[first.coded.person[first.scored]])]
    totals, count = scores.sum(axis=1), scores.shape[1]
    gaps = scores - scores[np.nan_to_num(totals, nan=-np.inf).argmax()]
    errors = np.full(len(fits), np.nan)
    if not np.isnan(totals).all():
        notes.append(f"Cross-validation held out {count:,} {kind} in {min(folds, count)} folds.")
        errors = np.sqrt(count * gaps.var(axis=1, ddof=1))
    return {"cv_log_likelihood": totals, "cv_difference": gaps.sum(axis=1), "cv_se": errors}


def _evidence(fit: Fit) -> np.ndarray:
    """Each person's log evidence. Without a population, BIC stands in for it."""
    problem, rows = fit.problem, fit.estimates
    if fit.pooling == "complete":
        person, each = problem.coded.person[problem.scored], _by_row(fit)
        each -= (rows["bic"].sum() / 2 + fit.log_likelihood) / len(each)
    else:
        person = persons_of(problem, fit.units)
        each = np.asarray(rows["log_evidence"] if fit.pooled else -rows["bic"] / 2)
    return np.bincount(person, each)[np.unique(person)]


def _by_row(fit: Fit) -> np.ndarray:
    return fit.units.surface.trace(fit.coefficients).log_likelihoods[fit.problem.scored]


def _by_condition(fit: Fit, keys: list[str]) -> pd.DataFrame:
    problem = fit.problem
    rows = problem.trials[keys].iloc[problem.coded.source[problem.scored]].assign(each=_by_row(fit))
    cells = rows.groupby(keys or np.zeros(len(rows)), observed=True, dropna=False)["each"]
    table = pd.DataFrame({"n": cells.size(), "mean_likelihood": np.exp(cells.mean())})
    return table.reset_index(drop=not keys)
