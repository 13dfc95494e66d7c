"""The Foraging page: random search, following a scent, and searching in a group."""

from collections.abc import Callable
from typing import NamedTuple

import solara
from matplotlib.figure import Figure
from mesa.visualization import Slider

from socialddm import plots
from socialddm.app.drawing import panel
from socialddm.app.widgets import Controls, Simulation, Values, WhenWarm, defaults, select
from socialddm.foraging import RandomSearch, ScentFollowing
from socialddm.plots.style import BLUE, GREEN

_SEED = Slider("Seed", 1, 1, 20, 1)


class Lesson(NamedTuple):
    about: str
    build: Callable[[Values], RandomSearch]
    controls: Controls


def _search(values: Values) -> RandomSearch:
    length = values["length"]
    forager = {
        "gamma": {"kind": "gamma", "shape": 4, "scale": length / 4},
        "exponential": {"kind": "exponential", "scale": length},
        "Lévy": {"kind": "levy", "min_length": length / 4, "max_length": 40 * length},
    }[values["steps"]]
    return RandomSearch(
        seed=values["seed"],
        steps=500,
        boundary=20,
        walls="reflecting",
        targets={"count": values["targets"], "clusters": values["clusters"], "spread": 2},
        forager=forager | {"persistence": values["persistence"]},
    )


def _scent(values: Values) -> RandomSearch:
    thinks = {"kind": "accumulator", "threshold": values["threshold"]}
    return ScentFollowing(
        seed=values["seed"],
        steps=400,
        boundary=30,
        walls="reflecting",
        targets=values["targets"],
        detection_radius=2,
        scent={"sigma": values["sigma"], "p_scent": values["p_scent"]},
        forager=thinks if values["threshold"] else "gradient",
        foragers=values["foragers"],
    )


def _group(values: Values) -> RandomSearch:
    return RandomSearch(
        seed=values["seed"],
        steps=200,
        boundary=30,
        walls="reflecting",
        start="scattered",
        foragers=values["foragers"],
        joiners=round(values["foragers"] * values["joining"]),
        sight=values["sight"],
        targets={
            "count": 300,
            "clusters": values["clusters"],
            "spread": 1.5,
            "regrow": "never" if values["food"] == "is used up" else 0,
        },
    )


LESSONS = {
    "Random search": Lesson(
        "A simulated forager cannot sense the targets. Which steps find the most?",
        _search,
        {
            "steps": select("Step lengths", ["gamma", "exponential", "Lévy"]),
            "length": Slider("Typical step", 2.0, 0.5, 8.0, 0.5),
            "persistence": Slider("Persistence of heading", 0.0, 0.0, 0.9, 0.1),
            "targets": Slider("Targets", 150, 10, 300, 10),
            "clusters": Slider("Clusters (0 for none)", 0, 0, 10, 1),
            "seed": _SEED,
        },
    ),
    "Following a scent": Lesson(
        "A simulated forager turns when the scent falls. Does it pay to stop and think first?",
        _scent,
        {
            "threshold": Slider("Threshold (0 for one sniff)", 0.0, 0.0, 4.0, 0.5),
            "sigma": Slider("Width of a plume", 3.0, 1.0, 6.0, 0.5),
            "p_scent": Slider("Share of cells with scent", 1.0, 0.1, 1.0, 0.1),
            "targets": Slider("Targets", 25, 5, 60, 5),
            "foragers": Slider("Foragers", 1, 1, 5, 1),
            "seed": _SEED,
        },
    ),
    "Searching in a group": Lesson(
        "Simulated joiners head for a neighbour who has just found food. Does the group gain?",
        _group,
        {
            "food": select("Food", ["is used up", "never runs out"]),
            "foragers": Slider("Foragers", 6, 2, 10, 1),
            "joining": Slider("Share who join", 0.5, 0.0, 1.0, 0.1),
            "sight": Slider("Sight", 20, 0, 40, 2),
            "clusters": Slider("Clusters (0 for none)", 3, 0, 10, 1),
            "seed": _SEED,
        },
    ),
}


def describe(model: RandomSearch) -> str:
    return f"Step {model.tick} of {model.settings.steps}, targets taken: {model.reward:,g}"


def draw(figure: Figure, model: RandomSearch) -> None:
    world = plots.world(model, ax=panel(figure, 0.05, 0.06, 0.56, 0.87))
    world.set(title="", xlabel="", ylabel="")
    named = dict(zip(*world.get_legend_handles_labels()[::-1], strict=True))
    place = {"loc": "lower center", "bbox_to_anchor": (0.5, 0.99), "handletextpad": 0.1}
    world.legend(named.values(), named, ncols=4, frameon=False, fontsize=12, **place)

    rewards = model.datacollector.model_vars["reward"]
    ax = panel(figure, 0.7, 0.59, 0.28, 0.34)
    ax.plot(rewards, color=GREEN, lw=2.5)
    ax.locator_params(integer=True)
    ax.set(xlim=(0, model.settings.steps), ylim=(0, max(10, 1.1 * rewards[-1])))
    ax.set(xlabel="Step", ylabel="Targets taken")

    ax = panel(figure, 0.7, 0.1, 0.28, 0.34)
    if not model.tick:
        ax.set_axis_off()
    elif model.settings.scent:
        walked = model.paths.groupby("step")["length"].mean().cumsum()  # thinking slows it
        ax.plot(walked, color=BLUE, lw=2.5)
        whole = (0, model.settings.steps)
        ax.set(xlim=whole, ylim=whole, xlabel="Step", ylabel="Distance walked")
    else:
        plots.length_histogram(model, ax=ax).minorticks_off()


def warm() -> None:
    lesson = LESSONS["Following a scent"]
    lesson.build(defaults(lesson.controls)).scent_map([0], [0])


@solara.component
def Page() -> None:
    name = solara.use_reactive(next(iter(LESSONS)))
    lesson = LESSONS[name.value]
    menu = solara.Select("World", list(LESSONS), name)
    page = Simulation(lesson.controls, lesson.build, draw, describe, lesson.about, 5, menu)
    if lesson.build is _scent:
        WhenWarm(warm, page)
    else:
        solara.Div(children=[page.key(name.value)])
