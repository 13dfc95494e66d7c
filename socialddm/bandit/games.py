"""Games: what each arm pays. Every game is a table of mean rewards, perhaps with noise."""

from abc import abstractmethod
from collections.abc import Mapping
from functools import cached_property
from itertools import pairwise
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator
from scipy.special import ndtri

from socialddm.bandit.curves import CURVES, checked_curve, heights
from socialddm.core.compiled import formula
from socialddm.core.draws import Key, derive, named, normal_in_lanes, uniform
from socialddm.core.errors import InputError, unknown
from socialddm.core.settings import Settings
from socialddm.rules.state import MOST_ARMS

EXACT, BERNOULLI, GAUSSIAN = range(3)
_FINE = np.linspace(0, 1, 1201)  # the allocations at which optima and matching points are sought


class Game(Settings):
    """`table(...)[group, trial, arm, column]` is an arm's mean reward."""

    kind: str
    name: str | None = None  # for the trial table; the kind unless given
    labels: Annotated[list[str], BeforeValidator(lambda x: list(map(str, x)))] | None = None
    window: int = Field(default=20, ge=1, le=250)

    # What picks the table's column: nothing, my count of A in the window, or the arm's crowd.
    column: ClassVar[str] = "none"

    @property
    @abstractmethod
    def arm_count(self) -> int: ...

    @abstractmethod
    def table(self, group_keys: Key, trials: int, size: int) -> np.ndarray:
        """Mean rewards. An axis has length 1 where they do not vary along it."""

    def reward_range(self, size: int) -> tuple[float, float]:
        table = self.table(np.zeros(1, np.uint64), 1, size)
        return float(table.min()), float(table.max())

    @property
    def noise(self) -> tuple[int, float]:
        return EXACT, 0.0

    @property
    def arms(self) -> list[str]:
        letters = [chr(ord("A") + k % 26) * (1 + k // 26) for k in range(self.arm_count)]
        return self.labels or letters

    @property
    def title(self) -> str:
        return self.name or self.kind

    @model_validator(mode="after")
    def _one_label_each(self) -> Self:
        if not len(self.arms) == len(set(self.arms)) == self.arm_count:
            raise InputError(f"labels must be {self.arm_count} different names, one for each arm.")
        return self


class CurveGame(Game):
    """Two arms whose rewards depend on the share of A among one's recent choices."""

    A: Annotated[Any, BeforeValidator(checked_curve)] = None
    B: Annotated[Any, BeforeValidator(checked_curve)] = None
    mirrored: bool = False
    optimum_within: float | None = Field(default=None, ge=0, le=1)

    column: ClassVar[str] = "allocation"

    @property
    def arm_count(self) -> int:
        return 2

    @property
    def title(self) -> str:
        return self.name or self.kind + "_mirrored" * self.mirrored

    def rewards(self, allocations: np.ndarray) -> np.ndarray:
        """What A and B pay at each allocation, as two rows."""
        curves = CURVES.get(self.kind, (self.A, self.B))
        if self.mirrored:
            curves, allocations = curves[::-1], 1 - allocations
        return np.array([heights(curve, allocations) for curve in curves])

    def average_reward(self, allocations: np.ndarray) -> np.ndarray:
        a, b = self.rewards(allocations)
        return allocations * a + (1 - allocations) * b

    def table(self, group_keys: Key, trials: int, size: int) -> np.ndarray:
        return self.rewards(np.arange(self.window + 1) / self.window)[None, None]

    @cached_property
    def optima(self) -> list[float]:
        """The allocation that pays most in the long run; several, if they tie."""
        average = self.average_reward(_FINE)
        return _FINE[average >= average.max() - 1e-12 * np.ptp(average)].tolist()

    @cached_property
    def matching_points(self) -> dict[float, bool]:
        """Each allocation at which the curves cross, and whether it attracts a learner."""
        lead = np.subtract(*self.rewards(_FINE))
        apart = np.flatnonzero(np.abs(lead) > 1e-12 * np.abs(lead).max())
        points = {}
        for before, after in pairwise(apart):
            if lead[before] * lead[after] < 0:
                # If the curves are equal at points between, they cross in the middle of those.
                share = lead[before] / (lead[before] - lead[after]) if after == before + 1 else 0.5
                crossing = _FINE[before] + share * (_FINE[after] - _FINE[before])
                points[round(float(crossing), 4)] = bool(lead[before] > 0)
        return points

    @cached_property
    def trap(self) -> float | None:
        """The attracting matching point farthest from the optimum, if it is not the optimum."""
        stable = [y for y, attracts in self.matching_points.items() if attracts]
        farthest = max(stable, key=self._from_optimum, default=None)
        return None if farthest is None or self._from_optimum(farthest) < 0.05 else farthest

    def explores(self, mean_allocation: Any) -> Any:
        """An explorer settles nearer the optimum than the trap, and an exploiter does not."""
        return self._from_optimum(mean_allocation) < np.abs(mean_allocation - self.trap) - 1e-9

    def _from_optimum(self, allocation: Any) -> Any:
        return np.abs(np.subtract.outer(allocation, self.optima)).min(axis=-1)

    @cached_property
    def at_optimum(self) -> np.ndarray:
        """For each count of A in the window, whether it counts as having found the optimum."""
        usual = 0.05 if self.kind == "complex_rising_optimum" else 0.15
        within = usual if self.optimum_within is None else self.optimum_within
        return self._from_optimum(np.arange(self.window + 1) / self.window) <= within + 1e-9

    @model_validator(mode="after")
    def _curves_given_once(self) -> Self:
        if [self.A is None, self.B is None] != [self.kind in CURVES] * 2:
            raise InputError('your own curves need kind = "curves", and both A and B.')
        return self


class ArmedGame(Game):
    """An ordinary K-armed bandit. A group shares its arms' means; each agent has its own luck."""

    means: list[float] = Field(min_length=2, max_length=MOST_ARMS)
    sd: float | None = Field(default=None, ge=0)  # of Gaussian rewards; 1 unless given
    reverse_every: int | None = Field(default=None, ge=1)
    drift: float = Field(default=0, ge=0)  # the sd of each mean's step on each trial

    @property
    def arm_count(self) -> int:
        return len(self.means)

    @property
    def noise(self) -> tuple[int, float]:
        if self.kind == "bernoulli":
            return BERNOULLI, 0.0
        return GAUSSIAN, 1.0 if self.sd is None else self.sd

    def reward_range(self, size: int) -> tuple[float, float]:
        kind, sd = self.noise
        return (0, 1) if kind == BERNOULLI else (min(self.means) - 3 * sd, max(self.means) + 3 * sd)

    def table(self, group_keys: Key, trials: int, size: int) -> np.ndarray:
        means = np.tile(self.means, (1, trials, 1))
        if self.drift:
            numbers = np.arange(trials * self.arm_count).reshape(trials, -1)
            steps = ndtri(uniform(derive(named(group_keys, "drift")[:, None, None], numbers)))
            steps[:, 0] = 0
            means = means + self.drift * steps.cumsum(axis=1)
            if self.kind == "bernoulli":
                means = 1 - np.abs(means % 2 - 1)  # reflected at 0 and 1
        if self.reverse_every:
            reversed_ = np.arange(trials) // self.reverse_every % 2 == 1
            means = np.where(reversed_[:, None], means[..., ::-1], means)
        return means[..., None]

    @model_validator(mode="after")
    def _probabilities(self) -> Self:
        if self.kind == "bernoulli" and not 0 <= min(self.means) <= max(self.means) <= 1:
            raise InputError("a Bernoulli game's means are probabilities, from 0 to 1.")
        if self.kind == "bernoulli" and self.sd is not None:
            raise InputError('a Bernoulli game has no sd. Did you mean kind = "gaussian"?')
        return self


class PatchGame(Game):
    """Patch i pays quality_i / n ** interference to each of the n agents who chose it."""

    quality: list[float] = Field(min_length=2, max_length=MOST_ARMS)
    interference: float = Field(default=1, ge=0)

    column: ClassVar[str] = "crowd"

    @property
    def arm_count(self) -> int:
        return len(self.quality)

    def table(self, group_keys: Key, trials: int, size: int) -> np.ndarray:
        crowds = np.maximum(np.arange(size + 1.0), 1)
        return np.outer(self.quality, crowds**-self.interference)[None, None]


GAMES: dict[str, type[Game]] = {
    **dict.fromkeys([*CURVES, "curves"], CurveGame),
    "bernoulli": ArmedGame,
    "gaussian": ArmedGame,
    "patches": PatchGame,
}


def as_game(game: Any) -> Game:
    """The game that a name, or a table with a `kind`, describes."""
    if isinstance(game, Game):
        return game
    keys = dict(game) if isinstance(game, Mapping) else {"kind": game}
    keys = {key: value for key, value in keys.items() if value is not None}
    kind = str(keys.setdefault("kind", "curves" if "A" in keys else ""))
    if kind not in GAMES:
        raise unknown("kind of game", kind, GAMES)
    return GAMES[kind].checked(keys)


@formula
def with_noise(mean: float, kind: int, sd: float, key: Key) -> float:
    """The reward that an arm of this mean pays."""
    if kind == BERNOULLI:
        return 1.0 if uniform(key) < mean else 0.0
    return mean + sd * normal_in_lanes(key) if kind == GAUSSIAN else mean


def flat_curves(table: np.ndarray) -> np.ndarray:
    """A history-dependent game's table, for `on_curves` to index. A missed trial pays NaN."""
    curves = table[0, 0, :2]
    return np.vstack([curves, np.full(curves.shape, np.nan)]).T.flatten()


@formula
def on_curves(choice: Any, count: Any) -> Any:
    """Where a choice's reward lies in `flat_curves`, at a count of the first arm."""
    return np.int16(4) * count + (choice & 3)
