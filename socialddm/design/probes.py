"""Social probes: show whatever of the others tells most about how this person is swayed."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from pydantic import PositiveFloat, PositiveInt

from socialddm.bandit.games import as_game, with_noise
from socialddm.core.draws import derive, named, root
from socialddm.core.errors import InputError, listed
from socialddm.core.settings import Settings
from socialddm.design.displays import beliefs, check_displays, every_display, is_number
from socialddm.design.experiment import Experiment
from socialddm.design.fields import Array, Fields, plain
from socialddm.design.learner import Learner
from socialddm.design.options import response_labels
from socialddm.design.table import DesignTable
from socialddm.rules.model import Model


class _Task(Settings):
    others: PositiveInt
    rewards: list[float]
    longest_rt: PositiveFloat


class SocialProbes(Experiment):
    """A bandit session in which each design is a display of the others' last trial.

    Args:
        model: Parts joined by "+", of which at least one responds to others.
        game: What pays simulated people. It also supplies `arms` and `rewards`.
        arms: Their labels; A and B by default.
        rewards: Those that a display may show, spanning the task's; 0 and 1 by default.
        others: How many people a display shows.
        displays: Your own candidates, with columns `seen_choice_1`, `seen_reward_1` and so on.
        priors, fixed: For parameters that should not have the usual prior.
        participant: The id in the trial table.
        longest_rt: In seconds. A timed model's lapses fall below it, and slower trials are not
            scored.
        options: As for `Experiment`. The `targets` are the social parts' parameters by default.
    """

    def __init__(
        self,
        model: str = "td+choice_feedback+reward_feedback",
        *,
        game: Any = None,
        arms: Sequence[Any] | None = None,
        rewards: Sequence[float] | None = None,
        others: int = 4,
        displays: pd.DataFrame | None = None,
        priors: Mapping[str, Any] | None = None,
        fixed: Mapping[str, float] | None = None,
        participant: Any = 1,
        longest_rt: float = 10.0,
        **options: Any,
    ) -> None:
        rule = Model(model)
        if not rule.social_parts:
            raise InputError(f"{rule.name} ignores other people. Try {rule.name}+choice_feedback.")
        if "responses" in options:
            raise InputError("The responses to probes are the arms. Name them with arms=.")
        self._game = None if game is None else as_game(game)
        self._participant = participant
        arms = response_labels(arms) or (self._game.arms if self._game else ["A", "B"])
        if self._game and (self._game.column == "crowd" or self._game.arm_count != len(arms)):
            raise InputError(f"The game must have {len(arms)} arms, and pay someone who is alone.")
        if displays is not None:
            check_displays(DesignTable(displays).columns, arms)
        if rewards is None:
            rewards = self._game.reward_range(1) if self._game else _shown_range(displays)
        task = _Task.checked({"others": others, "rewards": rewards, "longest_rt": longest_rt})
        if len(levels := sorted(set(task.rewards))) < 2:
            raise InputError("rewards must hold at least the task's lowest and highest reward.")
        if displays is None:
            displays = every_display(rule, arms, levels, task.others)

        scale = levels if rule.learns else [0, 1]
        priors, fixed = beliefs(rule.parameters(arms), priors or {}, fixed or {}, scale)
        social = {name for part in rule.social_parts for name in part.parameters}
        slots = rule.slots(arms)
        options.setdefault("targets", [name for name in priors if slots[name][0] in social])
        columns = DesignTable(displays).columns
        self._learner = Learner(rule, arms, columns, [*priors], fixed, levels[-1], task.longest_rt)
        super().__init__(displays, self._learner, priors, fixed=fixed, **options)

    def record(self, design: Any, response: Any, reward: Any = None, **notes: Any) -> None:
        """Learn from the arm chosen after a display, and the `reward` that it then paid.

        A `response` of None is a missed trial. A timed model also needs `rt`, in seconds.
        """
        design, reward, model = self._table.checked(design), plain(reward), self._learner.model
        check_displays({name: [design[name]] for name in design}, self.responses)
        if taken := sorted({"block", "group", "participant", "choice"} & set(notes)):
            raise InputError(
                f"A session is one block of one person, so cannot note {listed(taken)}."
            )
        if self._place(response) is None:
            reward = None
        elif not is_number(reward) and (reward is not None or model.learns or model.needs.rewards):
            raise InputError(f"record needs the reward that was paid, as a number, not {reward!r}.")
        elif model.timed and not (is_number(rt := notes.get("rt", math.nan)) and rt > 0):
            raise InputError(f"{model.name} needs the time in seconds, above 0, as in rt=0.61.")
        super().record(
            design, response, reward=reward if reward is None else float(reward), **notes
        )

    @property
    def trials(self) -> pd.DataFrame:
        """The trial table, which `fit` reads. A row holds the display before its choice."""
        table = super().trials.rename(columns={"response": "choice"})
        for name in table.filter(regex=r"^choice$|^seen_choice_\d+$"):
            table[name] = pd.Categorical(table[name], self.responses)
        table.insert(0, "participant", self._participant)
        return table

    def _setup(self) -> dict[str, Any]:
        return super()._setup() | {"participant": self._participant}

    def _answer(self, design: Fields, truth: Array, rng: np.random.Generator) -> None:
        if (game := self._game) is None:
            raise InputError(
                'To pay simulated people, give the probes a game, such as "matching_shoulders".'
            )
        choice, notes = self._learner.respond(self._past, design, truth, rng)
        key, trial = named(root(self.seed), "game"), len(self._past)
        means = game.table(np.array([key], np.uint64), trial + 1, 1)[0, -1, choice]
        # The window starts with the arms by turns.
        window = [0, 1] * game.window + [past.response for past in self._past] + [choice]
        mean = means[window[-game.window :].count(0) if game.column == "allocation" else 0]
        reward = with_noise(mean, *game.noise, derive(key, trial))
        self.record(design, self.responses[choice], reward, **notes)


def _shown_range(displays: pd.DataFrame | None) -> list[float]:
    shown = pd.DataFrame(displays).filter(like="seen_reward_").to_numpy(float, na_value=np.nan)
    levels = np.unique(shown[~np.isnan(shown)])
    return levels.tolist() if len(levels) > 1 else [0, 1]
