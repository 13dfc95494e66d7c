"""A game in which a student takes one seat among four simulated agents."""

import secrets
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from socialddm.bandit.curves import CURVES
from socialddm.bandit.model import BanditAgent, GroupBandit
from socialddm.likelihood.fitting import fit
from socialddm.rules.sight import FEEDBACK

MODEL = "td+choice_feedback+reward_feedback"
NAMES = ("you", "agent 1", "agent 2", "agent 3", "agent 4")
YOURS = "participant == 'you'"

_GAMES = list(CURVES)[:4]  # those of the experiment
_AGENTS: dict[str, Any] = {
    "initial_value": 0.5,
    "learning_rate": 0.9,
    "inverse_temperature": 7,
    "choice_bias": 0.05,
    "reward_bias": 1.0,
}


class Seen(NamedTuple):
    """A player's last trial, with None for whatever the student may not see."""

    name: str
    choice: str | None
    reward: float | None


class Seat(BanditAgent):
    """The first seat chooses as the student says."""

    model: "StudentGame"

    def choose(self) -> int:
        return self.model.pressed if self.participant == 0 else super().choose()


class StudentGame(GroupBandit):
    """The number decides the curves, which way round they are, and the agents' luck."""

    agent_class = Seat

    def __init__(self, number: int, feedback: str = "both", trials: int = 150) -> None:
        rng = np.random.default_rng(number)
        game = {"kind": str(rng.choice(_GAMES)), "mirrored": bool(rng.integers(2))}
        super().__init__(
            seed=number, game=game, feedback=feedback, trials=trials, model=MODEL, **_AGENTS
        )
        # Students may share a number, and their files must still be different groups.
        self.name = f"game-{number}-{secrets.token_hex(3)}"
        self.pressed = 0
        self.own: list[Seen] = []

    def play(self, arm: str) -> None:
        """Play one trial, in which the student chooses this arm."""
        if self.running:
            self.pressed = self.arms.index(arm)
            self.step()
            self.own.append(Seen(NAMES[0], arm, self.players[0].reward))

    def seen(self) -> list[Seen]:
        """All that the student may know of the last trial."""
        if not self.trial:
            return [Seen(name, None, None) for name in NAMES]
        choices, rewards = FEEDBACK[self.feedback]
        others = (
            Seen(name, agent.choice if choices else None, agent.reward if rewards else None)
            for name, agent in zip(NAMES[1:], self.players[1:], strict=True)
        )
        return [self.own[-1], *others]

    @property
    def trials(self) -> pd.DataFrame:
        """Everyone's trials, since the agents' rows say what the student saw."""
        table = super().trials.drop(columns="rt")
        return table.assign(group=self.name, participant=np.take(NAMES, table.participant))

    def estimates(self) -> pd.Series:
        """The model's fit to the student's choices."""
        fitted = fit(self.trials, MODEL, pooling="none", where=YOURS, workers=1)
        return fitted.estimates.iloc[0]


def warm() -> None:
    game = StudentGame(1, trials=20)
    for arm in "ABBA" * 5:
        game.play(arm)
    game.estimates()
