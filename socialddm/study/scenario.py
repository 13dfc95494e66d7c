"""A scenario with its overrides applied, its sweep expanded and every condition checked."""

from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from os import PathLike
from os.path import isfile
from pathlib import Path
from typing import Any

from socialddm.core.errors import InputError, unknown
from socialddm.study.keys import first
from socialddm.study.kind import Kind
from socialddm.study.kinds import find_kind
from socialddm.study.shipped import locate, read_toml
from socialddm.study.sweep import Variant, cell, variants

Source = str | PathLike[str] | Mapping[str, Any]

_COMMON_KEYS = ("kind", "description", "sweep", "conditions")


@dataclass(frozen=True)
class Condition:
    """One cell of a scenario. Without a sweep there is one, labelled with the scenario's name."""

    label: str  # its entry in the `condition` column of every table
    values: dict[str, Any]  # the keys that vary between conditions, as in their columns
    kind: Kind  # all its settings; `kind.simulate(range(1), "ensemble")` replays its first unit
    name: str | None = None  # if it comes from a `[[conditions]]` table
    first_unit: int = 0  # what the tables add to the numbers of its units


@dataclass(frozen=True)
class Scenario:
    """What is to be run."""

    name: str
    description: str
    kind: str
    folder: Path
    conditions: tuple[Condition, ...]
    given: tuple[dict[str, Any], ...]  # each condition's keys, as the user wrote them
    swept: tuple[str, ...]


def resolve(source: Source, overrides: Mapping[str, Any]) -> Scenario:
    """Read and check a scenario given as a shipped name, a path or a dict."""
    if isinstance(source, Mapping):
        return _checked("scenario", Path.cwd(), source, overrides)
    if not isinstance(source, str | PathLike):
        raise InputError(f"A scenario is a shipped name, a path or a dict, not {source!r}.")
    path = locate(source if isinstance(source, str) else Path(source))
    keys = read_toml(path)
    try:
        return _checked(path.stem, path.absolute().parent, keys, anchored(overrides))
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


def anchored(override: Any) -> Any:
    """A file named in an override is meant from where the user stands, not from the scenario."""
    if isinstance(override, Mapping):
        return {key: anchored(value) for key, value in override.items()}
    if isinstance(override, list):
        return [anchored(item) for item in override]
    if isinstance(override, str | Path) and Path(override).suffix and isfile(override):  # noqa: PTH113
        return str(Path(override).absolute())
    return override


def _checked(
    name: str, folder: Path, keys: Mapping[str, Any], overrides: Mapping[str, Any]
) -> Scenario:
    keys, overrides = dict(keys), dict(overrides)
    kind = overrides.pop("kind", keys.pop("kind", "bandit"))
    description = overrides.pop("description", keys.pop("description", ""))
    if not isinstance(description, str):
        raise InputError(f"description must be text in quotes, not {description!r}.")
    kind_class = find_kind(kind)
    conditions, units = [], 0
    expanded = variants(keys, overrides)
    for variant in expanded:
        try:
            settings = _settings(kind_class, variant, folder)
        except InputError as error:
            # The first and last of a sweep differ in every swept key.
            other = expanded[-1 if variant is expanded[0] else 0]
            if other is variant or _fault(kind_class, other, folder) == str(error):
                raise
            raise InputError(f"{error}\nThis is in the condition '{variant.label}'.") from None
        label = variant.label or name
        conditions.append(
            Condition(label, _values(variant, settings), settings, variant.name, units)
        )
        units += settings.units
    kind_name = getattr(kind, "__name__", kind)
    given, swept = tuple(variant.settings for variant in expanded), expanded[0].swept
    return Scenario(name, description.strip(), kind_name, folder, tuple(conditions), given, swept)


def _settings(kind: type[Kind], variant: Variant, folder: Path) -> Kind:
    try:
        return kind.checked(variant.settings, folder)
    except InputError:
        stray = _stray_key(kind, variant)
        if meant := get_close_matches(stray, _COMMON_KEYS, n=1, cutoff=0.8):
            raise unknown("key", stray, meant) from None
        for table in variant.settings if stray else ():
            if first(variant.settings, f"{table}.{stray}") is not None:
                raise InputError(
                    f"Unknown key '{stray}'. Did you mean '{table}.{stray}'?"
                ) from None
        raise


def _fault(kind: type[Kind], variant: Variant, folder: Path) -> str | None:
    try:
        _settings(kind, variant, folder)
    except InputError as error:
        return str(error)
    return None


def _stray_key(kind: type[Kind], variant: Variant) -> str:
    return next((str(key) for key in variant.settings if key not in kind.model_fields), "")


def _values(variant: Variant, settings: Kind) -> dict[str, Any]:
    """The varied keys. One that a named condition leaves alone has its value or its default."""
    values = dict(variant.values)
    for key in [key for key, value in values.items() if value is None]:
        given = first(variant.settings, key)
        values[key] = cell(first(settings.model_dump(), key) if given is None else given)
    return values
