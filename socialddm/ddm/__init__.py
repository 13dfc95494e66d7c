"""The mathematics of drift-diffusion.

Evidence follows dx = v·dt + s·dW between 0 and `a`, from `z`·a. `sv` is the standard deviation of
the drift over trials. `sz`, relative like `z`, and `st0` are the full widths of uniform ranges.
`t0` is the shortest non-decision time. Times are in seconds.
"""

from socialddm.ddm.accumulators import reduce_lca, simulate_lca
from socialddm.ddm.optimal import optimal_threshold, performance_curve, reward_rate
from socialddm.ddm.plane import fit_curves, performance
from socialddm.ddm.responses import cdf, choice_probability, logpdf, logsf, mean_rt, quantile
from socialddm.ddm.sequential import sprt, sprt_against_fixed
from socialddm.ddm.simulation import paths, simulate

__all__ = [
    "cdf",
    "choice_probability",
    "fit_curves",
    "logpdf",
    "logsf",
    "mean_rt",
    "optimal_threshold",
    "paths",
    "performance",
    "performance_curve",
    "quantile",
    "reduce_lca",
    "reward_rate",
    "simulate",
    "simulate_lca",
    "sprt",
    "sprt_against_fixed",
]
