"""From a data file to a report: fit some models, compare them, and test and check the fits."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from socialddm.core.errors import InputError, folder_path, several, unknown
from socialddm.core.workers import Workers
from socialddm.likelihood.comparison.comparing import Comparison, check_folds, compare
from socialddm.likelihood.comparison.rivals import fit_each
from socialddm.likelihood.comparison.two_kinds import Kinds, two_kinds
from socialddm.likelihood.predicting.predictive import Check, predictive_check
from socialddm.likelihood.result import Fit
from socialddm.likelihood.shuffling.social import shuffle_test
from socialddm.plots.report import report
from socialddm.study.findings import in_brief, in_full
from socialddm.study.folder import save_findings

TABLES = (
    "estimates", "population", "differences", "comparison", "gains", "social", "kinds", "checks",
    "by_trial",
)  # fmt: skip


@dataclass(frozen=True, repr=False)
class Analysis:
    """All that `socialddm fit` reports. The dicts are by model."""

    fits: dict[str, Fit]
    comparison: Comparison | None  # with two models or more
    social: dict[str, pd.DataFrame]
    checks: dict[str, Check]
    kinds: list[Kinds]  # each of the best model that has the parameter
    notes: list[str]

    @property
    def best(self) -> Fit:
        return self.comparison.best if self.comparison else next(iter(self.fits.values()))

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """What `save` writes. Each model's rows are stacked, under a `model` column."""
        pooled = {name: fit for name, fit in self.fits.items() if fit.pooled}
        by_model = {
            "estimates": {name: fit.estimates for name, fit in self.fits.items()},
            "population": {name: fit.population for name, fit in pooled.items()},
            "differences": {name: fit.differences for name, fit in pooled.items()},
            "social": self.social,
            "checks": {name: check.summary for name, check in self.checks.items()},
            "by_trial": {self.best.model: self.best.by_trial},
        }
        tables = {name: _stacked(each, "model") for name, each in by_model.items()}
        tables["kinds"] = _stacked(
            {kind.parameter: kind.people for kind in self.kinds}, "parameter"
        )
        if self.comparison:
            tables |= {"comparison": self.comparison.table, "gains": self.comparison.gains}
        return {name: tables[name] for name in TABLES if len(tables.get(name, ()))}

    def report(self) -> str:
        """The report, as one HTML page."""
        return report(f"Fit of {', '.join(self.fits)}", in_full(self))

    def save(self, folder: str | PathLike[str], *, overwrite: bool = False) -> Path:
        """Write the tables and report.html. A folder of results is replaced only on request."""
        path = folder_path(folder)
        about = {
            "fit": [
                {"model": name, "pooling": fit.pooling, "fixed": fit.problem.fixed}
                for name, fit in self.fits.items()
            ],
            "notes": [*self.best.notes, *self.notes],
        }
        return save_findings(path, about, TABLES, self.tables, self.report(), overwrite)

    def __repr__(self) -> str:
        return "\n\n".join(
            "\n".join([s.title, s.text, *(table.to_string(index=False) for table in s.tables)])
            for s in in_brief(self)
        )


def analyse(
    trials: Any,
    models: str | Sequence[str],
    *,
    kinds: str | Sequence[str] = (),
    folds: int = 5,
    workers: Workers = None,
    **options: Any,
) -> Analysis:
    """Fit each model, compare them, test social parts by shuffling, and check by simulation.

    Args:
        kinds: Parameters to test for two kinds of people, each in the best model that has it.
        folds: Of the cross-validation; 0 skips it.
        options: Any of `fit`'s. `fixed`, `free` and `bounds` go to the models that they suit.
    """
    check_folds(folds)
    found, notes = fit_each(trials, several(models), workers, options)
    fits = {fit.model: fit for fit in found}
    free = sorted({name for fit in found for name in fit.units.space.names})
    for parameter in several(kinds):
        if parameter not in free:
            raise unknown("free parameter", parameter, free)
    comparison = compare(fits, folds=folds, workers=workers) if len(fits) > 1 else None
    social = {
        name: shuffle_test(fit, workers=workers)
        for name, fit in fits.items()
        if fit.problem.model.social_parts
    }
    checks = {}
    for name, fit in fits.items():
        try:
            checks[name] = predictive_check(fit, workers=workers)
        except InputError as reason:
            notes.append(f"{name} has no predictive check. {reason}")
    ranked, splits = comparison.fits.values() if comparison else found, []
    for parameter in dict.fromkeys(several(kinds)):
        best = next(fit for fit in ranked if parameter in fit.units.space.names)
        try:
            splits.append(two_kinds(best, parameter, workers=workers))
        except InputError as reason:
            notes.append(f"{parameter} has no test for two kinds. {reason}")
    return Analysis(fits, comparison, social, checks, splits, notes)


def _stacked(tables: dict[str, pd.DataFrame], label: str) -> pd.DataFrame:
    """One table, with any columns that only later tables have beside their neighbours."""
    tables = {name: t.rename(columns={label: f"{label}_level"}) for name, t in tables.items()}
    columns = [label]
    for table in tables.values():
        for before, name in zip([label, *table], table, strict=False):
            if name not in columns:
                columns.insert(columns.index(before) + 1, name)
    parts = [table.assign(**{label: name}) for name, table in tables.items() if len(table)]
    return pd.concat(parts, ignore_index=True)[columns] if parts else pd.DataFrame()
