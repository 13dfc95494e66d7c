"""Simulate, fit and teach decisions made alone and in groups."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Names load on first use, so that `socialddm --help` need not wait for Numba and pandas.
_HOMES = {
    "InputError": "core.errors",
    "analyse": "study.analysis",
    "compare": "likelihood.comparing",
    "check_part": "likelihood.checker",
    "fit": "likelihood.fitting",
    "kinds": "likelihood.kinds",
    "load": "study.result",
    "log_likelihood": "likelihood.fitting",
    "read_trials": "likelihood.reading",
    "predictive_check": "likelihood.predictive",
    "recover": "study.recovery",
    "run": "study.running",
    "signal_test": "likelihood.signals",
    "simulate_fit": "likelihood.predictive",
    "shuffle_test": "likelihood.social",
}
_PACKAGES = ("bandit", "ddm", "design", "foraging", "plots", "rules")

__all__ = [*_HOMES, *_PACKAGES]


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"socialddm.{_HOMES[name]}"), name)
    if name in _PACKAGES:
        return import_module(f"socialddm.{name}")
    raise AttributeError(f"module 'socialddm' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(__all__)
