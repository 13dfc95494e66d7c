"""Where to feed: a bandit whose arms are patches, beside the ideal free distribution."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

import pandas as pd
from pydantic import Field, field_validator

from socialddm import plots
from socialddm.bandit.games import PatchGame
from socialddm.core.errors import InputError
from socialddm.foraging.theory import ideal_free
from socialddm.study.kind import Panel
from socialddm.study.kinds.bandit import Bandit

if TYPE_CHECKING:
    from socialddm.study.result import Result


class Feeding(Bandit):
    """Many groups that learn where to feed."""

    game: PatchGame = Field(default=PatchGame(kind="patches", quality=[1, 2, 3]))

    @field_validator("game", mode="before")
    @classmethod
    def _read_patches(cls, game: Any) -> Any:
        if not isinstance(game, dict) or game.get("kind", "patches") != "patches":
            raise InputError("Give the patches, as in { quality = [1, 2, 3], interference = 1 }.")
        return {"kind": "patches", "quality": [1, 2, 3], **game}

    @field_validator("game")
    @classmethod
    def _check_patches(cls, game: PatchGame) -> PatchGame:
        if min(game.quality) <= 0 or game.interference == 0:
            raise InputError("Each quality, and the interference, must be above 0.")
        return game

    def summarise(self, tallies: dict[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
        tables, game, size = super().summarise(tallies), self.game, self.network.size
        settled = tables["by_trial"][self.trials // 2 :]
        patches = {
            "patch": game.arms,
            "quality": game.quality,
            "foragers": [size * settled[f"chose_{arm}"].mean() for arm in game.arms],
            "ideal_free": ideal_free(game.quality, size, game.interference),
        }
        return tables | {"patches": pd.DataFrame(patches)}

    @classmethod
    def panels(cls, result: "Result") -> Iterator[Panel]:
        caption = "The mean number at each patch, in the first condition."
        yield Panel("Where to feed", caption, partial(plots.ideal_free, result))
        yield from super().panels(result)
