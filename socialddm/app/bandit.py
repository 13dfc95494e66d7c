"""The Group bandit page: who chooses what, where that puts them on the curves, and what it pays."""

import numpy as np
import solara
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from mesa.visualization import Slider

from socialddm import plots
from socialddm.app.drawing import panel
from socialddm.app.widgets import Simulation, Values, select
from socialddm.bandit.curves import CURVES
from socialddm.bandit.model import GroupBandit
from socialddm.plots.style import BLACK, BLUE, GREY, ORANGE
from socialddm.rules.sight import FEEDBACK

ARM_COLOURS = {"A": BLUE, "B": ORANGE, None: GREY}

CONTROLS = {
    "game": select("Game", [name.replace("_", " ") for name in CURVES]),
    "feedback": select("Feedback from neighbours", list(FEEDBACK), "both"),
    "network": select("Network", ["complete", "ring", "star", "line"]),
    "size": Slider("Agents", 5, 3, 12, 1),
    "choice_bias": Slider("Choice bias", 0.05, -1.0, 1.0, 0.05),
    "reward_bias": Slider("Reward bias", 1.0, 0.0, 2.0, 0.1),
    "inverse_temperature": Slider("Inverse temperature", 3.4, 0.0, 15.0, 0.2),
    "initial_allocation": Slider("Starting allocation", 0.5, 0.0, 1.0, 0.05),
    "seed": Slider("Seed", 1, 1, 20, 1),
}


def build(values: Values) -> GroupBandit:
    keys = dict(values)
    keys["game"] = keys["game"].replace(" ", "_")
    keys["network"] = {"kind": keys["network"], "size": keys.pop("size")}
    return GroupBandit(
        model="td+choice_feedback+reward_feedback", learning_rate=0.9, initial_value=0.5, **keys
    )


def describe(model: GroupBandit) -> str:
    where = f"Trial {model.trial} of {model.settings.trials}"
    return f"{where}, mean reward so far {_rewards(model).mean():.3f}" if model.trial else where


def draw(figure: Figure, model: GroupBandit) -> None:
    colours = [ARM_COLOURS[agent.choice if model.trial else None] for agent in model.players]
    ax = plots.network(model.graph, colour=colours, ax=panel(figure, 0.01, 0.45, 0.31, 0.47))
    ax.set_title("Who sees whom, coloured by choice", size=12)
    _on_curves(panel(figure, 0.41, 0.49, 0.57, 0.41), model, colours)
    _over_time(panel(figure, 0.07, 0.09, 0.91, 0.27), model)


@solara.component
def Page() -> None:
    about = "Simulated agents learn which arm pays, but each choice moves them along the curves."
    Simulation(CONTROLS, build, draw, describe, about)


def _on_curves(ax: Axes, model: GroupBandit, colours: list[str]) -> None:
    plots.reward_curves(model.settings.game, ax=ax)
    ax.set_ylim(-0.03, 1.1)
    xs = np.array([agent.allocation for agent in model.players])
    unpaid = model.settings.game.average_reward(xs)  # type: ignore[attr-defined]
    ys = [agent.reward for agent in model.players] if model.trial else unpaid
    ax.scatter(xs, ys, 260, colours, edgecolors="white", zorder=5, clip_on=False)
    sharing: dict[tuple[float, float], list[int]] = {}
    for agent, x, y in zip(model.players, xs, ys, strict=True):
        sharing.setdefault((x, y), []).append(agent.participant)
    for place, names in sharing.items():
        label = names[0] if len(names) == 1 else f"×{len(names)}"
        ax.text(*place, str(label), color="white", ha="center", va="center_baseline", zorder=6)


def _over_time(ax: Axes, model: GroupBandit) -> None:
    game = model.settings.game
    best = game.average_reward(np.array(game.optima[:1]))[0]  # type: ignore[attr-defined]
    trials, rewards = np.arange(1, model.trial + 1), _rewards(model)
    ax.plot(trials, rewards, color=GREY, lw=0.7, alpha=0.35)
    ax.plot(trials, rewards.mean(axis=1), ".-", color=BLACK, lw=2, ms=3, label="group mean")
    ax.axhline(best, color="goldenrod", ls="--", label="average at the optimum")
    ax.set(xlim=(0, model.settings.trials), ylim=(0, 1.05), xlabel="Trial", ylabel="Reward")
    ax.legend(frameon=False, ncols=2, loc="lower left", bbox_to_anchor=(0, 0.95))


def _rewards(model: GroupBandit) -> np.ndarray:
    """Trials x seats."""
    return np.asarray(model.record().paid)[0, :, :, 0]
