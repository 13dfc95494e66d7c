"""A forager's function with its parameters, checked, whether it is built in or a user's own."""

import inspect
import traceback
from collections.abc import Callable
from functools import cache, cached_property
from numbers import Real
from typing import Any, Self

from pydantic import create_model, model_serializer, model_validator

from socialddm.core.code import is_ours, names_in, reachable
from socialddm.core.errors import InputError, unknown
from socialddm.core.settings import Settings
from socialddm.foraging.search.foragers import BUILT_IN, LONGEST, Step
from socialddm.foraging.search.senses import Me

Rule = Callable[..., Step]


class Strategy(Settings):
    """The `forager` of a scenario: a `kind`, which is a name or a function, and its parameters."""

    kind: Any
    parameters: dict[str, Any]

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, values: Any) -> Any:
        given = dict(values)
        kind = given.pop("kind")
        kind = getattr(kind, "py_func", kind)
        if inspect.isfunction(kind):
            _refuse_other_randomness(kind)
            return {"kind": kind, "parameters": dict(_parameters(kind).checked(given))}
        if not isinstance(kind, str):
            raise InputError(f"Give the name of a forager, or a plain function, not {kind!r}.")
        if kind not in BUILT_IN:
            raise unknown("forager", kind, BUILT_IN)
        return {"kind": kind, "parameters": dict(_parameters(BUILT_IN[kind]).checked(given))}

    @model_validator(mode="after")
    def _check_lengths(self) -> Self:
        if self.kind == "levy" and self.parameters["min_length"] > self.parameters["max_length"]:
            raise InputError("min_length is above max_length. Lower it, or raise max_length.")
        return self

    @model_serializer
    def _as_written(self) -> dict[str, Any]:
        return {"kind": self.kind, **self.parameters}

    @cached_property
    def rule(self) -> Rule:
        """The function."""
        return BUILT_IN.get(self.kind, self.kind)

    @cached_property
    def arguments(self) -> tuple[Any, ...]:
        """What the function is passed after `me`."""
        return tuple(self.parameters.values())

    def choose(self, me: Me) -> Step:
        """Call the function in Python, and explain whatever goes wrong."""
        rule = self.rule
        try:
            step = rule(me, *self.arguments)
        except Exception as error:
            line = traceback.extract_tb(error.__traceback__)[1]
            raise InputError(
                f"The forager '{rule.__name__}' failed on step {me.age + 1}, at line "
                f"{line.lineno} ({line.line}): {type(error).__name__}: {error}"
            ) from error
        match step:
            case (float() | Real() as length, float() | Real() as heading):
                if 0 <= float(length) <= LONGEST and abs(heading) <= LONGEST:
                    return float(length), float(heading)
        raise InputError(
            f"The forager '{rule.__name__}' returned {step!r} on step {me.age + 1}. It must end "
            f"with `return length, heading`: a length from 0 to {LONGEST:g}, and radians."
        )


@cache
def _parameters(rule: Rule) -> type[Settings]:
    """A checker for the arguments after `me`. Ours state their ranges; a user's are any numbers."""
    arguments = list(inspect.signature(rule).parameters.values())
    if not arguments or any(one.kind > one.POSITIONAL_OR_KEYWORD for one in arguments):
        raise InputError(
            f"Write the forager as `def {rule.__name__}(me):`, or with parameters that are "
            f"numbers, as `def {rule.__name__}(me, length=2.0):`."
        )
    fields: dict[str, Any] = {
        one.name: (
            one.annotation if is_ours(rule) else bool | int | float,
            ... if one.default is one.empty else one.default,
        )
        for one in arguments[1:]
    }
    return create_model(rule.__name__, __base__=Settings, **fields)


def _refuse_other_randomness(rule: Rule) -> None:
    for function in reachable(rule):
        if is_ours(function):
            continue
        for name in names_in(function.__code__):
            value = function.__globals__.get(name)
            owner = getattr(value, "__self__", value)
            source = owner.__name__ if inspect.ismodule(owner) else type(owner).__module__
            if name == "random" or "random" in source.split("."):
                raise InputError(
                    f"The forager '{rule.__name__}' uses `{name}`, so its runs could not be "
                    "repeated. Use draw(me), draw_normal(me) or draw_heading(me), "
                    "from socialddm.foraging."
                )
