"""A player's window of recent choices, kept as bits: 1 for the first arm, the newest lowest."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from socialddm.core.compiled import formula
from socialddm.core.draws import derive, uniform
from socialddm.core.lanes import layout
from socialddm.rules.state import Me

_BITS = 60  # in each word, which leaves room to shift
_MASK = (1 << _BITS) - 1
_FILLING = 1 << 61  # numbers the draws that fill the window, clear of any trial's


@dataclass(slots=True)
class Word:
    bits: int = 0


@dataclass(slots=True)
class Player(Me):
    """An agent in a game."""

    in_window: int = 0  # how many choices in the window were of the first arm
    history: list[Word] = field(default_factory=list)


def words_for(window: int) -> int:
    return window // _BITS + 1


def window_fields(words: int) -> dict[str, Any]:
    """What `Player` adds to the layout of `Me`."""
    return {"in_window": np.int64, "history": (layout({"bits": np.int64}), (words,))}


@formula
def remember_choice(me: Player, first_arm: int, window: int) -> None:
    """Add a choice (1 for the first arm) to the window, and drop the oldest."""
    carry, bits = first_arm, 0
    for word in me.history:
        bits = (word.bits << 1) | carry
        word.bits, carry = bits & _MASK, bits >> _BITS
    me.in_window += first_arm - ((bits >> (window % _BITS)) & 1)
    me.allocation = me.in_window * (1.0 / window)


@formula
def fill_place(me: Player, place: int, wanted: int, window: int) -> None:
    """Fill one place of an empty window, so that `wanted` first arms end up in random order."""
    drawn = uniform(derive(me.key, _FILLING + place)) * (window - place)
    remember_choice(me, 1 if drawn < wanted - me.in_window else 0, window)
