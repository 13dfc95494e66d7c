"""A model as it is fitted: its parts, and how columns of the table move their parameters.

Beside parts, a model's name may hold `v~coherence` (v is linear in that column) and `a:condition`
(a takes its own value at each level of that column).
"""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from socialddm.core.cells import plain_name
from socialddm.core.errors import InputError, listed, unknown
from socialddm.likelihood.reading import person_columns
from socialddm.likelihood.scoring.covariates import PREVIOUS, lagged, source_of
from socialddm.rules.model import Model
from socialddm.rules.parameters import Parameter

MOST_COEFFICIENTS = 100


class Effect(NamedTuple):
    parameter: str
    linear: bool
    column: str

    def __str__(self) -> str:
        return f"{self.parameter}{'~' if self.linear else ':'}{self.column}"


class Term(NamedTuple):
    """A coefficient: one number of a fit. A parameter is the sum of its terms on each trial."""

    name: str
    parameter: str
    kind: Parameter
    covariate: np.ndarray | None = None  # what it is multiplied by on each row of the table
    slope: bool = False

    def check(self, values: Any) -> None:
        """Refuse values that are not legal. A slope may be any number."""
        (Parameter(bounds=(0, 1)) if self.slope else self.kind).check(self.name, values)


def parse(name: str | Model) -> tuple[Model, list[Effect]]:
    """The parts in a model's name, and the effects."""
    if not isinstance(name, str):
        return Model(name), []
    parts, effects = [], []
    for word in name.split("+"):
        if found := re.fullmatch(r"\s*(.+?)\s*([~:])\s*(.+?)\s*", word):
            effects.append(Effect(found[1], found[2] == "~", found[3]))
        else:
            parts.append(word)
    return Model("+".join(parts)), list(dict.fromkeys(effects))


def column_named(trials: pd.DataFrame, name: Any) -> Any:
    """The table's column of that name, in any letter case."""
    alike = [column for column in trials if plain_name(column) == plain_name(name)]
    if name not in trials and len(alike) != 1:
        raise unknown("column", name, trials.columns)
    return name if name in trials else alike[0]


def terms_of(
    model: Model, effects: Sequence[Effect], trials: pd.DataFrame, arms: Sequence[Any]
) -> list[Term]:
    """Every coefficient. A covariate is NaN on rows where its column is blank."""
    parameters = model.parameters(arms)
    for effect in effects:
        if effect.parameter not in parameters:
            raise unknown(f"parameter of {model.name},", effect.parameter, parameters)
    terms = []
    for name, kind in parameters.items():
        own = [effect for effect in effects if effect.parameter == name]
        factors = [_covariate(trials, e.column) for e in own if not e.linear]
        terms += _levels(name, kind, factors) if factors else [Term(name, name, kind)]
        terms += [_slope(name, kind, _covariate(trials, e.column)) for e in own if e.linear]
    if len(terms) > MOST_COEFFICIENTS:
        raise InputError(
            f"This model has {len(terms)} numbers to fit. The limit is {MOST_COEFFICIENTS}."
        )
    return terms


def same_trial_notes(model: Model, effects: Sequence[Effect], trials: pd.DataFrame) -> list[str]:
    """A word on each column that moves a bias on its own trial, and so might leak the choice."""
    biases = [part for part in model.parts if part.stage in ("bias", "head_start", "mixture")]
    owned = tuple(name for part in biases for name in part.parameters)
    notes = []
    for effect in effects:
        is_safe = effect.column.lower().startswith(PREVIOUS) or effect.column == "trial"
        if effect.linear and effect.parameter.startswith(owned) and not is_safe:
            people = trials.groupby(person_columns(trials), observed=True)
            if people[column_named(trials, effect.column)].nunique().max() > 1:
                notes.append(
                    f"{effect} predicts each choice from that same trial's {effect.column}. If it "
                    "was measured during or after the choice, use "
                    f"{effect.parameter}~{PREVIOUS}{effect.column}."
                )
    return notes


def _covariate(trials: pd.DataFrame, name: str) -> pd.Series:
    source = source_of(trials, name)
    return trials[column_named(trials, name)] if source is None else lagged(trials, source)


def _levels(name: str, kind: Parameter, factors: list[pd.Series]) -> list[Term]:
    cells = pd.concat(factors, axis=1).groupby([f.name for f in factors], observed=True)
    if cells.ngroups > MOST_COEFFICIENTS:
        raise InputError(
            f"{name} cannot take a value for each of the {cells.ngroups:,} levels of "
            f"{listed(f.name for f in factors)}. For a straight line, use {name}~{factors[0].name}."
        )
    codes = cells.ngroup().to_numpy(float)
    labels = [
        ",".join(map(str, np.atleast_1d(np.array(key, object)))) for key in cells.size().index
    ]
    return [
        Term(f"{name}[{label}]", name, kind, np.where(np.isnan(codes), np.nan, codes == level))
        for level, label in enumerate(labels)
    ]


def _slope(name: str, kind: Parameter, column: pd.Series) -> Term:
    try:
        values = column.astype(float).to_numpy()
    except (TypeError, ValueError):
        raise InputError(
            f"{name}~{column.name} needs numbers in that column. For a value at each of its "
            f"levels, use {name}:{column.name}."
        ) from None
    values = np.where(np.isfinite(values), values, np.nan)
    return Term(f"{name}_per_{column.name}", name, kind, values, slope=True)
