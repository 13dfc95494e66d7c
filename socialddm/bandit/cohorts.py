"""An `[[agents]]` table: some seats, the model that they follow, and its parameters."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Self

import numpy as np
from pydantic import BeforeValidator, ConfigDict, Field, PlainSerializer, model_validator

from socialddm.core.draws import Key, named, uniform
from socialddm.core.errors import InputError, listed, unknown
from socialddm.core.settings import Settings
from socialddm.rules.diffusion import check_starts, widest_sz
from socialddm.rules.model import Model
from socialddm.rules.parameters import Parameter

NamedModel = Annotated[Model, BeforeValidator(Model), PlainSerializer(lambda model: model.name)]


class Cohort(Settings):
    """Any other key is a parameter: a number, a distribution, or a list dealt out to the agents."""

    model_config = ConfigDict(extra="allow")

    count: int | None = Field(default=None, ge=0)  # all the seats left, unless given
    model: NamedModel | None = None
    script: list[Any] | str | None = None  # a demonstrator's choices, repeated as needed

    @property
    def given(self) -> dict[str, Any]:
        return self.model_extra or {}

    def check(self, arms: Sequence[str]) -> None:
        """Refuse parameters that are unknown, missing or not legal, and a script of other arms."""
        if self.model is None:
            self.scripted_choices(arms, 1)
            return
        kinds = self.model.parameters(arms)
        for name in self.given:
            if name not in kinds:
                raise unknown(f"parameter of {self.model.name},", name, kinds)
        optional = {*self.given, "initial_value"}
        missing = [name for name, kind in kinds.items() if kind.default is None]
        if missing := [name for name in missing if name not in optional]:
            raise InputError(f"{self.model.name} needs a value for {listed(missing)}.")
        for name, value in self.given.items():
            _check(name, value, kinds[name])

    def draw(
        self, arms: Sequence[str], agent_keys: Key, numbers: np.ndarray, middle_reward: float
    ) -> dict[str, Any]:
        """Each parameter, as one number or an array shaped like the keys.

        `numbers` counts this cohort's agents through all groups, to deal out lists.
        """
        values: dict[str, Any] = {}
        for name, kind in (self.model.parameters(arms) if self.model else {}).items():
            value: Any = self.given.get(
                name, middle_reward if kind.unit == "value" else kind.default
            )
            if law := _distribution(name, value):
                # Quantiles of a hashed draw, so that conditions share each agent's rank.
                low, high = law.cdf([kind.low, kind.high])
                share = low + (high - low) * uniform(named(agent_keys, name))
                values[name] = np.clip(law.ppf(share), kind.low, kind.high)
            elif np.ndim(value):
                values[name] = np.asarray(value, float).take(numbers, mode="wrap")
            else:
                values[name] = float(value)
        if {"z", "sz"} <= values.keys():
            if not any(_distribution(name, self.given.get(name)) for name in ("z", "sz")):
                check_starts(values)
            values["sz"] = np.minimum(values["sz"], widest_sz(values["z"]))  # record what is used
        return values

    def scripted_choices(self, arms: Sequence[str], trials: int) -> np.ndarray:
        """The index of the arm that the script names on each trial."""
        script = [self.script] if self.script in arms else list(map(str, self.script or ()))
        for label in script or [""]:
            if label not in arms:
                raise unknown("arm in the script,", label, arms)
        return np.resize([arms.index(str(label)) for label in script], trials)

    @model_validator(mode="after")
    def _model_or_script(self) -> Self:
        if self.model is None and self.script is None:
            raise InputError('agents need a model, such as model = "td", or a script.')
        if self.script is not None and (self.model or self.given):
            raise InputError("agents who follow a script take no model and no parameters.")
        return self


def _distribution(name: str, value: Any) -> Any:
    """The frozen SciPy distribution that a value describes, if it describes one."""
    if not isinstance(value, Mapping):
        return value if hasattr(value, "ppf") else None
    from scipy import stats  # half a second to import, which most runs are spared

    shapes = dict(value)
    family = str(shapes.pop("distribution", ""))
    family = {"normal": "norm"}.get(family, family)
    families = [key for key, law in vars(stats).items() if isinstance(law, stats.rv_continuous)]
    if family not in families:
        raise unknown(f"distribution for {name},", family, families)
    law = getattr(stats, family)
    try:
        if np.isfinite(law(**shapes).median()):
            return law(**shapes)
    except (TypeError, ValueError):
        pass
    keys = listed([*(law.shapes or "").replace(",", " ").split(), "loc", "scale"])
    raise InputError(f"{name}: {family} takes legal values for {keys}, not {shapes}.")


def _check(name: str, value: Any, kind: Parameter) -> None:
    if law := _distribution(name, value):
        if np.ptp(law.cdf([kind.low, kind.high])) < 0.5:
            raise InputError(
                f"{name} lies between {kind.low:g} and {kind.high:g}, but most of its distribution "
                "does not."
            )
    elif isinstance(value, bool | str) or np.size(np.asarray(value, object)) == 0:
        raise InputError(f"{name} must be a number, a list or a distribution, not {value!r}.")
    else:
        kind.check(name, value)
