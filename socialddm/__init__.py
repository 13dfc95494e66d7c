"""Simulate, fit and teach decisions made alone and in groups."""

from socialddm.core.lazy import lazy_names

__version__ = "0.1.0"

# Names load on first use, so that `socialddm --help` need not wait for Numba and pandas.
_HOMES = {
    "InputError": "core.errors",
    "analyse": "study.analysis",
    "compare": "likelihood.comparison.comparing",
    "check_part": "likelihood.checker",
    "describe_trials": "likelihood.reading",
    "fit": "likelihood.fitting",
    "two_kinds": "likelihood.comparison.two_kinds",
    "load": "study.result",
    "log_likelihood": "likelihood.fitting",
    "read_trials": "likelihood.reading",
    "predictive_check": "likelihood.predicting.predictive",
    "recover": "study.recovery",
    "run": "study.running",
    "signal_test": "likelihood.comparison.signals",
    "simulate_fit": "likelihood.predicting.predictive",
    "shuffle_test": "likelihood.shuffling.social",
    **dict.fromkeys(("bandit", "ddm", "design", "foraging", "plots", "rules"), ""),
}

__all__ = [*_HOMES]
__getattr__, __dir__ = lazy_names(__name__, _HOMES)
