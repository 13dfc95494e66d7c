"""An experiment's settings, checked against its parameters."""

from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from socialddm.core.errors import InputError, listed, unknown
from socialddm.core.settings import Settings


class Options(Settings):
    max_trials: PositiveInt | None
    repeats: bool
    repeat_penalty: NonNegativeFloat
    targets: list[str]
    stop_at_sd: dict[str, PositiveFloat]
    particles: int = Field(ge=256, le=1_000_000)
    seed: NonNegativeInt | None

    def check_names(self, free: list[str], fixed: Mapping[str, Any]) -> None:
        if both := [name for name in free if name in fixed]:
            raise InputError(f"{listed(both)} cannot both have a prior and be fixed.")
        for name in [*self.targets, *self.stop_at_sd]:
            if name in fixed:
                raise InputError(f"'{name}' is fixed. Give it a prior, so that it can be learned.")
            if name not in free:
                raise unknown("parameter", name, free)


def response_labels(responses: Iterable[Any] | int | None) -> list[Any]:
    """The responses by name, or none yet if the model is left to say how many there are."""
    if responses is None:
        return []
    counted = range(responses) if isinstance(responses, Integral) else []
    labels = list(responses if isinstance(responses, Iterable) else counted)
    if len(set(labels) - {None}) < max(2, len(labels)):
        raise InputError(f"responses must be two or more different labels, not {responses!r}.")
    return labels
