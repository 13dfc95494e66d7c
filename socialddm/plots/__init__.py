"""Figures and the HTML report. Each figure takes `ax=None` and returns Matplotlib axes."""

from socialddm.core.lazy import lazy_names

# Each module loads when one of its figures is first used.
_FIGURES = {
    "bandit": "allocations choices_over_time explorers finders found_optimum network "
    "reward_curves reward_over_time",
    "checks": "confusion power predicted recovered social_gains",
    "design": "design_errors designs narrowing posterior",
    "diffusion": "evidence_paths response_times",
    "optimality": "distance_from_optimum performance_plane reward_rates sprt_against_fixed",
    "population": "people ranking two_kinds",
    "search": "gif headings length_histogram plume reward_histogram step_lengths world",
    "social_foraging": "accuracy_by_order departures evidence_variance ideal_free intake_rate "
    "joining producers role_payoffs",
    "sweeps": "sweep",
    "timed_fits": "fitted_densities quantile_probability",
}
_HOMES = {name: module for module, names in _FIGURES.items() for name in names.split()}
__all__ = [*_HOMES]
__getattr__, __dir__ = lazy_names(__name__, _HOMES)
