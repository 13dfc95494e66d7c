"""The kinds of scenario, a module each."""

from importlib import import_module

from socialddm.core.errors import unknown
from socialddm.study.kind import Kind

# Each kind's module and class, which load on first use.
KINDS = {
    "bandit": ("bandit", "Bandit"),
    "deciding": ("social_foraging", "Deciding"),
    "diffusion": ("diffusion", "Diffusion"),
    "experiment": ("experiment", "Experiment"),
    "feeding": ("feeding", "Feeding"),
    "leaving": ("social_foraging", "Leaving"),
    "producers": ("social_foraging", "Producers"),
    "scent": ("search", "Scent"),
    "search": ("search", "Search"),
}


def find_kind(name: object) -> type[Kind]:
    """The kind of that name. A scenario written in Python may give a class of its own."""
    if isinstance(name, type) and issubclass(name, Kind):
        return name
    if not isinstance(name, str) or name not in KINDS:
        raise unknown("kind", name, KINDS)
    module, attribute = KINDS[name]
    return getattr(import_module(f"{__name__}.{module}"), attribute)
