"""What the pages share: controls, pictures, and a Mesa model under SolaraViz's controller."""

import time
from collections.abc import Callable
from copy import copy
from typing import Any

import solara
from mesa.visualization import Slider
from mesa.visualization.solara_viz import ModelController, UserInputs

from socialddm.app.background import between_events, use_settled, use_warm
from socialddm.app.drawing import Draw, busy, picture

Values = dict[str, Any]
Controls = dict[str, Any]  # as SolaraViz's `model_params`


def select(label: str, values: list[Any], value: Any = None) -> dict[str, Any]:
    """A menu, which starts at its first entry unless given another."""
    return {"type": "Select", "label": label, "values": values, "value": value or values[0]}


def defaults(controls: Controls) -> Values:
    return {name: control.get("value") for name, control in controls.items()}


def signed(number: float, form: str = "g") -> str:
    return format(number, form).replace("-", "−")


def text(words: str, classes: str = "", tag: str = "div") -> Any:
    return solara.v.Html(tag=tag, class_=classes, children=[words])


@solara.component
def Inputs(controls: Controls, values: solara.Reactive[Values]) -> None:
    """SolaraViz's inputs, with each slider's value in its label for the back of the room."""
    shown = {}
    for name, control in controls.items():
        value = values.value[name]
        if isinstance(control, Slider):
            shown[name] = slider = copy(control)
            slider.value, slider.label = value, f"{control.label}: {signed(value)}"
        else:
            shown[name] = control | {"value": value}
    UserInputs(shown, on_change=lambda name, value: values.set(values.value | {name: value}))


@solara.component
def Picture(draw: Draw, subject: Any, description: str, version: int = 0) -> None:
    """A figure of the subject, drawn again when it or the version changes."""
    source = solara.use_memo(lambda: picture(draw, subject), [draw, subject, version])
    solara.v.Html(tag="img", class_="picture", attributes={"src": source, "alt": description})


@solara.component
def Waiting(words: str) -> None:
    with solara.Div(classes=["waiting"]):
        solara.v.ProgressCircular(indeterminate=True, color="primary")
        text(words)


@solara.component
def WhenWarm(job: Callable[[], object], content: Any) -> None:
    """The content, or a word of explanation while what it needs is being compiled."""
    if use_warm(job):
        solara.Div(children=[content])
    else:
        Waiting("Getting ready. The first time, compiling takes up to a minute.")


class Run:
    """A model as SolaraViz's controller sees it. Reset calls this class with the same keywords."""

    def __init__(
        self, build: Callable[[Values], Any], values: Values, pace: Any, frame: Any
    ) -> None:
        self.model, self.values, self.pace, self.frame = build(values), values, pace, frame
        self.left = False

    @property
    def running(self) -> bool:
        return self.model.running and not self.left

    def step(self) -> None:
        """Take the steps of one frame, and show it."""
        with between_events():
            with busy:
                for _ in range(self.pace.value["steps"]):
                    if self.running:
                        self.model.step()
            self.frame.value += 1
        # Let clicks in. Were this the controller's interval, a step would follow Pause or Reset.
        time.sleep(0.02)


@solara.component
def Simulation(
    controls: Controls,
    build: Callable[[Values], Any],
    draw: Draw,
    describe: Callable[[Any], str],
    about: str,
    speed: int = 1,
    above: Any = None,
) -> None:
    """A page that steps, plays and resets a model, and starts it again when a control changes."""
    values = solara.use_reactive(defaults(controls))
    pace = solara.use_reactive({"steps": speed})
    frame = solara.use_reactive(0)
    settled = use_settled(values.value)
    keys: Values = {"build": build, "values": settled, "pace": pace, "frame": frame}
    run = solara.use_reactive(solara.use_memo(lambda: Run(**keys), []))
    timing = {  # the controller takes these only as reactives
        "play_interval": solara.use_reactive(0),
        "render_interval": solara.use_reactive(1),
        "use_threads": solara.use_reactive(False),
    }
    endings, set_endings = solara.use_state(0)

    def restart() -> None:
        if run.value.values != settled:
            # The controller remembers that a run has ended, so that takes a new controller.
            set_endings(endings + (not run.value.running))
            run.set(Run(**keys))

    def leave() -> None:  # or the controller's thread would play on
        run.value.left = True

    solara.use_effect(restart, [settled])
    solara.use_effect(lambda: leave, [])

    with solara.Div(classes=["page"]):
        with solara.Div(classes=["side"]):
            ModelController(run, model_parameters=keys, **timing).key(f"controller {endings}")
            solara.Div(children=[above] if above else [])
            Inputs(controls, values)
            Inputs({"steps": Slider("Steps at a time", speed, 1, 25, 1)}, pace)
        with solara.Div(classes=["stage"]):
            with busy:
                status = describe(run.value.model)
            text(status, "status")
            text(about, "about")
            Picture(draw, run.value.model, status, frame.value)
