"""The kinds of parameter: which values are legal, and where a fit looks."""

from dataclasses import dataclass
from math import inf, isfinite
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from socialddm.core.errors import InputError

Unit = Literal["none", "reward", "per_reward", "value", "seconds", "onset", "noise"]
# "value" spans 0 and the rewards. "seconds" is the median response time, and "onset" the time
# before which responses cannot start. "noise" is the diffusion's s.


@dataclass(frozen=True)
class Parameter:
    """A number that a part needs.

    A fit searches within `bounds`, which are multiples of `unit` and so follow the data's scale.
    It searches evenly up to about `knee`, and by ratios beyond. `default` is the value taken when
    none is given; a parameter that is not `free` keeps it in a fit unless the user frees it.
    """

    low: float = -inf
    high: float = inf
    bounds: tuple[float, float] | None = None
    knee: float = inf
    unit: Unit = "none"
    default: float | None = None
    free: bool = True
    per_arm: bool = False  # one for each arm but the first, which has 0
    strict: bool = False  # `low` and `high` themselves are not legal

    def __post_init__(self) -> None:
        low, high = self.search_bounds
        if not (isfinite(low) and isfinite(high) and self.low <= low < high <= self.high):
            raise InputError(
                "A parameter needs finite bounds to search, low then high, among its legal values: "
                "for example Parameter(0, 5) or Parameter(low=0, bounds=(0, 5))."
            )

    @property
    def search_bounds(self) -> tuple[float, float]:
        return self.bounds or (self.low, self.high)

    def check(self, name: str, values: ArrayLike) -> None:
        """Refuse values that are not legal."""
        try:
            numbers = np.asarray(values, float)
        except (TypeError, ValueError):
            raise InputError(f"{name} must be a number, not {values!r}.") from None
        legal = np.isfinite(numbers) & (numbers >= self.low) & (numbers <= self.high)
        if self.strict:
            legal &= (numbers != self.low) & (numbers != self.high)
        if not legal.all():
            raise InputError(f"{name} must be {self._legal()}, not {numbers[~legal][0]:g}.")

    def _legal(self) -> str:
        if isfinite(self.high):
            return f"{'strictly ' * self.strict}between {self.low:g} and {self.high:g}"
        if isfinite(self.low):
            return f"more than {self.low:g}" if self.strict else f"{self.low:g} or more"
        return "finite"


def Rate() -> Parameter:
    """A rate of learning or decay, from 0 to 1. Small rates are searched closely."""
    return Parameter(0, 1, knee=0.01)


def Share() -> Parameter:
    """A probability or a proportion."""
    return Parameter(0, 1)


def Sensitivity() -> Parameter:
    """A positive gain on rewards, such as an inverse temperature."""
    return Parameter(low=0, bounds=(0, 100), knee=0.5, unit="per_reward")


def Bias(*, positive: bool = False, per_arm: bool = False) -> Parameter:
    """An amount of reward added to an arm's drive."""
    low, bounds = (0, (0, 10)) if positive else (-inf, (-10, 10))
    return Parameter(low, bounds=bounds, knee=0.05, unit="reward", per_arm=per_arm)


# Its bounds, and its default in a simulation, come from the rewards.
INITIAL_VALUE = Parameter(bounds=(0, 1), unit="value")
