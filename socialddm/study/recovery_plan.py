"""What a recovery simulates: each condition of a scenario, played by each candidate model."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from socialddm.core.errors import InputError, unknown
from socialddm.rules.model import Model
from socialddm.rules.parameters import Parameter
from socialddm.study import room
from socialddm.study.kinds.bandit import Bandit
from socialddm.study.scenario import Source, anchored
from socialddm.study.shipped import locate, read_toml, shipped
from socialddm.study.sweep import Variant, variants

GROUPS = 23  # as in the experiment of Nedic, Tomlin, Holmes, Prentice and Cohen
MODELS = ("td", "td+choice_feedback")
_RANGES = {
    "a": (1, 2),
    "t0": (0.2, 0.4),
    "v": (0.5, 2),
    "drift_scale": (2, 6),
    "start_bias": (0, 0.6),
    "copying": (0.1, 0.5),
    "conformity": (1, 3),
    "shaping_rate": (0.05, 0.4),
}


class Design(NamedTuple):
    condition: str
    values: dict[str, Any]  # the swept keys
    model: Model
    settings: Bandit


def designs_of(
    scenario: Source | None, models: Sequence[str], overrides: Mapping[str, Any]
) -> list[Design]:
    """Agents keep the scenario's parameters. Those that it lacks are drawn from usual ranges."""
    keys, folder = _read(scenario)
    if overrides.get("kind", keys.pop("kind", "bandit")) != "bandit":
        raise InputError("recover needs a bandit scenario. For diffusion alone, use the model ddm.")
    keys.pop("description", None)
    expanded = variants(keys, anchored(overrides))
    own = [c["model"] for v in expanded for c in _cohorts(v) if "model" in c]
    candidates = list(dict.fromkeys(map(_model, models or own or MODELS)))
    return [
        Design(variant.label or "all", variant.values, model, settings)
        for variant in expanded
        for model, settings in zip(candidates, _played(variant, candidates, folder), strict=True)
    ]


def _read(scenario: Source | None) -> tuple[dict[str, Any], Path]:
    base = {"groups": GROUPS, "agents": [{}]}
    if scenario is None or isinstance(scenario, Mapping):
        return base | dict(scenario or {}), Path.cwd()
    try:
        path = locate(scenario if isinstance(scenario, str) else Path(scenario))
    except InputError as error:
        raise InputError(f"{error} Name a model with --model (in Python, models=).") from None
    keys = base | read_toml(path)
    if path in shipped().values():  # their sizes suit a smooth figure, and no laboratory
        keys["groups"] = GROUPS
    return keys, path.absolute().parent


def _model(name: str) -> Model:
    if isinstance(name, str) and set(name) & set("~:"):
        raise InputError(f"{name}: a scenario has no covariates. Name only the model's parts.")
    return Model(name)


def _cohorts(variant: Variant) -> list[Mapping[str, Any]]:
    cohorts = variant.settings["agents"]
    cohorts = cohorts if isinstance(cohorts, list | tuple) else [cohorts]
    if not all(isinstance(cohort, Mapping) for cohort in cohorts):
        raise InputError("agents must be tables of a model and its parameters.")
    return list(cohorts)


def _played(variant: Variant, models: list[Model], folder: Path) -> list[Bandit]:
    anyone = {"model": "softmax", "inverse_temperature": 1}
    task = Bandit.checked(variant.settings | {"agents": anyone}, folder)
    rows = task.groups * task.network.size * task.trials
    room.check_memory("One simulated study", 5 * rows, "Use fewer groups or trials.")
    arms, (low, high) = task.game.arms, task.reward_range
    for cohort in _cohorts(variant):
        named = [*models, *([Model(cohort["model"])] if "model" in cohort else [])]
        known = ["count", "model", "script", *(n for m in named for n in m.parameters(arms))]
        if strays := [key for key in cohort if key not in known]:
            raise unknown("parameter", strays[0], dict.fromkeys(known[3:]))

    def following(model: Model, cohort: Mapping[str, Any]) -> Mapping[str, Any]:
        if "script" in cohort:
            return cohort
        kinds = model.parameters(arms)
        usual = {
            name: _usual(name, kind, high - low or 1)
            for name, kind in kinds.items()
            if kind.default is None and kind.unit != "value"
        }
        given = {key: value for key, value in cohort.items() if key in (*kinds, "count")}
        return {"model": model.name} | usual | given

    return [
        Bandit.checked(
            variant.settings | {"agents": [following(model, c) for c in _cohorts(variant)]}, folder
        )
        for model in models
    ]


def _usual(name: str, kind: Parameter, reward_range: float) -> dict[str, Any]:
    """A uniform distribution over values that neither swamp learning nor vanish beside it."""
    low, high = kind.search_bounds
    middle = (0.9 * max(low, 0) + 0.1 * high, 0.1 * max(low, 0) + 0.9 * high)
    by_unit = {"per_reward": (2, 10), "reward": (0.2, 1) if kind.low == 0 else (0, 0.2)}
    start, end = _RANGES.get(name) or by_unit.get(kind.unit, middle)
    if not low <= start < end <= high:
        start, end = 0.9 * low + 0.1 * high, 0.1 * low + 0.9 * high
    scale = {"per_reward": 1 / reward_range, "reward": reward_range}.get(kind.unit, 1)
    return {"distribution": "uniform", "loc": start * scale, "scale": (end - start) * scale}
