"""A timed fit's responses by condition, beside the densities that it predicts for those trials."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.integrate import cumulative_trapezoid

from socialddm.core.cells import key, level_name
from socialddm.core.errors import InputError, listed, several, unknown
from socialddm.likelihood.result import Fit, expect_fit
from socialddm.likelihood.scoring.terms import column_named, parse
from socialddm.likelihood.scoring.tracing import Trace
from socialddm.rules.state import MISSED

MOST_CONDITIONS = 16
_MOST_LEVELS, _BINS = 8, 4  # a number with more levels is cut into bins
_MOST_ROWS = 30_000  # predictions are averaged over about this many at most


class Condition(NamedTuple):
    """Some trials' responses, and the mean of their predicted densities, given a response."""

    label: str
    choices: np.ndarray  # the index of each response's arm
    rts: np.ndarray
    times: np.ndarray
    densities: np.ndarray  # arms x times

    def predicted(self, arm: int, shares: Sequence[float]) -> tuple[float, np.ndarray]:
        """The chance of a choice, and these quantiles of its times."""
        reached = cumulative_trapezoid(self.densities[arm], self.times, initial=0)
        return reached[-1], np.interp(np.multiply(shares, reached[-1]), reached, self.times)


def conditions(
    fit: Fit, by: str | Sequence[str] | None = None, participant: Any = None
) -> list[Condition]:
    """Each trial is predicted from its own person's estimates, covariates and history."""
    expect_fit(fit)
    if not fit.problem.model.timed:
        raise InputError(f"{fit.model} says nothing of times. Fit {fit.model}+ddm.")
    coded, surface = fit.problem.coded, fit.units.surface
    shown = (surface.data.scored_in >= 0) & (coded.rows["choice"] != MISSED)
    if participant is not None:
        people = coded.trials["participant"].iloc[coded.source]
        own = people.isin([p for p in people.unique() if key(p) == key(participant)]).to_numpy()
        if not (own & shown).any():
            raise unknown("participant", participant, people[shown].unique())
        shown &= own
    if not shown.any():
        raise InputError("There are no responses to draw.")
    cells = np.full(len(shown), -1)
    cells[shown], labels = _cells(fit, by, shown)

    times = _grid(coded.rows["rt"][shown])
    sizes = np.bincount(cells[shown])
    kept = np.random.default_rng(0).random(len(cells)) * sizes[cells] < _MOST_ROWS / len(labels)
    densities = np.zeros((len(labels), len(coded.arms), len(times)))
    unused = np.zeros((len(cells), len(coded.arms)))
    trace = Trace(unused, unused, np.zeros(len(cells)), times, np.where(kept, cells, -1), densities)
    surface(np.arange(len(surface)), fit.coefficients, trace)
    densities /= np.trapezoid(densities.sum(axis=1), times)[:, None, None]
    rows = [coded.rows[cells == cell] for cell in range(len(labels))]
    return [
        Condition(label, own["choice"], own["rt"], times, density)
        for label, own, density in zip(labels, rows, densities, strict=True)
    ]


def _grid(rts: np.ndarray) -> np.ndarray:
    """Times that are close together where the responses are."""
    early, late = np.quantile(rts, [0.02, 0.98]) * (0.6, 1.2)
    middle, tail = np.geomspace(early, late, 160), np.geomspace(late, 12 * late, 40)
    return np.concatenate([np.linspace(1e-3 * early, early, 16)[:-1], middle, tail[1:]])


def _cells(fit: Fit, by: str | Sequence[str] | None, shown: np.ndarray) -> tuple[Any, list[str]]:
    """Each shown row's condition, and the conditions' labels."""
    trials, source = fit.problem.trials, fit.problem.coded.source[shown]
    names = _usual_columns(fit) if by is None else several(by)
    columns = {
        name: _binned(trials[name].iloc[source].reset_index(drop=True))
        for name in (column_named(trials, name) for name in names)
    }
    if by is None and not columns and fit.problem.model.learns:
        chances = fit.units.surface.trace(fit.coefficients).probabilities[shown, 0]
        columns[f"P({fit.problem.arms[0]})"] = _binned(pd.Series(chances).round(2))
    while columns:
        cells = pd.DataFrame(columns).groupby(list(columns), observed=True, dropna=False)
        if cells.ngroups <= MOST_CONDITIONS:
            levels = cells.size().index.to_frame().astype(object).itertuples(index=False)
            return cells.ngroup(), [level_name(level, columns) for level in levels]
        if by is not None:
            raise InputError(
                f"{listed(columns)} would make {cells.ngroups:,} conditions, and at most "
                f"{MOST_CONDITIONS} can be drawn. Name fewer columns, or one participant."
            )
        columns.popitem()
    return 0, [""]


def _usual_columns(fit: Fit) -> list[Any]:
    """What the fit tells apart, other than people."""
    apart = [name for name in fit.units.labels if name not in fit.problem.people]
    flips = fit.problem.coded.rows["stimulus"].min(initial=0, where=fit.problem.scored) < 0
    return [*apart, *(effect.column for effect in parse(fit.model)[1]), *["stimulus"] * int(flips)]


def _binned(column: pd.Series) -> pd.Series:
    if not pd.api.types.is_numeric_dtype(column) or column.nunique() <= _MOST_LEVELS:
        return column
    bins, edges = pd.qcut(column, _BINS, retbins=True, duplicates="drop")
    if len(edges) < 2:
        return column
    digits = next(n for n in range(2, 18) if len({f"{e:.{n}g}" for e in edges}) == len(edges))
    ends = [f"{float(f'{edge:.{digits}g}'):.15g}" for edge in edges]
    return bins.cat.rename_categories([f"{ends[i]} to {ends[i + 1]}" for i in range(len(ends) - 1)])
