"""Groups that play bandit games: a Mesa model, and a compiled ensemble of the same rules."""

from socialddm.core.lazy import lazy_names

# Each public name and its module, which loads on first use, since the ensemble needs no Mesa.
_HOMES = {"BanditAgent": "model", "GroupBandit": "model"}

__all__ = [*_HOMES]
__getattr__, __dir__ = lazy_names(__name__, _HOMES)
