"""The app's frame and its four pages. Solara looks here for `routes` and `Layout`."""

from pathlib import Path
from typing import Any

import solara

from socialddm.app import bandit, diffusion, foraging, game, play
from socialddm.app.background import warm_up
from socialddm.app.widgets import text

_STYLE = Path(__file__).with_name("style.css").read_text("utf-8")


@solara.component
def Layout(children: list[Any]) -> None:
    here, pages = solara.use_route(peek=True)
    with solara.Div(classes=["socialddm"]):
        solara.Style(_STYLE)
        with solara.Div(classes=["bar"]):
            text("socialddm", "brand")
            for page in pages:
                with solara.Link(page):
                    text(str(page.label), "tab here" if page == here else "tab")
        solara.Div(children=children)


routes = [
    solara.Route("/", component=bandit.Page, label="Group bandit", layout=Layout),
    solara.Route("foraging", component=foraging.Page, label="Foraging"),
    solara.Route("diffusion", component=diffusion.Page, label="Diffusion"),
    solara.Route("play", component=play.Page, label="Play"),
]

warm_up(foraging.warm, diffusion.warm, game.warm)
