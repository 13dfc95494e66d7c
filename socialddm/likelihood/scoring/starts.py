"""Keep a fitted range of starts between the bounds.

The part narrows sz wherever it would reach past a bound, so the search may roam there freely.
What is reported must be the value that took effect.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from socialddm.likelihood.scoring.terms import Term
from socialddm.rules.diffusion import check_starts, widest_sz


def bounds_on_z(terms: Sequence[Term], fixed: Mapping[str, float]) -> dict[str, Any]:
    """A fixed sz leaves z less room."""
    sz = max((fixed.get(name, 0.0) for name in _levels(terms, "sz")), default=0.0)
    starts = _levels(terms, "z")
    check_starts({"z": np.array([fixed.get(name, 0.5) for name in starts]), "sz": sz})
    edge = min(sz / 2, 0.5 - 1e-9)
    return {"z": (edge, 1 - edge)} if edge > 0.02 and set(starts) - set(fixed) else {}


def narrow_sz(terms: Sequence[Term], columns: dict[str, Any], scores: dict[str, Any]) -> None:
    """Cut each estimate of sz to what fits around z, and say where it differs between trials."""
    if not (starts := _levels(terms, "z")):
        return
    room = np.nan_to_num([widest_sz(columns[name]) for name in starts], nan=1.0)
    is_sloped = any(term.slope and term.parameter in ("z", "sz") for term in terms)
    for name in _levels(terms, "sz"):
        if not is_sloped:
            columns[name] = np.minimum(columns[name], room.max(axis=0))
        for unit in np.flatnonzero(columns[name] > room.min(axis=0) + 1e-9):
            said = f"{name} is narrower on trials where it would reach past a bound."
            scores["note"][unit] = f"{scores['note'][unit]} {said}".strip()


def _levels(terms: Sequence[Term], parameter: str) -> list[str]:
    return [term.name for term in terms if term.parameter == parameter and not term.slope]
