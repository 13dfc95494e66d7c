"""The settings of the two worlds, which the Mesa models and the ensemble share."""

from collections.abc import Mapping
from inspect import signature
from numbers import Real
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from socialddm.core.errors import InputError, listed, unknown
from socialddm.core.settings import Seeded, Settings
from socialddm.foraging.search.foragers import BUILT_IN, LONGEST, Share, Size
from socialddm.foraging.search.strategy import Strategy

Extent = Annotated[float, Field(ge=1e-6, le=LONGEST)]
Walls = Literal["none", "stopping", "absorbing", "reflecting", "periodic"]


class Targets(Settings):
    """Where the targets lie: uniformly, in `clusters`, or at given `positions`."""

    count: int = Field(ge=0, le=10_000_000)
    clusters: int = Field(0, ge=0, le=10_000_000)
    spread: Size = 1.0  # the standard deviation of a cluster
    positions: tuple[tuple[float, float], ...] | None = None
    same_each_run: bool = False
    value: float = Field(1.0, gt=0)
    regrow: int | Literal["never"] = "never"  # after this many steps; at 0 they are never used up

    @field_validator("regrow", mode="plain")
    @classmethod
    def _check_regrow(cls, regrow: Any) -> Any:
        if regrow == "never":
            return regrow
        if not isinstance(regrow, Real) or not 0 <= float(regrow) <= LONGEST or regrow % 1:
            raise InputError(
                f'Give a whole number of steps, 0 or more, or "never", not {regrow!r}.'
            )
        return int(float(regrow))

    @model_validator(mode="after")
    def _check_positions(self) -> Self:
        if self.positions is not None and (self.clusters or self.count != len(self.positions)):
            raise InputError("Give positions, or a count and clusters, but not both.")
        return self


class Scent(Settings):
    """The plume around each live target, and how well it can be read."""

    amplitude: Size = 1000.0
    sigma: Extent = 1.0
    p_scent: Share = 0.1
    noise: Size = 1.0


class SearchSettings(Seeded):
    """Random search in an arena."""

    default_forager: ClassVar[str] = "gamma"
    default_count: ClassVar[int] = 100

    steps: int = Field(1000, ge=1, le=100_000_000)
    boundary: tuple[Extent, Extent] = (10.0, 10.0)
    walls: Walls = "stopping"
    targets: Targets = Field(default={}, validate_default=True)
    detection_radius: Size = 1.0
    detection: Literal["end", "path"] = "end"
    scent: Scent | None = None
    forager: Strategy = Field(default={}, validate_default=True)
    foragers: int = Field(1, ge=1, le=1000)
    start: Literal["origin", "scattered"] = "origin"
    joiners: int = Field(0, ge=0)  # how many of the foragers head for a neighbour's find
    sight: Size = 10.0  # how far off they see one

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, values: Any) -> Any:
        for key in values if isinstance(values, Mapping) else ():
            if key not in cls.model_fields:
                raise _misplaced(key, values[key]) or unknown("key", key, cls.model_fields)
        return values

    @field_validator("boundary", mode="before")
    @classmethod
    def _read_boundary(cls, given: Any) -> Any:
        return (given, given) if np.isscalar(given) else given

    @field_validator("targets", mode="before")
    @classmethod
    def _read_targets(cls, given: Any) -> Any:
        if isinstance(given, Targets):
            return given
        if not isinstance(given, Mapping):
            given = {"count" if given is None or np.isscalar(given) else "positions": given}
        positions = given.get("positions")
        count = len(positions) if hasattr(positions, "__len__") else cls.default_count
        return {"count": count, **given}

    @field_validator("forager", mode="before")
    @classmethod
    def _read_forager(cls, given: Any) -> Any:
        if isinstance(given, Strategy):
            return given.model_dump()
        table = given if isinstance(given, Mapping) else {"kind": given}
        return {"kind": cls.default_forager, **table}

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if self.joiners > self.foragers:
            raise InputError(
                f"There are {self.joiners} joiners among only {self.foragers} foragers. "
                "Raise foragers, which counts the joiners too."
            )
        for x, y in self.targets.positions or ():
            if abs(x) > self.boundary[0] or abs(y) > self.boundary[1]:
                raise InputError(
                    f"The target at ({x:g}, {y:g}) lies outside the boundary. "
                    "Move it, or widen the boundary."
                )
        return self


class ScentSettings(SearchSettings):
    """Following a scent, on a grid with no walls."""

    default_forager = "gradient"
    default_count = 250

    steps: int = Field(200, ge=1, le=100_000_000)
    boundary: tuple[Extent, Extent] = (100.0, 100.0)
    walls: Walls = "none"
    scent: Scent = Scent()


def _misplaced(key: str, value: Any) -> InputError | None:
    """The error for a key such as `scale`, which belongs inside one of the tables."""
    parameters = {name for rule in BUILT_IN.values() for name in signature(rule).parameters}
    tables = {"forager": parameters, "targets": Targets.model_fields, "scent": Scent.model_fields}
    table, _, name = str(key).rpartition(".")
    homes = [home for home, names in tables.items() if name in names and table in ("", home)]
    if not homes:
        return None
    ways = listed((f'{home}={{"{name}": {value!r}}}' for home in homes), "or")
    return InputError(f"'{name}' belongs inside a table. Write {ways}.")
