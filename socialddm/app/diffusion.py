"""The Diffusion page: paths and response times that follow the sliders."""

import solara
from matplotlib.figure import Figure
from mesa.visualization import Slider

from socialddm import ddm, plots
from socialddm.app.background import use_settled
from socialddm.app.drawing import panel
from socialddm.app.widgets import Inputs, Picture, Values, WhenWarm, defaults, text

CONTROLS = {
    "v": Slider("Drift, v", 1.0, -4.0, 4.0, 0.1),
    "a": Slider("Separation of the bounds, a", 1.5, 0.4, 3.0, 0.1),
    "z": Slider("Start, z", 0.5, 0.1, 0.9, 0.05),
    "t0": Slider("Non-decision time, t0", 0.25, 0.0, 0.8, 0.05),
    "sv": Slider("Variability of the drift, sv", 0.0, 0.0, 2.0, 0.1),
    "n": Slider("Trials", 1000, 100, 5000, 100),
    "paths": Slider("Paths shown", 12, 1, 30, 1),
    "seed": Slider("Seed", 1, 1, 20, 1),
}


def describe(values: Values) -> str:
    p = {name: values[name] for name in ("v", "a", "z", "t0", "sv")}
    upper, mean = float(ddm.choice_probability(**p)), float(ddm.mean_rt(**p))
    return f"In theory, {upper:.1%} of choices are upper and the mean time is {mean:.2f} s"


def draw(figure: Figure, values: Values) -> None:
    plots.evidence_paths(**values, ax=panel(figure, 0.08, 0.09, 0.9, 0.89)).set_title("")


def warm() -> None:
    for sv in (0.0, 1.0):
        values = defaults(CONTROLS) | {"sv": sv}
        describe(values)
        draw(Figure(), values)


@solara.component
def Sliders() -> None:
    values = solara.use_reactive(defaults(CONTROLS))
    settled = use_settled(values.value)
    status = solara.use_memo(lambda: describe(settled), [settled])
    with solara.Div(classes=["page"]):
        with solara.Div(classes=["side"]):
            solara.Button("Reset", lambda: values.set(defaults(CONTROLS)), color="primary")
            Inputs(CONTROLS, values)
        with solara.Div(classes=["stage"]):
            text(status, "status")
            text("Paths and bars are simulated, and the smooth lines are exact.", "about")
            Picture(draw, settled, status)


@solara.component
def Page() -> None:
    WhenWarm(warm, Sliders())
