"""Ready experiments. Each passes `Experiment` any other argument, such as `max_trials`.

`designs` replaces the candidates. `priors` and `fixed` each override single parameters.
"""

from collections.abc import Mapping
from inspect import signature
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import expit, ndtr

from socialddm.core.errors import InputError, listed, unknown
from socialddm.design.experiment import Experiment
from socialddm.design.fields import Array
from socialddm.design.function import Predict

T = TypeVar("T")


def cumulative_normal(x: Array, lapse: Any = 0.0) -> Array:
    """A choice probability from `lapse` to 1 − `lapse`, for an advantage of x in z scores."""
    return lapse + (1 - 2 * lapse) * ndtr(x)


def logistic(x: Array, lapse: Any = 0.0) -> Array:
    """A choice probability from `lapse` to 1 − `lapse`, for an advantage of x in log odds."""
    return lapse + (1 - 2 * lapse) * expit(x)


def design_grid(**levels: Any) -> pd.DataFrame:
    """Every combination of some levels: `design_grid(size=[1, 2], side=["left", "right"])`."""
    if not levels:
        raise InputError("Name each variable with its levels: design_grid(size=[1, 2]).")
    lists = {name: np.atleast_1d(values) for name, values in levels.items()}
    return pd.MultiIndex.from_product(list(lists.values()), names=list(lists)).to_frame(index=False)


_CHOICES = {"cumulative_normal": cumulative_normal, "logistic": logistic}
_DISCOUNTS = {"hyperbolic": lambda kt: 1 / (1 + kt), "exponential": lambda kt: np.exp(-kt)}
_DAYS = np.concatenate(
    [
        np.array([1, 2, 5, 10, 15, 30, 45]) / 1440,
        np.array([*range(1, 10), 12]) / 24,
        [*range(1, 8), 14, 21, 28, 90, 120, 150, 180, 240, 270],
        np.array([*range(1, 9), 10, 15, 20, 25]) * 365,
    ]
)


def delay_discounting(
    discount: str = "hyperbolic", choice: str = "cumulative_normal", **options: Any
) -> Experiment:
    """`now` at once (response 0), or `later` after `delay` days (response 1)?"""
    discounted, choose = (
        _named("discount", discount, _DISCOUNTS),
        _named("choice", choice, _CHOICES),
    )

    def predict(design: Any, p: Any) -> Array:
        worth = design.later * discounted(np.exp(p.logk) * design.delay)
        return choose((worth - design.now) / p.noise, p.lapse)

    designs = design_grid(now=range(5, 96), later=100, delay=_DAYS)
    priors = {"logk": stats.norm(-4.5, 1), "noise": stats.halfnorm(0, 2)}
    return _ready(designs, predict, priors, {"lapse": 0.01}, options)


def risky_choice(choice: str = "cumulative_normal", **options: Any) -> Experiment:
    """`sure` for certain (response 0), or `prize` with some `probability` (response 1)?

    Utility is a power of the amount, and probabilities are weighted as by Prelec (1998).
    """
    choose = _named("choice", choice, _CHOICES)

    def predict(design: Any, p: Any) -> Array:
        weight = np.exp(-((-np.log(design.probability)) ** p.weighting))
        # As a sure amount, so that noise is in money whatever the curvature.
        worth = design.prize * weight ** (1 / p.curvature)
        return choose((worth - design.sure) / p.noise, p.lapse)

    chances = [0.01, 0.02, *np.arange(1, 20) / 20, 0.98, 0.99]
    designs = design_grid(sure=range(1, 100), prize=100, probability=chances)
    priors = {
        "curvature": stats.lognorm(0.4, scale=0.8),
        "weighting": stats.lognorm(0.4, scale=0.7),
        "noise": stats.halfnorm(0, 5),
    }
    return _ready(designs, predict, priors, {"lapse": 0.01}, options)


def psychometric(levels: Any, choice: str = "cumulative_normal", **options: Any) -> Experiment:
    """Is a stimulus of some `level` detected, or judged correctly (response 1)?

    The curve rises from `guess` to 1 − `lapse`. Fix `guess` at 0.5 for two-alternative tasks.
    """
    choose = _named("choice", choice, _CHOICES)
    levels = np.ravel(levels)
    if levels.dtype.kind not in "iuf" or not np.isfinite(levels).all() or len(set(levels)) < 2:
        raise InputError("levels must be two or more different numbers.")
    low, span = levels.min(), np.ptp(levels.astype(float))

    def predict(design: Any, p: Any) -> Array:
        return p.guess + (1 - p.guess - p.lapse) * choose((design.level - p.threshold) / p.spread)

    priors = {"threshold": stats.uniform(low, span), "spread": stats.lognorm(1, scale=span / 15)}
    fixed = {"guess": 0.02, "lapse": 0.02}
    return _ready(design_grid(level=levels), predict, priors, fixed, options)


def _named(what: str, name: str, known: Mapping[str, T]) -> T:
    if name not in known:
        raise unknown(what, name, known)
    return known[name]


def _ready(
    designs: pd.DataFrame,
    predict: Predict,
    priors: dict[str, Any],
    fixed: dict[str, Any],
    options: dict[str, Any],
) -> Experiment:
    for name in options:
        _named("argument", name, signature(Experiment).parameters)
    own_priors, own_fixed = options.pop("priors", None) or {}, options.pop("fixed", None) or {}
    for name in [*own_priors, *own_fixed]:
        _named("parameter", name, priors | fixed)
    priors = {name: priors[name] for name in priors if name not in own_fixed} | dict(own_priors)
    fixed = {name: fixed[name] for name in fixed if name not in own_priors} | dict(own_fixed)
    own_designs = pd.DataFrame(options.pop("designs", designs))
    if missing := [name for name in designs if name not in own_designs]:
        raise InputError(f"designs needs a column for {listed(missing)}.")
    return Experiment(own_designs, predict, priors, fixed=fixed, **options)
