"""The Play page, up to the last trial. Only `StudentGame.seen` and `own` reach the browser."""

import random
from collections.abc import Callable

import solara

from socialddm.app.debrief import Debrief
from socialddm.app.drawing import busy
from socialddm.app.game import Seen, StudentGame
from socialddm.app.widgets import text

_SIGHTS = {
    "both": "their choices and their rewards",
    "choice": "their choices only",
    "reward": "their rewards only",
    "none": "nothing",
}
_RECENT = 15  # of one's own trials, shown under the buttons

# Solara keeps these apart for each tab. They outlive the page, so a look at another loses nothing.
current: solara.Reactive[StudentGame | None] = solara.reactive(None)
played = solara.reactive(0)


@solara.component_vue("keys.vue")
def Keys(event_press: Callable[[str], None]) -> None:
    """Reports the A and B keys, and the arrows that stand for them."""


@solara.component
def Setup() -> None:
    number = solara.use_reactive(solara.use_memo(lambda: str(random.randint(1, 9999)), []))
    sight = solara.use_reactive(_SIGHTS["both"])
    trials = solara.use_reactive(150)
    typed = number.value.strip()
    valid = typed.isdecimal() and len(typed) <= 9

    def start() -> None:
        feedback = next(name for name, words in _SIGHTS.items() if words == sight.value)
        current.set(StudentGame(int(typed), feedback, trials.value))

    with solara.Div(classes=["table", "setup"]):
        text("Take a seat among four simulated agents", "headline", "h1")
        text(
            "On each trial everyone chooses A or B, and is paid between 0 and 1. All five play by "
            "the same hidden rules. Earn as much as you can. At the end you will see the rules, "
            "and what your choices say about how you learn.",
            tag="p",
        )
        solara.Select("Of the others, you see", list(_SIGHTS.values()), sight)
        solara.Select("Trials", [30, 75, 150], trials)
        solara.InputText(
            "Game number",
            number,
            continuous_update=True,
            message="Everyone who types the same number plays the same game." if valid else None,
            error=False if valid else "Type a whole number of up to nine digits.",
        )
        solara.Button("Start", start, color="primary", disabled=not valid, large=True)


@solara.component
def Card(seen: Seen) -> None:
    with solara.Div(classes=["card"]):
        text(seen.name.capitalize(), "name")
        text(seen.choice or "?", f"choice arm-{seen.choice or 'unseen'}")
        text("?" if seen.reward is None else f"{seen.reward:.2f}", "reward")


@solara.component
def Table(game: StudentGame, trial: int) -> None:
    def press(arm: str) -> None:
        with busy:
            game.play(arm)
        played.value += 1

    total = sum(seen.reward or 0 for seen in game.own)
    with solara.Div(classes=["table"]):
        Keys(event_press=press)
        text(f"Trial {trial + 1} of {game.settings.trials}", "status")
        text(f"You have earned {total:.2f}. Of the others, you see {_SIGHTS[game.feedback]}.")
        text("On the last trial:" if trial else "Make your first choice.", "about")
        with solara.Div(classes=["row", "cards"]):
            for seen in game.seen():
                Card(seen)
        with solara.Div(classes=["row"]):
            solara.Button("A", lambda: press("A"), classes=["arm", "arm-A"])
            solara.Button("B", lambda: press("B"), classes=["arm", "arm-B"])
        text("Click, or press A and B, or ← and →. Your latest rewards:", "about")
        with solara.Div(classes=["row", "recent"]):
            for seen in game.own[-_RECENT:]:
                text(f"{seen.reward:.2f}", f"arm-{seen.choice}")
        solara.Button("Give up", lambda: current.set(None), text=True, small=True)


@solara.component
def Page() -> None:
    game, _ = current.value, played.value
    if game is None:
        Setup()
    elif game.running:
        Table(game, game.trial)
    else:
        Debrief(game, lambda: current.set(None))
