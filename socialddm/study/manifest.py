"""A scenario as plain data for the manifest, and back."""

import hashlib
import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path, PurePath
from typing import Any

import numpy as np
from pydantic import BaseModel

from socialddm.core.batch import Engine
from socialddm.core.errors import InputError, listed
from socialddm.study.kinds import find_kind
from socialddm.study.scenario import Condition, Scenario


def described(scenario: Scenario, engine: Engine) -> dict[str, Any]:
    """All that decides a run's result. Python objects are named, and listed as `unrecorded`."""
    unrecorded: set[str] = set()
    conditions = [
        {
            "label": condition.label,
            "name": condition.name,
            "values": plain(condition.values, "", set()),
            "units": condition.kind.units,
            "first_unit": condition.first_unit,
            "given": plain(given, "", unrecorded),
            "settings": plain(condition.kind, "", set()),
        }
        for condition, given in zip(scenario.conditions, scenario.given, strict=True)
    ]
    kinds = [condition.kind for condition in scenario.conditions]
    return {
        "name": scenario.name,
        "description": scenario.description,
        "kind": scenario.kind,
        "engine": engine,
        "seed": conditions[0]["settings"].get("seed"),
        "unit": kinds[0].unit,
        "headline": list(dict.fromkeys(measure for kind in kinds for measure in kind.headline)),
        "cells": list(kinds[0].cells),
        "swept": list(scenario.swept),
        "folder": str(scenario.folder),
        "inputs": _inputs(conditions, scenario.folder),
        "unrecorded": sorted(unrecorded),
        "conditions": conditions,
    }


def recalled(run: Mapping[str, Any]) -> tuple[Condition, ...]:
    """The conditions of a saved run. No code of the user's is run."""
    folder = Path(run["folder"])
    try:
        if run["unrecorded"]:
            raise InputError(f"Python objects were given for {listed(run['unrecorded'])}.")
        if changed := differences(run["inputs"], _inputs(run["conditions"], folder)):
            raise InputError(f"These files have changed or moved: {listed(changed)}.")
        kind = find_kind(run["kind"])
        return tuple(
            Condition(
                c["label"],
                c["values"],
                kind.checked(c["given"], folder),
                c["name"],
                c["first_unit"],
            )
            for c in run["conditions"]
        )
    except InputError as error:
        raise InputError(f"The tables are here, but the run cannot be replayed. {error}") from None


def changes(old: Mapping[str, Any], new: Mapping[str, Any]) -> list[str]:
    """The keys and input files in which two runs differ."""
    changed = [key for key in ("kind", "engine") if old[key] != new[key]]
    if [c["values"] for c in old["conditions"]] != [c["values"] for c in new["conditions"]]:
        return [*changed, "the sweep"]
    changed += differences(old["inputs"], new["inputs"])
    for before, after in zip(old["conditions"], new["conditions"], strict=True):
        changed += differences(before["settings"], after["settings"])
    if not changed and [c["label"] for c in old["conditions"]] != [
        c["label"] for c in new["conditions"]
    ]:
        return ["the names of the conditions"]
    return list(dict.fromkeys(changed))


def differences(old: Any, new: Any) -> list[str]:
    """The dotted keys whose values differ."""
    before, after = dict(leaves(old)), dict(leaves(new))
    return [key for key in before | after if before.get(key) != after.get(key)]


def leaves(node: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    """Each dotted key of some plain data, and its value."""
    if isinstance(node, list) and node and isinstance(node[0], dict):
        node = dict(enumerate(node))
    if isinstance(node, dict):
        for name, value in node.items():
            yield from leaves(value, f"{key}.{name}" if key else name)
    else:
        yield key, node


def plain(value: Any, key: str, unrecorded: set[str]) -> Any:
    if isinstance(value, BaseModel):
        value = value.model_dump(warnings=False)
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, PurePath) or (isinstance(value, float) and not math.isfinite(value)):
        return str(value)
    if isinstance(value, str | int | float | None):
        return value
    if isinstance(value, Mapping):
        return {str(k): plain(v, f"{key}.{k}".lstrip("."), unrecorded) for k, v in value.items()}
    if isinstance(value, list | tuple | range):
        return [plain(item, key, unrecorded) for item in value]
    unrecorded.add(key)
    return f"<Python object: {getattr(value, '__name__', type(value).__name__)}>"


def _inputs(conditions: list[dict[str, Any]], folder: Path) -> dict[str, str]:
    """A digest of each file that the scenario names."""
    names = {v for c in conditions for _, v in leaves(c["given"]) if isinstance(v, str)}
    digests = {}
    for name in sorted(names):
        with suppress(OSError, ValueError):  # most text is not a file name
            if Path(name).suffix and (folder / name).is_file():
                with (folder / name).open("rb") as file:
                    digests[name] = hashlib.file_digest(file, "sha256").hexdigest()
    return digests
