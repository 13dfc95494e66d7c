"""Simulate studies and analyse them as real ones, to see what a design can and cannot show."""

from collections.abc import Mapping, Sequence
from contextvars import Context
from dataclasses import dataclass
from os import PathLike
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from socialddm.bandit.ensemble import simulate
from socialddm.bandit.measures import Measures
from socialddm.core.errors import InputError, folder_path, listed, several, unknown
from socialddm.core.workers import Workers, map_tasks
from socialddm.likelihood.fitting import POOLINGS, fit_problem
from socialddm.likelihood.result import Fit
from socialddm.likelihood.scoring.problem import Options, Problem
from socialddm.likelihood.shuffling.social import social_table, with_rivals
from socialddm.rules.model import Model
from socialddm.study.recovery_plan import Design, designs_of
from socialddm.study.recovery_result import TABLES, Recovery, check_folder
from socialddm.study.scenario import Source

ANALYSES = ("parameters", "confusion", "power")
_FITTED_STUDIES, _TESTED_STUDIES = 10, 50
_MOST_STUDIES = 100_000
_SHUFFLES = 99


def recover(
    scenario: Source | None = None,
    *,
    models: str | Sequence[str] = (),
    only: str | Sequence[str] = ANALYSES,
    studies: int | None = None,
    pooling: str | None = None,
    fixed: Mapping[str, float] | None = None,
    free: str | Sequence[str] = (),
    workers: Workers = None,
    out: str | PathLike[str] | None = None,
    overwrite: bool = False,
    **overrides: Any,
) -> Recovery:
    """Parameter recovery, a confusion matrix and power. Other keywords override the scenario's.

    Args:
        scenario: The design of one study, as `run` takes it. By default, 23 groups of 5.
        models: Each is simulated and fitted. By default, those in the scenario.
        only: Some of "parameters", "confusion" and "power".
        studies: For each model and condition. By default 10 are fitted, and 50 tested for power.
        pooling, fixed, free: As in `fit`.
        out: A folder for the tables and a report.
    """
    return execute(
        scenario, overrides, models, only, studies, pooling, fixed, free, workers, out, overwrite
    )


def execute(
    scenario: Source | None, overrides: Mapping[str, Any], models: str | Sequence[str],
    only: str | Sequence[str], studies: int | None, pooling: str | None,
    fixed: Mapping[str, float] | None, free: str | Sequence[str], workers: Workers,
    out: str | PathLike[str] | None, overwrite: bool,
) -> Recovery:  # fmt: skip
    """`recover`, with the scenario's keys kept apart from the arguments."""
    only = several(only)
    for name in only or [""]:
        if name not in ANALYSES:
            raise unknown("analysis", name, ANALYSES)
    if pooling is not None and pooling not in POOLINGS:
        raise unknown("pooling", pooling, POOLINGS)
    if studies is not None and studies not in range(1, _MOST_STUDIES + 1):
        raise InputError(f"studies is a whole number from 1 to {_MOST_STUDIES:,}, not {studies!r}.")
    designs = designs_of(scenario, several(models), overrides)
    analyst = _Analyst.of(designs, only, pooling, Options(fixed or {}, several(free)))
    fitted = (studies or _FITTED_STUDIES) * (analyst.compares or "parameters" in only)
    tested = (studies or _TESTED_STUDIES) * bool(analyst.rivalled)
    tasks = [
        _Study(design, number, number < fitted, number < tested)
        for design in designs
        for number in range(int(max(fitted, tested)))
    ]
    if not tasks:
        raise InputError("A confusion matrix needs two models, and power a social part.")
    if out is not None:
        check_folder(folder_path(out), overwrite)
    found = list(map_tasks(analyst, tasks, workers, "Recovering"))
    raw = {
        name: pd.concat(parts, ignore_index=True)
        for name in TABLES[:3]
        if (parts := [tables[name] for tables in found if name in tables])
    }
    result = Recovery(designs, raw)
    if out is not None:
        result.save(out, overwrite=overwrite)
    return result


class _Study(NamedTuple):
    design: Design
    number: int
    is_fitted: bool
    is_tested: bool


@dataclass(frozen=True)
class _Analyst:
    """Does any study. It holds models, not names, so that users' parts reach a cluster."""

    models: list[Model]
    rivalled: dict[str, Model]  # each social model, with its rivals
    estimates: bool
    compares: bool
    pooling: str | None
    options: Options

    @classmethod
    def of(
        cls, designs: list[Design], only: list[str], pooling: str | None, options: Options
    ) -> "_Analyst":
        models = list(dict.fromkeys(design.model for design in designs))
        compares = "confusion" in only and len(models) > 1
        if compares and len({model.timed for model in models}) > 1:
            timed = listed(model.name for model in models if model.timed)
            raise InputError(
                f"{timed} would score choices and times, and the other models only choices, so "
                "they cannot be ranked. Recover them apart, or use --only parameters."
            )
        known = {name for d in designs for name in d.model.parameters(d.settings.game.arms)}
        for name in (*options.fixed, *options.free):
            if name not in known:
                raise unknown("parameter", name, sorted(known))
        social = [model for model in models if model.social_parts and "power" in only]
        rivalled = {model.name: Model(with_rivals(model.name)) for model in social}
        return cls(models, rivalled, "parameters" in only, compares, pooling, options)

    def __call__(self, study: _Study) -> dict[str, pd.DataFrame]:
        tables = Context().run(self._analyse, study)  # where inner work reports no progress
        design = study.design
        who = {"condition": design.condition, "simulated": design.model.name, "study": study.number}
        return {name: pd.DataFrame(who, table.index).join(table) for name, table in tables.items()}

    def _analyse(self, study: _Study) -> dict[str, pd.DataFrame]:
        settings, truth = study.design.settings, study.design.model
        record = simulate(settings, study.number * settings.groups + np.arange(settings.groups))
        trials, tables = record.trials(), {}
        if study.is_fitted:
            own = fit_problem(self._problem(trials, truth), self.pooling, [], 1)
            if self.estimates:
                tables["estimates"] = _beside_truth(own, Measures(record).agents())
            if self.compares:
                tables["scores"] = pd.DataFrame(
                    _score(
                        own
                        if m == truth
                        else fit_problem(self._problem(trials, m), own.pooling, [], 1)
                    )
                    for m in self.models
                )
        if study.is_tested:
            # On a model without influence, the social models' tests give false positives.
            names = [truth.name] if truth.social_parts else list(self.rivalled)
            tests = [
                social_table(
                    self._problem(trials, self.rivalled[name]),
                    (),
                    _SHUFFLES,
                    study.number,
                    1,
                    False,
                ).assign(fitted=name)
                for name in names
            ]
            tables["tests"] = pd.concat(tests, ignore_index=True)[["fitted", "part", "p", "note"]]
        return tables

    def _problem(self, trials: pd.DataFrame, model: Model) -> Problem:
        has = model.parameters(list(trials["choice"].cat.categories))
        fixed = {name: value for name, value in self.options.fixed.items() if name in has}
        return Problem(trials, model, Options(fixed, [n for n in self.options.free if n in has]))


def _beside_truth(fit: Fit, agents: pd.DataFrame) -> pd.DataFrame:
    """A row for each agent and free parameter."""
    who, names = ["group", "participant"], fit.units.space.names
    agents, people = agents[agents["model"] != "script"], list(fit.units.labels)
    keys = agents[people].astype(str).reset_index(drop=True)
    estimates = fit.estimates.astype(dict.fromkeys(people, str))
    matched = keys.merge(estimates, how="left") if people else estimates.iloc[[0] * len(agents)]
    true = agents.melt(who, names, "parameter", "true")
    return true.assign(estimate=matched[names].to_numpy(float).ravel(order="F"))


def _score(fit: Fit) -> dict[str, Any]:
    criterion, score = fit.criterion
    return {"fitted": fit.model, "criterion": criterion, "score": score, "converged": fit.converged}
