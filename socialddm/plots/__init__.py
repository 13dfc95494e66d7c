"""Figures and the HTML report. Each figure takes `ax=None` and returns Matplotlib axes."""

from importlib import import_module
from typing import Any

# Each public name and its module, which loads on first use.
_HOMES = {
    "distance_from_optimum": "optimality",
    "evidence_paths": "diffusion",
    "performance_plane": "optimality",
    "response_times": "diffusion",
    "reward_rates": "optimality",
    "sprt_against_fixed": "optimality",
    "allocations": "bandit",
    "choices_over_time": "bandit",
    "explorers": "bandit",
    "finders": "bandit",
    "found_optimum": "bandit",
    "network": "bandit",
    "reward_curves": "bandit",
    "reward_over_time": "bandit",
    "sweep": "sweeps",
}

__all__ = [*_HOMES]


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(__all__)
