"""Groups that play bandit games: a Mesa model, and a compiled ensemble of the same rules."""

from importlib import import_module
from typing import Any

# Each public name and its module, which loads on first use, since the ensemble needs no Mesa.
_HOMES = {"BanditAgent": "model", "GroupBandit": "model"}

__all__ = [*_HOMES]


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
