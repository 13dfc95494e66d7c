"""The full group experiment: the same people play four games, each with another feedback."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from itertools import product
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self, cast, get_args

import numpy as np
import pandas as pd
from pydantic import BeforeValidator, Field, SerializeAsAny, model_validator

from socialddm import plots
from socialddm.bandit.games import CurveGame, Game, as_game
from socialddm.bandit.latin import BLOCKS, schedule
from socialddm.bandit.networks import Network
from socialddm.bandit.settings import MOST_TRIALS, Cohorts, Deadline, Feedback
from socialddm.core.batch import Batch, Engine
from socialddm.core.errors import InputError
from socialddm.plots.report import in_words
from socialddm.study.kind import Kind, Panel
from socialddm.study.kinds.bandit import Bandit
from socialddm.study.tables import stacked, to_arrow
from socialddm.study.tasks import Tallies, added

if TYPE_CHECKING:
    from socialddm.study.result import Result

Builder = Callable[[], pd.DataFrame]

_GAMES = (
    "converging_gaussians",
    "diverging_gaussians",
    "simple_rising_optimum",
    "complex_rising_optimum",
)


class Experiment(Kind):
    """Each block is a bandit scenario, played by the groups that the schedule sends there."""

    groups: int = Field(default=23, ge=1)
    trials: int = Field(default=150, ge=1, le=MOST_TRIALS)  # in each block
    games: list[Annotated[SerializeAsAny[Game], BeforeValidator(as_game)]] = Field(
        default=list(map(as_game, _GAMES))
    )
    feedbacks: list[Feedback] = Field(default=list(get_args(Feedback)))
    network: Network = Network()
    agents: Cohorts = Field(min_length=1)
    initial_allocation: float | list[float] = 0.5  # for all games, or for each
    deadline: Deadline = 2.0
    record: Literal["trials", "agents"] = "trials"

    unit: ClassVar[str] = "group"
    cells: ClassVar[tuple[str, ...]] = ("game", "feedback")

    @cached_property
    def tasks(self) -> list[Bandit]:
        """The settings of each game. They share a seed, and so their agents."""
        shared = {key: value for key, value in self if key in Bandit.model_fields}
        starts = np.broadcast_to(self.initial_allocation, BLOCKS).tolist()
        return [
            Bandit.checked(shared | {"game": game, "initial_allocation": start})
            for game, start in zip(self.games, starts, strict=True)
        ]

    @property
    def headline(self) -> tuple[str, ...]:  # type: ignore[override]
        return max((task.headline for task in self.tasks), key=len)

    @property
    def units(self) -> int:
        return self.groups

    @property
    def batch_size(self) -> int:
        # Without a trial table, only one block is in memory at a time.
        return max(1, self.tasks[0].batch_size // (BLOCKS if self.record == "trials" else 1))

    @property
    def rows_per_unit(self) -> dict[str, float]:
        return {name: BLOCKS * rows for name, rows in self.tasks[0].rows_per_unit.items()}

    def simulate(self, units: range, engine: Engine) -> Batch:
        groups = np.asarray(units)
        games, feedbacks = schedule(groups)
        builders: dict[str, list[Builder]] = {}
        tallies: Tallies = {}
        for block, game, condition in product(range(BLOCKS), repeat=3):
            playing = groups[(games[:, block] == game) & (feedbacks[:, block] == condition)]
            if not len(playing):
                continue
            task, feedback = self.tasks[game], self.feedbacks[condition]
            task = task.model_copy(update={"block": block + 1, "feedback": feedback})
            batch = task.simulate(playing, engine)
            where = {"block": task.block, "game": task.game.title, "feedback": feedback}
            for name, build in batch.tables.items():
                builders.setdefault(name, []).append(partial(_placed, build, where))
            own = {f"{game}/{feedback}/{name}": tally for name, tally in batch.tallies.items()}
            tallies = added(tallies, own)
        return Batch({name: partial(_by_group, each) for name, each in builders.items()}, tallies)

    def summarise(self, tallies: Tallies) -> dict[str, pd.DataFrame]:
        tables: dict[str, list[Any]] = {}
        for (game, task), feedback in product(enumerate(self.tasks), dict.fromkeys(self.feedbacks)):
            cell = f"{game}/{feedback}/"
            own = {k.removeprefix(cell): v for k, v in tallies.items() if k.startswith(cell)}
            if not own:  # with fewer than four groups
                continue
            for name, table in task.summarise(own).items():
                where: dict[str, Any] = {"game": task.game.title, "feedback": feedback}
                if name == "summary":
                    where["groups"] = int(own["measures"]["n"].max())
                labelled = pd.DataFrame(where, table.index).join(table)
                tables.setdefault(name, []).append(to_arrow(labelled))
        return {name: stacked(parts) for name, parts in tables.items()}

    @classmethod
    def panels(cls, result: "Result") -> Iterator[Panel]:
        if len(result.conditions) > 1:  # the sweep's own figures serve
            return
        for game in cast(Experiment, result.conditions[0].kind).games:
            title, rows = in_words(game.title), result.summary[result.summary.game == game.title]
            if isinstance(game, CurveGame):
                yield Panel(title, "What each arm pays.", partial(plots.reward_curves, game))
            caption = "Means, with 95% intervals over the groups that played it so."
            yield Panel(
                f"{title}: reward", caption, partial(plots.sweep, rows, "mean_reward", "feedback")
            )
            figure = "allocations" if isinstance(game, CurveGame) else "reward_over_time"
            draw = partial(getattr(plots, figure), result, game=game.title)
            yield Panel(f"{title}: {in_words(figure).lower()}", "Over all its players.", draw)

    @model_validator(mode="before")
    @classmethod
    def _one_for_each_block(cls, values: Any) -> Any:
        for key in ("games", "feedbacks", "initial_allocation"):
            given = values.get(key) if isinstance(values, dict) else None
            if isinstance(given, list | tuple) and len(given) != BLOCKS:
                raise InputError(f"{key}: give a list of {BLOCKS}, not of {len(given)}.")
        return values

    @model_validator(mode="after")
    def _playable(self) -> Self:
        if len({task.game.title for task in self.tasks}) < BLOCKS:
            raise InputError('games: two have one name. Give each its own, as name = "second".')
        return self


def _placed(build: Builder, where: dict[str, Any]) -> pd.DataFrame:
    """A block's rows, saying which block they are of."""
    table = build()
    for name, value in reversed(where.items()):
        if name not in table:
            table.insert(2, name, value)
    return table


def _by_group(builders: list[Builder]) -> pd.DataFrame:
    """The blocks come in order, and stay so within each group."""
    table = stacked([to_arrow(build()) for build in builders])
    return table.sort_values("group", kind="stable", ignore_index=True)
