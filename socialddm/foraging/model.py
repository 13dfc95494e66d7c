"""What the Mesa models of foraging share."""

from numbers import Integral, Real
from typing import Any, ClassVar, Self

import mesa

from socialddm.core.errors import InputError
from socialddm.core.mesa_support import finish, whole_seed
from socialddm.core.settings import Settings


class ForagingModel(mesa.Model):
    """One numbered run or group, built from settings, from a scenario's keys, or from both."""

    settings_class: ClassVar[type[Settings]]
    settings: Any
    number: int
    tick: int  # steps taken

    def __init__(self, settings: Settings | None, keys: dict[str, Any], number: int) -> None:
        if (rng := keys.pop("rng", None)) is not None:  # Mesa's `batch_run` calls the seed so
            keys["seed"] = whole_seed(rng)
        if not isinstance(settings, Settings | None):
            raise InputError(f"Give settings by name, such as seed=1, not as {settings!r}.")
        if not isinstance(number, Integral) or number < 0:
            raise InputError(f"Runs and groups are numbered 0, 1, 2 and so on, not {number!r}.")
        if settings is not None and keys:
            settings = type(settings).checked(settings.model_dump() | keys)
        self.settings = settings or self.settings_class.checked(keys)
        super().__init__(rng=self.settings.seed)
        self.number, self.tick = int(number), 0

    def __repr__(self) -> str:
        state = "running" if self.running else "finished"
        return f"<{type(self).__name__}, seed {self.settings.seed}: {state}, at step {self.tick:,}>"

    def finish(self) -> Self:
        """Take all the steps that are left."""
        self.run_model()
        return self

    def end_step(self, last: int, *, active: bool = True) -> None:
        """Count the step, collect its data, and stop after the last or when nobody is active."""
        self.tick += 1
        self.datacollector.collect(self)
        if self.tick >= last or not active:
            finish(self)


def replay(result: Any, number: Any = 0) -> Any:
    """The finished Mesa model of one run or group, numbered as in the result's tables."""
    conditions = getattr(result, "conditions", None)
    if not conditions or not hasattr(conditions[0].kind, "mesa_model"):
        raise InputError("replay takes what `run` returns for a foraging scenario.")
    for condition in conditions:
        kind, first = condition.kind, condition.first_unit
        if isinstance(number, Real) and number % 1 == 0 and first <= number < first + kind.units:
            model = kind.mesa_model(round(number) - first)
            model.run_model()
            return model
    last = first + kind.units - 1
    raise InputError(f"There is no {kind.unit} {number!r}. They run from 0 to {last}.")
