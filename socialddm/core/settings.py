"""Checked settings, whose errors name the key and suggest the nearest one."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from socialddm.core.draws import Key, derive, root
from socialddm.core.errors import InputError, unknown


class Settings(BaseModel):
    """A table of a scenario. Build one with `checked`; validators raise `InputError`."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, arbitrary_types_allowed=True
    )

    @classmethod
    def checked(cls, values: Mapping[str, Any], folder: Path | None = None) -> Self:
        """The settings, or an `InputError` with a line for each wrong key.

        Validators find in `info.context["folder"]` where relative file names start from.
        """
        try:
            return cls.model_validate(values, context={"folder": folder or Path()})
        except ValidationError as error:
            raise InputError("\n".join(map(_explain, error.errors()))) from None

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, values: Any) -> Any:
        if isinstance(values, Mapping) and cls.model_config["extra"] == "forbid":
            for key in values:
                if key not in cls.model_fields:
                    raise unknown("key", key, cls.model_fields)
        return values

    @field_validator("*", mode="wrap")
    @classmethod
    def _refuse_truth_as_number(cls, given: Any, handler: Callable[[Any], Any]) -> Any:
        value = handler(given)
        lists = isinstance(given, list | tuple) and isinstance(value, list | tuple)
        for before, after in zip(given, value, strict=False) if lists else [(given, value)]:
            if isinstance(before, bool) and type(after) in (int, float):
                raise InputError(f"give a number, not {str(before).lower()}.")
        return value


class Seeded(Settings):
    """The settings of a simulation. A unit's draws depend on the seed and its number alone."""

    seed: int = Field(default=1, ge=0, lt=2**64)

    def unit_key(self, number: Any) -> Key:
        """The key of the draws of a group, run or trial, or of an array of them."""
        return derive(root(self.seed), number)


def _explain(error: Any) -> str:
    where = ".".join(map(str, error["loc"]))
    if error["type"] == "missing":
        return f"{where} is missing."
    if error["type"] == "value_error":
        message = str(error["ctx"]["error"])
    elif error["type"] == "int_parsing_size":
        message = "that number is too large."
    else:
        message = f"{error['msg']}, not {error['input']!r}."
    return f"{where}: {message}" if where else message
