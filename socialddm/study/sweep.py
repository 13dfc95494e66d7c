"""Expand a scenario's `sweep` and `conditions` into the settings of each condition."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice, product
from typing import Any, NamedTuple

import numpy as np

from socialddm.core.errors import InputError
from socialddm.study.keys import assigned, first, flattened, found

MOST_CONDITIONS = 10_000


class Variant(NamedTuple):
    """A condition whose settings have yet to be checked."""

    label: str
    name: str | None
    values: dict[str, Any]  # None for the keys that vary by name, until defaults are known
    settings: dict[str, Any]
    swept: tuple[str, ...]


def variants(scenario: Mapping[str, Any], overrides: Mapping[str, Any]) -> list[Variant]:
    """Each named condition crossed with each combination of swept values."""
    base = {key: value for key, value in scenario.items() if key not in ("sweep", "conditions")}
    changes = dict(overrides)
    named = _named(changes.pop("conditions", scenario.get("conditions", [])))
    inherited = {} if "sweep" in changes else _sweep(scenario.get("sweep", {}))
    added = {key[6:]: changes.pop(key) for key in overrides if key.startswith("sweep.")}
    added = _sweep(changes.pop("sweep", {})) | _sweep(added)
    for key, values in inherited.items():
        if isinstance(changes.get(key), list) and not isinstance(values[0], list):
            added |= _sweep({key: changes.pop(key)})
    sweep = _surviving(inherited, base, changes) | added
    named = {name: _surviving(own, base, changes | sweep) for name, own in named.items()}

    count = len(named) * math.prod(map(len, sweep.values()))
    if count > MOST_CONDITIONS:
        raise InputError(f"sweep: {count:,} conditions are too many; {MOST_CONDITIONS:,} can run.")
    return list(_crossed(base, changes, named, sweep))


def shown(value: Any) -> str:
    """A setting as it reads in a label."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key}={shown(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(shown, value)) + "]"
    if isinstance(value, float):
        return f"{value:.12g}"
    if isinstance(value, bool):
        return str(value).lower()
    return str(getattr(value, "__name__", value))


def _crossed(
    base: dict[str, Any],
    changes: dict[str, Any],
    named: dict[str | None, dict[str, Any]],
    sweep: dict[str, list[Any]],
) -> Iterator[Variant]:
    varied = [key for own in named.values() for key in own]
    levels = [list(zip(values, _distinct(values), strict=True)) for values in sweep.values()]
    for (name, own), *combination in product(named.items(), *levels):
        swept = {key: value for key, (value, _) in zip(sweep, combination, strict=True)}
        words = {key: word for key, (_, word) in zip(sweep, combination, strict=True)}
        settings = assigned(base, own | changes | swept)
        for key, value in swept.items():  # an override may have refined a swept table
            if isinstance(value, Mapping):
                words[key] = words[key].replace(shown(value), shown(first(settings, key)))
        label = ", ".join(filter(None, [name, *(f"{key}={word}" for key, word in words.items())]))
        values = dict.fromkeys(varied) | {key: cell(swept[key], words[key]) for key in swept}
        yield Variant(label, name, values, settings, tuple(swept))


def cell(value: Any, word: str | None = None) -> Any:
    """A value as it stands in a column: a number or text as it is, and anything else in words."""
    return value if isinstance(value, int | float | str | None) else word or shown(value)


def _distinct(values: list[Any]) -> list[str]:
    """Words for the values. Objects that read alike, such as two graphs, are numbered."""
    words = [shown(value) for value in values]
    counts = Counter(words)
    return [f"{word} ({i})" if counts[word] > 1 else word for i, word in enumerate(words, 1)]


def _sweep(table: Any) -> dict[str, list[Any]]:
    if not isinstance(table, Mapping):
        raise InputError("sweep must be a table of keys and lists, such as seed = [1, 2].")
    sweep = {}
    for key, values in flattened(table).items():
        if key in ("kind", "description"):
            raise InputError(f"sweep.{key}: this key cannot be swept.")
        if isinstance(values, str | Mapping) or not isinstance(values, Iterable):
            raise InputError(f"sweep.{key}: give a list of values, such as [{values!r}].")
        items = islice(values, MOST_CONDITIONS + 1)
        sweep[key] = [item.item() if isinstance(item, np.generic) else item for item in items]
        if not 0 < len(sweep[key]) <= MOST_CONDITIONS:
            raise InputError(f"sweep.{key}: give at least 1 value and at most {MOST_CONDITIONS:,}.")
        counts = Counter(item for item in sweep[key] if isinstance(item, int | float | str))
        if twice := [item for item, count in counts.items() if count > 1]:
            raise InputError(f"sweep.{key}: {twice[0]!r} is listed twice.")
    return sweep


def _named(tables: Any) -> dict[str | None, dict[str, Any]]:
    if not isinstance(tables, list | tuple) or not all(isinstance(t, Mapping) for t in tables):
        raise InputError("conditions must be a list of tables, each headed [[conditions]].")
    named: dict[str | None, dict[str, Any]] = {}
    for i, table in enumerate(tables):
        own = flattened(table)
        name = own.pop("name", None)
        if not isinstance(name, str) or not name or name in named:
            raise InputError(f"conditions.{i}.name: each condition needs a name of its own.")
        named[name] = own
    return named or {None: {}}


def _surviving(
    keys: dict[str, Any], base: dict[str, Any], changes: dict[str, Any]
) -> dict[str, Any]:
    """The keys that the changes do not set throughout."""
    marks = {key: value if value is not None else False for key, value in changes.items()}
    changed = assigned(base, marks)
    places = [place for key in changes for place in found(changed, key)]

    def is_set(key: str) -> bool:
        return bool(found(changed, key)) and all(
            value is not None and any(address[: len(place)] == place for place in places)
            for address, value in found(changed, key).items()
        )

    return {key: value for key, value in keys.items() if not is_set(key)}
