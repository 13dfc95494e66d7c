"""The Play page after the last trial: the curves revealed, the fit and the download."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import solara
from matplotlib.figure import Figure

from socialddm import plots
from socialddm.app.background import use_later
from socialddm.app.bandit import ARM_COLOURS
from socialddm.app.drawing import panel
from socialddm.app.game import YOURS, StudentGame
from socialddm.app.widgets import Picture, Waiting, signed, text
from socialddm.core.writing import safe_csv
from socialddm.plots.style import BLACK, GREY

_PARAMETERS = {
    "learning_rate": ("Learning rate", "How far one reward moved you"),
    "inverse_temperature": ("Inverse temperature", "How firmly you took the better arm"),
    "choice_bias": ("Choice bias", "How much you followed the majority"),
    "reward_bias": ("Reward bias", "How much you explored when behind"),
}


def describe(game: StudentGame) -> str:
    totals = game.trials.groupby("participant", sort=False).reward.sum()
    rules = game.settings.game.title.replace("_mirrored", ", mirrored").replace("_", " ")
    yours, theirs = totals.iloc[0], totals.iloc[1:].mean()
    return f"You earned {yours:.1f}, and the agents {theirs:.1f} on average. The game: {rules}"


def estimate(row: pd.Series, name: str) -> str:
    """An estimate with its standard error, or why it has none."""
    value, error = row[name], row[f"{name}_se"]
    if np.isnan(value):
        return "cannot tell"
    shown = signed(round(value, 3) + 0.0, ".3g")
    if np.isnan(error):
        return f"{shown} ({'limit' if name in row['at_bound'] else 'unsure'})"
    return f"{shown} ± {float(f'{error:.2g}'):g}"


def draw(figure: Figure, game: StudentGame) -> None:
    table = game.trials
    yours = table.query(YOURS)
    ax = plots.reward_curves(game.settings.game, ax=panel(figure, 0.07, 0.51, 0.91, 0.39))
    visits = yours.groupby(["allocation", "reward", "choice"], observed=True).size().reset_index()
    colours = [ARM_COLOURS[arm] for arm in visits.choice]
    areas = 40 + 1500 * visits[0] / len(yours)
    ax.scatter(visits.allocation, visits.reward, areas, colours, alpha=0.55, clip_on=False)

    ax = panel(figure, 0.07, 0.09, 0.91, 0.27)
    ax.plot(yours.trial, yours.allocation, color=BLACK, lw=2.5, label="you", zorder=3)
    theirs = table.pivot(index="trial", columns="participant", values="allocation")
    ax.plot(theirs.drop(columns="you"), color=GREY, lw=1, alpha=0.6)[0].set_label("agents")
    best = game.settings.game.optima[0]  # type: ignore[attr-defined]
    ax.axhline(best, color="goldenrod", ls="--", label="optimum")
    ax.set(xlim=(1, game.trial), ylim=(-0.03, 1.03), xlabel="Trial", ylabel="Allocation to A")
    ax.legend(frameon=False, ncols=3, loc="lower left", bbox_to_anchor=(0, 0.97))


@solara.component
def Estimates(game: StudentGame) -> None:
    fitted = use_later(game.estimates, game)
    if fitted is None:
        Waiting("Fitting your choices. The first time, compiling takes up to a minute.")
    elif error := fitted.exception():
        solara.Error(f"Your choices could not be fitted. {error}")
    else:
        row = fitted.result()
        with solara.Div(classes=["estimates"]):
            for name, (label, meaning) in _PARAMETERS.items():
                text(f"{label}: {estimate(row, name)}", "estimate")
                text(meaning, "about")
            text(
                f"The fitted model gives your choices a typical probability of "
                f"{row['mean_likelihood']:.2f}, and a coin gives 0.50. "
                "± is one standard error. One game gives only rough estimates.",
                tag="p",
            )


@solara.component
def Debrief(game: StudentGame, on_again: Callable[[], None]) -> None:
    status = solara.use_memo(lambda: describe(game), [game])
    file = solara.use_memo(lambda: safe_csv(game.trials), [game])
    with solara.Div(classes=["page"]):
        with solara.Div(classes=["side"]):
            text("Your choices, fitted", "status")
            Estimates(game)
            with solara.FileDownload(file, f"{game.name}.csv", mime_type="text/csv"):
                solara.Button("Download the trials", color="primary", block=True)
            solara.Button("New game", on_again, outlined=True, color="primary")
        with solara.Div(classes=["stage"]):
            text(status, "status")
            text(
                "Rewards depended on your own last 20 choices. The discs show where you played.",
                "about",
            )
            Picture(draw, game, status)
