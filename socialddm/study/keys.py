"""Dotted keys into a scenario's tables: `network.size`, `agents.0.count`, `agents.count`."""

from collections.abc import Iterator, Mapping
from inspect import isroutine
from typing import Any

from socialddm.core.errors import InputError

Address = tuple[str, ...]


def flattened(table: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Undo the nesting that TOML gives to dotted keys. A distribution is one value."""
    flat: dict[str, Any] = {}
    for key, value in table.items():
        if isinstance(value, Mapping) and value and "distribution" not in value:
            flat |= flattened(value, f"{prefix}{key}.")
        else:
            flat[f"{prefix}{key}"] = value
    return flat


def assigned(table: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """A copy with the keys set. Longer keys go last, so that they refine shorter ones."""
    changed = dict(table)
    for key in sorted(changes, key=lambda key: key.count(".")):
        try:
            changed = _assign(changed, tuple(key.split(".")), changes[key])
        except InputError as error:
            raise InputError(f"{key}: {error}") from None
    return changed


def found(node: Any, key: str) -> dict[Address, Any]:
    """Each place that a key names, and the value there, which is None where nothing is set."""
    return dict(_walk(node, tuple(key.split(".")), ()))


def first(node: Any, key: str) -> Any:
    """The value of a key, in the first table that it reaches."""
    return next(iter(found(node, key).values()), None)


def _assign(node: Any, steps: Address, value: Any) -> Any:
    if not steps:
        return value
    step, rest = steps[0], steps[1:]
    if isinstance(node, list | tuple):
        if not step.isdecimal():
            return [_assign(item, steps, value) for item in node]
        if int(step) >= len(node):
            raise InputError(f"there is no item {step}. The list has {len(node)}, counted from 0.")
        return [
            _assign(item, rest, value) if i == int(step) else item for i, item in enumerate(node)
        ]
    if isinstance(node, str) or isroutine(node):  # short for a table with that `kind`
        node = {"kind": node}
    if not isinstance(node, Mapping | None):
        raise InputError(f"cannot set '{step}' inside {node!r}, which is not a table.")
    node = node or {}
    return {**node, step: _assign(node.get(step), rest, value)}


def _walk(node: Any, steps: Address, here: Address) -> Iterator[tuple[Address, Any]]:
    if not steps:
        yield here, node
    elif isinstance(node, list | tuple):
        for i, item in enumerate(node):
            if steps[0] == str(i):
                yield from _walk(item, steps[1:], (*here, str(i)))
            elif not steps[0].isdecimal():
                yield from _walk(item, steps, (*here, str(i)))
    else:
        inner = node.get(steps[0]) if isinstance(node, Mapping) else None
        yield from _walk(inner, steps[1:], (*here, steps[0]))
