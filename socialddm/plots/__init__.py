"""Figures and the HTML report. Each figure takes `ax=None` and returns Matplotlib axes."""

from socialddm.core.lazy import lazy_names

# Each public name and its module, which loads on first use.
_HOMES = {
    "people": "population",
    "ranking": "population",
    "two_kinds": "population",
    "confusion": "checks",
    "power": "checks",
    "predicted": "checks",
    "recovered": "checks",
    "social_gains": "checks",
    "accuracy_by_order": "social_foraging",
    "allocations": "bandit",
    "angles": "search",
    "choices_over_time": "bandit",
    "comparison": "design",
    "departures": "social_foraging",
    "designs": "design",
    "distance_from_optimum": "optimality",
    "evidence_paths": "diffusion",
    "evidence_variance": "social_foraging",
    "explorers": "bandit",
    "finders": "bandit",
    "found_optimum": "bandit",
    "gif": "search",
    "ideal_free": "social_foraging",
    "intake_rate": "social_foraging",
    "joining": "social_foraging",
    "length_histogram": "search",
    "narrowing": "design",
    "network": "bandit",
    "performance_plane": "optimality",
    "plume": "search",
    "posterior": "design",
    "producers": "social_foraging",
    "response_times": "diffusion",
    "reward_curves": "bandit",
    "reward_histogram": "search",
    "reward_over_time": "bandit",
    "reward_rates": "optimality",
    "role_payoffs": "social_foraging",
    "sprt_against_fixed": "optimality",
    "step_lengths": "search",
    "fitted_densities": "timed_fits",
    "quantile_probability": "timed_fits",
    "sweep": "sweeps",
    "world": "search",
}

__all__ = [*_HOMES]
__getattr__, __dir__ = lazy_names(__name__, _HOMES)
