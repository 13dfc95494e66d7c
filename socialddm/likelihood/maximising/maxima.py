"""Maximum-likelihood estimates for each unit, with what must be said about them."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from socialddm.core.workers import Workers, map_tasks
from socialddm.likelihood.maximising.search import Effort, Objective, maximise, survey
from socialddm.likelihood.maximising.timed_search import maximise_timed
from socialddm.likelihood.scoring.problem import Problem, Units
from socialddm.likelihood.scoring.space import Space
from socialddm.likelihood.scoring.starts import narrow_sz
from socialddm.likelihood.scoring.surface import Surface
from socialddm.rules.sight import Needs

_NO_DIFFERENCE = 1e-6  # in log-likelihood
_SHARP = 0.05  # a standard error, as a share of the searched range
_PROBES = np.array([0.0, 1.0, 0.3, 0.7])
_ROWS_IN_A_TASK = 20_000


class Maxima(NamedTuple):
    """A row for each unit; the masks have a column for each free coefficient."""

    coefficients: np.ndarray
    errors: np.ndarray
    log_likelihood: np.ndarray
    converged: np.ndarray
    at_bound: np.ndarray
    idle: np.ndarray  # it has no effect, given the other estimates
    uninformed: np.ndarray  # it has no effect, whatever the others


def find_maxima(units: Units, workers: Workers, label: str = "Fitting") -> Maxima:
    """Fit every unit. The result does not depend on the workers."""
    surface, lengths = units.surface, units.surface.lengths
    effort = _effort(surface, len(units.space.free), float(np.median(lengths)))
    cost = np.cumsum(np.maximum(lengths, 100)) * (10 if surface.model.timed else 1)
    cuts = np.flatnonzero(np.diff(cost // _ROWS_IN_A_TASK, prepend=-1)).tolist()
    parts = map(range, cuts, [*cuts[1:], len(lengths)])
    tasks = [(surface.part(part), units.space.part(part), effort) for part in parts]
    found = zip(*map_tasks(_fit, tasks, workers, label), strict=True)
    return Maxima(*map(np.concatenate, found))


def estimates_table(problem: Problem, units: Units, found: Maxima) -> pd.DataFrame:
    """Who, each coefficient and its standard error, the fit's scores, and remarks."""
    space, columns = units.space, {}
    for at, term in enumerate(problem.terms):
        columns[term.name] = found.coefficients[:, at]
        if term.name in space.names:
            free = space.names.index(term.name)
            columns[term.name] = np.where(found.idle[:, free], np.nan, columns[term.name])
            columns[f"{term.name}_se"] = found.errors[:, free]
    n, k = units.sizes, (~found.uninformed).sum(axis=1)
    names = np.array(space.names)
    scores = {
        "log_likelihood": found.log_likelihood,
        "n": n,
        "k": k,
        "aic": 2 * k - 2 * found.log_likelihood,
        "bic": k * np.log(n) - 2 * found.log_likelihood,
        "mean_likelihood": np.exp(found.log_likelihood / n),
        "at_bound": [", ".join(names[row]) for row in found.at_bound],
        "note": _remarks(problem, names, found),
    }
    if problem.model.timed:
        narrow_sz(problem.terms, columns, scores)
    clashes = {name: f"{name}_level" for name in units.labels if name in columns | scores}
    return pd.concat([units.labels.rename(columns=clashes), pd.DataFrame(columns | scores)], axis=1)


def _effort(surface: Surface, dimensions: int, rows: float) -> Effort:
    """Learning makes for several maxima, one often at a rate of 1, and fewer as data grow."""
    if not surface.model.learns:
        return Effort(64, (2,))
    if rows > 20_000 or surface.model.timed:
        return Effort(128, (4,))
    return Effort(256, (7,), True) if dimensions <= 2 else Effort(1024, (7, 2), True)


def _fit(task: tuple[Surface, Space, Effort]) -> Maxima:
    surface, space, effort = task
    everyone, count = np.arange(len(surface)), len(space.free)

    def objective(units: np.ndarray, points: np.ndarray) -> np.ndarray:
        return surface(units, space.coefficients(units, points))

    point, converged = np.empty((len(everyone), 0)), np.ones(len(everyone), bool)
    if count and surface.model.timed:
        point, *_, converged = maximise_timed(objective, len(everyone), space, effort)
    elif count:
        point, *_, converged = maximise(objective, len(everyone), count, effort)
    idle, uninformed = _settle(objective, point)
    height, _, hessian = survey(objective, everyone, point)
    at_bound = ((point <= 0) | (point >= 1)) & ~idle
    jacobian = space.jacobian(everyone, point)
    # An estimate at a bound keeps its error if the likelihood is still sharply curved there.
    in_cube = _errors(hessian, ~idle, np.broadcast_to(np.eye(count), hessian.shape))
    held = at_bound & ~(in_cube < _SHARP)
    errors = _errors(hessian, ~held & ~idle, jacobian)
    coefficients = space.coefficients(everyone, point)
    return Maxima(coefficients, errors, height, converged, at_bound, idle, uninformed)


def _settle(objective: Objective, point: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Move to its bound any coordinate that does as well there, and find those with no effect."""
    everyone, count = np.arange(len(point)), point.shape[1]

    def probe(units: np.ndarray, around: np.ndarray, coordinate: int) -> np.ndarray:
        points = np.repeat(around[:, None], len(_PROBES) + 1, axis=1)
        points[:, 1:, coordinate] = _PROBES
        heights = objective(units, points)
        with np.errstate(invalid="ignore"):
            return heights[:, 1:] - heights[:, :1]

    for j in range(count):
        gains = probe(everyone, point, j)
        to_bound = (gains[:, :2].max(axis=1) > -_NO_DIFFERENCE) & ~(
            np.abs(gains) < _NO_DIFFERENCE
        ).all(axis=1)
        point[to_bound, j] = _PROBES[gains[to_bound, :2].argmax(axis=1)]
    idle, uninformed = np.zeros((2, len(point), count), bool)
    for j in range(count):
        idle[:, j] = (np.abs(probe(everyone, point, j)) < _NO_DIFFERENCE).all(axis=1)
        if len(suspects := np.flatnonzero(idle[:, j])):
            ordinary = np.tile(np.resize([0.57, 0.41, 0.62], count), (len(suspects), 1))
            uninformed[suspects, j] = (np.abs(probe(suspects, ordinary, j)) < 1e-10).all(axis=1)
    return idle, uninformed


def _errors(hessian: np.ndarray, inside: np.ndarray, jacobian: np.ndarray) -> np.ndarray:
    """Standard errors from the curvature, with the coefficients not `inside` held."""
    both = inside[:, :, None] & inside[:, None]
    information = np.where(both, -hessian, np.eye(inside.shape[1]))
    scale = np.sqrt(np.abs(np.diagonal(information, axis1=1, axis2=2)))
    scale[scale == 0] = 1
    bends, axes = np.linalg.eigh(information / scale[:, :, None] / scale[:, None])
    level = bends < 1e-5  # a ridge, along which the data do not tell coefficients apart
    spread = jacobian * inside[:, None] @ (axes / scale[:, :, None])
    variance = (spread**2 / np.where(level, np.inf, bends)[:, None]).sum(axis=2)
    on_ridge = (axes**2 * level[:, None]).sum(axis=2) > 1e-3
    return np.where(inside & ~on_ridge, np.sqrt(variance), np.nan)


def _remarks(problem: Problem, names: np.ndarray, found: Maxima) -> list[str]:
    owners = {name: part for part in problem.model.parts for name in part.parameters}
    parameter = {term.name: term.parameter for term in problem.terms}

    def reason(name: str) -> str:
        needs = Needs.of(
            owners[parameter[name]].reads if parameter[name] in owners else frozenset()
        )
        if needs.rewards or needs.pairs:
            return "no one else's reward was seen that could act on a choice"
        return (
            "no one else's choice was seen that could act on one"
            if needs.choices
            else "these trials do not depend on it"
        )

    reasons = {name: f"{name} is missing: {reason(name)}." for name in names}
    ridge = np.isnan(found.errors) & ~found.at_bound & ~found.idle
    remarks = [""] * len(ridge)
    for unit in np.flatnonzero((found.idle | ridge).any(axis=1) | ~found.converged):
        said = [reasons[name] for name in names[found.uninformed[unit]]]
        said += [
            f"{name} is missing: it has no effect at the other estimates."
            for name in names[found.idle[unit] & ~found.uninformed[unit]]
        ]
        if ridge[unit].any():
            said.append(f"Other values of {', '.join(names[ridge[unit]])} fit as well.")
        if not found.converged[unit]:
            said.append("The search did not converge.")
        remarks[unit] = " ".join(said)
    return remarks
